package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/cache"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// defaultCacheBytes holds the workloads' indexes of 100 clusters of 1,000.
const defaultCacheBytes = 96 << 20

// sourceBytes stands for a decoded head in the cache.
const sourceBytes = 4 << 10

// Reader opens fleets. One serves every tenant, and keeps what it read within one bound.
type Reader struct {
	cache *cache.Cache
	// mu makes sure that a tenant's first callers get the same state.
	mu sync.Mutex
}

// NewReader keeps at most maxBytes between calls, or a default if that is not positive.
func NewReader(maxBytes int64) *Reader {
	if maxBytes <= 0 {
		maxBytes = defaultCacheBytes
	}
	return NewReaderOver(cache.New(maxBytes))
}

// NewReaderOver keeps what it reads in a cache that has other users too.
func NewReaderOver(shared *cache.Cache) *Reader { return &Reader{cache: shared} }

// tenantState is what the calls of one tenant share.
type tenantState struct {
	heads atomic.Pointer[heads]
	// listing and loading let one caller read what the others would read too.
	listing, loading *semaphore.Weighted
}

func newTenantState() *tenantState {
	t := &tenantState{listing: semaphore.NewWeighted(1), loading: semaphore.NewWeighted(1)}
	t.heads.Store(&heads{})
	return t
}

// heads is a tenant's sources with no table loaded. It never changes once it is shared.
type heads struct {
	sources []*Source
	// sequence is the entry of the feed up to which the sources are known to be current.
	sequence int64
	listedAt time.Time
}

func (h *heads) find(name snapshot.Source) (int, bool) {
	return slices.BinarySearchFunc(h.sources, name, func(s *Source, name snapshot.Source) int {
		if s.Kind != name.Kind {
			return strings.Compare(string(s.Kind), string(name.Kind))
		}
		return strings.Compare(s.Name, name.Name)
	})
}

// Fleet is a tenant's sources, each at one generation. It is safe for concurrent use, and meant for
// one call: it pins what it loads, and its parts may last only an hour once they are superseded.
type Fleet struct {
	// Sources are sorted by kind and then name.
	Sources []*Source

	cache  *cache.Cache
	store  *store.Store
	tenant *tenantState

	segments sync.Map
}

// Rows counts those of every table, but for the ones in segments.
func (f *Fleet) Rows() (rows int) {
	for _, s := range f.Sources {
		rows += s.rows
	}
	return rows
}

// Open reads every head in one Query.
func (r *Reader) Open(ctx context.Context, st *store.Store) (*Fleet, error) {
	f := r.emptyFleet(st)
	return f.with(f.list(ctx, time.Time{}))
}

func headsKey(st *store.Store) cacheKey {
	return cacheKey{kind: cachedHeads, partition: headsPartition(st)}
}

func (r *Reader) emptyFleet(st *store.Store) *Fleet {
	r.mu.Lock()
	defer r.mu.Unlock()
	tenant, known := cache.Get[*tenantState](r.cache, headsKey(st))
	if !known {
		tenant = newTenantState()
		r.cache.Put(headsKey(st), tenant, 0)
	}
	return &Fleet{cache: r.cache, store: st, tenant: tenant}
}

func (f *Fleet) with(h *heads, err error) (*Fleet, error) {
	if err != nil {
		return nil, err
	}
	return f.of(h.sources), nil
}

// of is a fleet of copies of the sources, which pin what it loads.
func (f *Fleet) of(sources []*Source) *Fleet {
	fleet := &Fleet{Sources: make([]*Source, len(sources)), cache: f.cache, store: f.store, tenant: f.tenant}
	tables := len(snapshot.Tables)
	copies, views := make([]Source, len(sources)), make([]atomic.Pointer[view], len(sources)*tables)
	for i, s := range sources {
		copies[i] = *s
		copies[i].views, fleet.Sources[i] = views[i*tables:][:tables], &copies[i]
	}
	return fleet
}

func (f *Fleet) list(ctx context.Context, now time.Time) (*heads, error) {
	items, err := f.store.Query(ctx, store.Range{Partition: headsPartition(f.store)})
	if err != nil {
		return nil, fmt.Errorf("list sources: %w", err)
	}
	known, next := f.tenant.heads.Load(), &heads{sources: make([]*Source, 0, len(items)), listedAt: now}
	var moved []*Source
	for _, item := range items {
		kind, name, _ := strings.Cut(item.Sort, "/")
		source := snapshot.Source{Kind: snapshot.SourceKind(kind), Name: name}
		i, found := known.find(source)
		switch {
		case item.Sort == feedCounter:
			next.sequence = item.Version
		case found && known.sources[i].head.version == item.Version:
			next.sources = append(next.sources, known.sources[i])
		case source.Validate() == nil:
			s, damage, err := readSource(ctx, f.store, source, item)
			if err != nil {
				return nil, err
			}
			if damage != nil {
				// What the source last said of itself still places it, for policy.
				if err := f.readAbout(ctx, s); err != nil && !errors.Is(err, ErrDamaged) {
					return nil, err
				}
				s = s.missing(causeOf(damage))
			}
			next.sources, moved = append(next.sources, s), append(moved, s)
		}
	}
	return next, f.share(ctx, next, moved)
}

// readSource decodes a head. In place of one that is damaged it gives the one before, if the log has it.
func readSource(ctx context.Context, st *store.Store, source snapshot.Source, item store.Item) (s *Source, damage, err error) {
	h, damage := parseHead(item)
	if damage != nil {
		if h, _, err = loggedHead(ctx, st, source, ""); h == nil {
			h = &head{}
		}
		h.version = item.Version
	}
	return newSource(source, partsPartition(st, source), h), damage, err
}

// share completes the sources that have moved, and offers the heads to later calls.
func (f *Fleet) share(ctx context.Context, h *heads, moved []*Source) error {
	if err := f.loadAbouts(ctx, moved); err != nil {
		return err
	}
	bytes := 0
	for _, s := range h.sources {
		bytes += sourceBytes + s.aboutBytes
	}
	f.tenant.heads.Store(h)
	f.cache.Put(headsKey(f.store), f.tenant, int64(bytes))
	return nil
}

// loadAbouts fills in sources that are not shared yet. One whose About is damaged turns missing.
func (f *Fleet) loadAbouts(ctx context.Context, sources []*Source) error {
	var ids []partID
	for _, s := range sources {
		if s.head.AboutPart != "" {
			ids = append(ids, partID{s, s.head.AboutPart})
		}
	}
	// This reads them all in one round, and the loop finds them in the cache.
	if _, err := f.recordParts(ctx, ids); err != nil && !errors.Is(err, ErrDamaged) {
		return err
	}
	for _, id := range ids {
		if err := f.readAbout(ctx, id.source); errors.Is(err, ErrDamaged) {
			*id.source = *id.source.missing(causeOf(err))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (f *Fleet) readAbout(ctx context.Context, s *Source) error {
	if s.head.AboutPart == "" {
		return nil
	}
	bytes, err := f.readDocument(ctx, partID{s, s.head.AboutPart}, &s.About)
	s.aboutBytes = 2 * bytes
	return err
}

// readDocument decodes a part whose one record is JSON.
func (f *Fleet) readDocument(ctx context.Context, id partID, into any) (bytes int, err error) {
	records, err := f.recordParts(ctx, []partID{id})
	if err != nil {
		return 0, err
	}
	if len(records[id]) != 1 || json.Unmarshal(records[id][0], into) != nil {
		return 0, id.failed(ErrDamaged)
	}
	return len(records[id][0]), nil
}
