package cache

import "testing"

func TestTheBoundHoldsForEveryEntry(t *testing.T) {
	c := New(100)
	entry := func(name string, version uint64) *Entry { return c.Entry(Key{Name: name}, version, 10) }
	a, b := entry("a", 1), entry("b", 1)
	if entry("a", 1) != a {
		t.Fatal("an entry that fits is dropped")
	}
	if a.Weigh(85); entry("a", 1) != a || c.bytes != 95 {
		t.Fatalf("%d bytes are kept, or the newer entry went first", c.bytes)
	}
	if b.Weigh(50); c.bytes != 95 {
		t.Fatal("a dropped entry still counts")
	}
	if a = entry("a", 2); c.bytes != 10 {
		t.Fatal("an earlier version still counts")
	}
	if Update(a, func(*int) int64 { return 91 }); c.bytes != 0 || entry("a", 2) == a {
		t.Fatal("an entry that is too large by itself is kept")
	}
}
