package links

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/address"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// MaxCalls is how many addresses of one workload become edges.
const MaxCalls = 100

// findServices indexes the Services by address, and makes each namespace depend on cluster DNS.
func (l *linker) findServices() {
	l.servicesByIP = map[string]snapshot.Ref{}
	for _, obj := range l.List(kinds.Service) {
		service := obj.(*object.Service)
		l.servicesByIP[service.Spec.ClusterIP] = service.Ref()
		labelled := service.Namespace == "kube-system" && service.Labels.Get("k8s-app") == "kube-dns"
		if !service.Headless() && (labelled && l.dns.Name != "kube-dns" || service.Namespace == "openshift-dns" && service.Name == "dns-default") {
			l.dns = service.Ref()
		}
	}
	if l.dns.Name == "" {
		return
	}
	for _, namespace := range l.Namespaces() {
		l.AddEdge(snapshot.Edge{Type: snapshot.Calls, From: kinds.Namespace.Ref("", namespace), To: l.dns})
	}
	for _, server := range l.Users(l.dns) {
		for _, need := range server.Needs() {
			if config := kinds.Get[*object.Config](l, need.In(l.dns.Namespace)); config != nil && config.Corefile != nil {
				l.corefile, l.corefileIn = config.Corefile, config.Ref()
			}
		}
	}
}

// call is an address, and the object whose value holds it.
type call struct {
	address.Address
	origin snapshot.Ref
}

func (l *linker) calls(w *kinds.Workload) []call {
	var calls []call
	for _, a := range w.Template.Addresses {
		calls = append(calls, call{a, w.Ref})
	}
	for _, need := range w.Template.Needs {
		config := kinds.Get[*object.Config](l, need.In(w.Ref.Namespace))
		if config == nil {
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(config.Addresses)) {
			for _, a := range config.Addresses[key] {
				if need.Key == "" || need.Key == key && !underSecretName(w, need) {
					calls = append(calls, call{a, config.Ref()})
				}
			}
		}
	}
	return calls
}

// underSecretName reports whether a ConfigMap's key is read into a variable whose name looks secret.
func underSecretName(w *kinds.Workload, need object.Need) bool {
	return slices.ContainsFunc(w.Template.Containers, func(c snapshot.Container) bool {
		return slices.ContainsFunc(c.Env, func(env snapshot.Setting) bool {
			return env.From == need.Kind+"/"+need.Name+"/"+need.Key && redact.SecretName(env.Name)
		})
	})
}

func (l *linker) linkCalls(w *kinds.Workload) {
	linked := 0
	for _, c := range l.calls(w) {
		to, byIP := l.servicesByIP[c.Name]
		if !byIP {
			to = kinds.Service.Ref(cmp.Or(c.Namespace, w.Ref.Namespace), c.Name)
		}
		service := kinds.Get[*object.Service](l, to)
		// A workload names its own Service to tell others where it is, or to find its peers.
		if service == nil && !c.Certain || slices.Contains(l.Users(to), w) || linked == MaxCalls {
			continue
		}
		linked++
		edge := snapshot.Edge{Type: snapshot.Calls, From: w.Ref, To: to, Port: c.Port, Absent: kinds.Absent(l, to) && !w.Dormant()}
		var found *snapshot.Fault
		if service != nil && !w.Dormant() {
			if !byIP {
				found = l.lookupFault(w, to)
			}
			found = cmp.Or(found, portFault(service, c), l.policyFault(w, service, c.Port))
		}
		// Workloads that share a list of addresses seldom each use them all.
		if found != nil && c.origin != w.Ref && found.Reason != reasons.DNSMisrouted && len(l.Users(c.origin)) > 1 {
			found.Tentative = true
		}
		l.blame(edge, found)
	}
}

// portFault leaves out a headless Service, whose callers reach any port of its pods.
func portFault(service *object.Service, c call) *snapshot.Fault {
	if service.Headless() || service.Offers(c.Port) {
		return nil
	}
	var offered []string
	for _, port := range service.Spec.Ports[:min(len(service.Spec.Ports), maxCulprits)] {
		offered = append(offered, port.Port)
	}
	return fault(reasons.PortNotOffered, "port "+c.Port+" of "+service.Ref().ID()+" is called, which has only "+strings.Join(offered, ", "), c.origin)
}

// lookupFault says why a workload cannot turn a Service's name into its address.
func (l *linker) lookupFault(w *kinds.Workload, service snapshot.Ref) *snapshot.Fault {
	dns, unresolved := w.Template.DNS, "cannot resolve "+service.ID()
	namesCluster := func(server string) bool {
		return l.servicesByIP[server].Name != "" || strings.HasPrefix(server, "169.254.")
	}
	switch {
	case dns.DNSPolicy == "Default":
		return fault(reasons.NoClusterDNS, "pods that use their node's resolver "+unresolved, w.Ref)
	case w.Template.HostNetwork && cmp.Or(dns.DNSPolicy, "ClusterFirst") == "ClusterFirst":
		return fault(reasons.NoClusterDNS, "pods on the host's network "+unresolved+" without dnsPolicy ClusterFirstWithHostNet", w.Ref)
	case dns.DNSPolicy == "None" && l.dns.Name != "" && !slices.ContainsFunc(dns.DNSConfig.Nameservers, namesCluster):
		return fault(reasons.NoClusterDNS, "its name servers are not the cluster's, and may not resolve "+service.ID(), w.Ref)
	case l.corefile != nil && l.corefile.Diverts(service.Name, service.Namespace):
		return fault(reasons.DNSMisrouted, "cluster DNS does not answer for "+service.ID()+" from the cluster's records", l.corefileIn)
	}
	if denying := l.denying(w, egress, l.Users(l.dns), port{53, "UDP"}); denying != nil {
		return fault(reasons.PolicyDenies, "no policy lets "+w.Ref.Name+" reach cluster DNS", denying...)
	}
	return nil
}
