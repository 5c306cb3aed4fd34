package collector

import (
	"time"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/diff"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// standsAlone is true for an object that has a row of its own, whatever else is read.
func standsAlone(kind *kinds.Kind, obj object.Object) bool {
	switch obj.(type) {
	case *object.Release:
		return false
	case *object.Controller, *object.Pod:
		return !kind.Folded || len(obj.Metadata().Owners) == 0
	}
	return !kind.Folded
}

// decoded sees each object with the JSON that it came from. It runs outside the inventory's lock.
func (inv *Inventory) decoded(kind *kinds.Kind, obj object.Object, raw []byte) {
	// ReplicaSets are their Deployment's earlier templates.
	if !standsAlone(kind, obj) && kind.GroupKind != snapshot.ReplicaSet {
		return
	}
	meta := obj.Metadata()
	meta.Version = diff.Read(raw, kind.Values())
	meta.Newest = later(meta.Newest, meta.Written())
}

// replaced sees each object with the one that it replaces. Before is nil for a new object, and after
// for one that is gone. It runs under the inventory's lock.
func (inv *Inventory) replaced(kind *kinds.Kind, before, after object.Object) {
	// The order of a dump's objects is not that of any events.
	if inv.options.Static {
		return
	}
	journal, now := inv.options.Journal, inv.options.Now().UTC().Truncate(time.Second)
	switch {
	case after != nil && standsAlone(kind, after):
		listed := inv.read[scope{kind.GroupKind, ""}] || inv.read[scope{kind.GroupKind, after.Metadata().Namespace}]
		journal.Observe(after, now, listed && !inv.capped[kind.GroupKind])
	case after == nil:
		journal.Remove(before.Metadata().Ref(), now)
	}
}

// Acknowledge forgets the changes that were seen to happen, once a snapshot with them has been stored.
func (inv *Inventory) Acknowledge(snap *snapshot.Snapshot) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.options.Journal.Forget(snap.ObservedAt)
}
