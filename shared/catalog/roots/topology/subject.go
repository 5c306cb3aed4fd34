package topology

import (
	"slices"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// maxClusters is how many clusters a trace or an impact looks into. The reply names the others.
const maxClusters = 10

// subjects are what a fetch names in one cluster.
type subjects struct {
	*Cluster
	refs []snapshot.Ref
}

// subjectsOf gives the clusters of most concern first.
func subjectsOf(t view.Target) (found []subjects, others []string) {
	rows := t.Rows
	if t.Root.Name == view.ResourceRoot {
		rows = workload.ByConcern(t)
	}
	var names []string
	for _, row := range rows {
		if name := t.Text(facet.Cluster, row); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	names, others = names[:min(len(names), maxClusters)], names[min(len(names), maxClusters):]
	Preload(t.View, names)
	for _, name := range names {
		found = append(found, subjects{Cluster: Of(t.View, name)})
	}
	for _, row := range rows {
		if at := slices.Index(names, t.Text(facet.Cluster, row)); at >= 0 {
			found[at].refs = append(found[at].refs, found[at].RefAt(t.Frame, row))
		}
	}
	return found, others
}

// RefAt names the object in a row of resource, node or object.
func (c *Cluster) RefAt(f view.Frame, row uint32) snapshot.Ref {
	switch f.Root.Name {
	case view.ResourceRoot:
		return c.Resolve(f.Text(facet.Namespace, row), f.Text(facet.Kind, row), f.Text(facet.Workload, row))
	case view.NodeRoot:
		return snapshot.Ref{Kind: "Node", Name: f.Text(facet.Name, row)}
	}
	return snapshot.ParseRef(f.Text(facet.Key, row))
}

// SuspectsOf names what may be behind the trouble of a row of resource, with the caller's own rights.
func SuspectsOf(f view.Frame, row uint32, differences ...graph.Difference) []graph.Suspect {
	c := Of(f.View.AsCaller(), f.Text(facet.Cluster, row))
	return c.Suspects(c.RefAt(f, row), differences...)
}

// Instances finds the rows of resource for those of some objects that are workloads.
func (c *Cluster) Instances(refs []snapshot.Ref) (view.Frame, map[snapshot.Ref]uint32) {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.Name
	}
	f := c.view.Lookup(view.ResourceRoot, []string{c.name}, facet.Workload, names...)
	rows := make(map[snapshot.Ref]uint32, f.Len())
	for row := range uint32(f.Len()) {
		rows[c.RefAt(f, row)] = row
	}
	return f, rows
}

// finish adds what a trace and an impact both end with.
func finish(reply *query.Object, others []string, most int, coverage *query.Coverage) query.Object {
	if len(others) > 0 {
		present.SetList(reply, "clusters_not_examined", others, most)
	}
	reply.Set("unseen", Unseen)
	reply.Set("coverage", coverage)
	return *reply
}

// coverageOf speaks of every kind, since any may lie on a path.
func coverageOf(v *view.View) *query.Coverage { return v.Coverage(v.Root(view.EdgeTable)) }
