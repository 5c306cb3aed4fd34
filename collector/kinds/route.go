package kinds

import (
	"cmp"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	networkingGroup = "networking.k8s.io"
	gatewayGroup    = "gateway.networking.k8s.io"
)

// The kinds that lead requests to Services.
var (
	Ingress   = snapshot.GroupKind{Group: networkingGroup, Kind: "Ingress"}
	HTTPRoute = snapshot.GroupKind{Group: gatewayGroup, Kind: "HTTPRoute"}
)

var routeKinds = []*Kind{
	{GroupKind: Ingress, Resource: "ingresses", Versions: []string{"v1", "v1beta1"}, Connected: true, Behavior: route},
	{GroupKind: HTTPRoute, Resource: "httproutes", Versions: []string{"v1", "v1beta1"}, Optional: true, Connected: true, Behavior: route},
}

var route = typed[*object.Route]{
	edges: routeEdges, judge: judgeRoute,
	summarize: func(r *object.Route) Summary { return Summary{Type: r.Class, Hosts: r.Hosts} },
}

func routeEdges(c Cluster, r *object.Route) []snapshot.Edge {
	if r.Malformed != "" {
		return nil
	}
	var edges []snapshot.Edge
	for _, backend := range r.Backends {
		edge := needs(c, r.Ref(), snapshot.Routes, Service.Ref(cmp.Or(backend.Namespace, r.Namespace), backend.Name))
		edge.Port = backend.Port
		edges = append(edges, edge)
	}
	for _, secret := range r.TLSSecrets {
		edges = append(edges, needs(c, r.Ref(), snapshot.Uses, Secret.Ref(r.Namespace, secret)))
	}
	return edges
}

// judgeRoute names the first object that breaks a route, before anything that is the route's own fault.
func judgeRoute(c Cluster, r *object.Route) Judgement {
	own := judgeRouteStatus(c, r)
	for _, edge := range c.EdgesFrom(r.Ref()) {
		service := Get[*object.Service](c, edge.To)
		switch {
		case edge.Absent && edge.Type == snapshot.Routes:
			return brokenBy(edge.To, reasons.NoBackend, DoesNotExist(edge.To))
		case edge.Absent:
			return brokenBy(edge.To, reasons.MissingCertificate, DoesNotExist(edge.To))
		case service == nil:
		case c.Judge(edge.To).Reason == reasons.NoMatchingPods:
			return brokenBy(edge.To, reasons.NoBackend, "Service "+service.Name+" selects no pod")
		case !service.Offers(edge.Port) && own.Status != snapshot.Degraded:
			own = verdict(snapshot.Degraded, reasons.NoBackend, "Service "+service.Name+" has no port "+edge.Port)
		}
	}
	return own
}

func judgeRouteStatus(c Cluster, r *object.Route) Judgement {
	switch {
	case len(r.Backends) == 0 && !r.Answers:
		return verdict(snapshot.Degraded, reasons.NoBackend, "it names no backend")
	case r.Status == nil:
		return noStatus
	case r.GroupKind() == Ingress:
		return judgeAddress(c, &r.Meta, r.Status.LoadBalancer)
	case len(r.Status.Parents) == 0:
		return verdict(snapshot.Progressing, reasons.NoGateway, "no Gateway has accepted it")
	}
	for _, parent := range r.Status.Parents {
		for _, name := range []string{"Accepted", "ResolvedRefs"} {
			if condition := parent.Conditions.Get(name); condition.False() {
				return fromCondition(snapshot.Degraded, condition)
			}
		}
	}
	return healthy
}
