package column

import (
	"sync"
	"weak"
)

// weakCache holds a value for each column until the garbage collector finds it unused. It is for what is
// several times the size of the encoded columns, and quick to make again from them.
type weakCache[T any] struct {
	mu     sync.Mutex
	values []weak.Pointer[T]
}

func (c *weakCache[T]) get(schema *Schema, position int, build func() *T) *T {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.values == nil {
		c.values = make([]weak.Pointer[T], len(schema.names))
	}
	value := c.values[position].Value()
	if value == nil {
		value = build()
		c.values[position] = weak.Make(value)
	}
	return value
}
