package collector

import (
	"maps"
	"slices"

	"github.com/rollcall/rollcall/collector/grouping"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// graph holds the edges of one snapshot, in the order in which they were found.
type graph struct {
	edges    []*snapshot.Edge
	from, to map[snapshot.Ref][]*snapshot.Edge
	users    map[snapshot.Ref][]*workload
}

// linkObjects asks each workload and each object's descriptor for its edges.
func (s *survey) linkObjects() {
	s.graph = graph{from: map[snapshot.Ref][]*snapshot.Edge{}, to: map[snapshot.Ref][]*snapshot.Edge{}, users: map[snapshot.Ref][]*workload{}}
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
	refs := slices.AppendSeq(slices.Collect(maps.Keys(s.from)), maps.Keys(s.to))
	slices.SortFunc(refs, snapshot.Ref.Compare)
	return slices.Compact(refs)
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
	near := s.from[edge.From]
	if len(s.to[edge.To]) < len(near) {
		near = s.to[edge.To]
	}
	same := func(e *snapshot.Edge) bool {
		return e.From == edge.From && e.To == edge.To && e.Type == edge.Type && e.Port == edge.Port
	}
	if i := slices.IndexFunc(near, same); i >= 0 {
		near[i].Match, near[i].Absent = append(near[i].Match, edge.Match...), near[i].Absent || edge.Absent
		return near[i]
	}
	s.edges, s.from[edge.From], s.to[edge.To] = append(s.edges, &edge), append(s.from[edge.From], &edge), append(s.to[edge.To], &edge)
	return &edge
}

// EdgesFrom implements kinds.Cluster.
func (s *survey) EdgesFrom(ref snapshot.Ref) []*snapshot.Edge { return s.from[ref] }

// EdgesTo implements kinds.Cluster.
func (s *survey) EdgesTo(ref snapshot.Ref) []*snapshot.Edge { return s.to[ref] }

// Users implements kinds.Cluster. It goes back along uses edges, and on along those that lead toward pods.
func (s *survey) Users(ref snapshot.Ref) []*workload {
	if users, found := s.users[ref]; found || len(s.to[ref])+len(s.from[ref]) == 0 {
		return users
	}
	s.users[ref] = nil // edges may run in a circle
	var users []*workload
	visit := func(next snapshot.Ref) {
		if w := s.Workload(next); w != nil {
			users = append(users, w)
		} else if next.GroupKind() != kinds.Namespace {
			users = append(users, s.Users(next)...)
		}
	}
	for _, edge := range s.to[ref] {
		if edge.Type == snapshot.Uses {
			visit(edge.From)
		}
	}
	for _, edge := range s.from[ref] {
		switch edge.Type {
		case snapshot.Selects, snapshot.Routes, snapshot.Scales, snapshot.Governs, snapshot.Grants:
			visit(edge.To)
		}
	}
	s.users[ref] = grouping.Distinct(users)
	return s.users[ref]
}
