// Package storetest holds the contract of store.Table as a suite that every driver passes, and a
// table that counts, delays and breaks calls for the tests of everything above the store.
package storetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rollcall/rollcall/shared/storage/store"
)

// Open makes an empty table whose items expire by now.
type Open func(t *testing.T, now func() time.Time) store.Table

// Run holds a driver to the contract of store.Table.
func Run(t *testing.T, open Open) {
	for _, c := range []struct {
		name  string
		check func(*trial)
	}{
		{"items come back as written", roundTrip},
		{"a repeated key counts once", repeatedKeys},
		{"ranges are in byte order", ranges},
		{"calls may exceed a batch", manyItems},
		{"ranges may exceed a page", largeItems},
		{"limits hold at their edge", limits},
		{"expired items are absent", expiry},
		{"swap compares versions", swaps},
		{"one of racing swaps wins", racingSwaps},
		{"counters lose nothing", counters},
		{"a cancelled call is unavailable", cancelled},
	} {
		t.Run(c.name, func(t *testing.T) {
			tr := &trial{T: t, ctx: t.Context()}
			tr.clock.Store(time.Now().Unix())
			tr.table = open(t, tr.now)
			c.check(tr)
		})
	}
}

const partition = "tenant#catalog#"

type trial struct {
	*testing.T
	ctx   context.Context
	table store.Table
	clock atomic.Int64
}

func (t *trial) now() time.Time { return time.Unix(t.clock.Load(), 0) }

func key(sort string) store.Key { return store.Key{Partition: partition, Sort: sort} }

func item(sort string, version int64) store.Item {
	return store.Item{Key: key(sort), Value: []byte("value of " + sort), Version: version}
}

func (t *trial) is(err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func (t *trial) put(items ...store.Item) {
	t.Helper()
	t.is(t.table.Put(t.ctx, items...), nil)
}

func (t *trial) same(got, want []store.Item) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmp.Comparer(func(a, b store.Item) bool {
		return a.Key == b.Key && bytes.Equal(a.Value, b.Value) && a.Version == b.Version && a.Expires.Equal(b.Expires)
	})); diff != "" {
		t.Fatalf("items differ (-want +got):\n%s", diff)
	}
}

func (t *trial) gets(keys []store.Key, want ...store.Item) {
	t.Helper()
	got, err := t.table.Get(t.ctx, keys...)
	t.is(err, nil)
	slices.SortFunc(got, func(a, b store.Item) int { return strings.Compare(a.Sort, b.Sort) })
	t.same(got, want)
}

func (t *trial) queries(r store.Range, want ...store.Item) {
	t.Helper()
	r.Partition = partition
	got, err := t.table.Query(t.ctx, r)
	t.is(err, nil)
	t.same(got, want)
}

func keysOf(items ...store.Item) []store.Key {
	keys := make([]store.Key, len(items))
	for i, item := range items {
		keys[i] = item.Key
	}
	return keys
}

func roundTrip(t *trial) {
	binary := store.Item{Key: key("binary"), Value: []byte{0, 0xff, 0xfe, '\n'}, Version: math.MaxInt64, Expires: t.now().Add(time.Hour)}
	empty := store.Item{Key: key("empty")}
	t.put(binary, empty)
	t.gets(append(keysOf(binary, empty), key("absent")), binary, empty)
	t.gets(keysOf(binary), binary)
	t.gets([]store.Key{key("absent")})

	replaced := item("binary", -1)
	t.put(replaced)
	replaced.Value[0] = '!'
	t.gets(keysOf(replaced), item("binary", -1))

	t.is(t.table.Delete(t.ctx, binary.Key), nil)
	t.is(t.table.Delete(t.ctx, binary.Key), nil)
	t.queries(store.Range{}, empty)

	t.put()
	t.gets(nil)
	t.is(t.table.Delete(t.ctx), nil)
}

func repeatedKeys(t *trial) {
	t.put(item("a", 1), item("b", 1), item("a", 2))
	t.gets([]store.Key{key("a"), key("b"), key("a")}, item("a", 2), item("b", 1))
	t.is(t.table.Delete(t.ctx, key("a"), key("b"), key("a")), nil)
	t.queries(store.Range{})
}

