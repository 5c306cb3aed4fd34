package object

import (
	"cmp"
	"slices"
	"strings"
)

// LoadBalancer is where a Service or Ingress is reached from outside.
type LoadBalancer struct {
	Ingress []struct{ Hostname, IP string }
}

// Service is a Service.
type Service struct {
	Meta `json:"metadata"`
	Spec struct {
		Type         Word
		ExternalName string
		ExternalIPs  []string
		Selector     map[string]string
		Ports        []struct{ Name, Port string }
	}
	Status *struct{ LoadBalancer LoadBalancer }
}

// Selects reports whether the Service finds its endpoints by a selector.
func (s *Service) Selects() bool { return len(s.Spec.Selector) > 0 && s.Spec.Type != "ExternalName" }

// Offers reports whether the Service has, or may have, a port of that name or number.
func (s *Service) Offers(port string) bool {
	for _, offered := range s.Spec.Ports {
		if offered.Name == port || offered.Port == port {
			return true
		}
	}
	return port == "" || len(s.Spec.Ports) == 0 || s.Spec.Type == "ExternalName" || s.Malformed != ""
}

// Route is an Ingress, of any version, or an HTTPRoute.
type Route struct {
	Meta   `json:"metadata"`
	Status *struct {
		LoadBalancer LoadBalancer
		Parents      []struct{ Conditions Conditions }
	}
	Class             string    `json:"-"`
	Hosts, TLSSecrets []string  `json:"-"`
	Backends          []Backend `json:"-"`
	// Answers is true if some rule is served by other means than a Service, such as a redirect.
	Answers bool `json:"-"`

	// Spec is empty once the object is decoded.
	Spec routeSpec
}

// Backend is a Service that a route sends to. Namespace is empty for the route's own.
type Backend struct{ Namespace, Name, Port string }

type routeSpec struct {
	IngressClassName        string
	Hostnames               []string
	DefaultBackend, Backend *ingressBackend
	TLS                     []struct{ SecretName string }
	Rules                   []struct {
		Host string
		HTTP struct {
			Paths []struct{ Backend *ingressBackend }
		}
		BackendRefs []struct{ Kind, Namespace, Name, Port string }
		Filters     Count
	}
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
func (r *Route) Reduce(*Decoder) {
	spec := r.Spec
	r.Class, r.Hosts, r.Spec = spec.IngressClassName, spec.Hostnames, routeSpec{}
	r.addIngressBackend(cmp.Or(spec.DefaultBackend, spec.Backend))
	for _, rule := range spec.Rules {
		if rule.Host != "" {
			r.Hosts = append(r.Hosts, rule.Host)
		}
		for _, path := range rule.HTTP.Paths {
			r.addIngressBackend(path.Backend)
		}
		r.Answers = r.Answers || rule.Filters > 0
		for _, ref := range rule.BackendRefs {
			if cmp.Or(ref.Kind, "Service") == "Service" {
				r.Backends = append(r.Backends, Backend{ref.Namespace, ref.Name, ref.Port})
			} else {
				r.Answers = true
			}
		}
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

func (r *Route) addIngressBackend(b *ingressBackend) {
	if b == nil {
		return
	}
	backend := Backend{Name: cmp.Or(b.Service.Name, b.ServiceName), Port: cmp.Or(b.Service.Port.Name, b.Service.Port.Number, b.ServicePort)}
	// AWS's controller takes this port to mean that the name is of an action, not of a Service.
	if backend.Name == "" || backend.Port == "use-annotation" {
		r.Answers = true
		return
	}
	r.Backends = append(r.Backends, backend)
}
