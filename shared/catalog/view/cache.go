package view

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// cache keeps what views work out, for as long as their fleet stays the same. It is bounded across
// tenants, and callers share an entry only if they may see exactly the same.
type cache struct {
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

// newCache keeps about maxBytes, beside the entry in use.
func newCache(maxBytes int64) *cache {
	entries, _ := simplelru.NewLRU[string, *cacheEntry](math.MaxInt, nil)
	return &cache{maxBytes: maxBytes, entries: entries}
}

func (c *cache) entry(signature, version string) *cacheEntry {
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

func memoIn[T any](v *View, in *memos, key string, build func() T) T {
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

// Memo works a value out once for this view of this version of the fleet. The value is shared
// between calls, so it must not change, and must hold no View, Frame or Source.
func Memo[T any](v *View, key string, build func() T) T {
	return memoIn(v, &v.cached.memos, v.prefix+key, build)
}

// FrameMemo is Memo for a value that belongs to one frame, which may be a partial one.
func FrameMemo[T any](f Frame, key string, build func() T) T {
	return memoIn(f.View, &f.memos, frameMemoKey(key), build)
}

// frameMemoKey keeps a memo apart from the columns, which go by their names.
func frameMemoKey(key string) string { return "memo " + key }

// CallMemo is Memo for a value that may differ in the next call.
func CallMemo[T any](v *View, key string, build func() T) T {
	return memoIn(v, &v.forCall, v.prefix+key, build)
}

// AddCacheBytes counts a memo's weight against the cache's limit.
func (v *View) AddCacheBytes(bytes int64) { v.cached.bytes.Add(bytes) }