func ranges(t *trial) {
	var all []store.Item
	for _, sort := range []string{"10", "9", "B", "a", "a#1", "a#2", "a#é", "a%", "a_", "b", "é", "\uffee", "😀"} {
		all = append(all, item(sort, 1))
	}
	backwards := slices.Clone(all)
	slices.Reverse(backwards)
	t.put(backwards...)
	t.put(store.Item{Key: store.Key{Partition: partition + "other", Sort: "a#1"}})

	t.queries(store.Range{}, all...)
	t.queries(store.Range{Descending: true}, backwards...)
	t.queries(store.Range{Prefix: "a#"}, all[4:7]...)
	t.queries(store.Range{Prefix: "a%"}, all[7])
	t.queries(store.Range{Prefix: "a", Limit: 2}, all[3:5]...)
	t.queries(store.Range{Prefix: "a#", Descending: true, Limit: 2}, all[6], all[5])
	t.queries(store.Range{Prefix: "c"})
	t.queries(store.Range{From: "b"}, all[9:]...)
	t.queries(store.Range{From: "a#0", Limit: 2}, all[4:6]...)
}

func manyItems(t *trial) {
	items := make([]store.Item, 251)
	for i := range items {
		items[i] = item(fmt.Sprintf("%03d", i), int64(i))
	}
	t.put(items...)
	t.gets(keysOf(items...), items...)
	t.is(t.table.Delete(t.ctx, keysOf(items[1:]...)...), nil)
	t.queries(store.Range{}, items[0])
}

func largeItems(t *trial) {
	items := make([]store.Item, 7)
	for i := range items {
		items[i] = store.Item{Key: key(fmt.Sprint(i)), Value: bytes.Repeat([]byte{byte(i)}, 290_000)}
	}
	t.put(items...)
	t.queries(store.Range{}, items...)
	t.queries(store.Range{Limit: 6}, items[:6]...)
	t.gets(keysOf(items...), items...)
}

func limits(t *trial) {
	longest := store.Key{Partition: strings.Repeat("p", store.MaxPartitionBytes), Sort: strings.Repeat("s", store.MaxSortBytes)}
	largest := store.Item{Key: longest, Value: make([]byte, store.MaxValueBytes), Version: 1}
	t.is(t.table.Swap(t.ctx, largest, 0), nil)
	t.gets(keysOf(largest), largest)

	over := store.Item{Key: key("over"), Value: make([]byte, store.MaxValueBytes+1)}
	t.is(t.table.Put(t.ctx, item("beside", 1), over), store.ErrTooLarge)
	t.is(t.table.Swap(t.ctx, over, 0), store.ErrTooLarge)

	for _, bad := range []store.Key{key(""), key("\xff"), key(longest.Sort + "s"), {Partition: longest.Partition + "p", Sort: "s"}} {
		t.is(t.table.Put(t.ctx, store.Item{Key: bad}), store.ErrBadKey)
		t.is(t.table.Swap(t.ctx, store.Item{Key: bad}, 0), store.ErrBadKey)
		_, err := t.table.Add(t.ctx, bad, 1, time.Time{})
		t.is(err, store.ErrBadKey)
		t.is(t.table.Delete(t.ctx, bad), nil)
		t.gets([]store.Key{bad})
		t.queries(store.Range{Prefix: bad.Sort})
	}
}

func expiry(t *trial) {
	soon := t.now().Add(10 * time.Second)
	var items []store.Item
	for _, sort := range []string{"a", "b", "c", "d"} {
		items = append(items, store.Item{Key: key(sort), Version: 5, Expires: soon})
	}
	kept := item("e", 1)
	t.put(append(items, kept, item("f", 1))...)

	t.clock.Add(9)
	t.gets(keysOf(items...), items...)
	t.clock.Add(1)
	t.gets(keysOf(items...))
	t.gets(keysOf(items[0]))
	t.queries(store.Range{Limit: 1}, kept)

	t.is(t.table.Swap(t.ctx, item("a", 6), 5), store.ErrConflict)
	t.is(t.table.Swap(t.ctx, item("a", 1), 0), nil)
	t.adds(key("b"), 2, time.Time{}, 2)
	t.clock.Add(3600)
	t.put(item("g", 1))
	t.queries(store.Range{Limit: 2}, item("a", 1), store.Item{Key: key("b"), Version: 2})
}

