package collector

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
)

// Newest is the latest time that any object mentions. A dump is judged as of it.
//
// Whoever writes an event dates it. Events that lie more than EventWindow after all else are passed over if they are in
// the future, or if the cluster was seen alive at the earlier time: by a node's heartbeat, or by more events than they are.
func (inv *Inventory) Newest() time.Time {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	var heartbeat time.Time
	for _, node := range sorted[*object.Node](inv.objects[kinds.Node]) {
		if ready := node.Status.Conditions.Get("Ready"); ready.True() && ready.Heartbeat.After(ready.Since) {
			heartbeat = later(heartbeat, ready.Heartbeat)
		}
	}
	var newest time.Time
	var events []time.Time
	for kind, objects := range inv.objects {
		for _, obj := range objects {
			if kind == kinds.Event {
				events = append(events, obj.Metadata().Newest)
			} else {
				newest = later(newest, obj.Metadata().Newest)
			}
		}
	}
	slices.SortFunc(events, time.Time.Compare)
	witnesses := 0
	for i, at := range events {
		if at.Sub(newest) > EventWindow && !newest.IsZero() {
			alive := newest.Sub(heartbeat) < time.Hour || witnesses > len(events)-i
			if alive || at.Sub(inv.options.Now()) > EventWindow {
				break
			}
			witnesses = 0
		}
		if newest = later(newest, at); newest.Sub(at) <= EventWindow {
			witnesses++
		}
	}
	return newest
}
