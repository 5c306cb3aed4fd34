package view

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/cache"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// Frame is the rows of one root that a view shows, as columns that are built on first use.
// The order of its rows is arbitrary.
type Frame struct {
	View *View
	*contents
}

// contents is what outlives a call.
type contents struct {
	Root *Root
	rows int
	// A stored frame has spans, and a derived one a slice of items.
	spans   []span
	items   any
	partial bool
	memos   cache.Memos
	// name is set for a whole stored frame. Those of one name are made from each other as the fleet changes.
	name string
	// version stands for those of its spans, in their order.
	version uint64
}

// add takes a span's rows as the next ones.
func (c *contents) add(s span) {
	if s.start = c.rows; s.count > 0 {
		c.spans, c.rows, c.version = append(c.spans, s), c.rows+s.count, cache.Combine(c.version, s.version)
	}
}

// span is the rows that one source adds to a frame.
type span struct {
	source int
	// segment is set for some of the source's older rows of a history table.
	segment ledger.Segment
	start   int
	count   int
	// rows are those of the source's index. Nil is all of them.
	rows []uint32
	// In a frame with a name, id stands for the source's index, and version for that and all else that the rows depend on.
	id, version uint64
	dependence  dependence
	lineage     *column.Lineage
}

// show chooses the span's rows of a block, where nil is all.
func (s *span) show(block Index, rows []uint32) {
	if s.rows, s.count = rows, len(rows); rows == nil {
		s.count = block.Rows()
	}
}

// only narrows the span to some of its rows, which it numbers anew in place.
func (s span) only(rows []uint32) span {
	for i, row := range rows {
		rows[i] = uint32(s.row(int(row)))
	}
	s.rows, s.count = rows, len(rows)
	return s
}

func (s span) row(i int) int {
	if s.rows == nil {
		return i
	}
	return int(s.rows[i])
}

// DerivedRowBytes is about what an item of a derived frame weighs.
const DerivedRowBytes = 300

// Frame is every row of a root that the caller may see, and none without the right to the root.
func (v *View) Frame(name string) Frame {
	root := v.Root(name)
	if root.Summarizes && v.May(name) {
		v = v.Summarizing(name)
	}
	within := v
	v = v.Since(time.Time{})
	build := func() *contents {
		c := &contents{Root: root}
		switch {
		case !v.May(name):
		case root.table == "":
			c.items, c.rows = root.derive(v)
		case v.only != nil:
			c = within.filterRows(root, nil, nil)
		default:
			c = within.allRows(root, name+within.historyName(root))
		}
		return c
	}
	if root.Volatile {
		return Frame{v, CallMemo(v, "frame "+name, build)}
	}
	return Frame{v, Memo(v, "frame "+name+within.historyKey(root), func() *contents {
		c := build()
		if c.items != nil {
			v.AddCacheBytes(int64(c.rows) * DerivedRowBytes)
		}
		return c
	})}
}

// Len is the number of rows.
func (f Frame) Len() int { return f.rows }

// IsPartial is true for a frame from Lookup, Scan or Select, which lasts for one call.
func (f Frame) IsPartial() bool { return f.partial }

// AsCaller is the same rows, in the view that View.AsCaller gives.
func (f Frame) AsCaller() Frame { return Frame{f.View.AsCaller(), f.contents} }

// Column panics on a facet that the root does not declare.
func (f Frame) Column(field facet.Handle) *column.Column { return engineRows{f}.Column(field.String()) }

// engineRows is a frame as the engine reads it, by the names in a query.
type engineRows struct{ Frame }

func (f engineRows) Column(name string) *column.Column {
	return memoIn(f.View, f.memosOf(name), name, func() *column.Column {
		build := f.Root.columns[name]
		switch {
		case build == nil:
			panic(f.Root.Name + " declares no facet " + name)
		case f.isIncremental(name) && f.Root.reach[name] == ownID:
			return f.regrouped(name)
		case f.isIncremental(name):
			if pieces := f.Pieces(name); pieces != nil {
				return pieces.Column()
			}
			return column.Nulls(f.rows)
		}
		values := build(f.Frame)
		if !f.partial && !f.Root.Volatile {
			f.View.AddCacheBytes(values.Bytes())
		}
		return values
	})
}

func (f Frame) isIncremental(name string) bool {
	return f.name != "" && f.Root.reach[name] != wholeFleet
}

// memosOf holds an incremental column only for the call, so that it is freed when its own entry leaves the cache.
func (f Frame) memosOf(name string) *cache.Memos {
	if !f.isIncremental(name) {
		return &f.memos
	}
	if f.View.columns[f.contents] == nil {
		f.View.columns[f.contents] = new(cache.Memos)
	}
	return f.View.columns[f.contents]
}