func swaps(t *trial) {
	t.is(t.table.Swap(t.ctx, item("head", 2), 1), store.ErrConflict)
	t.is(t.table.Swap(t.ctx, item("head", 1), 0), nil)
	t.is(t.table.Swap(t.ctx, item("head", 1), 0), store.ErrConflict)
	t.is(t.table.Swap(t.ctx, item("head", 7), 1), nil)
	err := t.table.Swap(t.ctx, item("head", 2), 1)
	t.is(err, store.ErrConflict)
	if errors.Is(err, store.ErrUnavailable) {
		t.Fatal("a conflict reads as an outage")
	}
	t.gets([]store.Key{key("head")}, item("head", 7))

	t.is(t.table.Swap(t.ctx, item("head", 7), store.AnyOlder), store.ErrConflict)
	t.is(t.table.Swap(t.ctx, item("head", 8), store.AnyOlder), nil)
	t.is(t.table.Swap(t.ctx, item("part", 3), store.AnyOlder), nil)
	t.gets([]store.Key{key("head"), key("part")}, item("head", 8), item("part", 3))

	t.put(item("unversioned", 0))
	t.is(t.table.Swap(t.ctx, item("unversioned", 1), 0), nil)
}

const racers = 8

func racingSwaps(t *trial) {
	results := make([]error, racers)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = t.table.Swap(t.ctx, item("head", int64(i+1)), 0) })
	}
	group.Wait()
	winner := slices.Index(results, nil)
	for i, err := range results {
		if i != winner {
			t.is(err, store.ErrConflict)
		}
	}
	t.gets([]store.Key{key("head")}, item("head", int64(winner+1)))
}

func (t *trial) adds(key store.Key, delta int64, expires time.Time, want int64) {
	t.Helper()
	sum, err := t.table.Add(t.ctx, key, delta, expires)
	t.is(err, nil)
	if sum != want {
		t.Fatalf("the counter is %d, want %d", sum, want)
	}
}

func counters(t *trial) {
	expires := t.now().Add(time.Minute)
	sums, results := make([]int64, racers), make([]error, racers)
	var group sync.WaitGroup
	for i := range sums {
		group.Go(func() { sums[i], results[i] = t.table.Add(t.ctx, key("calls"), 1, expires) })
	}
	group.Wait()
	t.is(errors.Join(results...), nil)
	if slices.Sort(sums); len(slices.Compact(sums)) != racers {
		t.Fatalf("racing counters saw the same sum: %v", sums)
	}
	t.gets([]store.Key{key("calls")}, store.Item{Key: key("calls"), Version: racers, Expires: expires})
	t.adds(key("calls"), -3, time.Time{}, racers-3)
	t.gets([]store.Key{key("calls")}, store.Item{Key: key("calls"), Version: racers - 3})
}

func cancelled(t *trial) {
	ctx, cancel := context.WithCancel(t.ctx)
	cancel()
	_, err := t.table.Get(ctx, key("a"))
	t.is(err, store.ErrUnavailable)
	_, err = t.table.Query(ctx, store.Range{Partition: partition})
	t.is(err, store.ErrUnavailable)
	_, err = t.table.Add(ctx, key("a"), 1, time.Time{})
	t.is(err, store.ErrUnavailable)
	t.is(t.table.Put(ctx, item("a", 1)), store.ErrUnavailable)
	t.is(t.table.Swap(ctx, item("a", 1), 0), store.ErrUnavailable)
	t.is(t.table.Delete(ctx, key("a")), store.ErrUnavailable)
	t.queries(store.Range{})
}
