// Package grouping gathers controllers and pods into workloads, and finds workloads by reference, name or label.
package grouping

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Objects is what grouping reads of a cluster.
type Objects interface {
	Evidence() health.Evidence
	Get(snapshot.Ref) object.Object
	List(snapshot.GroupKind) []object.Object
	WasRead(kind snapshot.GroupKind, namespace string) bool
	Resolve(ref object.Ref, namespace string) snapshot.Ref
}

type grouper struct {
	Objects
	*Set
	// static is true for a dump.
	static bool
}

// Group gives each ReplicaSet, Job and pod to the workload above it. The custom objects may own some.
func Group(objects Objects, custom []*object.Custom, static bool) *Set {
	s := &grouper{objects, &Set{workloadOf: map[snapshot.Ref]*kinds.Workload{}}, static}
	for _, kind := range snapshot.ControllerKinds {
		for _, c := range s.List(kind) {
			s.workload(c.Metadata().Ref()).Controller = c.(*object.Controller)
		}
	}
	for _, kind := range snapshot.ChildKinds {
		for _, child := range s.List(kind) {
			s.adoptChild(child.(*object.Controller))
		}
	}
	for _, obj := range s.List(kinds.Pod) {
		pod := obj.(*object.Pod)
		if w := s.workloadOfPod(pod); w != nil {
			w.Pods, s.workloadOf[pod.Ref()] = append(w.Pods, pod), w
		}
	}
	s.addCustomOwners(custom)
	s.workloads = slices.DeleteFunc(s.workloads, isLeftover)
	qualifyClashes(s.workloads)
	s.workloads = Distinct(s.workloads)
	for _, w := range s.workloads {
		slices.SortFunc(w.Children, func(a, b *object.Controller) int {
			return cmp.Or(b.Started().Compare(a.Started()), cmp.Compare(b.Name, a.Name))
		})
		slices.SortStableFunc(w.Pods, func(a, b *object.Pod) int { return b.Started().Compare(a.Started()) })
	}
	return s.Set
}

// addCustomOwners gives each workload the custom object that controls it. One that has a pod
// template and a number of replicas is a workload even with no pod, unless it leaves its pods to another.
func (s *grouper) addCustomOwners(custom []*object.Custom) {
	delegates := map[snapshot.Ref]bool{}
	for _, w := range s.workloads {
		if own := s.Get(w.Ref); own != nil {
			for _, owner := range own.Metadata().Owners {
				delegates[s.Resolve(owner, w.Ref.Namespace)] = true
			}
		}
	}
	for _, c := range custom {
		if c.Template != nil && c.Rule != nil && c.Rule.Wanted != nil && c.Namespace != "" && !delegates[c.Ref()] {
			s.workload(c.Ref()).Template = c.Template
		}
	}
	e := s.Evidence()
	for _, w := range s.workloads {
		if owner, ok := cmp.Or(s.Get(w.Ref), s.Get(w.Ref.GroupKind().Ref("", w.Ref.Name))).(*object.Custom); ok {
			verdict, _ := owner.Rule.At(e.Now, e.Clocked(&owner.Meta))
			w.Owner = &health.Owner{Meta: &owner.Meta, Verdict: verdict}
		}
		w.PodsRead = s.WasRead(kinds.Pod, w.Ref.Namespace)
	}
}

// qualifyClashes adds its group to the kind of a custom workload whose record would have another's key.
func qualifyClashes(workloads []*kinds.Workload) {
	keys := map[string]int{}
	for _, w := range workloads {
		keys[w.Record.Key()]++
	}
	for _, w := range workloads {
		if !slices.Contains(snapshot.WorkloadKinds, w.Ref.GroupKind()) {
			if w.Record.Group = w.Ref.Group; keys[w.Record.Key()] > 1 {
				w.Record.Kind = w.Ref.GroupKind().String()
			}
		}
	}
}

// isLeftover reports whether a workload is nothing but ReplicaSets kept for a rollback.
func isLeftover(w *kinds.Workload) bool {
	wantsPods := func(c *object.Controller) bool { return c.Batch() || c.Wanted() > 0 }
	if c := w.Controller; c != nil {
		return c.Replicates() && len(c.Owners) > 0 && !wantsPods(c) && len(w.Pods) == 0
	}
	return len(w.Pods) == 0 && w.Template == nil && !slices.ContainsFunc(w.Children, wantsPods)
}

func (s *grouper) workload(at snapshot.Ref) *kinds.Workload {
	w := s.workloadOf[at]
	if w == nil {
		w = &kinds.Workload{Ref: at, Record: snapshot.Workload{Place: snapshot.Place{Namespace: at.Namespace}, Kind: at.Kind, Name: at.Name}}
		s.workloadOf[at], s.workloads = w, append(s.workloads, w)
	}
	return w
}

// ownerOf names an object's controller, within the object's namespace.
func ownerOf(meta *object.Meta) (snapshot.Ref, bool) {
	owner, owned := meta.Owner()
	ref := kinds.Resolve(owner, meta.Namespace)
	ref.Namespace = meta.Namespace
	return ref, owned
}

// deleted reports whether an owner is known to be gone. In a live cluster, what it owned is then
// about to be collected, and is left out. A dump may simply lack the owner.
func (s *grouper) deleted(owner snapshot.Ref) bool {
	kind := kinds.Of(owner.GroupKind())
	return kind != nil && !kind.ClusterScoped && s.Get(owner) == nil && s.WasRead(owner.GroupKind(), owner.Namespace)
}

func (s *grouper) adoptChild(child *object.Controller) {
	above, owned := ownerOf(&child.Meta)
	switch gone := owned && s.deleted(above); {
	case gone && !s.static:
	case owned && !gone:
		w := s.workload(above)
		w.Children, s.workloadOf[child.Ref()] = append(w.Children, child), w
	default:
		s.workload(child.Ref()).Controller = child
	}
}

func (s *grouper) workloadOfPod(pod *object.Pod) *kinds.Workload {
	above, owned := ownerOf(&pod.Meta)
	// A node owns all of its static pods, and a vcluster's Service all that it syncs. They have nothing else in common.
	if !owned || above.GroupKind() == kinds.Node || above.GroupKind() == kinds.Service {
		return s.workload(pod.Ref())
	}
	if w := s.workloadOf[above]; w != nil {
		return w
	}
	if w := s.OwnerByName(above); w != nil {
		s.workloadOf[above] = w
		return w
	}
	if _, leftOut := s.Get(above).(*object.Controller); (leftOut || s.deleted(above)) && !s.static {
		return nil
	}
	return s.workload(above)
}
