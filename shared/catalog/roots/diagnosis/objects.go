package diagnosis

import (
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/problem"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/catalog/roots/cluster"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// otherBroken lists the Degraded and AtRisk objects whose trouble no other root has reported.
func otherBroken(v *view.View, known []problem.Broken) []problem.Broken {
	f := v.Select(view.ObjectTable, nil, func(block view.Index) []uint32 {
		atRisk := block.Column(facet.AtRisk).KeepRows(nil, func(reason column.Cell) bool { return reason != column.Null })
		return column.Union(block.Column(facet.Status).Find(degraded), atRisk)
	})
	reported := map[workload.InCluster]bool{}
	keyOf := func(s problem.Sighting) workload.InCluster {
		return workload.InCluster{Cluster: s.Cluster, Name: snapshot.WorkloadKey(s.Namespace, s.Kind, s.Name)}
	}
	for _, o := range known {
		reported[keyOf(o.Sighting)] = true
	}
	var objects []problem.Broken
	for row := range uint32(f.Len()) {
		o := problem.Broken{Sighting: sightingOf(f, row, facet.Name, facet.StatusSince), Type: problem.Object, Down: f.Text(facet.Status, row) == degraded}
		ref := cluster.RefAt(f, row)
		origin := placement.OriginOf(ref, f.At(facet.Service, row) != column.Null)
		if origin.Application != "" || o.Down && (origin.Root == view.ResourceRoot || origin.Root == view.NodeRoot) {
			continue
		}
		// connected has no kind of a group outside Kubernetes' own.
		if isCustom := strings.Contains(ref.Group, ".") && !strings.HasSuffix(ref.Group, ".k8s.io"); !isCustom && reported[keyOf(o.Sighting)] {
			continue
		}
		if !o.Down {
			o.Reason = f.Text(facet.AtRisk, row)
		}
		o.Ref, o.Address = ref, f.Address(row)
		if o.Address.Root = view.ObjectRoot; o.Address.ID != ref.ID() {
			o.Kind = ref.GroupKind().String()
		}
		objects = append(objects, o)
	}
	return objects
}
