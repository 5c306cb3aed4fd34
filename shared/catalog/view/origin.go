package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// OriginRoots are the roots that kinds belong to.
var OriginRoots = []string{ResourceRoot, NodeRoot, GitOpsRoot, HelmRoot, ConnectedRoot}

// ByOrigin is the GuardedBy of a table whose rows need no right but that to their origin.
const ByOrigin = "origin"

// seesOrigin reports whether the caller may see what a row is about.
func (i Index) seesOrigin(at Location) bool {
	v := i.view
	if at.Origin.Root == "" {
		return true
	}
	if !v.May(at.Origin.Root) || !v.MaySee(at.Origin.Root, at.Cluster, at.Place) {
		return false
	}
	if at.Origin.Application == "" {
		return true
	}
	if place, exists := i.placeOf(i.source, GitOpsRoot, at.Origin.Application); exists {
		deploysTo := i.locate(place)
		return v.MaySee(GitOpsRoot, deploysTo.Cluster, deploysTo.Place)
	}
	// A hub's application that is gone may have deployed anywhere.
	return !isHub(i.source) || v.MaySee(GitOpsRoot, "", snapshot.Place{Namespace: at.Namespace})
}

// seesEnds reports whether the caller may see every object that a row links.
func (i Index) seesEnds(ends []*column.Stored, places *column.Stored, row int) bool {
	near := i.locate(places.At(row))
	return !slices.ContainsFunc(ends, func(end *column.Stored) bool {
		return !i.seesOrigin(i.locateObject(near, snapshot.ParseRef(end.At(row).Text())))
	})
}

// Locate says where an object belongs that a stored row names.
func (f Frame) Locate(row uint32, object snapshot.Ref) Location {
	ref := f.ref(row)
	if !f.loaded() {
		return Location{}
	}
	i := f.indexOf(ref.Source)
	return i.locateObject(i.locate(i.column(placeColumn).At(ref.Row)), object)
}

// locateObject finds an object in the cluster of the row that names it. One that is absent or deleted
// takes that row's place if they share a namespace, and otherwise its namespace's.
func (i Index) locateObject(near Location, ref snapshot.Ref) Location {
	at := Location{Cluster: near.Cluster, Stored: placement.Stored{Origin: placement.OriginOf(ref, false), Place: near.Place}}
	at.Namespace = ref.Namespace
	if ref.Group == "" && ref.Kind == "Namespace" {
		at.Namespace = ref.Name
	}
	if place, exists := i.placeOf(near.home, ObjectRoot, ref.Key()); exists {
		found := placement.Parse(place)
		at.Place, at.Origin = found.Place, found.Origin
		return at
	}
	if near.home != nil && !near.home.About.Sends(snapshot.ObjectTable) {
		for _, root := range []string{ResourceRoot, ConnectedRoot} {
			if place, exists := i.placeOf(near.home, root, snapshot.WorkloadKey(ref.Namespace, ref.Kind, ref.Name)); exists {
				at.Place = placement.Parse(place).Place
				return at
			}
		}
	}
	if at.Namespace == cmp.Or(near.DestinationNamespace, near.Namespace) {
		return at
	}
	if at.Team = ""; near.home != nil {
		at.Environment = placement.EnvironmentOf(&near.home.About, at.Namespace)
	}
	if place, exists := i.placeOf(near.home, ObjectRoot, snapshot.Ref{Kind: "Namespace", Name: at.Namespace}.Key()); exists {
		at.Place = placement.Parse(place).Place
	}
	return at
}

// placeOf is the place cell of a source's record, visible or not. A nil source has none.
func (i Index) placeOf(source *ledger.Source, root, key string) (place column.Cell, exists bool) {
	v, table := i.view, i.view.Root(root).table
	if source = source.Whole(); source == nil || source.Count(table) == 0 {
		return column.Null, false
	}
	sources := func() []*ledger.Source { return append(slices.Clip(i.peers()), source) }
	if source.Index(table) == nil && !v.load(sources(), table) {
		return column.Null, false
	}
	index := Index{v, table, source, sources}
	if rows := index.rowsOf(key); len(rows) > 0 {
		return index.column(placeColumn).At(int(rows[len(rows)-1])), true
	}
	return column.Null, false
}

// rowsOf takes an object's key, or namespace/Kind/name in any other table.
func (i Index) rowsOf(key string) []uint32 {
	if i.table == snapshot.ObjectTable {
		return i.Column(facet.Key).Find(key)
	}
	field := facet.Name
	if i.table == snapshot.WorkloadTable {
		field = facet.Workload
	}
	namespace, kindAndName, _ := strings.Cut(key, "/")
	kind, name, _ := strings.Cut(kindAndName, "/")
	return slices.DeleteFunc(i.Column(field).Find(name), func(row uint32) bool {
		return i.Column(facet.Kind).At(int(row)).Text() != kind || placement.Parse(i.column(placeColumn).At(int(row))).Namespace != namespace
	})
}
