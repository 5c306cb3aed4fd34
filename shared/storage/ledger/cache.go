package ledger

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

type cacheKind uint8

const (
	cachedHeads cacheKind = iota
	cachedView
	cachedPart
	cachedRecords
	cachedManifest
)

// cacheKey always has a partition key in it, which starts with the tenant's id.
type cacheKey struct {
	kind      cacheKind
	partition string
	name      string
	variant   string
	epoch     int64
}

type cacheEntry struct {
	value any
	bytes int64
}

// entryOverhead stands for an entry's key and links.
const entryOverhead = 256

// cache drops what was used least recently once it holds more than maxBytes.
type cache struct {
	mu       sync.Mutex
	entries  *simplelru.LRU[cacheKey, cacheEntry]
	bytes    int64
	maxBytes int64
}

func newCache(maxBytes int64) *cache {
	entries, _ := simplelru.NewLRU[cacheKey, cacheEntry](math.MaxInt, nil) // Only a size below 1 fails.
	return &cache{entries: entries, maxBytes: maxBytes}
}

func cached[V any](c *cache, key cacheKey) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, _ := c.entries.Get(key)
	value, ok := entry.value.(V)
	return value, ok
}

func (c *cache) holds(key cacheKey) bool {
	_, held := cached[any](c, key)
	return held
}

func (c *cache) put(key cacheKey, value any, bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, _ := c.entries.Peek(key)
	entry := cacheEntry{value: value, bytes: bytes + entryOverhead}
	c.entries.Add(key, entry)
	c.bytes += entry.bytes - old.bytes
	for c.bytes > c.maxBytes {
		_, oldest, _ := c.entries.RemoveOldest()
		c.bytes -= oldest.bytes
	}
}
