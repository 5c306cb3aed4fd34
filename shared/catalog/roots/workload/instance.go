package workload

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Fields are the facets of a record that belongs to several of them.
func Fields[R any](refs func(*R) []snapshot.WorkloadRef) []view.Field[R] {
	return []view.Field[R]{
		view.List(facet.WorkloadKeys, "", func(r *R) (keys []string) {
			for _, ref := range refs(r) {
				keys = append(keys, ref.Key())
			}
			return keys
		}).Hidden(),
		ListField[R]("workload", "The names of its workloads.", facet.Workload),
		ListField[R]("service", "Their service keys.", facet.Name),
	}
}

// ListField lists a facet of a row's workloads, but only of those that the caller may see:
// teams share Secrets, releases and applications.
func ListField[R any](name, doc string, field facet.Handle) view.Field[R] {
	return view.PerRow[R](engine.List, name, doc, func(f view.Frame) func(uint32) column.Cell {
		if !f.View.May(view.ResourceRoot) {
			return func(uint32) column.Cell { return column.Null }
		}
		keys, clusters := f.Cells(facet.WorkloadKeys), f.Column(facet.Cluster)
		f.View.Preload(nil, view.ResourceRoot)
		var cluster string
		var instances *view.Table
		return func(row uint32) column.Cell {
			// Rows come cluster by cluster.
			if name := clusters.At(int(row)).Text(); instances == nil || name != cluster {
				cluster, instances = name, f.View.Table(view.ResourceRoot, name)
			}
			var names []string
			for key := range keys(row).Items() {
				for _, instance := range instancesByKey(instances, key) {
					names = append(names, instances.Column(field).At(int(instance)).Text())
				}
			}
			slices.Sort(names)
			return column.List(slices.Compact(names)...)
		}
	})
}

// instancesByKey finds the visible row, if there is one, of namespace/Kind/name.
func instancesByKey(instances *view.Table, key string) []uint32 {
	name := key[strings.LastIndexByte(key, '/')+1:]
	return instances.Find(facet.Workload, name, func(row int) bool {
		return key == snapshot.WorkloadKey(instances.Place(uint32(row)).Namespace, instances.Column(facet.Kind).At(row).Text(), name)
	})
}

// RowsByKey finds a frame's rows by their cluster and by namespace/Kind/name, where name is the facet given.
func RowsByKey(f view.Frame, name facet.Handle) map[InCluster]uint32 {
	return view.FrameMemo(f, "rows by key", func() map[InCluster]uint32 {
		clusters, namespaces, kinds, names := f.Column(facet.Cluster), f.Column(facet.Namespace), f.Column(facet.Kind), f.Column(name)
		rows := make(map[InCluster]uint32, f.Len())
		for row := range f.Len() {
			key := snapshot.WorkloadKey(namespaces.At(row).Text(), kinds.At(row).Text(), names.At(row).Text())
			rows[InCluster{clusters.At(row).Text(), key}] = uint32(row)
		}
		if !f.IsPartial() {
			f.View.AddCacheBytes(int64(f.Len()) * view.DerivedRowBytes / 3)
		}
		return rows
	})
}

// InstanceRows is RowsByKey of the whole resource frame.
func InstanceRows(v *view.View) map[InCluster]uint32 {
	return RowsByKey(v.Frame(view.ResourceRoot), facet.Workload)
}

// InCluster names something within one cluster.
type InCluster struct{ Cluster, Name string }

// RecordReader returns a reader of instances' records, which adds some more rows to its first round of requests.
func RecordReader(t view.Target, also []uint32) func(rows ...uint32) []*snapshot.Workload {
	read := map[uint32]*snapshot.Workload{}
	return func(rows ...uint32) []*snapshot.Workload {
		missing := slices.DeleteFunc(slices.Concat(rows, also), func(row uint32) bool { return read[row] != nil })
		slices.Sort(missing)
		missing = slices.Compact(missing)
		all := view.Records[snapshot.Workload](t.Frame, missing)
		for i, row := range missing {
			read[row] = &all[i]
		}
		found := make([]*snapshot.Workload, len(rows))
		for i, row := range rows {
			found[i] = read[row]
		}
		return found
	}
}

