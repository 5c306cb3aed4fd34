package view

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/cache"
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

// Reporter is the name of its source.
func (i Index) Reporter() string { return i.source.Name }

// IsHub reports whether its source speaks of other clusters too.
func (i Index) IsHub() bool { return isHub(i.source) }

// Column reads a bulky column if need be. After a failed read it is all Null.
func (i Index) Column(field facet.Handle) *column.Stored { return i.column(field.String()) }

func (i Index) column(name string) *column.Stored {
	if v := i.view; !i.source.Index(i.table).Has(name) {
		if v.err == nil {
			v.Fail(v.fleet.Load(v.ctx, i.peers(), i.table))
		}
		if v.err != nil {
			return column.StoredNulls(i.Rows())
		}
	}
	return i.source.Index(i.table).Column(name)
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

// StoredCells is for a join that has a stored Value too, and shows less than it.
func (f Frame) StoredCells(field facet.Handle) func(row uint32) column.Cell {
	return f.storedCells(field.String())
}

// storedCells reads a stored facet from each row's own source, and merges nothing.
func (f Frame) storedCells(name string) func(row uint32) column.Cell {
	var current span
	var values *column.Stored
	alone := 0
	return func(row uint32) column.Cell {
		if int(row) < current.start || int(row) >= current.start+current.count {
			current = *f.spanOf(row)
			source := f.View.sourceOf(current)
			if source.Index(f.Root.table) == nil {
				if alone++; alone <= maxLoadedAlone {
					f.View.load([]*ledger.Source{source}, f.Root.table)
				} else {
					f.loaded()
				}
			}
			if f.View.err == nil {
				values = f.indexOf(source).column(name)
			}
		}
		if f.View.err != nil {
			return column.Null
		}
		return values.At(current.row(int(row) - current.start))
	}
}

// maxLoadedAlone bounds the rounds of requests that a page takes if its sources have left the cache.
const maxLoadedAlone = 64

const reindexedMemo = "reindexed"

// indexed is a stored column as it is in the index, across the frame's sources.
func (f Frame) indexed(name string) *column.Column {
	if f.memos.Holds(frameMemoKey(reindexedMemo)) || f.recordsAreCheaper(name) {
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
		if index := source.Index(f.Root.table); !index.Has(name) {
			unread += index.Rows()
		}
	}
	return f.rows*rowsPerRecord <= unread
}

// reindexed works out the frame's index rows from its records, as ingest did.
func (f Frame) reindexed() [][]column.Cell {
	rows, unread := make([][]column.Cell, f.rows), []uint32(nil)
	entries, keys := make([]*cache.Entry, f.rows), make([]string, f.rows)
	for _, row := range f.All() {
		ref := f.ref(row)
		version := cache.Combine(f.View.sourceVersion(ref.Source), cache.Version(ref.Source.TableVersion(ref.Table)))
		entries[row], keys[row] = f.View.entry(string(ref.Table)+" records of "+ref.Source.String(), version), strconv.Itoa(ref.Row)
		if rows[row] = cache.Once(&entries[row].Memos, keys[row], func() ([]column.Cell, bool) { return nil, false }); rows[row] == nil {
			rows[row], unread = make([]column.Cell, len(f.Root.indexed)), append(unread, row)
		}
	}
	for i, record := range f.rawRecords(unread) {
		row := unread[i]
		cells, err := f.Root.index(record)
		if err != nil {
			f.View.Fail(fmt.Errorf("a %s record of %s: %w", f.Root.table, f.Reporter(row).Source, err))
			break
		}
		rows[row] = kept(f.View, entries[row], keys[row], func() ([]column.Cell, int64) { return cells, int64(len(record) + 16*len(cells)) })
	}
	return rows
}

// recoded merges a stored column of each source into one, asking convert about once for each cell in use there.
func (f Frame) recoded(name string, convert func(*ledger.Source, column.Cell) column.Cell) *column.Column {
	if !f.loaded() {
		return column.Nulls(f.rows)
	}
	merged := column.NewBuilder(f.rows)
	for _, s := range f.spans {
		source := f.View.sourceOf(s)
		recode := func(cell column.Cell) uint32 { return merged.Code(convert(source, cell)) }
		f.indexOf(source).column(name).Each(s.rows, recode, func(_, code uint32) { merged.AppendCode(code) })
	}
	values := merged.Column()
	column.Detach(values.Dict)
	return values
}
