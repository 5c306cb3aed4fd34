// Package memory is the store driver for sources that are not kept: the demo, dumps and kubeconfigs.
package memory

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store"
)

// sweepEvery bounds how long an expired item holds on to memory while writes go on.
const sweepEvery = time.Minute

// Table implements store.Table.
type Table struct {
	now func() time.Time

	mu         sync.RWMutex
	partitions map[string]map[string]store.Item
	swept      time.Time
}

// New returns an empty table whose items expire by the wall clock.
func New() *Table { return NewWithClock(time.Now) }

// NewWithClock returns an empty table whose items expire by now.
func NewWithClock(now func() time.Time) *Table {
	return &Table{now: now, partitions: map[string]map[string]store.Item{}}
}

// Get implements store.Table.
func (t *Table) Get(ctx context.Context, keys ...store.Key) ([]store.Item, error) {
	if err := ctx.Err(); err != nil {
		return nil, store.Unavailable(err)
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	var items []store.Item
	for _, key := range store.DistinctKeys(keys) {
		if item, ok := t.live(key); ok {
			items = append(items, detach(item))
		}
	}
	return items, nil
}

// Query implements store.Table.
func (t *Table) Query(ctx context.Context, r store.Range) ([]store.Item, error) {
	if err := ctx.Err(); err != nil || !r.Valid() {
		return nil, store.Unavailable(err)
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	now := t.now()
	partition := t.partitions[r.Partition]
	sorts := make([]string, 0, len(partition))
	for sort, item := range partition {
		if strings.HasPrefix(sort, r.Prefix) && sort >= r.From && !item.Expired(now) {
			sorts = append(sorts, sort)
		}
	}
	slices.Sort(sorts)
	if r.Descending {
		slices.Reverse(sorts)
	}
	if r.Limit > 0 && len(sorts) > r.Limit {
		sorts = sorts[:r.Limit]
	}
	items := slices.Grow([]store.Item(nil), len(sorts))
	for _, sort := range sorts {
		items = append(items, detach(partition[sort]))
	}
	return items, nil
}

// Put implements store.Table.
func (t *Table) Put(ctx context.Context, items ...store.Item) error {
	return t.write(ctx, items, func() error {
		for _, item := range items {
			t.set(item)
		}
		return nil
	})
}

// Swap implements store.Table.
func (t *Table) Swap(ctx context.Context, item store.Item, was int64) error {
	return t.write(ctx, []store.Item{item}, func() error {
		if stored, _ := t.live(item.Key); !item.Replaces(stored.Version, was) {
			return store.ErrConflict
		}
		t.set(item)
		return nil
	})
}

// Add implements store.Table.
func (t *Table) Add(ctx context.Context, key store.Key, delta int64, expires time.Time) (int64, error) {
	var sum int64
	err := t.write(ctx, []store.Item{{Key: key}}, func() error {
		stored, _ := t.live(key)
		sum = stored.Version + delta
		t.set(store.Item{Key: key, Value: stored.Value, Version: sum, Expires: expires})
		return nil
	})
	return sum, err
}

// Delete implements store.Table.
func (t *Table) Delete(ctx context.Context, keys ...store.Key) error {
	return t.write(ctx, nil, func() error {
		for _, key := range keys {
			t.remove(key)
		}
		return nil
	})
}

func (t *Table) write(ctx context.Context, items []store.Item, apply func() error) error {
	if err := store.CheckWrite(items...); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return store.Unavailable(err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sweep()
	return apply()
}

func (t *Table) live(key store.Key) (store.Item, bool) {
	item, ok := t.partitions[key.Partition][key.Sort]
	if !ok || item.Expired(t.now()) {
		return store.Item{}, false
	}
	return item, true
}

func (t *Table) set(item store.Item) {
	if t.partitions[item.Partition] == nil {
		t.partitions[item.Partition] = map[string]store.Item{}
	}
	if !item.Expires.IsZero() {
		item.Expires = time.Unix(item.Expires.Unix(), 0).UTC()
	}
	t.partitions[item.Partition][item.Sort] = detach(item)
}

func (t *Table) remove(key store.Key) {
	delete(t.partitions[key.Partition], key.Sort)
	if len(t.partitions[key.Partition]) == 0 {
		delete(t.partitions, key.Partition)
	}
}

func (t *Table) sweep() {
	now := t.now()
	if now.Sub(t.swept) < sweepEvery {
		return
	}
	t.swept = now
	for _, partition := range t.partitions {
		for _, item := range partition {
			if item.Expired(now) {
				t.remove(item.Key)
			}
		}
	}
}

// detach copies the value, so that callers may reuse their buffers as they can with the other drivers.
func detach(item store.Item) store.Item {
	item.Value = bytes.Clone(item.Value)
	return item
}
