// Package links finds the edges that no object spells out, such as calls, and works out which edges do not work.
// It has whole objects in hand, and lets out only names, ports and its own words.
package links

import (
	"slices"
	"sync"

	"github.com/rollcall/rollcall/collector/address"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Cluster is what descriptors see, and a way to add to it.
type Cluster interface {
	kinds.Cluster
	// AddEdge returns the edge that the cluster then has, or nil if it takes none.
	AddEdge(snapshot.Edge) *snapshot.Edge
	// Linked lists, in order, the objects that have an edge.
	Linked() []snapshot.Ref
	// PoliciesKnown reports whether every network policy that may cover a namespace's pods was read and understood.
	PoliciesKnown(namespace string) bool
}

// maxCulprits bounds the objects that one fault names.
const maxCulprits = 5

type linker struct {
	Cluster
	servicesByIP   map[string]snapshot.Ref
	classOperators map[snapshot.Ref][]*kinds.Workload
	// nodeLabels are as the scheduler's code takes them, made once for all workloads.
	nodeLabels map[*object.Node]map[string]string
	// dns is the Service of cluster DNS, and corefile its configuration. Either may be missing.
	dns, corefileIn snapshot.Ref
	corefile        *address.Corefile
	// newcomers are the pods that were lately given a node, and downAgents the DaemonSets with a pod that is not ready, by node.
	newcomers  func() []placed
	downAgents func() map[string][]*kinds.Workload
}

// Infer runs once the descriptors have made their edges.
func Infer(c Cluster) {
	l := &linker{Cluster: c, classOperators: map[snapshot.Ref][]*kinds.Workload{}, nodeLabels: map[*object.Node]map[string]string{}}
	l.newcomers, l.downAgents = sync.OnceValue(l.findNewcomers), sync.OnceValue(l.findDownAgents)
	l.findServices()
	for _, w := range c.Workloads() {
		if w.Meta.Malformed != "" {
			continue
		}
		l.linkCalls(w)
		l.checkServing(w)
		l.checkPulls(w)
		l.checkRights(w)
		l.checkEviction(w)
		l.checkScaling(w)
		l.checkNodeAgents(w)
		if fault := l.refusal(w); fault != nil {
			l.blame(snapshot.Edge{Type: snapshot.Governs, From: kinds.Namespace.Ref("", w.Ref.Namespace), To: w.Ref}, fault)
		}
	}
	l.linkOperators()
}

func (l *linker) blame(edge snapshot.Edge, fault *snapshot.Fault) {
	if held := l.AddEdge(edge); held != nil && fault != nil {
		held.Fault = fault
	}
}

func fault(reason, detail string, by ...snapshot.Ref) *snapshot.Fault {
	slices.SortFunc(by, snapshot.Ref.Compare)
	by = slices.Compact(by)
	return &snapshot.Fault{Reason: reason, Detail: detail, By: by[:min(len(by), maxCulprits)]}
}

func tentative(f *snapshot.Fault) *snapshot.Fault {
	if f != nil {
		f.Tentative = true
	}
	return f
}

func ofType(edges []*snapshot.Edge, edgeType snapshot.EdgeType) []*snapshot.Edge {
	return slices.DeleteFunc(slices.Clone(edges), func(edge *snapshot.Edge) bool { return edge.Type != edgeType })
}