// PlaceOf names an instance as briefly as tells it from the resource's others.
func PlaceOf(t view.Target, row uint32) string {
	depth := view.FrameMemo(t.Frame, "place depth", func() int {
		clusters, namespaces := map[string]bool{}, map[InCluster]bool{}
		for row := range uint32(t.Len()) {
			clusters[t.Text(facet.Cluster, row)], namespaces[InCluster{t.Text(facet.Cluster, row), t.Text(facet.Namespace, row)}] = true, true
		}
		return slices.Index([]int{len(clusters), len(namespaces), t.Len()}, t.Len())
	})
	place := t.Text(facet.Cluster, row)
	for _, field := range []facet.Handle{facet.Namespace, facet.Workload}[:depth] {
		place += "/" + t.Text(field, row)
	}
	return place
}

// ByConcern orders the instances by how much someone on call would want to hear of each.
func ByConcern(t view.Target) []uint32 {
	statuses, environments, ooms, restarts := t.Column(facet.Status), t.Column(facet.Environment), t.Column(facet.OOMKilled), t.Column(facet.RestartCount)
	links, clusters, namespaces := t.Column(facet.BrokenLinks), t.Column(facet.Cluster), t.Column(facet.Namespace)
	named := func(row int) bool {
		return t.Pod != nil && clusters.At(row).Text() == t.Pod.Cluster && namespaces.At(row).Text() == t.Pod.Namespace
	}
	rank := func(row int) int { return slices.Index(snapshot.Statuses, snapshot.Status(statuses.At(row).Text())) }
	production := environments.Map(func(cell column.Cell) column.Cell { return column.Bool(IsProduction(cell.Text())) })
	return slices.SortedStableFunc(slices.Values(t.Rows), func(x, y uint32) int {
		a, b := int(x), int(y)
		return cmp.Or(present.TrueFirst(named(a), named(b)), rank(a)-rank(b), cmp.Compare(production.At(b), production.At(a)),
			present.TrueFirst(links.At(a) != column.Null, links.At(b) != column.Null),
			present.TrueFirst(ooms.At(a) == column.True, ooms.At(b) == column.True), cmp.Compare(restarts.At(b), restarts.At(a)))
	})
}

// focus is the instance of the pod that was named, or else the one of most concern.
func focus(t view.Target) uint32 { return ByConcern(t)[0] }

// IsProduction knows prod, production, prd and live, alone or as a word of a name such as eu-prod.
func IsProduction(environment string) bool {
	words := strings.FieldsFunc(strings.ToLower(environment), func(r rune) bool { return r < 'a' || r > 'z' })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return has("prod", "production", "prd", "live") && !has("non", "pre")
}

// WorstFirst puts instances in their one order.
func WorstFirst(f view.Frame, rows []uint32) []uint32 {
	statuses, clusters, namespaces, names := f.Column(facet.Status), f.Column(facet.Cluster), f.Column(facet.Namespace), f.Column(facet.Workload)
	rank := func(row int) int { return slices.Index(snapshot.Statuses, snapshot.Status(statuses.At(row).Text())) }
	return slices.SortedFunc(slices.Values(rows), func(x, y uint32) int {
		a, b := int(x), int(y)
		return cmp.Or(rank(a)-rank(b), cmp.Compare(clusters.At(a), clusters.At(b)),
			cmp.Compare(namespaces.At(a), namespaces.At(b)), cmp.Compare(names.At(a), names.At(b)))
	})
}

// InstanceKeys gives an instance's cluster and the key of its record.
func InstanceKeys(f view.Frame) func(row uint32) InCluster {
	clusters, namespaces, kinds, names := f.Column(facet.Cluster), f.Column(facet.Namespace), f.Column(facet.Kind), f.Column(facet.Workload)
	return func(row uint32) InCluster {
		i := int(row)
		return InCluster{clusters.At(i).Text(), snapshot.WorkloadKey(namespaces.At(i).Text(), kinds.At(i).Text(), names.At(i).Text())}
	}
}
