package links

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

type direction bool

const (
	ingress direction = false
	egress  direction = true
)

// port is a pod's.
type port struct {
	number   int
	protocol string
}

// target is the pod's port that a Service's port forwards to. Its number is 0 if the pod has no port of that name.
func target(p object.ServicePort, w *kinds.Workload) port {
	return port{numberOf(cmp.Or(p.TargetPort, p.Port), w), cmp.Or(p.Protocol, "TCP")}
}

func numberOf(nameOrNumber string, w *kinds.Workload) int {
	if number, err := strconv.Atoi(nameOrNumber); err == nil {
		return number
	}
	return w.Template.NamedPorts[nameOrNumber]
}

// policyFault is nil if the caller can reach any workload behind the Service on the port, or with none given on any.
func (l *linker) policyFault(caller *kinds.Workload, service *object.Service, asked string) *snapshot.Fault {
	var found *snapshot.Fault
	// A policy rightly leaves out a port that no container has.
	deadEnd, _ := kinds.DeadEnd(l, service)
	for _, callee := range l.Users(service.Ref()) {
		for _, offered := range service.Spec.Ports {
			if asked != "" && offered.Port != asked {
				continue
			}
			p := target(offered, callee)
			denying := slices.Concat(l.denying(caller, egress, []*kinds.Workload{callee}, p), l.denying(callee, ingress, []*kinds.Workload{caller}, p))
			if len(denying) == 0 || p.number == 0 || strconv.Itoa(p.number) == deadEnd {
				return nil
			}
			found = cmp.Or(found, fault(reasons.PolicyDenies, "no policy admits "+caller.Ref.Name+" to "+service.Ref().ID()+" on port "+strconv.Itoa(p.number), denying...))
		}
	}
	return found
}

// denying returns the policies that isolate a workload, if none of them admits any of the peers. With no
// peers given, a rule for the port is enough. It is nil where that cannot be told, as beside Cilium's or Calico's policies.
func (l *linker) denying(w *kinds.Workload, d direction, peers []*kinds.Workload, p port) []snapshot.Ref {
	onHost := func(w *kinds.Workload) bool { return w.Template.HostNetwork }
	var isolating []snapshot.Ref
	for _, edge := range l.EdgesTo(w.Ref) {
		policy := kinds.Get[*object.Policy](l, edge.From)
		if policy == nil {
			continue
		}
		if policy.GroupKind() != kinds.NetworkPolicy || onHost(w) || slices.ContainsFunc(peers, onHost) {
			return nil
		}
		rules, isolates := policy.Ingress, policy.Rules[0].Ingress
		if d == egress {
			rules, isolates = policy.Egress, policy.Rules[0].Egress
		}
		if !isolates {
			continue
		}
		if slices.ContainsFunc(rules, func(rule object.Allowance) bool { return l.admits(rule, w, d, peers, p) }) {
			return nil
		}
		isolating = append(isolating, edge.From)
	}
	if !l.PoliciesKnown(w.Ref.Namespace) {
		return nil
	}
	return isolating
}

func (l *linker) admits(rule object.Allowance, w *kinds.Workload, d direction, peers []*kinds.Workload, p port) bool {
	listeners, allowed := []*kinds.Workload{w}, rule.From
	if d == egress {
		listeners, allowed = peers, rule.To
	}
	covers := func(ports object.PolicyPort) bool {
		low, err := strconv.Atoi(ports.Port)
		named := func(listener *kinds.Workload) bool { return listener.Template.NamedPorts[ports.Port] == p.number }
		return cmp.Or(ports.Protocol, "TCP") == p.protocol && (ports.Port == "" ||
			err == nil && low <= p.number && p.number <= max(low, ports.EndPort) || err != nil && (listeners == nil || slices.ContainsFunc(listeners, named)))
	}
	if len(rule.Ports) > 0 && !slices.ContainsFunc(rule.Ports, covers) {
		return false
	}
	return len(allowed) == 0 || len(peers) == 0 || slices.ContainsFunc(allowed, func(peer object.Peer) bool {
		return slices.ContainsFunc(peers, func(other *kinds.Workload) bool { return l.matches(peer, w.Ref.Namespace, other) })
	})
}

// sharedAddresses is the range that some providers give to pods.
var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

// matches is true also where it may be: whether a block of addresses covers pods is up to the network plugin.
func (l *linker) matches(peer object.Peer, namespace string, w *kinds.Workload) bool {
	if block := peer.IPBlock; block != nil {
		prefix, err := netip.ParsePrefix(block.CIDR)
		return err != nil || prefix.Bits() == 0 && len(block.Except) < 2 || prefix.Addr().IsPrivate() || prefix.Addr().IsLinkLocalUnicast() || sharedAddresses.Contains(prefix.Addr())
	}
	inNamespace := namespace == w.Ref.Namespace
	if peer.NamespaceSelector != nil {
		inNamespace = !l.WasRead(kinds.Namespace, "") || peer.NamespaceSelector.Compile().Matches(l.NamespaceLabels(w.Ref.Namespace))
	}
	return inNamespace && (peer.PodSelector == nil || peer.PodSelector.Compile().Matches(w.PodLabels))
}
