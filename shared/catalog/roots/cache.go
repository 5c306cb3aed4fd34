package roots

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache keeps what views work out, for as long as their fleet stays the same. It is bounded across
// tenants, and callers share an entry only if they may see exactly the same.
type Cache struct {
	maxBytes int64
	mu       sync.Mutex
	entries  *simplelru.LRU[string, *cacheEntry]
}

type cacheEntry struct {
	version string
	bytes   atomic.Int64
	memos   memos
	// reindexedRows counts what lookups have left in memos, since no fleet bounds how many there are.
	reindexedRows atomic.Int64
}

// entryBytes stands for what is kept but not weighed, and so bounds the number of entries.
const entryBytes = 256 << 10

// NewCache keeps about maxBytes, beside the entry in use.
func NewCache(maxBytes int64) *Cache {
	entries, _ := simplelru.NewLRU[string, *cacheEntry](math.MaxInt, nil)
	return &Cache{maxBytes: maxBytes, entries: entries}
}

func (c *Cache) entry(signature, version string) *cacheEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found := c.entries.Get(signature)
	if !found || entry.version != version {
		entry = &cacheEntry{version: version}
		entry.bytes.Store(entryBytes)
		c.entries.Add(signature, entry)
	}
	total := int64(0)
	for _, kept := range c.entries.Values() {
		total += kept.bytes.Load()
	}
	for total > c.maxBytes && c.entries.Len() > 1 {
		_, oldest, _ := c.entries.RemoveOldest()
		total -= oldest.bytes.Load()
	}
	return entry
}

// memos are values that are each worked out once, however many calls want them at the same time.
type memos struct {
	mu    sync.Mutex
	slots map[string]*slot
}

type slot struct {
	mu    sync.Mutex
	value any
	done  bool
}

// holds reports whether a value has been worked out, or is being.
func (m *memos) holds(key string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.slots[key] != nil
}

func remembered[T any](v *View, in *memos, key string, build func() T) T {
	in.mu.Lock()
	s := in.slots[key]
	if s == nil {
		if s = new(slot); in.slots == nil {
			in.slots = map[string]*slot{}
		}
		in.slots[key] = s
	}
	in.mu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.done {
		return s.value.(T)
	}
	value := build()
	// What was built after a failed read may lack rows, and must not outlive this call.
	if v.err == nil {
		s.value, s.done = value, true
	}
	return value
}

// memo works a value out once for this view of this version of the fleet. The value is shared
// between calls, so it must not change, and must hold no View, Frame or Source.
func memo[T any](v *View, key string, build func() T) T {
	return remembered(v, &v.kept.memos, v.prefix+key, build)
}

// frameMemo is memo for a value that belongs to one frame, which may be a narrowed one.
func frameMemo[T any](f Frame, key string, build func() T) T {
	return remembered(f.view, &f.memos, frameMemoKey(key), build)
}

// frameMemoKey keeps a memo apart from the columns, which go by their names.
func frameMemoKey(key string) string { return "memo " + key }
