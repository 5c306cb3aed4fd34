package view

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// Table is what one cluster reports of a stored root, for a walk that makes many small lookups in it.
// It lasts for one call.
type Table struct {
	// Index has the columns. Only the rows that Find gives may be read from them.
	Index
	root    *Root
	seesAll bool
	columns map[facet.Handle]*column.Stored
	// last is what Find found last, before policy. A walk asks for one object's edges a type at a time.
	last struct {
		field facet.Handle
		value string
		rows  []uint32
	}
}

// Table reads one cluster's index of a stored root. It has no rows if the caller may see none.
func (v *View) Table(root, cluster string) *Table {
	t := &Table{root: v.Root(root), columns: map[facet.Handle]*column.Stored{}}
	source := v.clusterSource(cluster)
	if source == nil || !v.May(root) || source.Count(t.root.table) == 0 {
		return t
	}
	if sources := []*ledger.Source{source}; v.load(sources, t.root.table) {
		t.Index, t.seesAll = Index{v, t.root.table, source, func() []*ledger.Source { return sources }}, v.SeesAll(root)
	}
	return t
}

// Cluster describes a cluster by its name. It is for one whose rows the caller has been shown.
func (v *View) Cluster(name string) Source { return v.describe(v.clusterSource(name)) }

func (v *View) clusterSource(name string) *ledger.Source {
	if i, found := v.clusterPosition(name); found {
		return v.fleet.Sources[i]
	}
	return nil
}

func (v *View) clusterPosition(name string) (position int, found bool) {
	return slices.BinarySearchFunc(v.fleet.Sources, name, func(s *ledger.Source, name string) int {
		if s.Kind != snapshot.ClusterSource {
			return 1
		}
		return strings.Compare(s.Name, name)
	})
}

// Column is looked up once for a table.
func (t *Table) Column(field facet.Handle) *column.Stored {
	stored := t.columns[field]
	if stored == nil {
		stored = t.Index.Column(field)
		t.columns[field] = stored
	}
	return stored
}

// Find lists, in order, the visible rows whose text facet has a value and that keep, if it is given, accepts.
func (t *Table) Find(field facet.Handle, value string, keep func(row int) bool) []uint32 {
	if t.source == nil {
		return nil
	}
	if t.last.field != field || t.last.value != value {
		t.last.field, t.last.value, t.last.rows = field, value, t.Column(field).Find(value)
	}
	var rows []uint32
	for _, row := range t.last.rows {
		if keep == nil || keep(int(row)) {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return t.visible(t.root, t.seesAll, t.view.only, rows)
}

// Place is where a row belongs.
func (t *Table) Place(row uint32) snapshot.Place {
	return t.locate(t.column(placeColumn).At(int(row))).Place
}

// Sees reports whether the caller may see an object that a row names.
func (t *Table) Sees(row uint32, object snapshot.Ref) bool {
	return t.seesAll || t.seesOrigin(t.locateObject(t.locate(t.column(placeColumn).At(int(row))), object))
}
