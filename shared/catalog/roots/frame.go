package roots

import (
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// Frame is the rows of one root that a view shows, as columns that are built on first use.
// The order of its rows is arbitrary.
type Frame struct {
	view *View
	*contents
}

// contents is what outlives a call.
type contents struct {
	root *Root
	rows int
	// A stored frame has spans, and a derived one a slice of items.
	spans    []span
	items    any
	narrowed bool
	memos    memos
	// pages counts the queries that it has answered.
	pages atomic.Int64
}

// span is the rows that one source adds to a frame.
type span struct {
	source int
	start  int
	count  int
	// rows are positions in the source's block. Nil is all of them.
	rows []uint32
}

func (s span) row(i int) int {
	if s.rows == nil {
		return i
	}
	return int(s.rows[i])
}

// derivedRowBytes is about what an item of a derived frame weighs.
const derivedRowBytes = 300

// frame is every row of a root that the caller may see, and none without the right to the root.
func (v *View) frame(name string) Frame {
	root := registry[name]
	if root.summarizes && v.may(name) {
		v = v.summarizing(name)
	}
	build := func() *contents {
		c := &contents{root: root}
		if root.table != "" {
			c = v.layout(root, nil, nil)
		} else if v.may(name) {
			c.items, c.rows = root.derive(v)
		}
		return c
	}
	if root.volatile {
		return Frame{v, remembered(v, &v.forCall, v.prefix+"frame "+name, build)}
	}
	return Frame{v, memo(v, "frame "+name, func() *contents {
		c := build()
		if c.items != nil {
			v.kept.bytes.Add(int64(c.rows) * derivedRowBytes)
		}
		return c
	})}
}

// Len implements engine.Rows.
func (f Frame) Len() int { return f.rows }

// Column implements engine.Rows. It panics on a facet that the root does not declare.
func (f Frame) Column(name string) *column.Column {
	return remembered(f.view, &f.memos, name, func() *column.Column {
		build := f.root.columns[name]
		if build == nil {
			panic(f.root.Name + " declares no facet " + name)
		}
		values := build(f)
		if !f.narrowed && !f.root.volatile {
			f.view.kept.bytes.Add(values.Bytes())
		}
		return values
	})
}

// Cells implements engine.Sparse.
func (f Frame) Cells(name string) func(row uint32) column.Cell {
	if f.narrowed || f.root.byRow[name] == nil || f.memos.holds(name) {
		return nil
	}
	// A merged root's lean columns are small, and worth building once a frame has lasted for a second page.
	if f.root.Merged && !slices.Contains(f.root.bulky, name) && f.pages.Load() > 1 {
		return nil
	}
	return f.root.byRow[name](f)
}

// cells reads a facet in whichever way is cheaper for a few rows.
func (f Frame) cells(name string) func(row uint32) column.Cell {
	if cell := f.Cells(name); cell != nil {
		return cell
	}
	values := f.Column(name)
	return func(row uint32) column.Cell { return values.At(int(row)) }
}

// at is one cell. A loop over many rows should take the Column once.
func (f Frame) at(facet string, row uint32) column.Cell { return f.Column(facet).At(int(row)) }

func (f Frame) text(facet string, row uint32) string { return f.at(facet, row).Text() }

// where lists the rows on which a condition of our own holds.
func (f Frame) where(where query.Where) []uint32 {
	condition, err := f.root.Condition(where, f.view.Now)
	if err != nil {
		panic(err)
	}
	matched, _ := condition.Match(f)
	return matched
}

func (f Frame) all() []uint32 { return f.where(query.Where{}) }

// items are the rows of a derived frame.
func items[R any](f Frame) []R {
	if f.items == nil {
		return nil
	}
	return f.items.([]R)
}

func (f Frame) ref(row uint32) ledger.Ref {
	s := f.spans[sort.Search(len(f.spans), func(i int) bool { return f.spans[i].start > int(row) })-1]
	return ledger.Ref{Source: f.view.fleet.Sources[s.source], Table: f.root.table, Row: s.row(int(row) - s.start)}
}

// reporter is the cluster or repository that a stored row came from.
func (f Frame) reporter(row uint32) *ledger.Source { return f.ref(row).Source }

// records reads the records behind stored rows, in their order, with one round of requests.
// After a failed read they are empty ones.
func records[R any](f Frame, rows []uint32) []R {
	decoded := make([]R, len(rows))
	for i, data := range f.rawRecords(rows) {
		if err := json.Unmarshal(data, &decoded[i]); err != nil {
			f.view.fail(fmt.Errorf("a %s record of %s: %w", f.root.table, f.reporter(rows[i]).Source, err))
		}
	}
	return decoded
}

// rawRecords gives none after a failed read.
func (f Frame) rawRecords(rows []uint32) [][]byte {
	if len(rows) == 0 || !f.loaded() {
		return nil
	}
	refs := make([]ledger.Ref, len(rows))
	for i, row := range rows {
		refs[i] = f.ref(row)
	}
	raw, err := f.view.fleet.Records(f.view.ctx, refs)
	f.view.fail(err)
	return raw
}

// recordsByRow is records for an engine.Extender, which is asked about one row at a time.
func recordsByRow[R any](f Frame, rows []uint32) func(row uint32) *R {
	all := records[R](f, rows)
	return func(row uint32) *R { return &all[slices.Index(rows, row)] }
}
