package ledger

import (
	"context"
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

const day = 24 * time.Hour

var (
	prod       = snapshot.Source{Kind: snapshot.ClusterSource, Name: "prod"}
	someTables = []snapshot.Table{snapshot.WorkloadTable, snapshot.EventTable, snapshot.NodeTable}
)

// prefixIndexer fills each of its columns with the start of the record.
type prefixIndexer []string

func (p prefixIndexer) Columns(snapshot.Table) []string { return p }

func (p prefixIndexer) Bulky(snapshot.Table) []string { return nil }

func (p prefixIndexer) Row(_ snapshot.Table, record []byte) ([]column.Cell, error) {
	row := make([]column.Cell, len(p))
	for i := range row {
		row[i] = prefixOf(string(record))
	}
	return row, nil
}

func prefixOf(record string) column.Cell { return column.Text(record[:min(len(record), 6)]) }

type recordID struct {
	Table snapshot.Table
	Key   string
}

// state is a source's records. Among edits, "" deletes.
type state map[recordID]string

func (s state) with(edits state) state {
	next := state{}
	maps.Copy(next, s)
	maps.Copy(next, edits)
	maps.DeleteFunc(next, func(_ recordID, record string) bool { return record == "" })
	return next
}

type harness struct {
	*testing.T
	clock     atomic.Int64
	meter     *storetest.Meter
	store     *store.Store
	writer    *Writer
	reader    *Reader
	random    *rand.Rand
	about     snapshot.About
	retention time.Duration
}

func newHarness(t *testing.T) *harness {
	h := &harness{T: t, writer: NewWriter(prefixIndexer{"prefix"}, 0), reader: NewReader(0), random: rand.New(rand.NewPCG(1, 1))}
	h.clock.Store(time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC).Unix())
	h.meter = storetest.NewMeter(memory.NewWithClock(h.now))
	h.store, _ = store.Bind(h.meter, "acme")
	return h
}

func (h *harness) now() time.Time       { return time.Unix(h.clock.Load(), 0).UTC() }
func (h *harness) wait(d time.Duration) { h.clock.Add(int64(d.Seconds())) }

func (h *harness) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *harness) noise(bytes int) string {
	data := make([]byte, bytes/2)
	for i := range data {
		data[i] = byte(h.random.Uint32())
	}
	return hex.EncodeToString(data)
}

// edits puts or deletes n records among the first keys of each table.
func (h *harness) edits(n, keys, bytes int) state {
	edits := state{}
	for range n {
		id := recordID{someTables[h.random.IntN(len(someTables))], fmt.Sprint("key-", h.random.IntN(keys))}
		if edits[id] = ""; h.random.IntN(5) > 0 {
			edits[id] = h.noise(bytes)
		}
	}
	return edits
}

func (h *harness) draft(source snapshot.Source, edits state) (*Draft, error) {
	d, err := h.writer.Begin(h.Context(), h.store, source, h.now())
	if err != nil {
		return nil, err
	}
	for id, record := range edits {
		if record == "" {
			d.Delete(id.Table, id.Key)
		} else {
			d.Put(id.Table, id.Key, []byte(record))
		}
	}
	return d, nil
}

func (h *harness) commit(d *Draft) error {
	if _, err := d.Commit(h.Context(), Stamp{About: h.about, ObservedAt: h.now(), Retention: h.retention}); err != nil {
		return err
	}
	return d.Sweep(h.Context())
}

func (h *harness) write(source snapshot.Source, edits state) error {
	d, err := h.draft(source, edits)
	if err != nil {
		return err
	}
	return h.commit(d)
}

func (h *harness) open(r *Reader) *Fleet {
	h.Helper()
	fleet, err := r.Open(h.Context(), h.store)
	h.must(err)
	return fleet
}

// read gives the first source's records, and checks that each index row is its record's.
func (h *harness) read(fleet *Fleet) (state, error) {
	got := state{}
	if len(fleet.Sources) == 0 {
		return got, nil
	}
	source := fleet.Sources[0]
	// The keys are bulky and the prefixes are not, so this also checks that the two parts line up.
	for _, load := range []func(context.Context, []*Source, ...snapshot.Table) error{fleet.LoadLean, fleet.Load} {
		if err := load(h.Context(), fleet.Sources[:1], snapshot.Tables...); err != nil {
			return nil, err
		}
	}
	var refs []Ref
	for _, table := range snapshot.Tables {
		for row := range source.Count(table) {
			refs = append(refs, Ref{source, table, row})
		}
	}
	records, err := fleet.Records(h.Context(), refs)
	for i, record := range records {
		block := source.Index(refs[i].Table)
		id := recordID{refs[i].Table, block.Column(KeyColumn).At(refs[i].Row).Text()}
		if got[id] != "" || block.Column("prefix").At(refs[i].Row) != prefixOf(string(record)) {
			return nil, fmt.Errorf("%v is there twice, or its index row is another record's", id)
		}
		got[id] = string(record)
	}
	return got, err
}

func (h *harness) expect(fleet *Fleet, want state) {
	h.Helper()
	got, err := h.read(fleet)
	h.must(err)
	if !maps.Equal(got, want) {
		h.Fatal(cmp.Diff(want, got))
	}
}

func (h *harness) items(partition string) []store.Item {
	h.Helper()
	items, err := h.store.Query(h.Context(), store.Range{Partition: partition})
	h.must(err)
	return items
}

func (h *harness) headItem(source snapshot.Source) store.Item {
	h.Helper()
	items, err := h.store.Get(h.Context(), headKey(h.store, source))
	h.must(err)
	return items[0]
}

func (h *harness) storedBytes() (bytes int) {
	for _, partition := range Partitions(h.store, prod) {
		for _, item := range h.items(partition) {
			bytes += len(item.Value)
		}
	}
	return bytes
}
