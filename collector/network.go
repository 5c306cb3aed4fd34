package collector

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const maxPolicies = 10

func (s *survey) findOpaquePolicies() {
	unevaluable := func(rule object.Rule) bool { return !kinds.Evaluable(s, rule) }
	for _, kind := range kinds.NetworkPolicies {
		for _, policy := range all[*object.Policy](s, kind.GroupKind) {
			if policy.Opaque || slices.ContainsFunc(policy.Rules, unevaluable) {
				s.opaquePolicies[scope{kind.GroupKind, policy.Namespace}] = true
			}
		}
	}
}

// PoliciesKnown implements links.Cluster.
func (s *survey) PoliciesKnown(namespace string) bool {
	return s.WasRead(kinds.NetworkPolicy, namespace) && !slices.ContainsFunc(kinds.NetworkPolicies, func(kind *kinds.Kind) bool {
		return s.hasGap(kind.GroupKind, namespace) || s.opaquePolicies[scope{kind.GroupKind, namespace}] || s.opaquePolicies[scope{kind.GroupKind, ""}]
	})
}

// describeNetwork says of a workload what is certain. Policies only ever add, so one that selects
// the pods settles the matter, while "none does" needs every policy to have been read.
func (s *survey) describeNetwork(w *workload) {
	var titles []string
	var ingress, egress bool
	for _, edge := range s.EdgesTo(w.Ref) {
		policy := kinds.Get[*object.Policy](s, edge.From)
		if policy == nil || edge.Type != snapshot.Governs {
			continue
		}
		for _, rule := range policy.Rules {
			if kinds.Applies(s, rule, w) {
				ingress, egress = ingress || rule.Ingress, egress || rule.Egress
			}
		}
		titles = append(titles, strings.TrimPrefix(s.kinds[policy.GroupKind()].ID()+"/"+policy.Name, "NetworkPolicy/"))
	}
	certain := s.PoliciesKnown(w.Ref.Namespace) && w.Meta.Malformed == ""
	w.Record.Network = snapshot.Network{Selected: known(len(titles) > 0, certain), Policies: atMost(maxPolicies, titles)}
	// What a policy does to a pod on the host's network is up to the network plugin.
	if !w.Template.HostNetwork || len(titles) == 0 {
		w.Record.Network.IngressIsolated, w.Record.Network.EgressIsolated = known(ingress, certain), known(egress, certain)
	}
}
