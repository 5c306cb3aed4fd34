package topology

import (
	"slices"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Unseen is what every answer about calls must admit, so that an empty one is not read as safe.
const Unseen = "calls that are configured in Secrets or in code are not seen"

// CallFields are the facets of resource that come from calls edges.
func CallFields() []view.Field[snapshot.Workload] {
	const note = "not those configured in Secrets or in code"
	return []view.Field[snapshot.Workload]{
		callField("calls", "The Services whose addresses its env, arguments or ConfigMaps hold.", (*Cluster).callees).Note(note).Synonyms("dependencies", "upstream"),
		callField("called_by", "The workloads that call one of its Services.", (*Cluster).callers).Note(note).Synonyms("callers", "clients"),
	}
}

func callField(name, doc string, list func(*Cluster, snapshot.Ref) []string) view.Field[snapshot.Workload] {
	return view.PerRow[snapshot.Workload](engine.List, name, doc, func(f view.Frame) func(uint32) column.Cell {
		var c *Cluster
		clusters, namespaces, kinds, names := f.Cells(facet.Cluster), f.Cells(facet.Namespace), f.Cells(facet.Kind), f.Cells(facet.Workload)
		return func(row uint32) column.Cell {
			cluster := clusters(row).Text()
			if !f.View.May(view.ConnectedRoot) || !f.View.Cluster(cluster).About.Sends(snapshot.EdgeTable) {
				return column.Null
			}
			if c == nil || c.name != cluster {
				c = Of(f.View, cluster)
			}
			found := list(c, c.Resolve(namespaces(row).Text(), kinds(row).Text(), names(row).Text()))
			slices.Sort(found)
			return column.List(slices.Compact(found)...)
		}
	})
}

func (c *Cluster) callees(workload snapshot.Ref) (names []string) {
	for _, call := range c.From(workload, snapshot.Calls) {
		if call.Removed.IsZero() {
			names = append(names, call.To.Name)
		}
	}
	return names
}

func (c *Cluster) callers(workload snapshot.Ref) (names []string) {
	for _, service := range c.To(workload, snapshot.Selects) {
		for _, call := range c.To(service.From, snapshot.Calls) {
			// A namespace calls cluster DNS on behalf of all its workloads.
			if service.Removed.IsZero() && call.Removed.IsZero() && call.From.Namespace != "" {
				names = append(names, call.From.Name)
			}
		}
	}
	return names
}
