package view

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// cache keeps what views work out, each entry for as long as its version stays the same. It is bounded across
// tenants, and callers share an entry only if they may see exactly the same.
type cache struct {
	maxBytes int64
	mu       sync.Mutex
	bytes    int64
	entries  *simplelru.LRU[cacheKey, *cacheEntry]
}

type cacheKey struct{ signature, name string }

type cacheEntry struct {
	version uint64
	memos   memos
	// reindexedRows counts what lookups have left in memos, since no fleet bounds how many there are.
	reindexedRows atomic.Int64

	// bytes and listed are guarded by the cache's lock. An entry that is not listed lasts only for the calls that hold it.
	bytes  int64
	listed bool
}

// entryBytes stands for an entry's key and links.
const entryBytes = 512

func newCache(maxBytes int64) *cache {
	c := &cache{maxBytes: maxBytes}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ cacheKey, entry *cacheEntry) { // Only a size below 1 fails.
		c.bytes, entry.listed = c.bytes-entry.bytes, false
	})
	return c
}

// entry makes one of the given weight, in the place of any of another version.
func (c *cache) entry(key cacheKey, version uint64, bytes int64) *cacheEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found := c.entries.Get(key)
	if !found || entry.version != version {
		c.entries.Remove(key)
		entry = &cacheEntry{version: version, listed: true}
		c.entries.Add(key, entry)
		c.add(entry, bytes)
	}
	return entry
}

// weigh adds to an entry's weight, and drops what was used least recently until the rest fits.
func (c *cache) weigh(entry *cacheEntry, bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(entry, bytes)
}

func (c *cache) add(entry *cacheEntry, bytes int64) {
	if entry.listed {
		entry.bytes, c.bytes = entry.bytes+bytes, c.bytes+bytes
	}
	for c.bytes > c.maxBytes && c.entries.Len() > 0 {
		c.entries.RemoveOldest()
	}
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
	return memoIn(v, v.forCall, v.prefix+key, build)
}

// AddCacheBytes counts a memo's weight against the cache's limit.
func (v *View) AddCacheBytes(bytes int64) { v.opener.cache.weigh(v.cached, bytes) }
