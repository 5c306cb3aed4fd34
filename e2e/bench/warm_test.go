package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/gate"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// race is a question, and the loop that answers it too.
type race struct {
	name string
	question
	loop func([]plainRow, int) []byte
	most float64
}

// baseline checks that the two agree, and gives the loop to time.
func (r race) baseline(b *testing.B, c *catalog.Catalog, rows []plainRow) func() {
	var ours page[json.RawMessage]
	check(json.Unmarshal(r.ask(c), &ours))
	shown := len(ours.Rows)
	if got, want := must(json.Marshal(ours)), r.loop(rows, shown); shown == 0 || !bytes.Equal(got, want) {
		b.Fatalf("%s: Rollcall answers\n%s\nand the loop\n%s", r.name, got, want)
	}
	return func() { r.loop(rows, shown) }
}

func (r race) report(b *testing.B, ours, loop time.Duration) {
	ratio := figures.Ratio(ours, loop)
	figures.Report(b, figures.Row{
		Measure: r.name, Rollcall: fmt.Sprintf("%s (%.2f×)", figures.Time(ours), ratio), Baseline: figures.Time(loop) + ", a Go loop",
		Target: fmt.Sprintf("≤ %v×", r.most), Met: ratio <= r.most,
	})
}

func BenchmarkWarmQuery(b *testing.B) {
	f := loadFleet(b, large)
	c, rows := f.newCatalog(), plainRows(f.image)
	for _, r := range []race{{"Warm filter", filter, loopFilter, 1}, {"Warm group-by", groupBy, loopGroupBy, 0.5}} {
		times := sideBySide(func() { r.ask(c) }, r.baseline(b, c, rows))
		r.report(b, times[0], times[1])
	}
}

func BenchmarkWarmBundle(b *testing.B) {
	full, tenth := loadFleet(b, large).newCatalog(), loadFleet(b, tenthWorkload).newCatalog()
	for _, reply := range [][]byte{bundle.ask(full), bundle.ask(tenth)} {
		if !bytes.Contains(reply, []byte("OOMKilled")) || !bytes.Contains(reply, []byte(`"clusters":100`)) {
			b.Fatalf("the bundle misses the planted fault or some clusters: %s", reply)
		}
	}
	times := sideBySide(func() { bundle.ask(full) }, func() { bundle.ask(tenth) })
	ratio := figures.Ratio(times[0], times[1])
	figures.Report(b, figures.Row{
		Measure: "Warm health bundle", Rollcall: fmt.Sprintf("%s (%.2f×)", figures.Time(times[0]), ratio),
		Baseline: figures.Time(times[1]) + " with a tenth of the workloads", Target: "≤ 2×", Met: ratio <= 2,
	})
}

// BenchmarkAfterAPush takes the worst of a whole cycle of pushes, since some of them write a new base.
func BenchmarkAfterAPush(b *testing.B) {
	f := loadFleet(b, large)
	feed := f.resume(1)
	c := f.newCatalog()
	f.meter.Reset()
	filter.ask(c)
	coldBytes := f.meter.Reset().BytesRead
	filter.ask(c)
	const headRequests = 1
	otherRequests := f.meter.Reset().Requests - headRequests

	var requests, read int
	for range cycleMinutes {
		f.push(feed, time.Second)
		filter.ask(c)
		cost := f.meter.Reset()
		requests, read = max(requests, cost.Requests-otherRequests), max(read, cost.BytesRead)
	}
	share := 100 * figures.Ratio(read, coldBytes)
	figures.Report(b, figures.Row{
		Measure:  "Filter after one cluster's push, worst of 48",
		Rollcall: fmt.Sprintf("%d catalog requests, %s (%.1f%%)", requests, figures.Bytes(read), share),
		Baseline: figures.Bytes(coldBytes) + ", cold", Target: "2 requests, ≤ 2%", Met: requests <= 2 && share <= 2,
	})
}

func BenchmarkWarmRequests(b *testing.B) {
	most := func(s size) (requests int) {
		f := loadFleet(b, s)
		c, open := f.newCatalog(), store.Shared(f.meter)
		authorizer := must(gate.New(gate.Options{Open: open, Now: f.now, Logger: slog.New(slog.DiscardHandler)}))
		secret := must(token.Mint(b.Context(), must(open(b.Context(), tenant.DefaultID)), token.Spec{Scopes: auth.ReadScopes}, f.Now)).Secret
		for _, q := range []question{filter, groupBy, bundle} {
			q.ask(c)
			f.meter.Reset()
			must(authorizer.Check(b.Context(), http.MethodPost, "/mcp", http.Header{"Authorization": {"Bearer " + secret}}))
			q.ask(c)
			requests = max(requests, f.meter.Counts().Requests)
		}
		return requests
	}
	full, tenth := most(large), most(tenthClusters)
	figures.Report(b, figures.Row{
		Measure: "Requests of a warm call, with authorizer, rate limit and audit", Rollcall: fmt.Sprint(full),
		Baseline: fmt.Sprint(tenth, " with a tenth of the clusters"), Target: "≤ 6", Met: max(full, tenth) <= 6,
	})
}