// Cells implements engine.Sparse.
func (f engineRows) Cells(name string) func(row uint32) column.Cell {
	if f.partial || f.Root.byRow[name] == nil || f.memosOf(name).Holds(name) {
		return nil
	}
	return f.Root.byRow[name](f.Frame)
}

// Cells reads a facet in whichever way is cheaper for a few rows.
func (f Frame) Cells(field facet.Handle) func(row uint32) column.Cell {
	if cell := (engineRows{f}).Cells(field.String()); cell != nil {
		return cell
	}
	values := f.Column(field)
	return func(row uint32) column.Cell { return values.At(int(row)) }
}

// At is one cell. A loop over many rows should take the Column once.
func (f Frame) At(field facet.Handle, row uint32) column.Cell { return f.Column(field).At(int(row)) }

// Text is one cell of a text facet.
func (f Frame) Text(field facet.Handle, row uint32) string { return f.At(field, row).Text() }

// Where lists the rows on which a condition of our own holds.
func (f Frame) Where(where query.Where) []uint32 {
	condition, err := f.Root.Condition(where, f.View.Now)
	if err != nil {
		panic(err)
	}
	matched, _ := condition.Match(engineRows{f})
	return matched
}

// All lists every row.
func (f Frame) All() []uint32 { return f.Where(query.Where{}) }

// Items are the rows of a derived frame.
func Items[R any](f Frame) []R {
	if f.items == nil {
		return nil
	}
	return f.items.([]R)
}

func (f Frame) spanOf(row uint32) *span {
	return &f.spans[sort.Search(len(f.spans), func(i int) bool { return f.spans[i].start > int(row) })-1]
}

func (f Frame) ref(row uint32) ledger.Ref {
	s := *f.spanOf(row)
	return ledger.Ref{Source: f.View.sourceOf(s), Table: f.Root.table, Row: s.row(int(row) - s.start)}
}

// Reporter is the cluster or repository that a stored row came from.
func (f Frame) Reporter(row uint32) Source { return f.View.describe(f.ref(row).Source) }

// Records reads the records behind stored rows, in their order, with one round of requests.
// After a failed read they are empty ones.
func Records[R any](f Frame, rows []uint32) []R {
	decoded := make([]R, len(rows))
	for i, data := range f.rawRecords(rows) {
		if err := json.Unmarshal(data, &decoded[i]); err != nil {
			f.View.Fail(fmt.Errorf("a %s record of %s: %w", f.Root.table, f.Reporter(rows[i]).Source, err))
		}
	}
	return decoded
}

// rawRecords gives none after a failed read.
func (f Frame) rawRecords(rows []uint32) [][]byte {
	refs, sources := make([]ledger.Ref, len(rows)), map[*ledger.Source]bool{}
	for i, row := range rows {
		refs[i] = f.ref(row)
		sources[refs[i].Source] = true
	}
	if len(rows) == 0 || !f.View.load(slices.Collect(maps.Keys(sources)), f.Root.table) {
		return nil
	}
	raw, err := f.View.fleet.Records(f.View.ctx, refs)
	f.View.Fail(err)
	return raw
}

// RecordsByRow is records for an engine.Extender, which is asked about one row at a time.
func RecordsByRow[R any](f Frame, rows []uint32) func(row uint32) *R {
	all := Records[R](f, rows)
	return func(row uint32) *R { return &all[slices.Index(rows, row)] }
}

// ClustersOf lists the distinct clusters of some rows, in order.
func (f Frame) ClustersOf(rows []uint32) []string {
	clusters := make([]string, len(rows))
	for i, row := range rows {
		clusters[i] = f.Text(facet.Cluster, row)
	}
	slices.Sort(clusters)
	return slices.Compact(clusters)
}

// Placement is where a row belongs within its cluster.
func (f Frame) Placement(row uint32) snapshot.Place {
	return snapshot.Place{Environment: f.Text(facet.Environment, row), Namespace: f.TextIfAny(facet.Namespace, row), Team: f.TextIfAny(facet.Team, row)}
}

// Projection writes rows of a frame with some of their facets.
type Projection struct {
	rows   engineRows
	facets engine.Projection
}

// Project chooses the facets to write. As in a default projection, nulls are left out.
func (f Frame) Project(facets ...facet.Handle) Projection {
	names := make([]string, len(facets))
	for i, field := range facets {
		names[i] = field.String()
	}
	return Projection{engineRows{f}, f.Root.Project(names...)}
}

// Object writes a row, with at most so many items in each list.
func (p Projection) Object(row uint32, most int) query.Object {
	return p.facets.Object(p.rows, row, most)
}
