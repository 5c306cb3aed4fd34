package collector

import (
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
)

// decoded sees each object with the JSON that it came from. It runs outside the inventory's lock.
func (inv *Inventory) decoded(_ *kinds.Kind, _ object.Object, _ []byte) {}

// replaced takes from an object, and from the one that it replaces, what must outlast them. Before is
// nil for a new object, and after for one that is gone. It runs under the inventory's lock.
func (inv *Inventory) replaced(_ *kinds.Kind, before, after object.Object) {
	if after == nil {
		return
	}
	inv.newest = later(inv.newest, after.Metadata().Newest)
	if earlier, ok := before.(*object.Pod); ok {
		after.(*object.Pod).Follow(earlier)
	}
}
