package view

import (
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// Index is one source's loaded index of a table.
type Index struct {
	view   *View
	table  snapshot.Table
	source *ledger.Source
	// peers are the sources that are being read with it. They get their bulky columns in the same round.
	peers func() []*ledger.Source
}

// Rows is how many rows it has, visible or not.
func (i Index) Rows() int { return i.source.Count(i.table) }

// Column reads a bulky column if need be. After a failed read it is all Null.
func (i Index) Column(field facet.Handle) *column.Column { return i.column(field.String()) }

func (i Index) column(name string) *column.Column {
	if v := i.view; !i.source.Block(i.table).Has(name) {
		if v.err == nil {
			v.Fail(v.fleet.Load(v.ctx, i.peers(), i.table))
		}
		if v.err != nil {
			return &column.Column{Dict: []column.Cell{column.Null}, Codes: make([]uint32, i.Rows())}
		}
	}
	return i.source.Block(i.table).Column(name)
}

func (f Frame) indexOf(source *ledger.Source) Index {
	return Index{f.View, f.Root.table, source, f.sources}
}

func (f Frame) sources() []*ledger.Source {
	sources := make([]*ledger.Source, len(f.spans))
	for i, s := range f.spans {
		sources[i] = f.View.sourceOf(s)
	}
	return sources
}

func (f Frame) loaded() bool { return f.View.load(f.sources(), f.Root.table) }

// storedCells reads a stored facet from each row's own source, and merges nothing.
func (f Frame) storedCells(name string) func(row uint32) column.Cell {
	var source *ledger.Source
	var values *column.Column
	return func(row uint32) column.Cell {
		ref := f.ref(row)
		if ref.Source.Block(ref.Table) == nil && !f.loaded() {
			return column.Null
		}
		if ref.Source != source {
			source, values = ref.Source, f.indexOf(ref.Source).column(name)
		}
		return values.At(ref.Row)
	}
}

const reindexedMemo = "reindexed"

// indexed is a stored column as it is in the index, across the frame's sources.
func (f Frame) indexed(name string) *column.Column {
	if f.memos.holds(frameMemoKey(reindexedMemo)) || f.recordsAreCheaper(name) {
		rows, position := FrameMemo(f, reindexedMemo, f.reindexed), slices.Index(f.Root.indexed, name)
		return column.Build(f.rows, func(row int) column.Cell { return rows[row][position] })
	}
	return f.recoded(name, func(_ *ledger.Source, cell column.Cell) column.Cell { return cell })
}

// rowsPerRecord is about how many rows' bulky columns weigh as much as the part that one record is in.
const rowsPerRecord = 200

// recordsAreCheaper is true for a few rows of large sources whose bulky columns have not been read.
func (f Frame) recordsAreCheaper(name string) bool {
	if !f.partial || !slices.Contains(f.Root.Bulky, name) || !f.loaded() {
		return false
	}
	unread := 0
	for _, source := range f.sources() {
		if block := source.Block(f.Root.table); !block.Has(name) {
			unread += block.Rows()
		}
	}
	return f.rows*rowsPerRecord <= unread
}

// reindexed works out the frame's index rows from its records, as ingest did.
func (f Frame) reindexed() [][]column.Cell {
	const cellBytes, maxKeptRows = 32, 2000
	key, kept, in := fmt.Sprint("reindexed ", f.Root.table, f.spans), f.View.cached, &f.View.forCall
	if kept.memos.holds(key) {
		in = &kept.memos
	} else if kept.reindexedRows.Add(int64(f.rows)) <= maxKeptRows {
		in = &kept.memos
		kept.bytes.Add(int64(f.rows * len(f.Root.indexed) * cellBytes))
	}
	return memoIn(f.View, in, key, func() [][]column.Cell {
		rows := slices.Repeat([][]column.Cell{make([]column.Cell, len(f.Root.indexed))}, f.rows)
		for i, record := range f.rawRecords(f.All()) {
			row, err := f.Root.index(record)
			if err != nil {
				f.View.Fail(fmt.Errorf("a %s record of %s: %w", f.Root.table, f.Reporter(uint32(i)).Source, err))
				break
			}
			rows[i] = row
		}
		return rows
	})
}

// recoded merges a stored column of each source into one, asking convert once for each cell in use there.
func (f Frame) recoded(name string, convert func(*ledger.Source, column.Cell) column.Cell) *column.Column {
	merged, codes := column.NewBuilder(0), make([]uint32, f.rows)
	if !f.loaded() {
		return &column.Column{Dict: merged.Column().Dict, Codes: codes}
	}
	// known holds each merged code plus one, so that zero is a cell not yet seen.
	var known []uint32
	for _, s := range f.spans {
		source := f.View.sourceOf(s)
		values := f.indexOf(source).column(name)
		known = append(known[:0], make([]uint32, len(values.Dict))...)
		for i := range s.count {
			code := values.Codes[s.row(i)]
			if known[code] == 0 {
				known[code] = merged.Code(convert(source, values.Dict[code])) + 1
			}
			codes[s.start+i] = known[code] - 1
		}
	}
	return &column.Column{Dict: column.Detach(merged.Column().Dict), Codes: codes}
}
