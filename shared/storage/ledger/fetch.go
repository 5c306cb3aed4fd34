package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/shared/storage/cache"
	"github.com/rollcall/rollcall/shared/storage/store"
)

const (
	// keysPerRequest is DynamoDB's limit for one batch.
	keysPerRequest   = 100
	requestsInFlight = 16
)

type partID struct {
	source *Source
	ref    partRef
}

func (id partID) cacheKey(kind cacheKind) cacheKey {
	return cacheKey{kind: kind, partition: id.source.partition, name: bankPrefix(id.source.head.Epoch.Bank) + string(id.ref), epoch: id.source.head.Epoch.First}
}

func (id partID) failed(err error) error {
	return id.source.damaged("part "+id.ref, err)
}

// items gives the keys of a part, and the version that shows their slots still hold it.
func (id partID) items() (keys []store.Key, version int64) {
	slot, age, first, count := id.ref.parse()
	epoch := id.source.head.Epoch
	for item := range count {
		keys = append(keys, slotKey(id.source.partition, epoch.Bank, slot, first+item))
	}
	return keys, epoch.First + age
}

// fetch reads parts as they are stored. The list may repeat a part.
func (f *Fleet) fetch(ctx context.Context, ids []partID) (map[partID][]byte, error) {
	parts := make(map[partID][]byte, len(ids))
	var missing []partID
	var keys []store.Key
	for _, id := range ids {
		if _, seen := parts[id]; seen {
			continue
		}
		part, ok := cache.Get[[]byte](f.cache, id.cacheKey(cachedPart))
		if parts[id] = part; !ok {
			itemKeys, _ := id.items()
			missing, keys = append(missing, id), append(keys, itemKeys...)
		}
	}
	items, err := getAll(ctx, f.store, keys)
	if err != nil {
		return nil, fmt.Errorf("read parts: %w", err)
	}
	for _, id := range missing {
		part, err := id.assemble(items)
		if err != nil {
			return nil, id.failed(err)
		}
		parts[id] = part
		// Only a delta is wanted again, for another of its tables.
		if strings.HasPrefix(string(id.ref), deltaRole+".") {
			f.cache.Put(id.cacheKey(cachedPart), part, int64(len(part)))
		}
	}
	return parts, nil
}

func (id partID) assemble(items map[store.Key]store.Item) ([]byte, error) {
	keys, version := id.items()
	var part []byte
	for _, key := range keys {
		item, ok := items[key]
		if !ok || item.Version != version {
			return nil, ErrDamaged
		}
		if len(keys) == 1 {
			return item.Value, nil
		}
		part = append(part, item.Value...)
	}
	return part, nil
}

func getAll(ctx context.Context, st *store.Store, keys []store.Key) (map[store.Key]store.Item, error) {
	found := make(map[store.Key]store.Item, len(keys))
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsInFlight)
	for batch := range slices.Chunk(keys, keysPerRequest) {
		group.Go(func() error {
			items, err := st.Get(ctx, batch...)
			mu.Lock()
			defer mu.Unlock()
			for _, item := range items {
				found[item.Key] = item
			}
			return err
		})
	}
	return found, group.Wait()
}
