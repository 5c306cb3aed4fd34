package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/codec"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// A slot is named for its role and numbered, so that a part is written over one of about its own size.
// A base's or an overlay's role ends in its table's name.
const (
	deltaRole       = "d"
	pushRecordsRole = "p"
	recordsRole     = "r"
	aboutRole       = "a"
	manifestRole    = "m"
	baseRole        = "b-"
	overlayRole     = "o-"
)

// recordPartBytes is about what a reader inflates to show one record.
const recordPartBytes = 48 << 10

// minSplitRows is the size from which an overlay keeps its bulky columns apart, as a base always does.
const minSplitRows = 64

// ErrUnindexable is a record that the Indexer refused.
var ErrUnindexable = errors.New("the record cannot be indexed")

// plan is a commit worked out in memory: the next head, and the parts that it needs.
type plan struct {
	draft *Draft
	head  *head
	items []store.Item
	// ownBank is true when no other writer can know the bank.
	ownBank bool
	// sealed are the parts of new segments, and markers list the banks.
	sealed, markers []store.Item
	retention       time.Duration
	// indexes are the parts with index rows, which the next push will read.
	indexes map[partRef][]byte
	// outdated are the epochs that have left the retention.
	outdated []endedEpoch
}

// entry is a record on its way into a part, with the index row that points at it.
type entry struct {
	key    string
	record []byte
	row    []column.Cell
}

func (e *entry) locate(part partRef, place int) {
	e.row = append(e.row, column.Text(part), column.Number(place))
}

func (p *plan) schema(table snapshot.Table) *column.Schema {
	names := slices.Clone(p.draft.writer.indexer.Columns(table))
	if table.IsHistory() {
		names = append(names, dateColumn)
	}
	return column.NewSchema(append(names, KeyColumn, partColumn, placeColumn)...)
}

func (p *plan) entries(ctx context.Context, table snapshot.Table, keys []string) ([]*entry, error) {
	records, err := p.draft.Get(ctx, table, keys)
	if err != nil {
		return nil, err
	}
	indexer := p.draft.writer.indexer
	width := len(indexer.Columns(table))
	entries := make([]*entry, len(keys))
	return entries, inParallel(len(keys), func(i int) error {
		key := keys[i]
		row, err := indexer.Row(table, records[key])
		if err != nil {
			return fmt.Errorf("%w: %s %q: %w", ErrUnindexable, table, key, err)
		}
		if len(row) != width {
			return fmt.Errorf("the indexer gave %d cells for the %d columns of %s", len(row), width, table)
		}
		row = append(make([]column.Cell, 0, width+4), row...)
		if table.IsHistory() {
			date, err := dateOf(table, records[key])
			if err != nil {
				return err
			}
			row = append(row, column.Time(date))
		}
		entries[i] = &entry{key: key, record: records[key], row: append(row, column.String(key))}
		return nil
	})
}

func (p *plan) block(table snapshot.Table, entries []*entry) *column.Block {
	rows := make([][]column.Cell, len(entries))
	for i, e := range entries {
		rows[i] = e.row
	}
	return column.NewBlock(p.schema(table), rows)
}

func (p *plan) nextRef(role string, items int) partRef {
	return newPartRef(role+"."+strconv.Itoa(p.head.Slots[role]), p.head.version-p.head.Epoch.First, items)
}

// add gives a part the next slot of its role.
func (p *plan) add(role string, part []byte) partRef { return p.addWithBulk(role, part, nil) }

// addDocument stores a value as a part's one record.
func (p *plan) addDocument(role string, value any) (partRef, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", fmt.Errorf("encode a part of %s: %w", p.draft.Current.Source, err)
	}
	return p.add(role, codec.EncodePart(nil, [][]byte{data})), nil
}

func (p *plan) addWithBulk(role string, part, bulk []byte) partRef {
	chunks := slices.Collect(slices.Chunk(part, store.MaxValueBytes))
	ref := p.nextRef(role, len(chunks))
	if bulkChunks := slices.Collect(slices.Chunk(bulk, store.MaxValueBytes)); len(bulkChunks) > 0 {
		ref, chunks = ref+partRef("+"+strconv.Itoa(len(bulkChunks))), append(chunks, bulkChunks...)
	}
	if p.head.Slots[role]++; p.indexes != nil && role != recordsRole && role != pushRecordsRole {
		p.indexes[ref] = part
		if bulk != nil {
			p.indexes[ref.bulk()] = bulk
		}
	}
	slot, _, _, _ := ref.parse()
	for i, chunk := range chunks {
		key := slotKey(p.draft.Current.partition, p.head.Epoch.Bank, slot, i)
		p.items = append(p.items, store.Item{Key: key, Value: chunk, Version: p.head.version})
	}
	return ref
}

// addLayer stores a base or an overlay, with its bulky columns apart unless that is not worth an item.
func (p *plan) addLayer(role string, table snapshot.Table, l codec.Layer) partRef {
	isBase := role == baseRole
	if !isBase && l.Block.Rows() < minSplitRows {
		return p.add(role+string(table), codec.EncodePart(codec.AppendLayer(nil, table, l, false, everyColumn), nil))
	}
	bulky := append(slices.Clip(p.draft.writer.indexer.Bulky(table)), KeyColumn, dateColumn)
	lean := codec.AppendLayer(nil, table, l, isBase, func(name string) bool { return !slices.Contains(bulky, name) })
	bulk := codec.AppendLayer(nil, table, codec.Layer{Block: l.Block}, false, func(name string) bool { return slices.Contains(bulky, name) })
	return p.addWithBulk(role+string(table), codec.EncodePart(lean, nil), codec.EncodePart(bulk, nil))
}

// addRecords stores entries in parts of about partBytes, and points their rows there.
func (p *plan) addRecords(role string, entries []*entry, partBytes int) {
	for len(entries) > 0 {
		count, size := 0, 0
		for ; count < len(entries) && size < partBytes; count++ {
			size += len(entries[count].record)
		}
		ref := p.add(role, codec.EncodePart(nil, recordsOf(entries[:count])))
		for place, e := range entries[:count] {
			e.locate(ref, place)
		}
		entries = entries[count:]
	}
}

func recordsOf(entries []*entry) [][]byte {
	records := make([][]byte, len(entries))
	for i, e := range entries {
		records[i] = e.record
	}
	return records
}

func (p *plan) setBase(table snapshot.Table, block *column.Block) {
	p.head.Tables[table] = tableHead{Rows: block.Rows(), Base: p.addLayer(baseRole, table, codec.Layer{Block: block})}
}

func everyColumn(string) bool { return true }
