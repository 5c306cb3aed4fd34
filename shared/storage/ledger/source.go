package ledger

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// StaleAfter is how long a live cluster may be silent.
const StaleAfter = 5 * time.Minute

// Source is one generation of a cluster or repository.
type Source struct {
	snapshot.Source
	// Generation counts the changes to it. It is 0 for a source that has no records to give: one that
	// was never read, is damaged, or has a PastGap. About.Failure then has the cause, if any.
	Generation int64
	// ObservedAt is when the records were last known to be true, by the source's clock.
	// HeardAt is the same moment by the server's. A report of failure moves neither.
	ObservedAt time.Time
	HeardAt    time.Time
	About      snapshot.About
	// PastGap says, in a fleet of the past, why the source is not as it was then.
	PastGap string

	head      *head
	partition string
	// variant keeps the cached indexes of a past generation or a segment apart from the present ones.
	variant string
	// parent is the source that this one is a segment of.
	parent *Source
	rows   int
	// aboutBytes is about what an About from a part takes in memory.
	aboutBytes int
	// views has a place for each of snapshot.Tables.
	views []atomic.Pointer[view]
}

// IsStale is also true at once for a cluster that is known to be out of reach.
func (s *Source) IsStale(now time.Time) bool {
	return s.Generation > 0 && (s.About.Failure != "" || !s.About.Static && now.Sub(s.HeardAt) > StaleAfter)
}

// Whole is the source that a segment belongs to, and otherwise s, even if that is nil.
func (s *Source) Whole() *Source {
	if s != nil && s.parent != nil {
		return s.parent
	}
	return s
}

// Changed differs whenever its records or its About do, but not after a heartbeat.
func (s *Source) Changed() int64 { return s.head.Changed }

// RefusedAt is when another cluster last tried to push under the source's name, to within a minute.
func (s *Source) RefusedAt() time.Time { return s.head.RefusedAt }

// HistoryStart is the time from which the history tables are complete, by the source's clock. It is zero if unknown.
func (s *Source) HistoryStart() time.Time { return s.head.HistoryStart }

// Count is the number of records in a table, loaded or not. It leaves out those in segments.
func (s *Source) Count(table snapshot.Table) int { return s.head.Tables[table].Rows }

// TableVersion identifies the rows of one source's table, and their order.
type TableVersion struct {
	epoch  epoch
	newest partRef
}

// TableVersion needs no table to be loaded. It is the zero value for an empty one.
func (s *Source) TableVersion(table snapshot.Table) TableVersion {
	t, exists := s.head.Tables[table]
	if !exists {
		return TableVersion{}
	}
	// A table's newest layer is only ever laid on one list of earlier ones.
	return TableVersion{s.head.Epoch, t.newest()}
}

// Index has a row for each record of a table. It is nil if that is empty or was not loaded.
func (s *Source) Index(table snapshot.Table) *column.Stack {
	if v := s.view(table).Load(); v != nil {
		return v.stack
	}
	return nil
}

func (s *Source) view(table snapshot.Table) *atomic.Pointer[view] {
	return &s.views[slices.Index(snapshot.Tables, table)]
}

// pin holds a view for as long as the source lasts.
func (s *Source) pin(table snapshot.Table, v *view) {
	if v.whole {
		s.view(table).Store(v)
	} else {
		s.view(table).CompareAndSwap(nil, v)
	}
}

// unloaded is a copy with no table loaded.
func (s Source) unloaded() *Source {
	s.views = make([]atomic.Pointer[view], len(snapshot.Tables))
	return &s
}

// missing is the source with no records, and with only what places other clusters' rows in it.
func (s *Source) missing(cause string) *Source {
	about := snapshot.About{Failure: cause, Environment: s.About.Environment, NamespaceEnvironments: s.About.NamespaceEnvironments, Aliases: s.About.Aliases}
	return newSource(s.Source, s.partition, &head{version: s.head.version, Changed: -s.head.version, About: &about})
}

func newSource(name snapshot.Source, partition string, h *head) *Source {
	s := Source{Source: name, Generation: h.Generation, ObservedAt: h.ObservedAt, HeardAt: h.HeardAt, head: h, partition: partition}
	if h.About != nil {
		s.About = *h.About
	}
	for _, t := range h.Tables {
		s.rows += t.Rows
	}
	return s.unloaded()
}
