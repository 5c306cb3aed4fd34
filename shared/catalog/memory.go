package catalog

import (
	"context"
	"math"
	"runtime"

	"golang.org/x/sync/semaphore"
)

// CacheBytesWithin is the most that is cached under a limit on the process's memory. The rest is for calls and for garbage.
func CacheBytesWithin(limit int64) int64 {
	// This much keeps 300 clusters of 1,000 workloads warm.
	const withNoLimit = 512 << 20
	if limit == math.MaxInt64 {
		return withNoLimit
	}
	return limit / 5 * 3
}

// callsPerCore lets one call compute while another waits for the store.
const callsPerCore = 2

// takeTurn has a tenant's calls wait for each other. A call holds its own version of the fleet's columns,
// so more at once would take more memory, and no less time.
func (c *Catalog) takeTurn(ctx context.Context, tenant string, call func() error) error {
	// A host with logs has few clusters, and a call that waits for one must hold up no other.
	if c.options.Logs != nil {
		return call()
	}
	known, _ := c.turns.LoadOrStore(tenant, semaphore.NewWeighted(int64(callsPerCore*runtime.GOMAXPROCS(0))))
	running := known.(*semaphore.Weighted)
	if err := running.Acquire(ctx, 1); err != nil {
		return err
	}
	defer running.Release(1)
	return call()
}
