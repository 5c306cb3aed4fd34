package ledger

import (
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// The columns that the ledger adds to every index.
const (
	// KeyColumn holds each record's key as text.
	KeyColumn = "#key"
	// partColumn and placeColumn say which part holds the record, and where among its records.
	partColumn  = "#part"
	placeColumn = "#place"
)

// view is a table's layers read as one block.
type view struct {
	epoch  int64
	refs   []partRef
	layers []layer
	// live has, for each row of block, its position in the layers laid end to end.
	live  []uint32
	block *column.Block
	// whole is true once the bulky columns have been asked for.
	whole bool
}

// layerOf finds a layer that the view has read already. The view may be nil.
func (v *view) layerOf(epoch int64, ref partRef) (layer, bool) {
	if v != nil && v.epoch == epoch {
		if i := slices.Index(v.refs, ref); i >= 0 {
			return v.layers[i], true
		}
	}
	return layer{}, false
}

// hasBase reports whether the bulk of a table need not be read again.
func (v *view) hasBase(epoch int64, t tableHead, whole bool) bool {
	base, known := v.layerOf(epoch, t.Base)
	return known && (!whole || !base.lean)
}

func (v *view) shows(epoch int64, t tableHead) bool {
	if v == nil || v.epoch != epoch {
		return false
	}
	// A table's newest layer is only ever laid on one list of earlier ones.
	newest := t.Base
	if len(t.Deltas) > 0 {
		newest = t.Deltas[len(t.Deltas)-1]
	} else if t.Overlay != "" {
		newest = t.Overlay
	}
	return v.refs[len(v.refs)-1] == newest
}

func (v *view) bytes() int64 {
	bytes := v.block.BuiltBytes() + int64(4*len(v.live))
	for _, l := range v.layers {
		bytes += int64(l.bytes)
	}
	return bytes
}

// newView reads the layers that earlier lacks from parts.
func newView(s *Source, table snapshot.Table, earlier *view, whole bool, parts map[partID][]byte) (*view, error) {
	v := &view{epoch: s.head.Epoch.First, refs: s.head.Tables[table].layers(), whole: whole}
	var schema *column.Schema
	for _, ref := range v.refs {
		l, ok := earlier.layerOf(v.epoch, ref)
		if !ok {
			var err error
			if l, err = parseLayer(parts[partID{s, ref}], table, schema); err != nil {
				return nil, err
			}
			l.lean = ref.bulk() != ""
		}
		schema = l.block.Schema()
		if whole && l.lean {
			bulk, err := parseLayer(parts[partID{s, ref.bulk()}], table, schema)
			if err != nil {
				return nil, err
			}
			if bulk.block.Rows() != l.block.Rows() {
				return nil, ErrDamaged
			}
			l.block, l.bytes, l.lean = column.Join(l.block, bulk.block), l.bytes+bulk.bytes, false
		}
		v.layers = append(v.layers, l)
	}
	v.live = livePositions(v.layers)
	if len(v.live) != s.Count(table) {
		return nil, ErrDamaged
	}
	v.block = v.layers[0].block
	if len(v.layers) > 1 {
		v.block = column.Merge(blocksOf(v.layers), v.live)
	}
	return v, nil
}

func blocksOf(layers []layer) []*column.Block {
	blocks := make([]*column.Block, len(layers))
	for i, l := range layers {
		blocks[i] = l.block
	}
	return blocks
}

func livePositions(layers []layer) []uint32 {
	total := 0
	for _, l := range layers {
		total += l.block.Rows()
	}
	dead := make([]bool, total)
	for _, l := range layers {
		for _, position := range l.deleted {
			if int(position) < total {
				dead[position] = true
			}
		}
	}
	live := make([]uint32, 0, total)
	for position, isDead := range dead {
		if !isDead {
			live = append(live, uint32(position))
		}
	}
	return live
}
