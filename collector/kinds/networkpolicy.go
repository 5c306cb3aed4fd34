package kinds

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// NetworkPolicy is Kubernetes' own kind of network policy.
var NetworkPolicy = snapshot.GroupKind{Group: networkingGroup, Kind: "NetworkPolicy"}

// NetworkPolicies are the kinds that decode to an object.Policy.
var NetworkPolicies = []*Kind{
	{GroupKind: NetworkPolicy, Resource: "networkpolicies", Versions: v1, Behavior: policy},
	{
		GroupKind: snapshot.GroupKind{Group: "cilium.io", Kind: "CiliumNetworkPolicy"},
		Resource:  "ciliumnetworkpolicies", Versions: []string{"v2"}, Optional: true, Behavior: policy,
	},
	{
		GroupKind: snapshot.GroupKind{Group: "cilium.io", Kind: "CiliumClusterwideNetworkPolicy"},
		Resource:  "ciliumclusterwidenetworkpolicies", Versions: []string{"v2"}, ClusterScoped: true, Optional: true, Behavior: policy,
	},
	{
		GroupKind: snapshot.GroupKind{Group: object.CalicoGroup, Kind: "NetworkPolicy"}, Alias: "CalicoNetworkPolicy",
		Resource: "networkpolicies", Versions: v1, Optional: true, Behavior: policy,
	},
	{
		GroupKind: snapshot.GroupKind{Group: object.CalicoGroup, Kind: "GlobalNetworkPolicy"}, Alias: "CalicoGlobalNetworkPolicy",
		Resource: "globalnetworkpolicies", Versions: v1, ClusterScoped: true, Optional: true, Behavior: policy,
	},
}

var policy = typed[*object.Policy]{edges: policyEdges}

func policyEdges(c Cluster, p *object.Policy) []snapshot.Edge {
	var governed []*Workload
	for _, rule := range p.Rules {
		governed = append(governed, slices.DeleteFunc(c.Select(p.Namespace, rule.Pods), func(w *Workload) bool { return !Applies(c, rule, w) })...)
	}
	return toWorkloads(p.Ref(), snapshot.Governs, governed)
}

// Applies reports whether a policy's rule is known to cover all pods of a workload within the policy's reach.
func Applies(c Cluster, rule object.Rule, w *Workload) bool {
	return Evaluable(c, rule) && rule.Pods.Matches(w.PodLabels) &&
		(rule.Namespaces.Empty() || rule.Namespaces.Matches(c.NamespaceLabels(w.Ref.Namespace))) &&
		rule.Accounts.Matches(labels.Set{object.NameLabel: cmp.Or(w.Template.ServiceAccount, "default")})
}

// Evaluable reports whether all that a rule selects by was read.
func Evaluable(c Cluster, rule object.Rule) bool {
	return !rule.ByNamespaceLabel || c.WasRead(Namespace, "")
}
