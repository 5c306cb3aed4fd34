package view

import (
	"encoding/json"
	"slices"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/catalog/spelling"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Root is a schema, who may read it, and where its rows come from.
type Root struct {
	engine.Schema
	Scope auth.Scope

	// GuardedBy makes this a table that only other roots read, under the rights to the root it names.
	GuardedBy string
	// Needs are roots that the caller must have too, and whose row policies hold for this one's rows.
	Needs []string
	// NeedsAny are the roots whose facts it repeats. It speaks only of places that one of them allows.
	NeedsAny []string
	// Origin, if set, says what each stored row is about, and so which further right it needs.
	Origin func(snapshot.Record) placement.Origin
	// Ends are stored facets that hold the keys of objects. A row is visible only if all of them are.
	Ends []facet.Handle
	// Sources says which sources its coverage speaks of. The default is clusters.
	Sources SourceKinds
	// GapKinds are the Kubernetes kinds whose gaps matter to it. Nil is all of them.
	GapKinds []string
	// Tables are those beside its own that it is made from. A cluster that does not send one has a gap.
	Tables []snapshot.Table
	// Volatile rows depend on more than the fleet's version, and are never cached between calls.
	Volatile bool
	// Summarizes says that its rows are made from other roots' rows. Its own policy then narrows those
	// too, and a token that is narrowed to this root can still have them made.
	Summarizes bool
	// Enabled, if set, can turn the root off.
	Enabled func(*View) bool
	// Filter, if set, hides the rows of a stored table whose value in a facet it refuses.
	Filter *RowFilter

	// Bulky are stored facets that take many bytes, and that neither a default row nor a lookup needs.
	// They are read only when they are asked for.
	Bulky []string

	// Alias, if set, reads a word that names no root, such as a kind, as a part of this one.
	Alias func(v *View, word string) (spelling.KindAlias, bool)
	// FetchID, if set, spells a row's id so that it names no other.
	FetchID func(f Frame, row uint32) string
	// Resolve finds what a fetch names. The default looks at id and name.
	Resolve func(*View, query.Fetch) (Target, error)
	// Details are the levels of fetch. One named summary replaces the default, which shows every facet.
	Details []Detail
	// Extend adds what columns do not hold to the rows of a query: expands, or an excerpt.
	Extend func(Frame, query.Request) engine.Extender
	// Rank replaces the engine's scoring of a search. Null is no match.
	Rank func(f Frame, search string) *column.Column
	// Hints and Gaps are what every answer from the root must admit.
	Hints func(Frame) []query.Hint
	Gaps  func(Frame) []query.Shortfall
	// QueryHints are hints that only some queries need.
	QueryHints func(Frame, query.Request) []query.Hint

	columns map[string]func(Frame) *column.Column
	// byRow has the facets whose cells can be had one at a time.
	byRow  map[string]func(Frame) func(row uint32) column.Cell
	reach  map[string]reach
	inputs map[string][]facet.Handle
	// A stored root has a table and an index, and a derived one has derive.
	table   snapshot.Table
	indexed []string
	index   func(record []byte) ([]column.Cell, error)
	derive  func(*View) (items any, rows int)
}

// SourceKinds says which sources a root is made from.
type SourceKinds int

// The kinds of source.
const (
	FromClusters SourceKinds = iota
	FromRepositories
	FromBoth
	FromNeither
)

// RowFilter hides rows by their value in a stored facet.
type RowFilter struct {
	Facet  facet.Handle
	Allows func(*View, column.Cell) bool
}

// Detail is a level of fetch. What Answer returns is the whole reply, so it includes the coverage.
type Detail struct {
	Name, Doc string
	Answer    func(Target) (any, error)
	// Resolve, if set, is asked about an id that names nothing in the root, such as a host name.
	Resolve func(*View, query.Fetch) (Target, bool)
}

// Stored declares a root whose rows are a table's records. Each field's cell goes into the index.
func Stored[R snapshot.Record](root Root, table snapshot.Table, fields ...Field[R]) *Root {
	root.table, root.indexed, root.columns = table, []string{placeColumn}, map[string]func(Frame) *column.Column{}
	var cells []func(*R) column.Cell
	for _, f := range fields {
		if f.Value != nil {
			root.indexed, cells = append(root.indexed, f.Name), append(cells, f.Value)
			root.columns[f.Name] = func(frame Frame) *column.Column { return frame.indexed(f.Name) }
		}
	}
	for _, name := range root.Bulky {
		if !slices.Contains(root.indexed, name) {
			panic(root.Name + " stores no facet " + name)
		}
	}
	root.index = func(data []byte) ([]column.Cell, error) {
		record := new(R)
		if err := json.Unmarshal(data, record); err != nil {
			return nil, err
		}
		var origin placement.Origin
		if root.Origin != nil {
			origin = root.Origin(*record)
		}
		row := append(make([]column.Cell, 0, len(cells)+1), placement.Cell(*record, origin))
		for _, cell := range cells {
			row = append(row, cell(record))
		}
		return row, nil
	}
	return finish(root, fields)
}

// Derived declares a root whose rows are worked out from the view. They must be ones that the caller may see.
func Derived[R any](root Root, rows func(*View) []R, fields ...Field[R]) *Root {
	root.columns = map[string]func(Frame) *column.Column{}
	root.derive = func(v *View) (any, int) {
		made := rows(v)
		return made, len(made)
	}
	for i, f := range fields {
		if f.Build == nil {
			own := PerRow[R](f.Type, f.Name, f.Doc, func(frame Frame) func(uint32) column.Cell {
				all := Items[R](frame)
				return func(row uint32) column.Cell { return f.Value(&all[row]) }
			})
			fields[i].Build, fields[i].byRow = own.Build, own.byRow
		}
	}
	return finish(root, fields)
}

func finish[R any](root Root, fields []Field[R]) *Root {
	root.byRow, root.reach, root.inputs = map[string]func(Frame) func(uint32) column.Cell{}, map[string]reach{}, map[string][]facet.Handle{}
	for _, f := range fields {
		root.Facets = append(root.Facets, f.Facet)
		if root.byRow[f.Name] = f.byRow; f.byRow == nil && f.Value != nil && root.table != "" {
			root.byRow[f.Name] = func(frame Frame) func(uint32) column.Cell { return frame.storedCells(f.Name) }
		}
		if root.reach[f.Name] = ownCell; f.Build != nil {
			root.columns[f.Name], root.reach[f.Name], root.inputs[f.Name] = f.Build, f.reach, f.inputs
		}
	}
	if root.Key == nil {
		root.Key = slices.DeleteFunc([]string{"cluster", "namespace", engine.ID}, func(name string) bool { return root.Find(name) == nil })
	}
	if !slices.ContainsFunc(root.Details, func(d Detail) bool { return d.Name == SummaryDetail }) {
		root.Details = slices.Insert(root.Details, 0, Detail{Name: SummaryDetail, Doc: "Every facet that is known.", Answer: Summarize})
	}
	for _, d := range root.Details {
		root.Schema.Details = append(root.Schema.Details, engine.Option{Name: d.Name, Doc: d.Doc})
	}
	return &root
}
