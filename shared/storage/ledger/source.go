package ledger

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Source is one generation of a cluster or repository.
type Source struct {
	snapshot.Source
	// Generation counts the changes to it. It is 0 for a source that is expected but was never read.
	Generation int64
	// ObservedAt is when the records were last known to be true, by the source's clock.
	// HeardAt is the same moment by the server's. A report of failure moves neither.
	ObservedAt time.Time
	HeardAt    time.Time
	About      snapshot.About

	head      *head
	partition string
	// aboutBytes is about what an About from a part takes in memory.
	aboutBytes int
	// views has a place for each of snapshot.Tables.
	views []atomic.Pointer[view]
}

// Count is the number of records in a table, loaded or not.
func (s *Source) Count(table snapshot.Table) int { return s.head.Tables[table].Rows }

// HistoryStart is the time from which the history tables are complete, by the source's clock. It is zero if unknown.
func (s *Source) HistoryStart() time.Time { return s.head.HistoryStart }

// Block is the index of a table, one row for each record, or nil if it is empty or was not loaded.
// While the table stays the same and in the cache, so does the pointer.
func (s *Source) Block(table snapshot.Table) *column.Block {
	if v := s.view(table).Load(); v != nil {
		return v.block
	}
	return nil
}

func (s *Source) view(table snapshot.Table) *atomic.Pointer[view] {
	return &s.views[slices.Index(snapshot.Tables, table)]
}

// fresh is a copy with no table loaded.
func (s Source) fresh() *Source {
	s.views = make([]atomic.Pointer[view], len(snapshot.Tables))
	return &s
}

func newSource(name snapshot.Source, partition string, h *head) *Source {
	s := Source{Source: name, Generation: h.Generation, ObservedAt: h.ObservedAt, HeardAt: h.HeardAt, head: h, partition: partition}
	if h.About != nil {
		s.About = *h.About
	}
	return s.fresh()
}
