package cache

import "sync"

// Memos are values that are each worked out once, however many calls want them at the same time.
type Memos struct {
	mu    sync.Mutex
	slots map[string]*slot
}

type slot struct {
	mu    sync.Mutex
	value any
	done  bool
}

// Holds reports whether a value has been asked for.
func (m *Memos) Holds(key string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.slots[key] != nil
}

// Once gives the value of a key. It builds it again for as long as build says that it may not be kept.
func Once[T any](in *Memos, key string, build func() (value T, keep bool)) T {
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
	value, keep := build()
	if keep {
		s.value, s.done = value, true
	}
	return value
}
