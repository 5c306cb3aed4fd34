package ledger

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strconv"
	"sync/atomic"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// DefaultCacheBytes holds the indexes of 100 clusters of 1,000 workloads.
const DefaultCacheBytes = 96 << 20

// sourceBytes stands for a decoded head in the cache.
const sourceBytes = 4 << 10

// Reader opens fleets. One serves every tenant, and keeps what it read within one bound.
type Reader struct {
	cache *cache
}

// NewReader keeps at most maxBytes between calls, or DefaultCacheBytes if that is not positive.
func NewReader(maxBytes int64) *Reader {
	if maxBytes <= 0 {
		maxBytes = DefaultCacheBytes
	}
	return &Reader{cache: newCache(maxBytes)}
}

// Fleet is a tenant's sources, each at one generation. It is safe for concurrent use, and meant for
// one call: it pins what it loads, and its parts last only an hour once they are superseded.
type Fleet struct {
	// Sources are sorted by kind and then name.
	Sources []*Source
	// Version changes with any record, About or the list of sources, but not with a heartbeat.
	Version string

	cache *cache
	store *store.Store
}

// Open reads every head in one Query.
func (r *Reader) Open(ctx context.Context, st *store.Store) (*Fleet, error) {
	partition := st.Partition(store.Catalog, "")
	items, err := st.Query(ctx, store.Range{Partition: partition})
	if err != nil {
		return nil, fmt.Errorf("list sources: %w", err)
	}
	key := cacheKey{kind: cachedHeads, partition: partition}
	known, _ := cached[map[string]*Source](r.cache, key)

	fleet := &Fleet{Sources: make([]*Source, len(items)), cache: r.cache, store: st}
	version := fnv.New64a()
	version.Write([]byte(partition))
	var moved []*Source
	var changed [8]byte
	// Most heads have not moved, and their sources are copied into one allocation.
	tables := len(snapshot.Tables)
	copies, views := make([]Source, len(items)), make([]atomic.Pointer[view], len(items)*tables)
	for i, item := range items {
		if s := known[item.Sort]; s != nil && s.head.version == item.Version {
			copies[i] = *s
			copies[i].views, fleet.Sources[i] = views[i*tables:][:tables], &copies[i]
		} else {
			if fleet.Sources[i], err = parseSource(st, item); err != nil {
				return nil, err
			}
			moved = append(moved, fleet.Sources[i])
		}
		binary.BigEndian.PutUint64(changed[:], uint64(fleet.Sources[i].head.Changed))
		version.Write(changed[:])
	}
	fleet.Version = strconv.FormatUint(version.Sum64(), 36)
	if err := fleet.loadAbouts(ctx, moved); err != nil {
		return nil, err
	}
	if len(moved) > 0 || len(known) != len(items) {
		known = make(map[string]*Source, len(items))
		bytes := 0
		for i, item := range items {
			known[item.Sort] = fleet.Sources[i].fresh()
			bytes += sourceBytes + fleet.Sources[i].aboutBytes
		}
		r.cache.put(key, known, int64(bytes))
	}
	return fleet, nil
}

func parseSource(st *store.Store, item store.Item) (*Source, error) {
	h, err := parseHead(item)
	if err != nil {
		return nil, err
	}
	name, err := snapshot.ParseSource(item.Sort)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return newSource(name, partsPartition(st, name), h), nil
}

func (f *Fleet) loadAbouts(ctx context.Context, sources []*Source) error {
	var ids []partID
	for _, s := range sources {
		if s.head.AboutPart != "" {
			ids = append(ids, partID{s, s.head.AboutPart})
		}
	}
	records, err := f.recordParts(ctx, ids)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if len(records[id]) != 1 || json.Unmarshal(records[id][0], &id.source.About) != nil {
			return id.failed(ErrDamaged)
		}
		id.source.aboutBytes = 2 * len(records[id][0])
	}
	return nil
}
