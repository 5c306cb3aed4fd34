package diagnosis

import (
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/analysis/problem"
	"github.com/rollcall/rollcall/shared/catalog/roots/topology"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

type objectIn struct {
	cluster string
	ref     snapshot.Ref
}

// impairedWorkloads are those behind or before a link with a fault, whose pods may all be ready.
func impairedWorkloads(v *view.View) map[objectIn]bool {
	impaired := map[objectIn]bool{}
	for _, cluster := range topology.WithFaults(v) {
		for _, ref := range topology.Of(v, cluster).Impaired() {
			impaired[objectIn{cluster, ref}] = true
		}
	}
	return impaired
}

// findSuspects gives all that is in trouble its reference and its likely cause, one cluster at a time.
func findSuspects(v *view.View, fleet *problem.Fleet, impaired map[objectIn]bool) {
	type subject struct {
		*problem.Sighting
		troubled bool
	}
	byCluster := map[string][]subject{}
	for i := range fleet.Instances {
		instance := &fleet.Instances[i]
		byCluster[instance.Cluster] = append(byCluster[instance.Cluster], subject{&instance.Sighting, instance.Failing})
	}
	for i := range fleet.Objects {
		// A hub's application may deploy to a cluster that is not known.
		if o := &fleet.Objects[i]; o.Type != problem.Release && o.Cluster != "" {
			byCluster[o.Cluster] = append(byCluster[o.Cluster], subject{&o.Sighting, true})
		}
	}
	if len(byCluster) == 0 {
		return
	}
	topology.Preload(v, slices.Collect(maps.Keys(byCluster)))
	for name, subjects := range byCluster {
		cluster := topology.Of(v, name)
		for _, s := range subjects {
			if s.Ref == (snapshot.Ref{}) {
				s.Ref = cluster.Resolve(s.Namespace, s.Kind, s.Name)
			}
			if !s.troubled && !impaired[objectIn{name, s.Ref}] {
				continue
			}
			if suspects := cluster.Suspects(s.Ref); graph.HasLikely(suspects) {
				s.Suspect = &problem.Suspect{Suspect: suspects[0]}
				if object := cluster.Object(suspects[0].Ref()); object != nil {
					s.Suspect.Team = strings.Clone(object.Team)
				}
			}
		}
	}
}

// problemSuspects are worked out only for the problems that are shown, and with the caller's own rights.
func problemSuspects(f view.Frame) func(uint32) column.Cell {
	rows, v := view.Items[problemRow](f), f.View.AsCaller()
	return func(row uint32) column.Cell {
		cell := suspectsCell(v, rows[row].Focus)
		// A workload that crashes has nothing to suspect, and is itself the suspect of its victims.
		if at := slices.IndexFunc(rows[row].Affected, func(a problem.Affected) bool { return a.Victim }); at >= 0 && cell.Text() == "[]" {
			return suspectsCell(v, rows[row].Affected[at].Sighting)
		}
		return cell
	}
}

func suspectsCell(v *view.View, of problem.Sighting) column.Cell {
	return view.ClusterMemo(v, of.Cluster, "suspects of "+of.Ref.Key(), func() (column.Cell, int64) {
		suspects := []graph.Suspect{}
		if of.Ref != (snapshot.Ref{}) {
			suspects = topology.Of(v, of.Cluster).Suspects(of.Ref)
		}
		cell := column.Text(string(query.Marshal(suspects)))
		return cell, int64(len(cell)) + view.DerivedRowBytes
	})
}
