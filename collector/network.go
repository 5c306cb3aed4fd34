package collector

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const maxPolicies = 10

var policyKinds = []string{
	"NetworkPolicy", "CiliumNetworkPolicy", "CiliumClusterwideNetworkPolicy", "CalicoNetworkPolicy", "CalicoGlobalNetworkPolicy",
}

// cover is what the policies that select a workload add up to.
type cover struct {
	policies        []string
	ingress, egress bool
}

// applyNetworkPolicies says of each workload what is certain. Policies only ever add, so one that
// selects the pods settles the matter, while "none does" needs every policy to have been read.
func (s *survey) applyNetworkPolicies() {
	covers := map[*workload]cover{}
	for _, kind := range policyKinds {
		for _, policy := range all[*object.Policy](s, kind) {
			s.applyPolicy(policy, covers)
		}
	}
	for _, w := range s.workloads {
		namespace, c := w.record.Namespace, covers[w]
		certain := s.wasRead("NetworkPolicy", namespace) && w.meta.Odd == "" && !slices.ContainsFunc(policyKinds, func(kind string) bool {
			return s.hasGap(kind, namespace) || s.opaquePolicies[scope{kind, namespace}] || s.opaquePolicies[scope{kind, ""}]
		})
		w.record.Network = snapshot.Network{Selected: known(len(c.policies) > 0, certain), Policies: c.policies}
		// What a policy does to a pod on the host's network is up to the network plugin.
		if !w.template.HostNetwork || len(c.policies) == 0 {
			w.record.Network.IngressIsolated, w.record.Network.EgressIsolated = known(c.ingress, certain), known(c.egress, certain)
		}
	}
}

func (s *survey) applyPolicy(policy *object.Policy, covers map[*workload]cover) {
	title := policy.Name
	if policy.Kind != "NetworkPolicy" {
		title = policy.Kind + "/" + policy.Name
	}
	byNamespaceLabel := func(term object.Requirement) bool { return strings.HasPrefix(term.Key, object.NamespaceLabelKeys) }
	if policy.Opaque {
		s.opaquePolicies[scope{policy.Kind, policy.Namespace}] = true
	}
	for _, rule := range policy.Rules {
		if !s.wasRead("Namespace", "") && slices.ContainsFunc(rule.Terms, byNamespaceLabel) {
			s.opaquePolicies[scope{policy.Kind, policy.Namespace}] = true
			continue
		}
		for _, w := range s.selected(policy.Namespace, rule.Terms, false) {
			c := covers[w]
			c.ingress, c.egress = c.ingress || rule.Ingress, c.egress || rule.Egress
			if len(c.policies) < maxPolicies && !slices.Contains(c.policies, title) {
				c.policies = append(c.policies, title)
			}
			covers[w] = c
		}
	}
}
