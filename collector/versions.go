package collector

import (
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
)

// decoded sees each object with the JSON that it came from. It runs outside the inventory's lock.
func (inv *Inventory) decoded(_ *kinds.Kind, _ object.Object, _ []byte) {}

// replaced sees each object with the one that it replaces. Before is nil for a new object, and after
// for one that is gone. It runs under the inventory's lock.
func (inv *Inventory) replaced(_ *kinds.Kind, _, _ object.Object) {}
