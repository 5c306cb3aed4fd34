package kinds

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Pod is the kind of a pod.
var Pod = snapshot.BarePod

// A workload is judged, and finds its edges, together with all that it owns: see Workload.
var workloadKinds = []*Kind{
	{GroupKind: Pod, Resource: "pods", Versions: v1, Folded: true, Behavior: typed[*object.Pod]{}},
	{GroupKind: snapshot.Deployment, Resource: "deployments", Versions: v1, Behavior: controller},
	{GroupKind: snapshot.ReplicaSet, Resource: "replicasets", Versions: v1, Folded: true, Behavior: controller},
	{GroupKind: snapshot.ReplicationController, Resource: "replicationcontrollers", Versions: v1, Folded: true, Behavior: controller},
	{GroupKind: snapshot.StatefulSet, Resource: "statefulsets", Versions: v1, Behavior: controller},
	{GroupKind: snapshot.DaemonSet, Resource: "daemonsets", Versions: v1, Behavior: controller},
	{GroupKind: snapshot.CronJob, Resource: "cronjobs", Versions: []string{"v1", "v1beta1"}, Behavior: controller},
	{GroupKind: snapshot.Job, Resource: "jobs", Versions: v1, Folded: true, Behavior: controller},
	{GroupKind: snapshot.ArgoRollout, Resource: "rollouts", Versions: []string{"v1alpha1"}, Optional: true, Behavior: controller},
}

var controller = typed[*object.Controller]{}

// Workload is a workload's record in the making, with the objects that it is made from.
type Workload struct {
	health.Workload
	Ref    snapshot.Ref
	Record snapshot.Workload
	// Meta is the controller's, or else the custom owner's, the newest Job's or pod's.
	Meta     *object.Meta
	Template *object.Template
	// PodLabels are what selectors see: the template's, and those that its pods were given.
	PodLabels labels.Set
}

// Dormant reports whether no pod of the workload is meant to start.
func (w *Workload) Dormant() bool {
	ended := w.Record.Reason == reasons.Completed || w.Record.Kind == "Job" && w.Controller != nil && !w.Controller.Status.CompletionTime.IsZero()
	return ended || w.Record.Status == snapshot.Suspended && !slices.ContainsFunc(w.Pods, (*object.Pod).Active)
}

// Needs are the template's, and the claims that only a StatefulSet's pods name. Optional is
// true for each that the workload can do without as things stand.
func (w *Workload) Needs() []object.Need {
	if w.Meta.Malformed != "" {
		return nil
	}
	all := slices.DeleteFunc(slices.Clone(w.Template.Needs), func(need object.Need) bool { return need.Name == "" })
	// The kubelet pulls without an absent pull secret, and often succeeds.
	cannotPull, dormant := strings.Contains(w.Record.Reason, reasons.ImagePull), w.Dormant()
	for i, need := range all {
		all[i].Optional = dormant || need.Optional && (!need.Pull || !cannotPull)
	}
	if w.Controller == nil {
		return all
	}
	for _, pod := range w.Pods {
		for _, claim := range w.Controller.Spec.VolumeClaimTemplates {
			all = append(all, object.Need{Kind: PersistentVolumeClaim.Kind, Name: claim.Metadata.Name + "-" + pod.Name, Optional: true})
		}
	}
	return all
}

// Edges link a workload to what its pods name, and to their nodes.
func (w *Workload) Edges(c Cluster) []snapshot.Edge {
	var edges []snapshot.Edge
	for _, need := range w.Needs() {
		if to := need.In(w.Ref.Namespace); !need.Optional || c.Get(to) != nil {
			edges = append(edges, needs(c, w.Ref, snapshot.Uses, to))
		}
	}
	for _, class := range []snapshot.Ref{PriorityClass.Ref("", w.Template.PriorityClass), RuntimeClass.Ref("", w.Template.RuntimeClass)} {
		edge := needs(c, w.Ref, snapshot.Uses, class)
		// Every cluster has the system's own priority classes, though a dump may not.
		edge.Absent = edge.Absent && !w.Dormant() && !strings.HasPrefix(class.Name, "system-")
		edges = append(edges, edge)
	}
	for _, node := range w.Record.Nodes {
		edges = append(edges, snapshot.Edge{Type: snapshot.RunsOn, From: w.Ref, To: Node.Ref("", node)})
	}
	return edges
}
