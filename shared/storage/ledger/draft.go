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
	"github.com/rollcall/rollcall/shared/storage/cache"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Writer changes sources. It holds nothing but a cache, so any number may write to one store.
type Writer struct {
	cache   *cache.Cache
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
	// sealed finds the records of history tables that were recalled.
	sealed map[snapshot.Table]map[string]Ref
	// manifest is nil until it is needed.
	manifest *manifest

	// headDamaged is true when Current is the last generation that the log has, or an empty one.
	headDamaged bool
	// repairing is true once a part is known to be damaged. The lost tables are neither read nor kept.
	repairing        bool
	lost             map[snapshot.Table]bool
	historyLostUntil time.Time
	// compacted is the plan of a commit that left something to sweep.
	compacted *plan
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
		fleet:   &Fleet{cache: w.cache, store: st, tenant: newTenantState()},
		now:     now,
		edits:   map[snapshot.Table]map[string][]byte{},
		rows:    map[snapshot.Table]map[string]int{},
		sealed:  map[snapshot.Table]map[string]Ref{},
		lost:    map[snapshot.Table]bool{},
	}
	if len(items) == 0 {
		return d, nil
	}
	var damage error
	if d.Current, damage, err = readSource(ctx, st, source, items[0]); err != nil {
		return nil, err
	}
	err = d.fleet.readAbout(ctx, d.Current)
	if d.headDamaged, d.repairing = damage != nil, errors.Is(err, ErrDamaged); err != nil && !d.repairing {
		return nil, err
	}
	return d, nil
}

// Base identifies the content that the draft builds on. No other generation has it, even after a removal.
func (d *Draft) Base() int64 { return d.Current.head.Changed }

// Put adds or replaces a record.
func (d *Draft) Put(table snapshot.Table, key string, record []byte) {
	if d.edits[table] == nil {
		d.edits[table] = map[string][]byte{}
	}
	d.edits[table][key] = record
}

// Delete removes a record if it is there.
func (d *Draft) Delete(table snapshot.Table, key string) { d.Put(table, key, nil) }

// Keys lists a table's keys in order. Of a history table it gives the recent ones: see Recall.
func (d *Draft) Keys(ctx context.Context, table snapshot.Table) ([]string, error) {
	keys, err := d.unsealedKeys(ctx, table)
	if len(d.sealed[table]) > 0 {
		keys = slices.AppendSeq(keys, maps.Keys(d.sealed[table]))
		slices.Sort(keys)
	}
	return slices.Compact(keys), err
}

func (d *Draft) unsealedKeys(ctx context.Context, table snapshot.Table) ([]string, error) {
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
		} else if d.isSealed(table, key) {
			present, refs = append(present, key), append(refs, d.sealed[table][key])
		}
	}
	records, err := d.fleet.Records(ctx, refs)
	for i, record := range records {
		found[present[i]] = record
	}
	return found, err
}

func (d *Draft) load(ctx context.Context, table snapshot.Table) error {
	if d.lost[table] || d.rows[table] != nil || d.Current.Count(table) == 0 {
		return nil
	}
	if err := d.fleet.Load(ctx, []*Source{d.Current}, table); err != nil {
		return err
	}
	keys := d.Current.Index(table).Column(KeyColumn)
	rows := make(map[string]int, d.Current.Count(table))
	for row := range d.Current.Count(table) {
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
		if table.IsHistory() {
			if err := d.dropSealedEdits(ctx, table); err != nil {
				return err
			}
		}
		stored, err := d.stored(ctx, table, putKeys(edits))
		if err != nil {
			return err
		}
		maps.DeleteFunc(edits, func(key string, record []byte) bool { return record != nil && bytes.Equal(record, stored[key]) })
	}
	d.dropIdleDeletions()
	return nil
}

// dropIdleDeletions needs the edited tables to be loaded.
func (d *Draft) dropIdleDeletions() {
	for table, edits := range d.edits {
		maps.DeleteFunc(edits, func(key string, record []byte) bool {
			_, exists := d.rows[table][key]
			return record == nil && !exists
		})
		if len(edits) == 0 {
			delete(d.edits, table)
		}
	}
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
