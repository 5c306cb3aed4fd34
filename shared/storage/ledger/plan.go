package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// A slot is named for its role and numbered, so that a part is written over one of about its own size.
// A base's or an overlay's role ends in its table's name.
const (
	deltaRole   = "d"
	recordsRole = "r"
	aboutRole   = "a"
	baseRole    = "b-"
	overlayRole = "o-"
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
	return column.NewSchema(slices.Concat(p.draft.writer.indexer.Columns(table), []string{KeyColumn, partColumn, placeColumn})...)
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
		row = append(append(make([]column.Cell, 0, width+3), row...), column.String(key))
		entries[i] = &entry{key: key, record: records[key], row: row}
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

func (p *plan) addWithBulk(role string, part, bulk []byte) partRef {
	chunks := slices.Collect(slices.Chunk(part, store.MaxValueBytes))
	ref := p.nextRef(role, len(chunks))
	if bulkChunks := slices.Collect(slices.Chunk(bulk, store.MaxValueBytes)); len(bulkChunks) > 0 {
		ref, chunks = ref+partRef("+"+strconv.Itoa(len(bulkChunks))), append(chunks, bulkChunks...)
	}
	p.head.Slots[role]++
	slot, _, _, _ := ref.parse()
	for i, chunk := range chunks {
		key := slotKey(p.draft.Current.partition, p.head.Epoch.Bank, slot, i)
		p.items = append(p.items, store.Item{Key: key, Value: chunk, Version: p.head.version})
	}
	return ref
}

// addLayer stores a base or an overlay, with its bulky columns apart unless that is not worth an item.
func (p *plan) addLayer(role string, table snapshot.Table, l layer) partRef {
	isBase := role == baseRole
	if !isBase && l.block.Rows() < minSplitRows {
		return p.add(role+string(table), encodePart(appendLayer(nil, table, l, false, everyColumn), nil))
	}
	bulky := append(slices.Clip(p.draft.writer.indexer.Bulky(table)), KeyColumn)
	lean := appendLayer(nil, table, l, isBase, func(name string) bool { return !slices.Contains(bulky, name) })
	bulk := appendLayer(nil, table, layer{block: l.block}, false, func(name string) bool { return slices.Contains(bulky, name) })
	return p.addWithBulk(role+string(table), encodePart(lean, nil), encodePart(bulk, nil))
}

// addRecords stores entries in parts of about partBytes, and points their rows there.
func (p *plan) addRecords(role string, entries []*entry, partBytes int) {
	for len(entries) > 0 {
		count, size := 0, 0
		for ; count < len(entries) && size < partBytes; count++ {
			size += len(entries[count].record)
		}
		ref := p.add(role, encodePart(nil, recordsOf(entries[:count])))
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
	p.head.Tables[table] = tableHead{Rows: block.Rows(), Base: p.addLayer(baseRole, table, layer{block: block})}
}
