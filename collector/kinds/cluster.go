package kinds

import (
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// The kinds that make up a cluster, and those that report on other objects.
var (
	Namespace           = snapshot.GroupKind{Kind: "Namespace"}
	Node                = snapshot.GroupKind{Kind: "Node"}
	NodeMetrics         = snapshot.GroupKind{Group: "metrics.k8s.io", Kind: "NodeMetrics"}
	Event               = snapshot.GroupKind{Kind: "Event"}
	VulnerabilityReport = snapshot.GroupKind{Group: "aquasecurity.github.io", Kind: "VulnerabilityReport"}
)

var clusterKinds = []*Kind{
	{GroupKind: Namespace, Resource: "namespaces", Versions: v1, ClusterScoped: true, Behavior: typed[*object.Plain]{}},
	{GroupKind: Node, Resource: "nodes", Versions: v1, ClusterScoped: true, Behavior: typed[*object.Node]{judge: judgeNode}},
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
