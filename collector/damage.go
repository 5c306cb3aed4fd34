package collector

import (
	"maps"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// MarkIncomplete records that a dump may have lost objects of some kinds. Those that it has are
// kept, but the absence of another no longer proves anything.
func (inv *Inventory) MarkIncomplete(lost func(snapshot.GroupKind) bool) {
	inv.change(nil, func() {
		maps.DeleteFunc(inv.read, func(at scope, _ bool) bool { return lost(at.kind) })
	})
}
