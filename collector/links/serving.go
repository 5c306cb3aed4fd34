package links

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// checkServing finds what keeps requests from getting from a Service to a workload behind it.
func (l *linker) checkServing(w *kinds.Workload) {
	for _, edge := range ofType(l.EdgesTo(w.Ref), snapshot.Selects) {
		if service := kinds.Get[*object.Service](l, edge.From); service != nil {
			edge.Fault = cmp.Or(l.noReadyPods(service, w), l.targetFault(service), l.closedToRoutes(service, w))
		}
	}
}

func serves(w *kinds.Workload) bool {
	if ready := w.Record.Ready; ready != nil {
		return *ready > 0
	}
	return !w.Dormant() && w.Record.Status != snapshot.Degraded
}

func (l *linker) noReadyPods(service *object.Service, w *kinds.Workload) *snapshot.Fault {
	// Some controllers start pods when a request comes. An autoscaler of Kubernetes' own does not.
	wakes := func(edge *snapshot.Edge) bool {
		return edge.Type == snapshot.Owns || edge.Type == snapshot.Scales && edge.From.Group != "autoscaling"
	}
	switch {
	case service.Spec.PublishNotReadyAddresses && !w.Dormant(), slices.ContainsFunc(l.Users(service.Ref()), serves):
		return nil
	case w.Record.Status == snapshot.Degraded:
		return fault(reasons.NoReadyPods, "none of its pods is ready", w.Ref)
	case !w.Dormant():
		return tentative(fault(reasons.NoReadyPods, "none of its pods is ready yet", w.Ref))
	case slices.ContainsFunc(l.EdgesTo(w.Ref), wakes):
		return tentative(fault(reasons.NoReadyPods, "it runs no pod", w.Ref))
	}
	return fault(reasons.NoReadyPods, "it runs no pod", w.Ref)
}

func (l *linker) targetFault(service *object.Service) *snapshot.Fault {
	port, certain := kinds.DeadEnd(l, service)
	if port == "" {
		return nil
	}
	found := fault(reasons.TargetPortMissing, "no container has the target port "+port, service.Ref())
	found.Tentative = !certain
	return found
}

// closedToRoutes is tentative, since a proxy on the host's network or outside the cluster may not be held to policies.
func (l *linker) closedToRoutes(service *object.Service, w *kinds.Workload) *snapshot.Fault {
	for _, route := range ofType(l.EdgesTo(service.Ref()), snapshot.Routes) {
		for _, offered := range service.Spec.Ports {
			if route.From.Namespace == "" || route.Port != offered.Port && route.Port != offered.Name {
				continue
			}
			if p := target(offered, w); p.number != 0 {
				if denying := l.denying(w, ingress, l.proxies(route.From), p); denying != nil {
					return tentative(fault(reasons.PolicyDenies, "no policy admits its route's requests on port "+strconv.Itoa(p.number), denying...))
				}
			}
		}
	}
	return nil
}

// proxies are the workloads that serve a route, where its class shows them.
func (l *linker) proxies(route snapshot.Ref) []*kinds.Workload {
	for _, edge := range ofType(l.EdgesFrom(route), snapshot.Uses) {
		if class := l.Get(edge.To); class != nil && edge.To.GroupKind() == kinds.IngressClass {
			return l.operatorsOf(class)
		}
	}
	return nil
}
