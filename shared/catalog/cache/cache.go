// Package cache keeps what the catalog works out, each entry for as long as its version stays the same, within one bound.
package cache

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache drops what was used least recently. It is safe for concurrent use.
type Cache struct {
	maxBytes int64
	mu       sync.Mutex
	bytes    int64
	entries  *simplelru.LRU[Key, *Entry]
}

// Key names an entry. Callers have the same Signature only if they may see exactly the same.
type Key struct{ Signature, Name string }

// Entry is some values of one version. One that is zero, or was dropped, lasts only for the calls that hold it.
type Entry struct {
	Version uint64
	Memos
	cache *Cache
	// bytes and listed are guarded by the cache's lock.
	bytes  int64
	listed bool
}

// New keeps at most maxBytes, by the weights that it is told.
func New(maxBytes int64) *Cache {
	c := &Cache{maxBytes: maxBytes}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ Key, entry *Entry) { // Only a size below 1 fails.
		c.bytes, entry.listed = c.bytes-entry.bytes, false
	})
	return c
}

// Entry finds one, or makes one of the given weight in the place of any of another version.
func (c *Cache) Entry(key Key, version uint64, bytes int64) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found := c.entries.Get(key)
	if !found || entry.Version != version {
		c.entries.Remove(key)
		entry = &Entry{Version: version, cache: c, listed: true}
		c.entries.Add(key, entry)
		c.add(entry, bytes)
	}
	return entry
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
