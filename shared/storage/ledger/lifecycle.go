package ledger

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// ErrNoSource is a source that was neither expected nor pushed.
var ErrNoSource = errors.New("there is no such source")

// lastFirstVersion keeps first versions apart where the clock ticks coarsely.
var lastFirstVersion atomic.Int64

func emptyHead() *head {
	for {
		last := lastFirstVersion.Load()
		version := max(time.Now().UnixMicro(), last+1000)
		if lastFirstVersion.CompareAndSwap(last, version) {
			return &head{version: version, Changed: version}
		}
	}
}

func createHead(ctx context.Context, st *store.Store, source snapshot.Source) (*head, error) {
	h := emptyHead()
	item, err := h.item(headKey(st, source))
	if err == nil {
		err = st.Swap(ctx, item, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("create %s: %w", source, err)
	}
	return h, nil
}

// Expect lists a source at generation 0, unless it is there already.
func Expect(ctx context.Context, st *store.Store, source snapshot.Source, now time.Time) error {
	_, err := createHead(ctx, st, source)
	if errors.Is(err, store.ErrConflict) {
		return nil
	}
	if err != nil {
		return err
	}
	return announce(ctx, st, store.Item{}, now)
}

// StagingPartition is where a push in several pieces waits. Remove empties it with the source.
func StagingPartition(st *store.Store, source snapshot.Source) string {
	return st.Partition(store.Catalog, "staging/"+source.String())
}

// Partitions lists those that are one source's alone.
func Partitions(st *store.Store, source snapshot.Source) []string {
	return []string{logPartition(st, source), partsPartition(st, source), StagingPartition(st, source)}
}

// Remove deletes a source with its history, even a damaged one. If it fails, it can be run again.
func Remove(ctx context.Context, st *store.Store, source snapshot.Source, now time.Time) error {
	heads, err := st.Get(ctx, headKey(st, source))
	if err == nil && len(heads) == 0 {
		err = ErrNoSource
	}
	if err == nil {
		err = remove(ctx, st, source, now)
	}
	if err != nil {
		return fmt.Errorf("remove %s: %w", source, err)
	}
	return nil
}

func remove(ctx context.Context, st *store.Store, source snapshot.Source, now time.Time) error {
	// An empty head keeps new readers off the parts and the past, and the source listed until they are gone.
	empty, err := emptyHead().item(headKey(st, source))
	if err == nil {
		err = st.Put(ctx, empty)
	}
	if err == nil {
		err = announce(ctx, st, store.Item{}, now)
	}
	for _, partition := range Partitions(st, source) {
		if err == nil {
			err = deleteItems(ctx, st, partition, everyItem)
		}
	}
	if err == nil {
		err = deleteItems(ctx, st, feedPartition(st), func(entry store.Item) bool { return entry.Sort[len(feedPrefix(0)):] == empty.Sort })
	}
	if err == nil {
		err = st.Delete(ctx, empty.Key)
	}
	if err != nil {
		return err
	}
	left, err := st.Query(ctx, store.Range{Partition: headsPartition(st), Limit: 2})
	if err == nil && len(left) == 1 && left[0].Sort == feedCounter {
		return deleteFeed(ctx, st)
	}
	return errors.Join(err, announce(ctx, st, store.Item{}, now))
}

func deleteFeed(ctx context.Context, st *store.Store) error {
	return errors.Join(deleteItems(ctx, st, feedPartition(st), everyItem), st.Delete(ctx, st.Key(store.Catalog, feedCounter)))
}

func everyItem(store.Item) bool { return true }

// RemoveAll deletes every source of a tenant.
func RemoveAll(ctx context.Context, st *store.Store, now time.Time) error {
	heads, err := st.Query(ctx, store.Range{Partition: headsPartition(st)})
	if err != nil {
		return fmt.Errorf("list sources: %w", err)
	}
	// The feed goes first too, or each removal would read all of it.
	if err := deleteItems(ctx, st, feedPartition(st), everyItem); err != nil {
		return err
	}
	for _, item := range heads {
		if source, invalid := snapshot.ParseSource(item.Sort); invalid == nil {
			if err := Remove(ctx, st, source, now); err != nil && !errors.Is(err, ErrNoSource) {
				return err
			}
		}
	}
	return deleteFeed(ctx, st)
}

func deleteItems(ctx context.Context, st *store.Store, partition string, chosen func(store.Item) bool) error {
	const page = 200
	for from := ""; ; {
		items, err := st.Query(ctx, store.Range{Partition: partition, From: from, Limit: page})
		if err != nil {
			return err
		}
		var keys []store.Key
		for _, item := range items {
			if from = item.Sort; chosen(item) {
				keys = append(keys, item.Key)
			}
		}
		if err := st.Delete(ctx, keys...); err != nil || len(items) < page {
			return err
		}
	}
}
