package ledger

import (
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Scratch is the same fleet, for one pass over some of its sources.
// The indexes that it loads of those are not pinned by f.
func (f *Fleet) Scratch(chosen func(*Source) bool) *Fleet {
	scratch := &Fleet{Sources: slices.Clone(f.Sources), cache: f.cache, store: f.store, tenant: f.tenant}
	for i, s := range f.Sources {
		if !chosen(s) {
			continue
		}
		scratch.Sources[i] = s.unloaded()
		for _, table := range snapshot.Tables {
			if v := s.view(table).Load(); v != nil {
				scratch.Sources[i].pin(table, v)
			}
		}
	}
	return scratch
}
