package collector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

type workload = kinds.Workload

func refTo(w *workload) snapshot.WorkloadRef {
	return snapshot.WorkloadRef{Namespace: w.Record.Namespace, Kind: w.Record.Kind, Name: w.Record.Name, Service: w.Record.Service}
}

const maxRefs = 200

func refs(workloads []*workload) []snapshot.WorkloadRef {
	var list []snapshot.WorkloadRef
	for _, w := range atMost(maxRefs, workloads) {
		list = append(list, refTo(w))
	}
	return list
}

// distinct sorts workloads and drops repeats.
func distinct(workloads []*workload) []*workload {
	slices.SortFunc(workloads, func(a, b *workload) int {
		x, y := &a.Record, &b.Record
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name))
	})
	return slices.Compact(workloads)
}

// groupWorkloads gives each ReplicaSet, Job and pod to the workload above it.
func (s *survey) groupWorkloads() {
	for _, kind := range snapshot.ControllerKinds {
		for _, c := range all[*object.Controller](s, kind) {
			s.workload(c.Ref()).Controller = c
		}
	}
	for _, kind := range snapshot.ChildKinds {
		for _, child := range all[*object.Controller](s, kind) {
			s.adoptChild(child)
		}
	}
	for _, pod := range all[*object.Pod](s, kinds.Pod) {
		if w := s.workloadOfPod(pod); w != nil {
			w.Pods, s.workloadOf[pod.Ref()] = append(w.Pods, pod), w
		}
	}
	s.addCustomOwners()
	s.workloads = slices.DeleteFunc(s.workloads, isLeftover)
	qualifyClashes(s.workloads)
	s.workloads = distinct(s.workloads)
	for _, w := range s.workloads {
		slices.SortFunc(w.Children, func(a, b *object.Controller) int {
			return cmp.Or(b.Started().Compare(a.Started()), cmp.Compare(b.Name, a.Name))
		})
		slices.SortStableFunc(w.Pods, func(a, b *object.Pod) int { return b.Started().Compare(a.Started()) })
	}
}

// addCustomOwners gives each workload the custom object that controls it. One that has a pod
// template and a number of replicas is a workload even with no pod, unless it leaves its pods to another.
func (s *survey) addCustomOwners() {
	delegates := map[snapshot.Ref]bool{}
	for _, obj := range s.topLevel() {
		for _, owner := range obj.Metadata().Owners {
			if s.workloadOf[obj.Metadata().Ref()] != nil {
				delegates[s.Resolve(owner, obj.Metadata().Namespace)] = true
			}
		}
	}
	for _, obj := range s.topLevel() {
		custom, ok := obj.(*object.Custom)
		if ok && custom.Template != nil && custom.Rule != nil && custom.Rule.Wanted != nil && custom.Namespace != "" && !delegates[custom.Ref()] {
			s.workload(custom.Ref()).Template = custom.Template
		}
	}
	for _, w := range s.workloads {
		owner := cmp.Or(kinds.Get[*object.Custom](s, w.Ref), kinds.Get[*object.Custom](s, w.Ref.GroupKind().Ref("", w.Ref.Name)))
		if owner != nil {
			verdict, _ := owner.Rule.At(s.evidence.Now, s.evidence.Clocked(&owner.Meta))
			w.Owner = &health.Owner{Meta: &owner.Meta, Verdict: verdict}
		}
		w.PodsRead = s.WasRead(kinds.Pod, w.Ref.Namespace)
	}
}

// qualifyClashes adds its group to the kind of a custom workload whose record would have another's key.
func qualifyClashes(workloads []*workload) {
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
func isLeftover(w *workload) bool {
	wantsPods := func(c *object.Controller) bool { return c.Batch() || c.Wanted() > 0 }
	if c := w.Controller; c != nil {
		return c.Replicates() && len(c.Owners) > 0 && !wantsPods(c) && len(w.Pods) == 0
	}
	return len(w.Pods) == 0 && w.Template == nil && !slices.ContainsFunc(w.Children, wantsPods)
}

func (s *survey) workload(at snapshot.Ref) *workload {
	w := s.workloadOf[at]
	if w == nil {
		w = &workload{Ref: at, Record: snapshot.Workload{Place: snapshot.Place{Namespace: at.Namespace}, Kind: at.Kind, Name: at.Name}}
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
func (s *survey) deleted(owner snapshot.Ref) bool {
	kind := kinds.Of(owner.GroupKind())
	return kind != nil && !kind.ClusterScoped && kinds.Absent(s, owner)
}

func (s *survey) adoptChild(child *object.Controller) {
	above, owned := ownerOf(&child.Meta)
	switch gone := owned && s.deleted(above); {
	case gone && !s.options.Static:
	case owned && !gone:
		w := s.workload(above)
		w.Children, s.workloadOf[child.Ref()] = append(w.Children, child), w
	default:
		s.workload(child.Ref()).Controller = child
	}
}

func (s *survey) workloadOfPod(pod *object.Pod) *workload {
	above, owned := ownerOf(&pod.Meta)
	// A node owns all of its static pods, and a vcluster's Service all that it syncs. They have nothing else in common.
	if !owned || above.GroupKind() == kinds.Node || above.GroupKind() == kinds.Service {
		return s.workload(pod.Ref())
	}
	if w := s.workloadOf[above]; w != nil {
		return w
	}
	if w := s.ownerByName(above); w != nil {
		s.workloadOf[above] = w
		return w
	}
	orphaned := s.deleted(above) || kinds.Get[*object.Controller](s, above) != nil
	if orphaned && !s.options.Static {
		return nil
	}
	return s.workload(above)
}

// generatedFrom lists the kinds that name an object by adding a suffix to their own name.
var generatedFrom = map[snapshot.GroupKind]snapshot.Kinds{
	kinds.Pod:           {snapshot.ReplicaSet, snapshot.StatefulSet, snapshot.DaemonSet, snapshot.Job, snapshot.ReplicationController},
	snapshot.ReplicaSet: {snapshot.Deployment, snapshot.ArgoRollout},
	snapshot.Job:        {snapshot.CronJob},
}

// ownerByName finds the workload of an object that is gone, or was not read, from its name.
func (s *survey) ownerByName(of snapshot.Ref) *workload {
	const randomSuffix = 5
	cut := strings.LastIndex(of.Name, "-")
	if cut < 0 || of.Kind == "Job" && strings.Trim(of.Name[cut+1:], "0123456789") != "" {
		return nil
	}
	for _, kind := range generatedFrom[of.GroupKind()] {
		if w := s.workloadOf[kind.Ref(of.Namespace, of.Name[:cut])]; w != nil {
			return w
		}
	}
	if len(of.Name)-cut-1 != randomSuffix {
		return nil // web-db-0 is not a pod of the Deployment web
	}
	for _, kind := range generatedFrom[of.GroupKind()] {
		if w := s.ownerByName(kind.Ref(of.Namespace, of.Name[:cut])); w != nil {
			return w
		}
	}
	return nil
}

// Workloads implements kinds.Cluster.
func (s *survey) Workloads() []*workload { return s.workloads }

// Workload implements kinds.Cluster.
func (s *survey) Workload(at snapshot.Ref) *workload {
	if w := s.workloadOf[at]; w != nil && w.Meta != nil {
		return w
	}
	return nil
}
