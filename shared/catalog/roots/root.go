// Package roots declares what can be asked for, one root to a file, and the View that shows one
// caller its share of a fleet. Merges, joins and domains are worked out within a View, so a row
// that the caller may not see can leave no trace in them.
package roots

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Root is a schema, who may read it, and where its rows come from.
type Root struct {
	engine.Schema
	Scope auth.Scope

	// under makes this a table that only other roots read, under the rights to the root it names.
	under string
	// rests says which sources its coverage speaks of. The default is clusters.
	rests restsOn
	// kinds are the Kubernetes kinds whose gaps matter to it. Nil is all of them.
	kinds []string
	// volatile rows depend on more than the fleet's version, and are never kept between calls.
	volatile bool
	// summarizes says that its rows are made from other roots' rows. Its own policy then narrows those
	// too, and a token that is narrowed to this root can still have them made.
	summarizes bool
	// offered, if set, can turn the root off.
	offered func(*View) bool
	// admits, if set, hides the rows of a stored table whose value in a facet it refuses.
	admits *admission

	// bulky are stored facets that take many bytes, and that neither a default row nor a lookup needs.
	// They are read only when they are asked for.
	bulky []string

	// resolve finds what a fetch names. The default looks at id and name.
	resolve func(*View, query.Fetch) (Target, error)
	// details are the levels of fetch. One named summary replaces the default, which shows every facet.
	details []detail
	// extend adds what columns do not hold to the rows of a query: expands, or an excerpt.
	extend func(Frame, query.Request) engine.Extender
	// rank replaces the engine's scoring of a search. Null is no match.
	rank func(f Frame, search string) *column.Column
	// hints and gaps are what every answer from the root must admit.
	hints func(Frame) []query.Hint
	gaps  func(Frame) []query.Shortfall
	// caveats are hints that only some queries need.
	caveats func(Frame, query.Request) []query.Hint

	columns map[string]func(Frame) *column.Column
	// byRow has the facets whose cells can be had one at a time.
	byRow map[string]func(Frame) func(row uint32) column.Cell
	// A stored root has a table and an index, and a derived one has derive.
	table   snapshot.Table
	indexed []string
	index   func(record []byte) ([]column.Cell, error)
	derive  func(*View) (items any, rows int)
}

type restsOn int

const (
	onClusters restsOn = iota
	onRepositories
	onBoth
	onNothing
)

type admission struct {
	facet  string
	allows func(*View, column.Cell) bool
}

// detail is a level of fetch. What answer returns is the whole reply, so it includes the coverage.
type detail struct {
	engine.Option
	answer func(Target) (any, error)
}

var registry = map[string]*Root{}

// stored registers a root whose rows are a table's records. Each field's cell goes into the index.
func stored[R snapshot.Record](root Root, table snapshot.Table, fields ...field[R]) {
	root.table, root.indexed, root.columns = table, []string{placeColumn}, map[string]func(Frame) *column.Column{}
	var cells []func(*R) column.Cell
	for _, f := range fields {
		if f.cell != nil {
			root.indexed, cells = append(root.indexed, f.Name), append(cells, f.cell)
			root.columns[f.Name] = func(frame Frame) *column.Column { return frame.indexed(f.Name) }
		}
	}
	for _, name := range root.bulky {
		if !slices.Contains(root.indexed, name) {
			panic(root.Name + " stores no facet " + name)
		}
	}
	root.index = func(data []byte) ([]column.Cell, error) {
		record := new(R)
		if err := json.Unmarshal(data, record); err != nil {
			return nil, err
		}
		row := append(make([]column.Cell, 0, len(cells)+1), placeCell(*record))
		for _, cell := range cells {
			row = append(row, cell(record))
		}
		return row, nil
	}
	register(root, fields)
}

// derived registers a root whose rows are worked out from the view. They must be ones that the caller may see.
func derived[R any](root Root, rows func(*View) []R, fields ...field[R]) {
	root.columns = map[string]func(Frame) *column.Column{}
	root.derive = func(v *View) (any, int) {
		made := rows(v)
		return made, len(made)
	}
	for _, f := range fields {
		root.columns[f.Name] = func(frame Frame) *column.Column {
			all := items[R](frame)
			return column.Build(len(all), func(row int) column.Cell { return f.cell(&all[row]) })
		}
	}
	register(root, fields)
}

func register[R any](root Root, fields []field[R]) {
	root.byRow = map[string]func(Frame) func(uint32) column.Cell{}
	for _, f := range fields {
		root.Facets = append(root.Facets, f.Facet)
		if root.byRow[f.Name] = f.byRow; f.cell != nil && root.table != "" {
			root.byRow[f.Name] = func(frame Frame) func(uint32) column.Cell { return frame.storedCells(f.Name) }
		}
		if f.join != nil {
			root.columns[f.Name] = f.join
		}
	}
	if root.Key == nil {
		root.Key = slices.DeleteFunc([]string{"cluster", "namespace", engine.ID}, func(name string) bool { return root.Find(name) == nil })
	}
	if !slices.ContainsFunc(root.details, func(d detail) bool { return d.Name == summaryDetail }) {
		root.details = slices.Insert(root.details, 0, detail{engine.Option{Name: summaryDetail, Doc: "Every facet that is known."}, summarize})
	}
	for _, d := range root.details {
		root.Details = append(root.Details, d.Option)
	}
	registry[root.Name] = &root
}

// All lists the roots that callers can name: those of operations first, and resource ahead of them.
func All() []*Root {
	all := slices.DeleteFunc(slices.Collect(maps.Values(registry)), func(r *Root) bool { return r.under != "" })
	scopes := []auth.Scope{auth.AdminRead, auth.RepositoriesRead, auth.CatalogRead, auth.OperationsRead}
	leading := []string{"problem", resourceRoot}
	slices.SortFunc(all, func(a, b *Root) int {
		return cmp.Or(
			slices.Index(leading, b.Name)-slices.Index(leading, a.Name),
			slices.Index(scopes, b.Scope)-slices.Index(scopes, a.Scope),
			cmp.Compare(a.Name, b.Name))
	})
	return all
}

// ScopeOf is the scope that a root needs.
func ScopeOf(name string) (scope auth.Scope, exists bool) {
	if root := registry[name]; root != nil && root.under == "" {
		return root.Scope, true
	}
	return "", false
}

// guard is the root whose rights decide who sees this one's rows.
func (r *Root) guard() *Root {
	if r.under != "" {
		return registry[r.under]
	}
	return r
}
