package live

import "github.com/rollcall/rollcall/shared/model/snapshot"

// Acknowledge lets the inventory forget the changes of a snapshot that has been stored.
func (w *Watcher) Acknowledge(snap *snapshot.Snapshot) {
	w.mu.Lock()
	inventory := w.inventory
	w.mu.Unlock()
	if inventory != nil && snap.About.Failure == "" {
		inventory.Acknowledge(snap)
	}
}
