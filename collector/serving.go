package collector

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func (s *survey) addServices() {
	for _, service := range all[*object.Service](s, "Service") {
		var users []*workload
		selection := health.SelectsSome
		if len(service.Spec.Selector) > 0 && service.Spec.Type != "ExternalName" {
			users = s.selected(service.Namespace, object.Selector{MatchLabels: service.Spec.Selector}.Requirements(), true)
			if len(users) == 0 {
				users = s.asleepBehind(service)
			}
			awake := func(w *workload) bool { return !w.dormant() }
			switch {
			case len(users) == 0 && s.wasRead("Pod", service.Namespace):
				selection = health.SelectsNone
			case len(users) == 0 && len(s.workloads) > 0:
				selection = health.SelectsUnknown
			case len(users) > 0 && !slices.ContainsFunc(users, awake):
				selection = health.SelectsSuspended
			}
		}
		c := s.add(&service.Meta, s.evidence.Service(service, selection))
		c.users, c.record.Type = users, string(cmp.Or(service.Spec.Type, "ClusterIP"))
		hosts := []string{service.Spec.ExternalName}
		if service.Status != nil {
			for _, address := range service.Status.LoadBalancer.Ingress {
				hosts = append(hosts, cmp.Or(address.Hostname, address.IP))
			}
		}
		var ports []string
		for _, port := range atMost(maxHosts, service.Spec.Ports) {
			ports = append(ports, port.Port)
		}
		if c.record.Hosts = set(hosts); len(ports) > 0 {
			c.record.Summary = "ports " + strings.Join(ports, ", ")
		}
	}
}

// podOnlyLabels are those that controllers give to pods, and that no template shows.
var podOnlyLabels = []string{"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "rollouts-pod-template-hash"}

// asleepBehind finds the workloads scaled to zero whose pods a Service would select if they had any.
func (s *survey) asleepBehind(service *object.Service) []*workload {
	selector := maps.Clone(service.Spec.Selector)
	maps.DeleteFunc(selector, func(key, _ string) bool { return slices.Contains(podOnlyLabels, key) })
	pod := service.Spec.Selector[podOnlyLabels[0]]
	if len(selector) == 0 && pod == "" {
		return nil
	}
	candidates := s.selected(service.Namespace, object.Selector{MatchLabels: selector}.Requirements(), false)
	return slices.DeleteFunc(candidates, func(w *workload) bool {
		return !w.dormant() || pod != "" && !strings.HasPrefix(pod, w.record.Name+"-")
	})
}

func (s *survey) addRoutes() {
	for _, kind := range []string{"Ingress", "HTTPRoute"} {
		for _, route := range all[*object.Route](s, kind) {
			c := s.add(&route.Meta, s.evidence.Route(route))
			c.record.Type, c.record.Hosts = route.Class, route.Hosts
			if route.Odd != "" {
				continue
			}
			for _, backend := range route.Backends {
				s.followBackend(c, backend)
			}
			c.users = distinct(c.users)
			for _, secretName := range route.TLSSecrets {
				secret := s.refer(subject("Secret", route.Namespace, secretName))
				if secret.users = append(secret.users, c.users...); secret.absent() {
					c.blame(secret, "MissingCertificate", secret.record.Message)
				}
			}
		}
	}
}

func (s *survey) followBackend(route *connection, backend object.Backend) {
	namespace := cmp.Or(backend.Namespace, route.meta.Namespace)
	target := s.refer(subject("Service", namespace, backend.Name))
	route.users = append(route.users, target.users...)
	service := find[*object.Service](s, "Service", namespace, backend.Name)
	switch {
	case target.absent():
		route.blame(target, "NoBackend", target.record.Message)
	case target.record.Reason == "NoMatchingPods":
		route.blame(target, "NoBackend", "Service "+backend.Name+" selects no pod")
	case service != nil && !offers(service, backend.Port) && route.record.Status != snapshot.Degraded:
		route.record.Verdict = snapshot.Verdict{Status: snapshot.Degraded, Reason: "NoBackend", Message: "Service " + backend.Name + " has no port " + backend.Port}
	}
}

func offers(service *object.Service, port string) bool {
	for _, offered := range service.Spec.Ports {
		if offered.Name == port || offered.Port == port {
			return true
		}
	}
	return port == "" || len(service.Spec.Ports) == 0 || service.Spec.Type == "ExternalName" || service.Odd != ""
}

// blame marks a route as broken by another connected object. The first one found is named.
func (c *connection) blame(cause *connection, reason, message string) {
	if c.record.Cause != "" {
		return
	}
	c.record.Verdict = snapshot.Verdict{Status: snapshot.Degraded, Reason: reason, Message: message}
	c.record.Cause = cause.meta.Kind + "/" + cause.meta.Name
}
