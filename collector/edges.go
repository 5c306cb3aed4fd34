package collector

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/collector/grouping"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// graph holds the edges of one snapshot, in the order in which they were found.
type graph struct {
	edges    []*snapshot.Edge
	vertices map[snapshot.Ref]*vertex
}

// vertex is an object that has edges.
type vertex struct {
	from, to []*snapshot.Edge
	// users is known once visited is true.
	users   []*workload
	visited bool
}

func (g *graph) vertex(ref snapshot.Ref) *vertex {
	if g.vertices[ref] == nil {
		g.vertices[ref] = &vertex{}
	}
	return g.vertices[ref]
}

// linkObjects asks each workload and each object's descriptor for its edges.
func (s *survey) linkObjects() {
	s.graph = graph{vertices: map[snapshot.Ref]*vertex{}}
	for _, w := range s.workloads {
		s.addEdge(w.Edges(s)...)
		if w.Owner != nil { // one with no namespace is not the workload itself
			s.addEdge(snapshot.Edge{Type: snapshot.Owns, From: w.Owner.Ref(), To: w.Ref})
		}
	}
	for kind, obj := range s.topLevel() {
		s.addEdge(kinds.Link(s, kind, obj)...)
		meta := obj.Metadata()
		for _, owner := range meta.Owners {
			s.addEdge(snapshot.Edge{Type: snapshot.Owns, From: s.Resolve(owner, meta.Namespace), To: meta.Ref()})
		}
	}
}

// Linked implements links.Cluster.
func (s *survey) Linked() []snapshot.Ref {
	return slices.SortedFunc(maps.Keys(s.vertices), snapshot.Ref.Compare)
}

// unfold names the workload that a pod, ReplicaSet or Job is folded into. It reports false for what has no row, and no such workload.
func (s *survey) unfold(ref snapshot.Ref) (snapshot.Ref, bool) {
	if w := s.Workload(ref); w != nil {
		return w.Ref, true
	}
	kind := s.kinds[ref.GroupKind()]
	return ref, ref.Name != "" && ref.Kind != "" && (kind == nil || !kind.Folded)
}

func (s *survey) addEdge(edges ...snapshot.Edge) {
	for _, edge := range edges {
		s.AddEdge(edge)
	}
}

// AddEdge implements links.Cluster. An edge that is there already gains the new one's matches.
func (s *survey) AddEdge(edge snapshot.Edge) *snapshot.Edge {
	var from, to bool
	edge.From, from = s.unfold(edge.From)
	if edge.To, to = s.unfold(edge.To); !from || !to || edge.From == edge.To {
		return nil
	}
	start, end := s.vertex(edge.From), s.vertex(edge.To)
	near := start.from
	if len(end.to) < len(near) {
		near = end.to
	}
	same := func(e *snapshot.Edge) bool {
		return e.From == edge.From && e.To == edge.To && e.Type == edge.Type && e.Port == edge.Port
	}
	if i := slices.IndexFunc(near, same); i >= 0 {
		near[i].Match, near[i].Absent = append(near[i].Match, edge.Match...), near[i].Absent || edge.Absent
		return near[i]
	}
	s.edges, start.from, end.to = append(s.edges, &edge), append(start.from, &edge), append(end.to, &edge)
	return &edge
}

// EdgesFrom implements kinds.Cluster.
func (s *survey) EdgesFrom(ref snapshot.Ref) []*snapshot.Edge {
	return cmp.Or(s.vertices[ref], &vertex{}).from
}

// EdgesTo implements kinds.Cluster.
func (s *survey) EdgesTo(ref snapshot.Ref) []*snapshot.Edge {
	return cmp.Or(s.vertices[ref], &vertex{}).to
}

// Users implements kinds.Cluster. It goes back along uses edges, and on along those that lead toward pods.
func (s *survey) Users(ref snapshot.Ref) []*workload {
	at := s.vertices[ref]
	if at == nil {
		return nil
	}
	if at.visited {
		return at.users
	}
	at.visited = true // edges may run in a circle
	var users []*workload
	visit := func(next snapshot.Ref) {
		if w := s.Workload(next); w != nil {
			users = append(users, w)
		} else if next.GroupKind() != kinds.Namespace {
			users = append(users, s.Users(next)...)
		}
	}
	for _, edge := range at.to {
		if edge.Type == snapshot.Uses {
			visit(edge.From)
		}
	}
	for _, edge := range at.from {
		switch edge.Type {
		case snapshot.Selects, snapshot.Routes, snapshot.Scales, snapshot.Governs, snapshot.Grants:
			visit(edge.To)
		}
	}
	at.users = grouping.Distinct(users)
	return at.users
}
