package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Writer changes sources. It holds nothing but a cache, so any number may write to one store.
type Writer struct {
	cache   *cache
	indexer Indexer
	columns string
}

// NewWriter caches as NewReader does.
func NewWriter(indexer Indexer, maxBytes int64) *Writer {
	return &Writer{cache: NewReader(maxBytes).cache, indexer: indexer, columns: columnsDigest(indexer)}
}

// Draft is the next generation of a source. Its reads see its own edits.
// It is for one goroutine and one Commit.
type Draft struct {
	// Current is the generation that the draft builds on.
	Current *Source

	writer *Writer
	fleet  *Fleet
	now    time.Time
	// edits holds nil for a record that is deleted.
	edits map[snapshot.Table]map[string][]byte
	// rows finds a current record's row by its key, for the tables that were loaded.
	rows map[snapshot.Table]map[string]int
	// cleared is true when no current record is to be read or kept.
	cleared bool
	// retired is the head that a compaction wrote, if it left anything to sweep.
	retired *head
}

// Begin reads a source's head. The source need not exist.
func (w *Writer) Begin(ctx context.Context, st *store.Store, source snapshot.Source, now time.Time) (*Draft, error) {
	items, err := st.Get(ctx, headKey(st, source))
	if err != nil {
		return nil, fmt.Errorf("read the head of %s: %w", source, err)
	}
	d := &Draft{
		Current: newSource(source, partsPartition(st, source), &head{}),
		writer:  w,
		fleet:   &Fleet{cache: w.cache, store: st},
		now:     now,
		edits:   map[snapshot.Table]map[string][]byte{},
		rows:    map[snapshot.Table]map[string]int{},
	}
	if len(items) == 0 {
		return d, nil
	}
	if d.Current, err = parseSource(st, items[0]); err != nil {
		return nil, err
	}
	// The next About replaces one that is lost.
	if err := d.fleet.loadAbouts(ctx, []*Source{d.Current}); err != nil && !errors.Is(err, ErrDamaged) {
		return nil, err
	}
	return d, nil
}

// Base identifies the content that the draft builds on. No other generation has it, even after a removal.
func (d *Draft) Base() int64 { return d.Current.head.Changed }

// Clear forgets every record without reading any, which is how a damaged source is healed.
func (d *Draft) Clear() {
	d.cleared = true
	clear(d.edits)
	clear(d.rows)
}

// Put adds or replaces a record.
func (d *Draft) Put(table snapshot.Table, key string, record []byte) {
	if d.edits[table] == nil {
		d.edits[table] = map[string][]byte{}
	}
	d.edits[table][key] = record
}

// Delete removes a record if it is there.
func (d *Draft) Delete(table snapshot.Table, key string) { d.Put(table, key, nil) }

// Keys lists a table's keys in order.
func (d *Draft) Keys(ctx context.Context, table snapshot.Table) ([]string, error) {
	if err := d.load(ctx, table); err != nil {
		return nil, err
	}
	keys := make([]string, 0, len(d.rows[table])+len(d.edits[table]))
	for key := range d.rows[table] {
		if _, edited := d.edits[table][key]; !edited {
			keys = append(keys, key)
		}
	}
	for key, record := range d.edits[table] {
		if record != nil {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys, nil
}

// Recall makes Keys and Get include a history table's records from a time on. All of them are in the table's index.
func (d *Draft) Recall(ctx context.Context, table snapshot.Table, _ time.Time) error {
	return d.load(ctx, table)
}

// Get gives those of the records that exist.
func (d *Draft) Get(ctx context.Context, table snapshot.Table, keys []string) (map[string][]byte, error) {
	unedited := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, edited := d.edits[table][key]
		return edited
	})
	records, err := d.stored(ctx, table, unedited)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if record := d.edits[table][key]; record != nil {
			records[key] = record
		}
	}
	return records, nil
}

func (d *Draft) stored(ctx context.Context, table snapshot.Table, keys []string) (map[string][]byte, error) {
	found := make(map[string][]byte, len(keys))
	if len(keys) == 0 {
		return found, nil
	}
	if err := d.load(ctx, table); err != nil {
		return nil, err
	}
	var present []string
	var refs []Ref
	for _, key := range keys {
		if row, ok := d.rows[table][key]; ok {
			present, refs = append(present, key), append(refs, Ref{Source: d.Current, Table: table, Row: row})
		}
	}
	records, err := d.fleet.Records(ctx, refs)
	for i, record := range records {
		found[present[i]] = record
	}
	return found, err
}

func (d *Draft) load(ctx context.Context, table snapshot.Table) error {
	if d.cleared || d.rows[table] != nil || d.Current.Count(table) == 0 {
		return nil
	}
	if err := d.fleet.Load(ctx, []*Source{d.Current}, table); err != nil {
		return err
	}
	keys := d.Current.Block(table).Column(KeyColumn)
	rows := make(map[string]int, len(keys.Codes))
	for row := range keys.Codes {
		rows[keys.At(row).Text()] = row
	}
	d.rows[table] = rows
	return nil
}

// dropIdleEdits leaves the edits that change something.
func (d *Draft) dropIdleEdits(ctx context.Context) error {
	for table, edits := range d.edits {
		if err := d.load(ctx, table); err != nil {
			return err
		}
		maps.DeleteFunc(edits, func(key string, record []byte) bool {
			_, exists := d.rows[table][key]
			return record == nil && !exists
		})
		stored, err := d.stored(ctx, table, putKeys(edits))
		if err != nil {
			return err
		}
		maps.DeleteFunc(edits, func(key string, record []byte) bool { return record != nil && bytes.Equal(record, stored[key]) })
		if len(edits) == 0 {
			delete(d.edits, table)
		}
	}
	return nil
}

func putKeys(edits map[string][]byte) []string {
	var keys []string
	for key, record := range edits {
		if record != nil {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
