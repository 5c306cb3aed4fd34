package collector

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// MaxPerKind is how many objects an Inventory holds of a kind with no descriptor. Past it the
	// failing ones are kept first, and the kind is a gap.
	MaxPerKind = 5_000
)

// trim keeps a kind near its cap, and reports whether that leaves a gap. It drops many objects at
// a time, so that a flood costs few sorts.
func trim(kind *kinds.Kind, objects map[name]object.Object) bool {
	switch {
	case kind.GroupKind == kinds.Event && len(objects) > MaxEvents:
		trimEvents(objects)
	case len(objects) > MaxPerKind*5/4:
		return applyCap(kind, objects)
	}
	return false
}

// applyCap is trim with no slack.
func applyCap(kind *kinds.Kind, objects map[name]object.Object) bool {
	if !kind.Generic || len(objects) <= MaxPerKind {
		return false
	}
	now := time.Now()
	rank := func(obj object.Object) int {
		verdict, atRisk := obj.Metadata().Rule.At(now, false)
		switch {
		case verdict.Status == snapshot.Degraded:
			return 0
		case atRisk != nil || verdict.Status == snapshot.Unknown || verdict.Status == snapshot.Progressing || obj.Metadata().Deleting():
			return 1
		}
		return 2
	}
	keepFirst(objects, MaxPerKind, func(a, b object.Object) int { return rank(a) - rank(b) })
	return !kind.Folded
}

func keepFirst[T object.Object](objects map[name]object.Object, count int, compare func(a, b T) int) {
	list := sorted[T](objects)
	slices.SortStableFunc(list, compare)
	for _, obj := range list[count:] {
		delete(objects, nameOf(obj))
	}
}

// applyCaps takes up the slack that trim leaves, so that the same objects give the same snapshot in any order.
func (inv *Inventory) applyCaps() {
	for kind, objects := range inv.objects {
		if applyCap(inv.kinds[kind], objects) {
			inv.capped[kind] = true
		}
	}
}
