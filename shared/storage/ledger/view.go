package ledger

import (
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/codec"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// The columns that the ledger adds to every index.
const (
	// KeyColumn holds each record's key as text.
	KeyColumn = "#key"
	// partColumn and placeColumn say which part holds the record, and where among its records.
	partColumn  = "#part"
	placeColumn = "#place"
	// dateColumn is only in history tables.
	dateColumn = "#date"
)

// view is a table's layers read as one.
type view struct {
	// changed orders the views of a table.
	changed int64
	epoch   epoch
	refs    []partRef
	layers  []codec.Layer
	stack   *column.Stack
	// whole is true once the bulky columns have been asked for.
	whole bool
}

// layerOf finds a layer that the view has read already. The view may be nil.
func (v *view) layerOf(epoch epoch, ref partRef) (codec.Layer, bool) {
	if v != nil && v.epoch == epoch {
		if i := slices.Index(v.refs, ref); i >= 0 {
			return v.layers[i], true
		}
	}
	return codec.Layer{}, false
}

// hasBase reports whether the bulk of a table need not be read again.
func (v *view) hasBase(epoch epoch, t tableHead, whole bool) bool {
	base, known := v.layerOf(epoch, t.Base)
	return known && (!whole || !base.Lean)
}

// serves reports whether the view is of a source's table as it is, with the columns that are wanted.
func (v *view) serves(s *Source, table snapshot.Table, whole bool) bool {
	return v != nil && (v.whole || !whole) && s.TableVersion(table) == TableVersion{v.epoch, v.refs[len(v.refs)-1]}
}

func (v *view) bytes() int64 {
	bytes := int64(4 * len(v.stack.Hidden()))
	for _, l := range v.layers {
		bytes += int64(l.Bytes)
	}
	return bytes
}

// newView reads the layers that earlier lacks from parts.
func newView(s *Source, table snapshot.Table, earlier *view, whole bool, parts map[partID][]byte) (*view, error) {
	v := &view{changed: s.head.Changed, epoch: s.head.Epoch, refs: s.head.Tables[table].layers(), whole: whole}
	var schema *column.Schema
	for _, ref := range v.refs {
		l, ok := earlier.layerOf(v.epoch, ref)
		if !ok {
			var err error
			if l, err = codec.ParseLayer(parts[partID{s, ref}], table, schema); err != nil {
				return nil, err
			}
			l.Lean = ref.bulk() != ""
		}
		schema = l.Block.Schema()
		if whole && l.Lean {
			bulk, err := codec.ParseLayer(parts[partID{s, ref.bulk()}], table, schema)
			if err != nil {
				return nil, err
			}
			if bulk.Block.Rows() != l.Block.Rows() {
				return nil, ErrDamaged
			}
			l.Block, l.Bytes, l.Lean = column.Join(l.Block, bulk.Block), l.Bytes+bulk.Bytes, false
		}
		v.layers = append(v.layers, l)
	}
	if v.stack = codec.Stack(v.layers); v.stack.Rows() != s.Count(table) {
		return nil, ErrDamaged
	}
	return v, nil
}
