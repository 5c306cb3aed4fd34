package object

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Route is an Ingress, of any version, or a route of the Gateway API.
type Route struct {
	Meta   `json:"metadata"`
	Status *struct {
		LoadBalancer LoadBalancer
		Parents      []ParentStatus
	}
	Class             string       `json:"-"`
	Hosts, TLSSecrets []string     `json:"-"`
	Backends          []Backend    `json:"-"`
	Parents           []GroupedRef `json:"-"`
	// Answers is true if some rule is served by other means than a Service, such as a redirect.
	Answers bool `json:"-"`

	// Spec is empty once the object is decoded.
	Spec routeSpec
}

// ParentStatus is what one parent's controller says of a route.
type ParentStatus struct {
	Conditions []struct {
		Condition
		ObservedGeneration int
	}
}

// Generation is the latest of the route's that the controller has seen, or 0.
func (p ParentStatus) Generation() int {
	latest := 0
	for _, condition := range p.Conditions {
		latest = max(latest, condition.ObservedGeneration)
	}
	return latest
}

// GroupedRef is how the Gateway API names an object. The field that holds it gives the defaults.
type GroupedRef struct {
	Group                 *string
	Kind, Namespace, Name string
}

// Resolve fills in the defaults.
func (r GroupedRef) Resolve(kind snapshot.GroupKind, namespace string) snapshot.Ref {
	return snapshot.Ref{Group: *cmp.Or(r.Group, &kind.Group), Kind: cmp.Or(r.Kind, kind.Kind), Namespace: cmp.Or(r.Namespace, namespace), Name: r.Name}
}

// Backend is a Service that a route sends to. Namespace is empty for the route's own.
type Backend struct {
	Namespace, Name, Port string
	// Match has the requests that go there, each as host/path-prefix. The host is * for any.
	Match []string
	// Drained is true for a weight of zero.
	Drained bool
}

type routeSpec struct {
	IngressClassName        string
	Hostnames               []string
	ParentRefs              []GroupedRef
	DefaultBackend, Backend *ingressBackend
	TLS                     []struct{ SecretName string }
	Rules                   []routeRule
}

type routeRule struct {
	Host string
	HTTP struct {
		Paths []struct {
			Path    URL
			Backend *ingressBackend
		}
	}
	Matches []struct {
		Path struct{ Value URL }
	}
	BackendRefs []struct {
		GroupedRef
		Port   string
		Weight *int
	}
	Filters Count
}

type ingressBackend struct {
	ServiceName, ServicePort string
	Service                  struct {
		Name string
		Port struct{ Name, Number string }
	}
}

// answeringAnnotations end the names of those by which an ingress controller answers for itself.
var answeringAnnotations = []string{"/permanent-redirect", "/temporal-redirect", "/server-snippet", "/mergeable-ingress-type"}

// Reduce implements Reducer.
func (r *Route) Reduce(d *Decoder) {
	spec := r.Spec
	r.Class, r.Hosts, r.Parents, r.Spec = spec.IngressClassName, spec.Hostnames, spec.ParentRefs, routeSpec{}
	r.addIngressBackend(d, cmp.Or(spec.DefaultBackend, spec.Backend), match("", ""))
	for _, rule := range spec.Rules {
		if rule.Host != "" {
			r.Hosts = append(r.Hosts, rule.Host)
		}
		for _, path := range rule.HTTP.Paths {
			r.addIngressBackend(d, path.Backend, match(rule.Host, path.Path))
		}
		r.addGatewayRule(rule, spec.Hostnames)
	}
	for name := range r.AllAnnotations {
		r.Answers = r.Answers || slices.ContainsFunc(answeringAnnotations, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	}
	for _, tls := range spec.TLS {
		if tls.SecretName != "" {
			r.TLSSecrets = append(r.TLSSecrets, tls.SecretName)
		}
	}
	slices.Sort(r.Hosts)
	r.Hosts = slices.Compact(r.Hosts)
}

func match(host string, path URL) string {
	return cmp.Or(host, "*") + "/" + strings.TrimPrefix(string(path), "/")
}

func (r *Route) addGatewayRule(rule routeRule, hosts []string) {
	const maxMatches = 64 // of hosts, and of paths: the API allows no more
	if len(hosts) == 0 {
		hosts = []string{""}
	}
	var matches []string
	for _, host := range hosts[:min(len(hosts), maxMatches)] {
		if len(rule.Matches) == 0 {
			matches = append(matches, match(host, ""))
		}
		for _, m := range rule.Matches[:min(len(rule.Matches), maxMatches)] {
			matches = append(matches, match(host, m.Path.Value))
		}
	}
	r.Answers = r.Answers || rule.Filters > 0
	service := snapshot.GroupKind{Kind: "Service"}
	for _, ref := range rule.BackendRefs {
		if to := ref.Resolve(service, ""); to.Kind != service.Kind || to.Group != "" && to.Group != "core" {
			r.Answers = true
			continue
		}
		r.Backends = append(r.Backends, Backend{ref.Namespace, ref.Name, ref.Port, matches, ref.Weight != nil && *ref.Weight == 0})
	}
}

func (r *Route) addIngressBackend(d *Decoder, b *ingressBackend, match string) {
	if b == nil {
		return
	}
	backend := Backend{Name: cmp.Or(b.Service.Name, b.ServiceName), Port: cmp.Or(b.Service.Port.Name, b.Service.Port.Number, b.ServicePort), Match: []string{match}}
	switch {
	case backend.Name == "":
		r.Answers = true
	case backend.Port == "use-annotation": // AWS's controller takes this to mean that the name is of an action
		r.addAction(d, backend)
	default:
		r.Backends = append(r.Backends, backend)
	}
}

// addAction adds the Services that an action of AWS's load balancer controller forwards to.
func (r *Route) addAction(d *Decoder, named Backend) {
	var action struct {
		ForwardConfig struct {
			TargetGroups []struct {
				ServiceName, ServicePort string
				Weight                   *int
			}
		}
	}
	readable := d.Fits([]byte(r.AllAnnotations["alb.ingress.kubernetes.io/actions."+named.Name]), &action)
	r.Answers = r.Answers || !readable || len(action.ForwardConfig.TargetGroups) == 0
	for _, group := range action.ForwardConfig.TargetGroups {
		if group.ServiceName == "" { // a target group by its ARN
			r.Answers = true
			continue
		}
		r.Backends = append(r.Backends, Backend{Name: group.ServiceName, Port: group.ServicePort, Match: named.Match, Drained: group.Weight != nil && *group.Weight == 0})
	}
}
