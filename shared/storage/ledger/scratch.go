package ledger

import (
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Scratch is the same fleet, for one pass over some of its sources. The indexes that it loads of those are not pinned
// by f, and the columns that it builds of them are not cached.
func (f *Fleet) Scratch(chosen func(*Source) bool) *Fleet {
	scratch := &Fleet{Sources: slices.Clone(f.Sources), cache: f.cache, store: f.store, tenant: f.tenant}
	for i, s := range f.Sources {
		if !chosen(s) {
			continue
		}
		copied := s.unloaded()
		scratch.Sources[i], copied.scratch = copied, true
		for _, table := range snapshot.Tables {
			if v := s.view(table).Load(); v != nil {
				copied.pin(table, v)
			}
		}
	}
	return scratch
}

// pin holds a view for as long as the source lasts.
func (s *Source) pin(table snapshot.Table, v *view) {
	if s.scratch {
		own := *v
		own.block, v = v.block.Scratch(), &own
	}
	if v.whole {
		s.view(table).Store(v)
	} else {
		s.view(table).CompareAndSwap(nil, v)
	}
}
