package grouping

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Set is the workloads of one cluster.
type Set struct {
	workloads []*kinds.Workload
	// workloadOf has the workload of each controller and pod, and of each owner that they name.
	workloadOf map[snapshot.Ref]*kinds.Workload
	labelled   labelIndex
}

// Workloads are in the order of their keys.
func (s *Set) Workloads() []*kinds.Workload { return s.workloads }

// Workload returns the workload that an object is or belongs to, once that has its Meta.
func (s *Set) Workload(at snapshot.Ref) *kinds.Workload {
	if w := s.workloadOf[at]; w != nil && w.Meta != nil {
		return w
	}
	return nil
}

// Distinct sorts workloads and drops repeats.
func Distinct(workloads []*kinds.Workload) []*kinds.Workload {
	slices.SortFunc(workloads, func(a, b *kinds.Workload) int {
		x, y := &a.Record, &b.Record
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name))
	})
	return slices.Compact(workloads)
}

// generatedFrom lists the kinds that name an object by adding a suffix to their own name.
var generatedFrom = map[snapshot.GroupKind]snapshot.Kinds{
	kinds.Pod:           {snapshot.ReplicaSet, snapshot.StatefulSet, snapshot.DaemonSet, snapshot.Job, snapshot.ReplicationController},
	snapshot.ReplicaSet: {snapshot.Deployment, snapshot.ArgoRollout},
	snapshot.Job:        {snapshot.CronJob},
}

// OwnerByName finds the workload of an object that is gone, or was not read, from its name.
func (s *Set) OwnerByName(of snapshot.Ref) *kinds.Workload {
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
		if w := s.OwnerByName(kind.Ref(of.Namespace, of.Name[:cut])); w != nil {
			return w
		}
	}
	return nil
}
