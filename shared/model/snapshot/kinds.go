package snapshot

import (
	"slices"
	"strings"
)

// The built-in kinds of workload. Any other kind that owns pods is a workload too.
var (
	Deployment            = GroupKind{"apps", "Deployment"}
	StatefulSet           = GroupKind{"apps", "StatefulSet"}
	DaemonSet             = GroupKind{"apps", "DaemonSet"}
	CronJob               = GroupKind{"batch", "CronJob"}
	ArgoRollout           = GroupKind{"argoproj.io", "Rollout"}
	ReplicaSet            = GroupKind{"apps", "ReplicaSet"}
	ReplicationController = GroupKind{"", "ReplicationController"}
	Job                   = GroupKind{"batch", "Job"}
	BarePod               = GroupKind{"", "Pod"}
)

// Kinds is a list of kinds.
type Kinds []GroupKind

var (
	// ControllerKinds are workloads whatever owns them.
	ControllerKinds = Kinds{Deployment, StatefulSet, DaemonSet, CronJob, ArgoRollout}
	// ChildKinds stand between a workload and its pods, and are workloads only if nothing owns them.
	ChildKinds = Kinds{ReplicaSet, ReplicationController, Job}
	// WorkloadKinds are all of the kinds that decide which workload a pod belongs to.
	WorkloadKinds = slices.Concat(ControllerKinds, ChildKinds, Kinds{BarePod})
)

// Names returns the kinds without their groups, as gaps and workloads' records spell them.
func (kinds Kinds) Names() []string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.Kind
	}
	return names
}

// Named finds a kind by its name, in any letter case.
func (kinds Kinds) Named(name string) (GroupKind, bool) {
	for _, kind := range kinds {
		if strings.EqualFold(kind.Kind, name) {
			return kind, true
		}
	}
	return GroupKind{}, false
}
