// Package topology shows package graph one caller's share of a cluster, and answers with what it finds:
// suspects, the details trace and impact, and who calls whom.
package topology

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Cluster is a graph.Cluster over the indexes of one view. It reads no record, and lasts for one call.
type Cluster struct {
	view           *view.View
	name           string
	objects, edges *view.Table
	knownObjects   map[snapshot.Ref]*snapshot.Object
	knownEdges     map[edgeQuery][]snapshot.Edge
	knownChanges   map[snapshot.Ref][]snapshot.Change
}

type edgeQuery struct {
	end      facet.Handle
	ref      snapshot.Ref
	edgeType snapshot.EdgeType
}

// Preload reads what walks in some clusters need, in one round of requests.
func Preload(v *view.View, clusters []string) {
	v.Preload(clusters, view.ObjectTable, view.EdgeTable, view.ChangeRoot)
}

// Of opens a cluster that the caller has been shown a row of.
func Of(v *view.View, cluster string) *Cluster {
	return &Cluster{
		view: v, name: cluster, objects: v.Table(view.ObjectTable, cluster), edges: v.Table(view.EdgeTable, cluster),
		knownObjects: map[snapshot.Ref]*snapshot.Object{}, knownEdges: map[edgeQuery][]snapshot.Edge{}, knownChanges: map[snapshot.Ref][]snapshot.Change{},
	}
}

// Suspects names what may be behind the trouble of one of the cluster's objects.
func (c *Cluster) Suspects(subject snapshot.Ref, differences ...graph.Difference) []graph.Suspect {
	suspects := graph.Suspects(c, subject, differences...)
	for i := range suspects {
		suspects[i].Cluster = c.name
	}
	return suspects
}

// Now implements graph.Cluster.
func (c *Cluster) Now() time.Time { return c.view.Cluster(c.name).AsOf }

// Object implements graph.Cluster.
func (c *Cluster) Object(ref snapshot.Ref) *snapshot.Object {
	object, known := c.knownObjects[ref]
	if known {
		return object
	}
	for _, row := range c.objects.Find(facet.Key, ref.Key(), nil) {
		at := func(field facet.Handle) column.Cell { return c.objects.Column(field).At(int(row)) }
		object = &snapshot.Object{
			Place: c.objects.Place(row), Group: ref.Group, Kind: ref.Kind, Name: ref.Name, ClusterScoped: ref.Namespace == "",
			Service: at(facet.Service).Text(), Hosts: slices.Collect(at(facet.Host).Items()),
			Verdict: snapshot.Verdict{
				Status: snapshot.Status(at(facet.Status).Text()), Reason: strings.Clone(at(facet.Reason).Text()),
				Message: strings.Clone(at(facet.Message).Text()), Since: at(facet.StatusSince).Time(),
			},
		}
		if workload.MayNameHidden(c.view, ref) {
			object.Message = ""
		}
		if risk := at(facet.AtRisk); risk != column.Null {
			object.AtRisk = &snapshot.Verdict{Reason: strings.Clone(risk.Text()), Since: object.Since}
		}
	}
	c.knownObjects[ref] = object
	return object
}

// refAt copies a key out of its index, which a cached answer would otherwise keep alive.
func refAt(keys *column.Stored, row uint32) snapshot.Ref {
	return snapshot.ParseRef(strings.Clone(keys.At(int(row)).Text()))
}

func (c *Cluster) named(namespace, name string) []snapshot.Ref {
	var refs []snapshot.Ref
	inNamespace := func(row int) bool {
		return strings.HasPrefix(c.objects.Column(facet.Key).At(row).Text(), namespace+"/")
	}
	for _, row := range c.objects.Find(facet.Name, name, inNamespace) {
		refs = append(refs, refAt(c.objects.Column(facet.Key), row))
	}
	slices.SortFunc(refs, snapshot.Ref.Compare)
	return refs
}

// Namesakes implements graph.Cluster.
func (c *Cluster) Namesakes(ref snapshot.Ref) []snapshot.Ref {
	return slices.DeleteFunc(c.named(ref.Namespace, ref.Name), func(other snapshot.Ref) bool { return other == ref })
}

// Resolve finds the group of an object that a root names without one. Kubernetes' own kinds go before custom ones.
func (c *Cluster) Resolve(namespace, kind, name string) snapshot.Ref {
	candidates := slices.DeleteFunc(c.named(namespace, name), func(ref snapshot.Ref) bool { return ref.Kind != kind })
	if len(candidates) == 0 {
		return snapshot.Ref{Kind: kind, Namespace: namespace, Name: name}
	}
	custom := func(ref snapshot.Ref) int { return strings.Count(strings.TrimSuffix(ref.Group, ".k8s.io"), ".") }
	return slices.MinFunc(candidates, func(a, b snapshot.Ref) int { return custom(a) - custom(b) })
}

// From implements graph.Cluster.
func (c *Cluster) From(ref snapshot.Ref, edgeType snapshot.EdgeType) []snapshot.Edge {
	return c.find(edgeQuery{facet.From, ref, edgeType})
}

// To implements graph.Cluster.
func (c *Cluster) To(ref snapshot.Ref, edgeType snapshot.EdgeType) []snapshot.Edge {
	return c.find(edgeQuery{facet.To, ref, edgeType})
}

func (c *Cluster) find(q edgeQuery) []snapshot.Edge {
	edges, known := c.knownEdges[q]
	if !known {
		ofType := func(row int) bool { return c.edges.Column(facet.Type).At(row).Text() == string(q.edgeType) }
		edges = c.read(c.edges.Find(q.end, q.ref.Key(), ofType))
		c.knownEdges[q] = edges
	}
	return edges
}

// Changes implements graph.Cluster.
func (c *Cluster) Changes(refs []snapshot.Ref) map[snapshot.Ref][]snapshot.Change {
	var names []string
	wanted := map[snapshot.Ref]bool{}
	for _, ref := range refs {
		if _, known := c.knownChanges[ref]; !known {
			names, wanted[ref], c.knownChanges[ref] = append(names, ref.Name), true, nil
		}
	}
	if len(names) == 0 {
		return c.knownChanges
	}
	f := c.view.Lookup(view.ChangeRoot, []string{c.name}, facet.Name, names...)
	for row := range uint32(f.Len()) {
		change := snapshot.Change{
			Place: f.Placement(row), Time: f.At(facet.Time, row).Time(), Group: f.Text(facet.Group, row), Kind: f.Text(facet.Kind, row), Name: f.Text(facet.Name, row),
			Field: snapshot.Field(f.Text(facet.Field, row)), Subject: f.Text(facet.Subject, row), From: f.Text(facet.From, row), To: f.Text(facet.To, row),
			By: f.Text(facet.By, row), Automatic: f.At(facet.Automatic, row) == column.True,
		}
		// The place of a Namespace or a volume has a namespace, although the object has none.
		for _, namespace := range slices.Compact([]string{change.Namespace, ""}) {
			ref := change.Ref()
			if ref.Namespace = namespace; wanted[ref] {
				c.knownChanges[ref] = append(c.knownChanges[ref], change)
			}
		}
	}
	for ref := range wanted {
		slices.SortFunc(c.knownChanges[ref], func(a, b snapshot.Change) int {
			return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.To, b.To))
		})
	}
	return c.knownChanges
}
