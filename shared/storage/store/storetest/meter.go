package storetest

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store"
)

// How DynamoDB splits and bills the work.
const (
	getBatch       = 100
	writeBatch     = 25
	pageBytes      = 1 << 20
	readUnitBytes  = 4 << 10
	writeUnitBytes = 1 << 10
	// itemOverhead is the names of the driver's attributes, two numbers and a write id.
	itemOverhead = 64
	// batchesAtOnce is how many requests the DynamoDB driver has in flight for one call.
	batchesAtOnce = 8
)

// Op names a method of store.Table.
type Op string

// The operations.
const (
	Get    Op = "Get"
	Query  Op = "Query"
	Put    Op = "Put"
	Swap   Op = "Swap"
	Add    Op = "Add"
	Delete Op = "Delete"
)

// Call is one call to a table. A Query has one key: its partition and prefix.
type Call struct {
	Op   Op
	Keys []store.Key
}

// Writes reports whether the call can change the table.
func (c Call) Writes() bool { return c.Op != Get && c.Op != Query }

// Counts is what calls would have cost on DynamoDB, with strongly consistent reads.
type Counts struct {
	// Calls counts calls to the table, and Requests the batches and pages that they come to.
	Calls, Requests         int
	BytesRead, BytesWritten int
	ReadUnits, WriteUnits   int
}

// Meter is a store.Table that counts, delays and breaks the calls to another.
type Meter struct {
	table store.Table

	mu            sync.Mutex
	counts        Counts
	sizes         map[store.Key]int
	delay         time.Duration
	before, after func(Call) error
}

// NewMeter wraps table. It learns the sizes of overwritten and deleted items from the writes that it sees.
func NewMeter(table store.Table) *Meter { return &Meter{table: table, sizes: map[store.Key]int{}} }

// Counts is the total since the last Reset.
func (m *Meter) Counts() Counts {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.counts
}

// Reset returns the counts and starts them again.
func (m *Meter) Reset() Counts {
	m.mu.Lock()
	defer m.mu.Unlock()
	counts := m.counts
	m.counts = Counts{}
	return counts
}

// SetDelay makes each round of requests take that long.
func (m *Meter) SetDelay(delay time.Duration) { m.locked(func() { m.delay = delay }) }

// FailBefore consults fault ahead of each call, which it may also hold up. An error fails the call with
// nothing done, as store.ErrUnavailable. Nil ends the faults.
func (m *Meter) FailBefore(fault func(Call) error) { m.locked(func() { m.before = fault }) }

// FailAfter is FailBefore for a call that was done, but whose reply is lost.
func (m *Meter) FailAfter(fault func(Call) error) { m.locked(func() { m.after = fault }) }

// Get implements store.Table.
func (m *Meter) Get(ctx context.Context, keys ...store.Key) (items []store.Item, err error) {
	err = m.call(Call{Get, keys}, func() (rounds int, err error) {
		items, err = m.table.Get(ctx, keys...)
		cost := Counts{Requests: units(len(keys), getBatch), ReadUnits: len(keys) - len(items)}
		for _, item := range items {
			cost.BytesRead += size(item)
			cost.ReadUnits += units(size(item), readUnitBytes)
		}
		m.count(cost)
		return units(cost.Requests, batchesAtOnce), err
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}

// Query implements store.Table.
func (m *Meter) Query(ctx context.Context, r store.Range) (items []store.Item, err error) {
	err = m.call(Call{Query, []store.Key{{Partition: r.Partition, Sort: r.Prefix}}}, func() (rounds int, err error) {
		items, err = m.table.Query(ctx, r)
		read := 0
		for _, item := range items {
			read += size(item)
		}
		pages := max(1, units(read, pageBytes))
		m.count(Counts{Requests: pages, BytesRead: read, ReadUnits: max(1, units(read, readUnitBytes))})
		return pages, err
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}

// Put implements store.Table.
func (m *Meter) Put(ctx context.Context, items ...store.Item) error {
	keys := make([]store.Key, len(items))
	for i, item := range items {
		keys[i] = item.Key
	}
	return m.call(Call{Put, keys}, func() (int, error) {
		for _, item := range items {
			m.written(item.Key, size(item))
		}
		return m.batches(len(items)), m.table.Put(ctx, items...)
	})
}

// Swap implements store.Table. DynamoDB bills a failed condition as a write.
func (m *Meter) Swap(ctx context.Context, item store.Item, was int64) error {
	return m.call(Call{Swap, []store.Key{item.Key}}, func() (int, error) {
		m.written(item.Key, size(item))
		return m.batches(1), m.table.Swap(ctx, item, was)
	})
}

// Add implements store.Table.
func (m *Meter) Add(ctx context.Context, key store.Key, delta int64, expires time.Time) (sum int64, err error) {
	err = m.call(Call{Add, []store.Key{key}}, func() (rounds int, err error) {
		m.written(key, size(store.Item{Key: key}))
		sum, err = m.table.Add(ctx, key, delta, expires)
		return m.batches(1), err
	})
	return sum, err
}

// Delete implements store.Table.
func (m *Meter) Delete(ctx context.Context, keys ...store.Key) error {
	return m.call(Call{Delete, keys}, func() (int, error) {
		for _, key := range keys {
			m.written(key, 0)
		}
		return m.batches(len(keys)), m.table.Delete(ctx, keys...)
	})
}

func (m *Meter) call(call Call, do func() (rounds int, err error)) error {
	m.mu.Lock()
	before, after, delay := m.before, m.after, m.delay
	m.mu.Unlock()
	call.Keys = slices.Clone(call.Keys)
	if before != nil {
		if err := before(call); err != nil {
			return store.Unavailable(err)
		}
	}
	rounds, err := do()
	m.count(Counts{Calls: 1})
	time.Sleep(time.Duration(rounds) * delay)
	if err == nil && after != nil {
		return store.Unavailable(after(call))
	}
	return err
}

// written bills the larger of the old item and the new one, as DynamoDB does.
func (m *Meter) written(key store.Key, bytes int) {
	m.locked(func() {
		m.counts.BytesWritten += bytes
		m.counts.WriteUnits += max(1, units(max(bytes, m.sizes[key]), writeUnitBytes))
		if m.sizes[key] = bytes; bytes <= writeUnitBytes {
			delete(m.sizes, key)
		}
	})
}

func (m *Meter) batches(items int) (rounds int) {
	requests := units(items, writeBatch)
	m.count(Counts{Requests: requests})
	return units(requests, batchesAtOnce)
}

func (m *Meter) count(cost Counts) {
	m.locked(func() {
		m.counts.Calls += cost.Calls
		m.counts.Requests += cost.Requests
		m.counts.BytesRead += cost.BytesRead
		m.counts.ReadUnits += cost.ReadUnits
	})
}

func (m *Meter) locked(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

func size(item store.Item) int {
	return len(item.Partition) + len(item.Sort) + len(item.Value) + itemOverhead
}

func units(amount, per int) int { return (amount + per - 1) / per }
