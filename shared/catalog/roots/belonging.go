package roots

import (
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// workloadKeys is a hidden facet with the record keys of a row's workloads.
const workloadKeys = "workload_keys"

// workloads are the facets of a record that belongs to several of them.
func workloads[R any](refs func(*R) []snapshot.WorkloadRef) []field[R] {
	return []field[R]{
		list(workloadKeys, "", func(r *R) (keys []string) {
			for _, ref := range refs(r) {
				keys = append(keys, ref.Key())
			}
			return keys
		}).hidden(),
		ofWorkloads[R]("workload", "The names of its workloads.", "workload"),
		ofWorkloads[R]("service", "Their service keys.", "name"),
	}
}

// ofWorkloads lists a facet of a row's workloads, but only of those that the caller may see:
// teams share Secrets, releases and applications.
func ofWorkloads[R any](name, doc, facet string) field[R] {
	return rowwise[R](engine.List, name, doc, func(f Frame) func(uint32) column.Cell {
		if !f.view.may(resourceRoot) {
			return func(uint32) column.Cell { return column.Null }
		}
		values, rowOf := f.view.frame(resourceRoot).Column(facet), instanceRows(f.view)
		keys, clusters := f.cells(workloadKeys), f.Column("cluster")
		return func(row uint32) column.Cell {
			var names []string
			for key := range keys(row).Items() {
				if instance, visible := rowOf[inCluster{clusters.At(int(row)).Text(), key}]; visible {
					names = append(names, values.At(int(instance)).Text())
				}
			}
			slices.Sort(names)
			return column.List(slices.Compact(names)...)
		}
	})
}

// instanceRows finds rows of the whole resource frame by their cluster and their record's key.
func instanceRows(v *View) map[inCluster]uint32 {
	return memo(v, "instance rows", func() map[inCluster]uint32 {
		f := v.frame(resourceRoot)
		clusters, namespaces, kinds, names := f.Column("cluster"), f.Column("namespace"), f.Column("kind"), f.Column("workload")
		rows := make(map[inCluster]uint32, f.rows)
		for row := range f.rows {
			key := snapshot.WorkloadKey(namespaces.At(row).Text(), kinds.At(row).Text(), names.At(row).Text())
			rows[inCluster{clusters.At(row).Text(), key}] = uint32(row)
		}
		v.kept.bytes.Add(int64(f.rows) * derivedRowBytes / 3)
		return rows
	})
}
