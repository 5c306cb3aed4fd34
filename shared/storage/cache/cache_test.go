package cache

import "testing"

func TestTheBoundHoldsForEveryEntry(t *testing.T) {
	c := New(1000)
	entry := func(name string, version uint64) *Entry { return c.Entry(name, version, 400-entryBytes) }
	a, b := entry("a", 1), entry("b", 1)
	if entry("a", 1) != a {
		t.Fatal("an entry that fits is dropped")
	}
	if a.Weigh(550); entry("a", 1) != a || c.bytes != 950 {
		t.Fatalf("%d bytes are kept, or the newer entry went first", c.bytes)
	}
	if b.Weigh(50); c.bytes != 950 {
		t.Fatal("a dropped entry still counts")
	}
	if a = entry("a", 2); c.bytes != 400 {
		t.Fatal("an earlier version still counts")
	}
	if Update(a, func(*int) int64 { return 601 }); c.bytes != 0 || entry("a", 2) == a {
		t.Fatal("an entry that is too large by itself is kept")
	}
}

func TestKeysOfTwoTypesNeverMeet(t *testing.T) {
	type other string
	c := New(1000)
	c.Put("a", 1, 0)
	c.Put("a", 2, 0)
	if _, found := Get[int](c, other("a")); found {
		t.Error("a value is found under a key of another type")
	}
	if value, _ := Get[int](c, "a"); value != 2 || c.bytes != entryBytes {
		t.Errorf("the key has %d, and %d bytes are kept", value, c.bytes)
	}
}

func TestABudgetFollowsItsFleetsWithinItsBounds(t *testing.T) {
	const many = 2 * leastBytes / bytesPerRow
	total := func(b *Budget) int64 { return b.Indexes.maxBytes + b.Columns.maxBytes + b.Findings.maxBytes }
	b := NewBudget(5 * leastBytes)
	for i, step := range []struct {
		tenant string
		rows   int
		want   int64
	}{
		{"a", 10, leastBytes},
		{"a", many, many * bytesPerRow},
		{"a", many, many * bytesPerRow},
		{"b", many, 2 * many * bytesPerRow},
		{"c", many, 5 * leastBytes},
		{"b", 0, 2 * many * bytesPerRow},
	} {
		b.Fit(step.tenant, step.rows)
		if got := total(b); got != step.want {
			t.Errorf("step %d: %d bytes, want %d", i, got, step.want)
		}
	}
	small := NewBudget(1000)
	if small.Fit("a", 10); total(small) != 1000 {
		t.Error("the least that a budget takes outranks its bound")
	}
}
