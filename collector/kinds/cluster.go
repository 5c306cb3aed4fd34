package kinds

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// The kinds that make up a cluster, and those that report on other objects.
var (
	Namespace           = snapshot.GroupKind{Kind: "Namespace"}
	Node                = snapshot.GroupKind{Kind: "Node"}
	NodeMetrics         = snapshot.GroupKind{Group: "metrics.k8s.io", Kind: "NodeMetrics"}
	PriorityClass       = snapshot.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	RuntimeClass        = snapshot.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
	Lease               = snapshot.GroupKind{Group: "coordination.k8s.io", Kind: "Lease"}
	Event               = snapshot.GroupKind{Kind: "Event"}
	VulnerabilityReport = snapshot.GroupKind{Group: "aquasecurity.github.io", Kind: "VulnerabilityReport"}
)

var clusterKinds = []*Kind{
	{GroupKind: Namespace, Resource: "namespaces", Versions: v1, ClusterScoped: true, Behavior: typed[*namespace]{edges: namespaceEdges, judge: judgeNamespace}},
	{GroupKind: Node, Resource: "nodes", Versions: v1, ClusterScoped: true, Immediate: true, Behavior: typed[*object.Node]{judge: judgeNode}},
	{GroupKind: PriorityClass, Resource: "priorityclasses", Versions: v1, ClusterScoped: true, Behavior: typed[*object.Plain]{}},
	{GroupKind: RuntimeClass, Resource: "runtimeclasses", Versions: v1, ClusterScoped: true, Behavior: typed[*object.Plain]{}},
	{GroupKind: Lease, Resource: "leases", Versions: v1, Folded: true, Unwatched: true, Behavior: typed[*lease]{}},
	{
		GroupKind: NodeMetrics, Resource: "nodes", Versions: []string{"v1beta1", "v1"}, ClusterScoped: true, Optional: true, Unwatched: true, Folded: true,
		Behavior: typed[*object.NodeMetrics]{},
	},
	{GroupKind: Event, Resource: "events", Versions: v1, Folded: true, Behavior: typed[*object.Event]{}},
	{
		GroupKind: VulnerabilityReport, Resource: "vulnerabilityreports", Versions: []string{"v1alpha1"}, Optional: true, Folded: true,
		Behavior: typed[*object.Report]{},
	},
}

func judgeNode(c Cluster, node *object.Node) Judgement {
	return Judgement{Verdict: c.Evidence().Node(node)}
}

// lease is read for its time alone, which is the best clue to when a dump was taken.
type lease struct {
	object.Meta `json:"metadata"`
	Spec        struct{ RenewTime time.Time }
}

type namespace struct {
	object.Meta `json:"metadata"`
	Status      struct {
		Phase      object.Word
		Conditions object.Conditions
	}
}

func namespaceEdges(c Cluster, n *namespace) []snapshot.Edge {
	return toWorkloads(n.Ref(), snapshot.Governs, c.Select(n.Name, labels.Everything()))
}

// judgeNamespace adds to a namespace that does not go what its controller says is left.
func judgeNamespace(c Cluster, n *namespace) Judgement {
	if stuck, found := c.Evidence().StuckTerminating(&n.Meta); found {
		if i := slices.IndexFunc(n.Status.Conditions, object.Condition.True); i >= 0 {
			stuck.Message = cmp.Or(string(n.Status.Conditions[i].Message), stuck.Message)
		}
		return Judgement{Verdict: stuck}
	}
	switch n.Status.Phase {
	case "Active":
		return healthy
	case "Terminating":
		return verdict(snapshot.Progressing, reasons.Terminating, "")
	}
	return Judgement{}
}
