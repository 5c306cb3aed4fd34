package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/shared/storage/store"
)

// A bank is the keys that the parts of one epoch, or of one segment, are stored under.
//
// DynamoDB charges as much to delete an item, or to give it an expiry, as to write it. An expiry given with
// the write is free, but would take the records of a source that falls silent. So a source that reports
// steadily writes over its oldest bank, once no generation in it is within the retention.

// supersededLife is how long a reader may go on using a generation after the next one.
const supersededLife = time.Hour

// markerPrefix starts the keys that list a source's banks, so that a sweep need not read all its parts.
const markerPrefix = "#banks/"

// endedEpoch is one whose bank still holds past generations.
type endedEpoch struct {
	Bank  int64 `json:"bank"`
	Ended int64 `json:"ended"`
}

func (p *plan) mark(bank, version int64) {
	p.markers = append(p.markers, store.Item{Key: store.Key{Partition: p.draft.Current.partition, Sort: markerPrefix + bankPrefix(bank)}, Version: version})
}

// newBank is one that no other writer can know.
func (p *plan) newBank() int64 {
	bank := 1 + rand.Int64N(1<<48) //nolint:gosec // It has to be unique, not secret.
	p.mark(bank, p.head.version)
	return bank
}

// nextBank ends the head's epoch, and chooses the bank of the next.
func (p *plan) nextBank(stamp Stamp) int64 {
	h, m, now := p.head, p.draft.manifest, p.draft.now
	for _, e := range []epoch{h.Epoch, h.Spare} {
		if e.Bank != 0 {
			p.mark(e.Bank, e.First) // Format 1 had no markers.
		}
	}
	if stamp.About.Static {
		// It may never be pushed again, so what it replaces is left to expire.
		m.Epochs = nil
	} else if h.Epoch.Bank != 0 {
		m.Epochs = append(m.Epochs, endedEpoch{h.Epoch.Bank, now.Unix()})
	}
	kept := slices.IndexFunc(m.Epochs, func(e endedEpoch) bool { return now.Sub(time.Unix(e.Ended, 0)) < stamp.Retention+supersededLife })
	if kept <= 0 {
		p.ownBank = true
		return p.newBank()
	}
	p.outdated, m.Epochs = m.Epochs[:kept], m.Epochs[kept:]
	h.PastStart = latest(h.PastStart, time.Unix(p.outdated[kept-1].Ended+1, 0))
	return p.outdated[0].Bank
}

// writeParts fills slots that are free under the current head.
//
// Writing over a part is safe because a slot's version only rises: a slot above the head's version belongs to a
// writer that may still commit, and is taken only after moving the head has made that impossible.
func (d *Draft) writeParts(ctx context.Context, p *plan) error {
	st, own, shared := d.fleet.store, p.sealed, p.items
	if p.ownBank {
		own, shared = slices.Concat(own, shared), nil
	}
	// A marker comes first, so that a sweep finds the parts of a write that was cut off.
	for _, items := range [][]store.Item{p.markers, own} {
		if len(items) > 0 {
			if err := st.Put(ctx, items...); err != nil {
				return err
			}
		}
	}
	var group errgroup.Group
	group.SetLimit(requestsInFlight)
	keys := make([]store.Key, len(shared))
	for i, item := range shared {
		keys[i] = item.Key
		group.Go(func() error { return st.Swap(ctx, item, store.AnyOlder) })
	}
	if err := group.Wait(); !errors.Is(err, store.ErrConflict) {
		return err
	}
	occupants, err := getAll(ctx, st, keys)
	if err != nil {
		return err
	}
	fence := *d.Current.head
	for _, occupant := range occupants {
		fence.version = max(fence.version, occupant.Version)
	}
	_, err = d.swapHead(ctx, &fence)
	return cmp.Or(err, store.ErrConflict)
}

// Sweep follows a Commit. If that compacted, it gives an expiry to the banks that the source no longer lists,
// and to what the ended epoch did not write over. A bank that a failed sweep misses, the next one finds.
func (d *Draft) Sweep(ctx context.Context) error {
	p, st := d.compacted, d.fleet.store
	if p == nil {
		return nil
	}
	markers, err := st.Query(ctx, store.Range{Partition: d.Current.partition, Prefix: markerPrefix})
	if err != nil {
		return fmt.Errorf("list the banks of %s: %w", d.Current.Source, err)
	}
	listed := map[string]bool{bankPrefix(p.head.Epoch.Bank): true}
	for _, e := range d.manifest.Epochs {
		listed[bankPrefix(e.Bank)] = true
	}
	for _, s := range d.manifest.Segments {
		listed[bankPrefix(s.Epoch.Bank)] = true
	}
	var group errgroup.Group
	group.SetLimit(4)
	if ended := d.Current.head.Epoch; listed[bankPrefix(ended.Bank)] {
		group.Go(func() error { return d.expire(ctx, bankPrefix(ended.Bank), ended.First-1, 0) })
	}
	for _, marker := range markers {
		bank, retention := strings.TrimPrefix(marker.Sort, markerPrefix), p.retention
		if listed[bank] || marker.Version > p.head.version {
			continue
		}
		if slices.ContainsFunc(p.outdated, func(e endedEpoch) bool { return bankPrefix(e.Bank) == bank }) {
			retention = 0
		}
		group.Go(func() error {
			if err := d.expire(ctx, bank, p.head.version, retention); err != nil {
				return err
			}
			return st.Delete(ctx, marker.Key)
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("expire the old parts of %s: %w", d.Current.Source, err)
	}
	return nil
}

// expire lets a bank's parts up to a version go, once the generations that point at them are past the retention.
func (d *Draft) expire(ctx context.Context, bank string, version int64, retention time.Duration) error {
	st := d.fleet.store
	items, err := st.Query(ctx, store.Range{Partition: d.Current.partition, Prefix: bank})
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(requestsInFlight)
	for _, item := range items {
		if item.Version > version || !item.Expires.IsZero() {
			continue
		}
		item.Expires = d.now.Add(retention + supersededLife)
		group.Go(func() error {
			if err := st.Swap(ctx, item, item.Version); !errors.Is(err, store.ErrConflict) {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}
