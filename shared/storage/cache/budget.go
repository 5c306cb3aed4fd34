package cache

import "sync"

const (
	// bytesPerRow, of all tables' indexes, holds what an incident's questions read. A larger cache would fill with what is seldom asked again.
	bytesPerRow = 64
	// leastBytes leaves a small fleet room for its history, whose older rows are not counted.
	leastBytes = 128 << 20
	// One byte in findingsShare is for findings.
	findingsShare = 6
)

// Budget is a reader's two caches, which grow with the fleets that it serves. It is safe for concurrent use.
type Budget struct {
	// Rows has indexes, records and columns. Findings cost a hundred times as much to make again,
	// and are kept apart so that a pass over the rows does not push them out.
	Rows, Findings *Cache

	maxBytes int64
	mu       sync.Mutex
	byTenant map[string]int
	rows     int
}

// NewBudget keeps at most maxBytes, however large the fleets are.
func NewBudget(maxBytes int64) *Budget {
	b := &Budget{Rows: New(0), Findings: New(0), maxBytes: maxBytes, byTenant: map[string]int{}}
	b.Fit("", 0)
	return b
}

// Fit notes how many rows a tenant's fleet has now.
func (b *Budget) Fit(tenant string, rows int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rows += rows - b.byTenant[tenant]
	b.byTenant[tenant] = rows
	bytes := min(b.maxBytes, max(leastBytes, int64(b.rows)*bytesPerRow))
	b.Findings.Resize(bytes / findingsShare)
	b.Rows.Resize(bytes - bytes/findingsShare)
}
