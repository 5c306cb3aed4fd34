package ledger

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/shared/storage/store"
)

// supersededLife is how long a reader may go on using a generation after the next one.
const supersededLife = time.Hour

// writeParts fills slots that are free under the current head.
//
// DynamoDB charges as much to delete an item as to write it, so old parts are written over instead.
// That is safe because a slot's version only rises: a slot above the head's version belongs to a
// writer that may still commit, and is taken only after moving the head has made that impossible.
func (d *Draft) writeParts(ctx context.Context, p *plan) error {
	st := d.fleet.store
	if len(p.items) == 0 {
		return nil
	}
	if p.ownBank {
		return st.Put(ctx, p.items...)
	}
	keys := make([]store.Key, len(p.items))
	for i, item := range p.items {
		keys[i] = item.Key
	}
	occupants, err := getAll(ctx, st, keys)
	if err != nil {
		return err
	}
	fence := *d.Current.head
	for _, occupant := range occupants {
		fence.version = max(fence.version, occupant.Version)
	}
	if fence.version > d.Current.head.version {
		if err := d.swapHead(ctx, &fence); err != nil {
			return err
		}
		return store.ErrConflict
	}
	var group errgroup.Group
	group.SetLimit(requestsInFlight)
	for _, item := range p.items {
		group.Go(func() error { return st.Swap(ctx, item, occupants[item.Key].Version) })
	}
	return group.Wait()
}

// Sweep follows a Commit. If that compacted, it gives an expiry to the parts that were superseded or never
// used, bar those that the next epoch will write over. What a failed sweep misses, the next one finds.
func (d *Draft) Sweep(ctx context.Context) error {
	h, st := d.retired, d.fleet.store
	if h == nil {
		return nil
	}
	items, err := st.Query(ctx, store.Range{Partition: d.Current.partition})
	if err != nil {
		return fmt.Errorf("list the parts of %s: %w", d.Current.Source, err)
	}
	var group errgroup.Group
	group.SetLimit(requestsInFlight)
	for _, item := range items {
		inUse := item.Version > h.version || strings.HasPrefix(item.Sort, bankPrefix(h.Epoch.Bank))
		isSpare := strings.HasPrefix(item.Sort, bankPrefix(h.Spare.Bank)) && item.Version >= h.Spare.First
		if inUse || isSpare || !item.Expires.IsZero() {
			continue
		}
		item.Expires = d.now.Add(supersededLife)
		group.Go(func() error {
			if err := st.Swap(ctx, item, item.Version); err != nil && !errors.Is(err, store.ErrConflict) {
				return fmt.Errorf("expire a part of %s: %w", d.Current.Source, err)
			}
			return nil
		})
	}
	return group.Wait()
}
