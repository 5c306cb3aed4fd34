package topology

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var (
	edgePort    = facet.Named("port")
	edgeMatch   = facet.Named("match")
	edgeAbsent  = facet.Named("absent")
	edgeFault   = facet.Named("fault")
	edgeRemoved = facet.Named("removed")
	// edgeBroken is set on the few edges that a search for trouble starts from.
	edgeBroken = facet.Named("broken")
)

const broken = "broken"

// Edges is the table of links between objects. From and to hold Ref.Key.
func Edges() *view.Root {
	type edge = snapshot.Edge
	return view.Stored(view.Root{
		Schema: engine.Schema{Name: view.EdgeTable}, GuardedBy: view.ByOrigin, NeedsAny: view.OriginRoots, Ends: []facet.Handle{facet.From, facet.To},
	}, snapshot.EdgeTable, slices.Concat(view.PlaceFields[edge](), []view.Field[edge]{
		view.Enum(facet.Type, "", func(e *edge) snapshot.EdgeType { return e.Type }),
		view.Text(facet.From, "", func(e *edge) string { return e.From.Key() }),
		view.Text(facet.To, "", func(e *edge) string { return e.To.Key() }),
		view.Text(edgePort, "", func(e *edge) string { return e.Port }),
		view.List(edgeMatch, "", func(e *edge) []string { return e.Match }),
		view.Bool(edgeAbsent, "", func(e *edge) bool { return e.Absent }),
		view.Time(edgeRemoved, "", func(e *edge) time.Time { return e.Removed }),
		view.JSON(edgeFault, "", func(e *edge) any {
			if e.Fault == nil {
				return nil
			}
			return e.Fault
		}),
		view.Text(edgeBroken, "", func(e *edge) string {
			if lost := !e.Removed.IsZero(); e.Fault != nil && !lost || e.Type == snapshot.Calls && (e.Absent || lost) {
				return broken
			}
			return ""
		}),
	})...)
}

// read makes edges of rows. A fault names only the objects that the caller may see, and is gone if that leaves none.
func (c *Cluster) read(rows []uint32) []snapshot.Edge {
	edges := make([]snapshot.Edge, len(rows))
	for i, row := range rows {
		at := func(field facet.Handle) column.Cell { return c.edges.Column(field).At(int(row)) }
		e := snapshot.Edge{
			Type: snapshot.EdgeType(at(facet.Type).Text()), From: refAt(c.edges.Column(facet.From), row), To: refAt(c.edges.Column(facet.To), row),
			Port: strings.Clone(at(edgePort).Text()), Match: slices.Collect(at(edgeMatch).Items()), Absent: at(edgeAbsent) == column.True, Removed: at(edgeRemoved).Time(),
		}
		if fault := at(edgeFault); fault != column.Null {
			e.Fault = new(snapshot.Fault)
			c.view.Fail(json.Unmarshal([]byte(fault.Text()), e.Fault))
			if e.Fault.By = slices.DeleteFunc(e.Fault.By, func(by snapshot.Ref) bool { return !c.edges.Sees(row, by) }); len(e.Fault.By) == 0 {
				e.Fault = nil
			}
		}
		edges[i] = e
	}
	slices.SortFunc(edges, func(a, b snapshot.Edge) int {
		return cmp.Or(a.From.Compare(b.From), a.To.Compare(b.To), cmp.Compare(a.Port, b.Port))
	})
	return edges
}

// Impaired lists the workloads that a link with a fault may be failing, whatever their own status.
func (c *Cluster) Impaired() []snapshot.Ref {
	var refs []snapshot.Ref
	for _, edge := range c.read(c.edges.Find(edgeBroken, broken, nil)) {
		switch {
		case edge.Type == snapshot.Calls:
			refs = append(refs, edge.From)
		case edge.Type == snapshot.Selects && edge.Fault != nil:
			for _, call := range c.To(edge.From, snapshot.Calls) {
				refs = append(refs, call.From)
				// A namespace calls cluster DNS on behalf of its workloads.
				if call.From.GroupKind() == (snapshot.GroupKind{Kind: "Namespace"}) && !edge.Fault.Tentative {
					for _, governed := range c.From(call.From, snapshot.Governs) {
						refs = append(refs, governed.To)
					}
				}
			}
			if !reasons.Of(edge.Fault.Reason).Echo {
				refs = append(refs, edge.To)
			}
		}
	}
	slices.SortFunc(refs, snapshot.Ref.Compare)
	return slices.DeleteFunc(slices.Compact(refs), func(ref snapshot.Ref) bool {
		object := c.Object(ref)
		return object == nil || object.Service == ""
	})
}

// WithFaults lists the clusters in which the caller sees a link that may be failing a workload.
func WithFaults(v *view.View) []string {
	f := v.Lookup(view.EdgeTable, nil, edgeBroken, broken)
	return f.ClustersOf(f.All())
}
