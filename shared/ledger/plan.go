package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/shared/column"
	"github.com/rollcall/rollcall/shared/snapshot"
	"github.com/rollcall/rollcall/shared/store"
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

const (
	// recordPartBytes is about what a reader inflates to show one record.
	recordPartBytes = 48 << 10
	// maxDeltaBytes bounds the records that ride along with a delta's index rows.
	maxDeltaBytes = 128 << 10
	// foldEvery bounds the deltas that a cold reader has to read.
	foldEvery = 12
)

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
func (p *plan) add(role string, part []byte) partRef {
	chunks := slices.Collect(slices.Chunk(part, store.MaxValueBytes))
	ref := p.nextRef(role, len(chunks))
	p.head.Slots[role]++
	slot, _, _ := ref.parse()
	for i, chunk := range chunks {
		key := slotKey(p.draft.Current.partition, p.head.Epoch.Bank, slot, i)
		p.items = append(p.items, store.Item{Key: key, Value: chunk, Version: p.head.version})
	}
	return ref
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
	part := encodePart(appendLayer(nil, table, layer{block: block}, true), nil)
	p.head.Tables[table] = tableHead{Rows: block.Rows(), Base: p.add(baseRole+string(table), part)}
}

// compact begins an epoch, with every record indexed and written again.
func (p *plan) compact(ctx context.Context, static bool) error {
	h, now := p.head, p.draft.now
	// The spare bank was superseded when this epoch began, and readers may use it for supersededLife.
	steady := !static && h.Epoch.First != 0 && now.Sub(time.Unix(h.Epoch.Began, 0)) >= supersededLife
	next := epoch{Bank: h.Spare.Bank, First: h.version, Began: now.Unix()}
	if !steady || next.Bank == 0 {
		next.Bank, p.ownBank = 1+rand.Int64N(1<<48), true //nolint:gosec // It has to be unique, not secret.
	}
	h.Spare = epoch{}
	if steady {
		h.Spare = h.Epoch
	}
	h.Epoch, h.Columns, h.Writes, h.WrittenBytes = next, p.draft.writer.columns, 0, 0
	clear(h.Tables)
	clear(h.Slots)

	for _, table := range snapshot.Tables {
		keys, err := p.draft.Keys(ctx, table)
		if err != nil {
			return err
		}
		entries, err := p.entries(ctx, table, keys)
		if err != nil {
			return err
		}
		if len(entries) > 0 {
			p.addRecords(recordsRole, entries, recordPartBytes)
			p.setBase(table, p.block(table, entries))
		}
	}
	return nil
}

// extend writes only the edits: as one delta if it can, and otherwise with a fold of the indexes.
func (p *plan) extend(ctx context.Context) error {
	added := map[snapshot.Table][]*entry{}
	var all []*entry
	hasBases := true
	for _, table := range snapshot.Tables {
		if edits := p.draft.edits[table]; edits != nil {
			entries, err := p.entries(ctx, table, putKeys(edits))
			if err != nil {
				return err
			}
			added[table], all = entries, append(all, entries...)
			hasBases = hasBases && p.head.Tables[table].Rows > 0
		}
	}
	small := totalBytes(recordsOf(all)) <= maxDeltaBytes
	// Sources that were started together fold at different times.
	turn := p.head.Writes + int(crc32.ChecksumIEEE([]byte(p.draft.Current.Name))%foldEvery)
	if small && hasBases && turn%foldEvery != 0 && p.addDelta(added, all) {
		return nil
	}
	if small {
		p.addRecords(deltaRole, all, maxDeltaBytes)
	} else {
		p.addRecords(recordsRole, all, recordPartBytes)
	}
	for _, table := range snapshot.Tables {
		if _, edited := added[table]; edited || len(p.head.Tables[table].Deltas) > 0 {
			if err := p.fold(ctx, table, added[table]); err != nil {
				return err
			}
		}
	}
	return nil
}

// edit is a table's edits as a layer.
func (p *plan) edit(table snapshot.Table, entries []*entry) layer {
	l := layer{block: p.block(table, entries)}
	for key := range p.draft.edits[table] {
		if row, ok := p.draft.rows[table][key]; ok {
			l.kills = append(l.kills, p.draft.Current.view(table).Load().live[row])
		}
	}
	slices.Sort(l.kills)
	return l
}

// addDelta reports false, and changes nothing, if the delta does not fit one item.
func (p *plan) addDelta(added map[snapshot.Table][]*entry, all []*entry) bool {
	ref := p.nextRef(deltaRole, 1)
	for place, e := range all {
		e.locate(ref, place)
	}
	var index []byte
	heads := map[snapshot.Table]tableHead{}
	for _, table := range snapshot.Tables {
		if entries, edited := added[table]; edited {
			l, t := p.edit(table, entries), p.head.Tables[table]
			t.Rows += len(entries) - len(l.kills)
			t.Deltas = append(slices.Clip(t.Deltas), ref)
			index, heads[table] = appendLayer(index, table, l, false), t
		}
	}
	part := encodePart(index, recordsOf(all))
	if len(part) > store.MaxValueBytes {
		for _, e := range all {
			e.row = e.row[:len(e.row)-2]
		}
		return false
	}
	p.add(deltaRole, part)
	for table, t := range heads {
		if p.head.Tables[table] = t; t.Rows == 0 {
			delete(p.head.Tables, table)
		}
	}
	return true
}

// fold replaces a table's deltas with one overlay, or all its layers with one base. No record moves.
func (p *plan) fold(ctx context.Context, table snapshot.Table, entries []*entry) error {
	if err := p.draft.load(ctx, table); err != nil {
		return err
	}
	var layers []layer
	if v := p.draft.Current.view(table).Load(); v != nil {
		layers = slices.Clip(v.layers)
	}
	layers = append(layers, p.edit(table, entries))
	blocks, live := blocksOf(layers), livePositions(layers)
	if len(live) == 0 {
		delete(p.head.Tables, table)
		return nil
	}
	t, baseRows := p.head.Tables[table], blocks[0].Rows()
	kept, _ := slices.BinarySearch(live, uint32(baseRows))
	overlayRows, growth := len(live)-kept, 0
	for _, block := range blocks[len(blocks)-1-len(t.Deltas):] {
		growth += block.Rows()
	}
	// An overlay that grows by g rows a fold costs least over time if it ends at sqrt(2·g·base) rows.
	if t.Rows == 0 || 2*kept < baseRows || 3*overlayRows > baseRows || overlayRows*overlayRows > 2*max(growth, foldEvery)*baseRows {
		p.setBase(table, inKeyOrder(blocks, live))
		return nil
	}
	overlay := layer{block: inKeyOrder(blocks, live[kept:])}
	for position := range uint32(baseRows) {
		if _, isLive := slices.BinarySearch(live[:kept], position); !isLive {
			overlay.kills = append(overlay.kills, position)
		}
	}
	ref := p.add(overlayRole+string(table), encodePart(appendLayer(nil, table, overlay, false), nil))
	p.head.Tables[table] = tableHead{Rows: len(live), Base: t.Base, Overlay: ref}
	return nil
}

// inKeyOrder puts neighbours together, which compresses best.
func inKeyOrder(blocks []*column.Block, positions []uint32) *column.Block {
	var keys []column.Cell
	for _, block := range blocks {
		keyColumn := block.Column(KeyColumn)
		for row := range block.Rows() {
			keys = append(keys, keyColumn.At(row))
		}
	}
	positions = slices.Clone(positions)
	slices.SortFunc(positions, func(a, b uint32) int { return cmp.Compare(keys[a], keys[b]) })
	return column.Merge(blocks, positions)
}
