package cluster

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// edgeDetail holds, as JSON, all of an edge that has no column of its own.
var edgeDetail = facet.Named("detail")

// Edges is the table of links between objects. Look rows up by facet.From or facet.To, which hold Ref.Key.
func Edges() *view.Root {
	type edge = snapshot.Edge
	return view.Stored(view.Root{
		Schema: engine.Schema{Name: view.EdgeTable}, GuardedBy: view.ByOrigin, NeedsAny: view.OriginRoots, Ends: []facet.Handle{facet.From, facet.To},
	}, snapshot.EdgeTable, slices.Concat(view.PlaceFields[edge](), []view.Field[edge]{
		view.Enum(facet.Type, "", func(e *edge) snapshot.EdgeType { return e.Type }),
		view.Text(facet.From, "", func(e *edge) string { return e.From.Key() }),
		view.Text(facet.To, "", func(e *edge) string { return e.To.Key() }),
		view.Bool(facet.Broken, "It has a fault, or leads to what is absent.", func(e *edge) bool { return e.Absent || e.Fault != nil }),
		view.JSON(edgeDetail, "", func(e *edge) any {
			rest := *e
			if rest.Place, rest.Type, rest.From, rest.To = (snapshot.Place{}), "", (snapshot.Ref{}), (snapshot.Ref{}); reflect.ValueOf(rest).IsZero() {
				return nil
			}
			return rest
		}),
	})...)
}

// EdgesIn reads every row of a frame of edges from its columns. A fault names only the objects that
// the caller may see, and is gone if that leaves none.
func EdgesIn(f view.Frame) []snapshot.Edge {
	edges := make([]snapshot.Edge, f.Len())
	for i := range edges {
		e, row := &edges[i], uint32(i)
		if detail := f.Text(edgeDetail, row); detail != "" {
			f.View.Fail(json.Unmarshal([]byte(detail), e))
		}
		e.Place, e.Type = f.Placement(row), snapshot.EdgeType(f.Text(facet.Type, row))
		e.From, e.To = snapshot.ParseRef(f.Text(facet.From, row)), snapshot.ParseRef(f.Text(facet.To, row))
		if e.Fault != nil && len(e.Fault.By) > 0 && !f.View.SeesAll(view.EdgeTable) {
			if e.Fault.By = slices.DeleteFunc(e.Fault.By, func(by snapshot.Ref) bool { return !f.Sees(row, by) }); len(e.Fault.By) == 0 {
				e.Fault = nil
			}
		}
	}
	return edges
}
