package collector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// workload is a record in the making, with the objects that it is made from.
type workload struct {
	health.Workload
	record snapshot.Workload
	// meta is the controller's, or else the newest Job's or pod's.
	meta     *object.Meta
	template *object.Template
	// podLabels are what selectors see: the template's, and those that its pods were given.
	podLabels map[string]string
}

func (w *workload) ref() snapshot.WorkloadRef {
	return snapshot.WorkloadRef{Namespace: w.record.Namespace, Kind: w.record.Kind, Name: w.record.Name, Service: w.record.Service}
}

// dormant reports whether no pod of the workload is meant to start.
func (w *workload) dormant() bool {
	ended := w.record.Reason == "Completed" || w.record.Kind == "Job" && w.Controller != nil && !w.Controller.Status.CompletionTime.IsZero()
	return ended || w.record.Status == snapshot.Suspended && !slices.ContainsFunc(w.Pods, (*object.Pod).Active)
}

const maxRefs = 200

func refs(workloads []*workload) []snapshot.WorkloadRef {
	var list []snapshot.WorkloadRef
	for _, w := range atMost(maxRefs, workloads) {
		list = append(list, w.ref())
	}
	return list
}

// distinct sorts workloads and drops repeats.
func distinct(workloads []*workload) []*workload {
	slices.SortFunc(workloads, func(a, b *workload) int {
		x, y := &a.record, &b.record
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name))
	})
	return slices.Compact(workloads)
}

// groupWorkloads gives each ReplicaSet, Job and pod to the workload above it.
func (s *survey) groupWorkloads() {
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "CronJob", "Rollout"} {
		for _, c := range all[*object.Controller](s, kind) {
			s.workload(subjectOf(&c.Meta)).Controller = c
		}
	}
	for _, kind := range []string{"ReplicaSet", "Job"} {
		for _, child := range all[*object.Controller](s, kind) {
			s.adoptChild(child)
		}
	}
	for _, pod := range all[*object.Pod](s, "Pod") {
		if w := s.homeOfPod(pod); w != nil {
			w.Pods, s.homes[subjectOf(&pod.Meta)] = append(w.Pods, pod), w
		}
	}
	s.workloads = distinct(slices.DeleteFunc(s.workloads, isLeftover))
	for _, w := range s.workloads {
		slices.SortFunc(w.Children, func(a, b *object.Controller) int {
			return cmp.Or(b.Started().Compare(a.Started()), cmp.Compare(b.Name, a.Name))
		})
		slices.SortStableFunc(w.Pods, func(a, b *object.Pod) int { return b.Started().Compare(a.Started()) })
	}
}

// isLeftover reports whether a workload is nothing but ReplicaSets kept for a rollback.
func isLeftover(w *workload) bool {
	wantsPods := func(c *object.Controller) bool { return c.Batch() || c.Wanted() > 0 }
	if c := w.Controller; c != nil {
		return c.Kind == "ReplicaSet" && len(c.Owners) > 0 && !wantsPods(c) && len(w.Pods) == 0
	}
	return len(w.Pods) == 0 && !slices.ContainsFunc(w.Children, wantsPods)
}

func (s *survey) workload(at health.Subject) *workload {
	w := s.homes[at]
	if w == nil {
		w = &workload{record: snapshot.Workload{Place: snapshot.Place{Namespace: at.Namespace}, Kind: at.Kind, Name: at.Name}}
		s.homes[at], s.workloads = w, append(s.workloads, w)
	}
	return w
}

func (s *survey) adoptChild(child *object.Controller) {
	owner, owned := child.Owner()
	above, gone := subject(owner.Kind, child.Namespace, owner.Name), owned && s.deleted(owner, child.Namespace)
	switch {
	case gone && !s.options.Static:
	case owned && !gone:
		w := s.workload(above)
		w.Children, s.homes[subjectOf(&child.Meta)] = append(w.Children, child), w
	default:
		s.workload(subjectOf(&child.Meta)).Controller = child
	}
}

// deleted reports whether an owner is known to be gone. In a live cluster, what it owned is then
// about to be collected, and is left out. A dump may simply lack the owner.
func (s *survey) deleted(owner object.Ref, namespace string) bool {
	// The group counts: other projects have kinds called Job and StatefulSet too.
	kind, read := KindOf(owner.APIVersion, owner.Kind)
	return read && !kind.ClusterScoped && s.wasRead(kind.ID(), namespace) && s.objects[kind.ID()][name{namespace, owner.Name}] == nil
}

func (s *survey) homeOfPod(pod *object.Pod) *workload {
	owner, owned := pod.Owner()
	if !owned || owner.Kind == "Node" { // a node owns all of its static pods, which have nothing else in common
		return s.workload(subjectOf(&pod.Meta))
	}
	above := subject(owner.Kind, pod.Namespace, owner.Name)
	if w := s.homes[above]; w != nil {
		return w
	}
	if w := s.ownerByName(above); w != nil {
		s.homes[above] = w
		return w
	}
	orphaned := s.deleted(owner, pod.Namespace) || find[*object.Controller](s, owner.Kind, pod.Namespace, owner.Name) != nil
	if orphaned && !s.options.Static {
		return nil
	}
	return s.workload(above)
}

// generatedFrom lists the kinds that name an object by adding a suffix to their own name.
var generatedFrom = map[string][]string{
	"Pod":        {"ReplicaSet", "StatefulSet", "DaemonSet", "Job"},
	"ReplicaSet": {"Deployment", "Rollout"},
	"Job":        {"CronJob"},
}

// ownerByName finds the workload of an object that is gone, or was not read, from its name.
func (s *survey) ownerByName(of health.Subject) *workload {
	const randomSuffix = 5
	cut := strings.LastIndex(of.Name, "-")
	if cut < 0 || of.Kind == "Job" && strings.Trim(of.Name[cut+1:], "0123456789") != "" {
		return nil
	}
	for _, kind := range generatedFrom[of.Kind] {
		if w := s.homes[subject(kind, of.Namespace, of.Name[:cut])]; w != nil {
			return w
		}
	}
	if len(of.Name)-cut-1 != randomSuffix {
		return nil // web-db-0 is not a pod of the Deployment web
	}
	for _, kind := range generatedFrom[of.Kind] {
		if w := s.ownerByName(subject(kind, of.Namespace, of.Name[:cut])); w != nil {
			return w
		}
	}
	return nil
}

// homeOf returns the workload that an object is, or belongs to, if that has a record.
func (s *survey) homeOf(at health.Subject) *workload {
	if w := s.homes[at]; w != nil && w.meta != nil {
		return w
	}
	return nil
}
