// Package bench measures every row of docs/performance.md, each beside its baseline. Run it with scripts/bench.
package bench
