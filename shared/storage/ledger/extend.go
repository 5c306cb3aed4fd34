package ledger

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/codec"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const (
	// foldEvery bounds the deltas that a cold reader has to read.
	foldEvery = 24
	// maxDeltaRows bounds what one table adds to a delta, which the readers of every table read.
	maxDeltaRows = 500
	// maxInlineBytes of records ride along in a delta, since an item of their own would cost more.
	maxInlineBytes = 4 << 10
	// maxPushPartBytes keeps a push's records in one part.
	maxPushPartBytes = 128 << 10
)

// extend writes only the edits. Each table's go into the push's delta, or else into a fold of its index.
func (p *plan) extend(ctx context.Context) error {
	// Sources that were started together fold at different times.
	foldDue := (p.head.Writes+int(crc32.ChecksumIEEE([]byte(p.draft.Current.Name))%foldEvery))%foldEvery == 0
	added := map[snapshot.Table][]*entry{}
	var inDelta, folded []snapshot.Table
	var small, large []*entry
	for _, table := range snapshot.Tables {
		edits, t := p.draft.edits[table], p.head.Tables[table]
		entries, err := p.entries(ctx, table, putKeys(edits))
		if err != nil {
			return err
		}
		switch added[table] = entries; {
		case len(edits) > maxDeltaRows:
			folded, large = append(folded, table), append(large, entries...)
		case len(edits) > 0 && (foldDue || t.Rows == 0), foldDue && len(t.Deltas) > 0:
			folded, small = append(folded, table), append(small, entries...)
		case len(edits) > 0:
			inDelta, small = append(inDelta, table), append(small, entries...)
		}
	}
	p.addRecords(recordsRole, large, recordPartBytes)
	if len(inDelta) == 0 || totalBytes(recordsOf(small)) > maxInlineBytes {
		p.addRecords(pushRecordsRole, small, maxPushPartBytes)
		small = nil
	}
	if len(inDelta) > 0 {
		p.addDelta(inDelta, added, small)
	}
	for _, table := range folded {
		if err := p.fold(ctx, table, added[table]); err != nil {
			return err
		}
	}
	return nil
}

// edit is a table's edits as a layer.
func (p *plan) edit(table snapshot.Table, entries []*entry) codec.Layer {
	l := codec.Layer{Block: p.block(table, entries)}
	for key := range p.draft.edits[table] {
		if row, ok := p.draft.rows[table][key]; ok {
			l.Deleted = append(l.Deleted, p.draft.Current.Index(table).Position(row))
		}
	}
	slices.Sort(l.Deleted)
	return l
}

// addDelta stores some tables' edits as one part, with the records that have no part yet.
func (p *plan) addDelta(tables []snapshot.Table, added map[snapshot.Table][]*entry, inline []*entry) {
	// Beside so few records, the rows of all tables fit one item.
	for place, e := range inline {
		e.locate(p.nextRef(deltaRole, 1), place)
	}
	var index []byte
	layers := make([]codec.Layer, len(tables))
	for i, table := range tables {
		layers[i] = p.edit(table, added[table])
		index = codec.AppendLayer(index, table, layers[i], false, everyColumn)
	}
	ref := p.add(deltaRole, codec.EncodePart(index, recordsOf(inline)))
	for i, table := range tables {
		t := p.head.Tables[table]
		t.Rows, t.Deltas = t.Rows+layers[i].Block.Rows()-len(layers[i].Deleted), append(slices.Clip(t.Deltas), ref)
		if p.head.Tables[table] = t; t.Rows == 0 {
			delete(p.head.Tables, table)
		}
	}
}

// fold replaces a table's deltas with one overlay, or all its layers with one base. No record moves.
func (p *plan) fold(ctx context.Context, table snapshot.Table, entries []*entry) error {
	if err := p.draft.load(ctx, table); err != nil {
		return err
	}
	var layers []codec.Layer
	if v := p.draft.Current.view(table).Load(); v != nil {
		layers = slices.Clip(v.layers)
	}
	layers = append(layers, p.edit(table, entries))
	stack := codec.Stack(layers)
	rows := stack.Rows()
	if rows == 0 {
		delete(p.head.Tables, table)
		return nil
	}

	t, baseRows := p.head.Tables[table], layers[0].Block.Rows()
	hidden, _ := slices.BinarySearch(stack.Hidden(), uint32(baseRows))
	kept, growth := baseRows-hidden, 0
	for _, l := range layers[len(layers)-1-len(t.Deltas):] {
		growth += l.Block.Rows()
	}
	// An overlay that grows by g rows a fold costs least over time if it ends at sqrt(2·g·base) rows.
	if overlayRows := rows - kept; t.Rows == 0 || 2*kept < baseRows || 3*overlayRows > baseRows || overlayRows*overlayRows > 2*max(growth, foldEvery)*baseRows {
		p.setBase(table, inKeyOrder(stack, 0))
		return nil
	}
	ref := p.addLayer(overlayRole, table, codec.Layer{Block: inKeyOrder(stack, kept), Deleted: stack.Hidden()[:hidden]})
	p.head.Tables[table] = tableHead{Rows: rows, Base: t.Base, Overlay: ref}
	return nil
}

// inKeyOrder is a block of the rows from first on. It puts neighbours together, which compresses best.
func inKeyOrder(stack *column.Stack, first int) *column.Block {
	stored, keys, rows := stack.Column(KeyColumn), make([]column.Cell, stack.Rows()), []uint32{}
	for row := first; row < len(keys); row++ {
		keys[row], rows = stored.At(row), append(rows, uint32(row))
	}
	slices.SortFunc(rows, func(a, b uint32) int { return cmp.Compare(keys[a], keys[b]) })
	return stack.Block(rows)
}
