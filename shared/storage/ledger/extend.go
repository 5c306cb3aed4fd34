package ledger

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/codec"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/store"
)

const (
	// maxDeltaBytes bounds the records that ride along with a delta's index rows.
	maxDeltaBytes = 128 << 10
	// foldEvery bounds the deltas that a cold reader has to read.
	foldEvery = 12
)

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
func (p *plan) edit(table snapshot.Table, entries []*entry) codec.Layer {
	l := codec.Layer{Block: p.block(table, entries)}
	for key := range p.draft.edits[table] {
		if row, ok := p.draft.rows[table][key]; ok {
			l.Deleted = append(l.Deleted, p.draft.Current.view(table).Load().live[row])
		}
	}
	slices.Sort(l.Deleted)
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
			t.Rows += len(entries) - len(l.Deleted)
			t.Deltas = append(slices.Clip(t.Deltas), ref)
			index, heads[table] = codec.AppendLayer(index, table, l, false, everyColumn), t
		}
	}
	part := codec.EncodePart(index, recordsOf(all))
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
	var layers []codec.Layer
	if v := p.draft.Current.view(table).Load(); v != nil {
		layers = slices.Clip(v.layers)
	}
	layers = append(layers, p.edit(table, entries))
	blocks, live := codec.Blocks(layers), codec.LivePositions(layers)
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
	overlay := codec.Layer{Block: inKeyOrder(blocks, live[kept:])}
	for position := range uint32(baseRows) {
		if _, isLive := slices.BinarySearch(live[:kept], position); !isLive {
			overlay.Deleted = append(overlay.Deleted, position)
		}
	}
	ref := p.addLayer(overlayRole, table, overlay)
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
