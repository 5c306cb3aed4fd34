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
func Expect(ctx context.Context, st *store.Store, source snapshot.Source) error {
	if _, err := createHead(ctx, st, source); err != nil && !errors.Is(err, store.ErrConflict) {
		return err
	}
	return nil
}

// StagingPartition is where a push in several pieces waits. Remove empties it with the source.
func StagingPartition(st *store.Store, source snapshot.Source) string {
	return st.Partition(store.Catalog, "staging/"+source.String())
}

// Remove deletes a source with all its data, even a damaged one. If it fails, it can be run again.
func Remove(ctx context.Context, st *store.Store, source snapshot.Source) error {
	key := headKey(st, source)
	heads, err := st.Get(ctx, key)
	if err != nil {
		return fmt.Errorf("remove %s: %w", source, err)
	}
	if len(heads) == 0 {
		return fmt.Errorf("remove %s: %w", source, ErrNoSource)
	}
	// An empty head keeps new readers off the parts, and the source listed until they are gone.
	empty, err := emptyHead().item(key)
	if err == nil {
		err = st.Put(ctx, empty)
	}
	for _, partition := range []string{partsPartition(st, source), StagingPartition(st, source)} {
		if err == nil {
			err = deletePartition(ctx, st, partition)
		}
	}
	if err == nil {
		err = st.Delete(ctx, key)
	}
	if err != nil {
		return fmt.Errorf("remove %s: %w", source, err)
	}
	return nil
}

// RemoveAll deletes every source of a tenant.
func RemoveAll(ctx context.Context, st *store.Store) error {
	heads, err := st.Query(ctx, store.Range{Partition: st.Partition(store.Catalog, "")})
	if err != nil {
		return fmt.Errorf("list sources: %w", err)
	}
	for _, item := range heads {
		source, err := snapshot.ParseSource(item.Sort)
		if err == nil {
			err = Remove(ctx, st, source)
		}
		if err != nil && !errors.Is(err, ErrNoSource) {
			return err
		}
	}
	return nil
}

func deletePartition(ctx context.Context, st *store.Store, partition string) error {
	const page = 200
	for {
		items, err := st.Query(ctx, store.Range{Partition: partition, Limit: page})
		if err != nil || len(items) == 0 {
			return err
		}
		keys := make([]store.Key, len(items))
		for i, item := range items {
			keys[i] = item.Key
		}
		if err := st.Delete(ctx, keys...); err != nil {
			return err
		}
	}
}
