package cache

import "sync"

const (
	// bytesPerRow, of all tables' indexes, holds what an incident's questions read. A larger cache would fill with what is seldom asked again.
	bytesPerRow = 64
	// leastBytes leaves a small fleet room for its history, whose older rows are not counted.
	leastBytes = 128 << 20
)

// Budget is a reader's caches, which grow with the fleets that it serves. It is safe for concurrent use.
type Budget struct {
	// Each is made from the one before, and costs more to make again. They are apart so that a pass over one does not push out the next.
	Indexes, Columns, Findings *Cache

	maxBytes int64
	mu       sync.Mutex
	byTenant map[string]int
	rows     int
}

// NewBudget keeps at most maxBytes, however large the fleets are.
func NewBudget(maxBytes int64) *Budget {
	b := &Budget{Indexes: New(0), Columns: New(0), Findings: New(0), maxBytes: maxBytes, byTenant: map[string]int{}}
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
	b.Indexes.Resize(bytes / 2)
	b.Columns.Resize(bytes / 8 * 3)
	b.Findings.Resize(bytes / 8)
}
