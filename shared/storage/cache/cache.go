// Package cache keeps what was read or worked out, within a bound on its weight.
package cache

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache drops what was used least recently. It is safe for concurrent use. A key is any comparable value,
// of a type that keeps it apart from those of the cache's other users.
type Cache struct {
	mu       sync.Mutex
	maxBytes int64
	bytes    int64
	entries  *simplelru.LRU[any, *Entry]
}

// Entry is some values of one version. One that is zero, or was dropped, lasts only for the calls that hold it.
type Entry struct {
	Version uint64
	Memos
	// value is what Put was given.
	value any
	cache *Cache
	// bytes and listed are guarded by the cache's lock.
	bytes  int64
	listed bool
}

// New keeps at most maxBytes, by the weights that it is told.
func New(maxBytes int64) *Cache {
	c := &Cache{maxBytes: maxBytes}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ any, entry *Entry) { // Only a size below 1 fails.
		c.bytes, entry.listed = c.bytes-entry.bytes, false
	})
	return c
}

// Size gives the weight of what is kept, and its bound.
func (c *Cache) Size() (bytes, maxBytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes, c.maxBytes
}

// Resize sets the bound, which holds from the next addition on.
func (c *Cache) Resize(maxBytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.maxBytes = maxBytes
}

// Entry finds one, or makes one of the given weight in the place of any of another version.
func (c *Cache) Entry(key any, version uint64, bytes int64) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found := c.entries.Get(key)
	if !found || entry.Version != version {
		entry = &Entry{Version: version}
		c.replace(key, entry, bytes)
	}
	return entry
}

// Put keeps a value in the place of any that the key had.
func (c *Cache) Put(key, value any, bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replace(key, &Entry{value: value}, bytes)
}

// Get finds what Put kept.
func Get[V any](c *Cache, key any) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry, listed := c.entries.Get(key); listed {
		value, found = entry.value.(V)
	}
	return value, found
}

// entryBytes stands for an entry's key and links.
const entryBytes = 320

func (c *Cache) replace(key any, entry *Entry, bytes int64) {
	c.entries.Remove(key)
	entry.cache, entry.listed = c, true
	c.entries.Add(key, entry)
	c.add(entry, entryBytes+bytes)
}

// Weigh adds to an entry's weight. That may drop any entry, this one too.
func (e *Entry) Weigh(bytes int64) {
	if c := e.cache; c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.add(e, bytes)
	}
}

func (c *Cache) add(entry *Entry, bytes int64) {
	if entry.listed {
		entry.bytes, c.bytes = entry.bytes+bytes, c.bytes+bytes
	}
	for c.bytes > c.maxBytes && c.entries.Len() > 0 {
		c.entries.RemoveOldest()
	}
}

// Update runs change, for one caller at a time, on what the last left in an entry or on a zero value. Change gives its new weight.
func Update[T any](entry *Entry, change func(*T) (bytes int64)) {
	type state struct {
		mu    sync.Mutex
		value T
		bytes int64
	}
	s := Once(&entry.Memos, "", func() (*state, bool) { return new(state), true })
	s.mu.Lock()
	defer s.mu.Unlock()
	bytes := change(&s.value)
	entry.Weigh(bytes - s.bytes)
	s.bytes = bytes
}
