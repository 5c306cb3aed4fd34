package kinds

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const gatewayGroup = "gateway.networking.k8s.io"

// The kinds of the Gateway API that others name.
var (
	Gateway      = snapshot.GroupKind{Group: gatewayGroup, Kind: "Gateway"}
	GatewayClass = snapshot.GroupKind{Group: gatewayGroup, Kind: "GatewayClass"}
	HTTPRoute    = snapshot.GroupKind{Group: gatewayGroup, Kind: "HTTPRoute"}
)

var gatewayVersions = []string{"v1", "v1beta1", "v1alpha3", "v1alpha2"}

var gatewayKinds = []*Kind{
	{
		GroupKind: Gateway, Resource: "gateways", Versions: gatewayVersions, Optional: true, UsesRules: true,
		Behavior: typed[*gateway]{edges: gatewayEdges, judge: judgeGateway, summarize: summarizeGateway},
	},
	{GroupKind: GatewayClass, Resource: "gatewayclasses", Versions: gatewayVersions, ClusterScoped: true, Optional: true, UsesRules: true, Behavior: typed[*object.Plain]{}},
	gatewayRoute("HTTPRoute"), gatewayRoute("GRPCRoute"), gatewayRoute("TLSRoute"), gatewayRoute("TCPRoute"), gatewayRoute("UDPRoute"),
}

func gatewayRoute(kind string) *Kind {
	return &Kind{
		GroupKind: snapshot.GroupKind{Group: gatewayGroup, Kind: kind}, Resource: strings.ToLower(kind) + "s", Versions: gatewayVersions,
		Optional: true, Connected: kind == HTTPRoute.Kind,
		Behavior: typed[*object.Route]{edges: gatewayRouteEdges, judge: judgeGatewayRoute, summarize: summarizeRoute},
	}
}

type gateway struct {
	object.Meta `json:"metadata"`
	Spec        struct {
		GatewayClassName string
		Listeners        []struct {
			Hostname string
			TLS      struct{ CertificateRefs []object.GroupedRef }
		}
	}
}

func gatewayEdges(c Cluster, g *gateway) []snapshot.Edge {
	edges := []snapshot.Edge{needs(c, g.Ref(), snapshot.Uses, GatewayClass.Ref("", g.Spec.GatewayClassName))}
	for _, listener := range g.Spec.Listeners {
		for _, certificate := range listener.TLS.CertificateRefs {
			edges = append(edges, needs(c, g.Ref(), snapshot.Uses, certificate.Resolve(Secret, g.Namespace)))
		}
	}
	return edges
}

// judgeGateway leaves to the health rule a Gateway whose class and certificates are in order.
func judgeGateway(c Cluster, g *gateway) Judgement {
	if class := GatewayClass.Ref("", g.Spec.GatewayClassName); class.Name != "" && Absent(c, class) {
		return verdict(snapshot.Degraded, reasons.MissingGatewayClass, DoesNotExist(class))
	}
	return brokenBackend(c, g.Ref())
}

func summarizeGateway(g *gateway) Summary {
	var summary Summary
	for _, listener := range g.Spec.Listeners {
		summary.Hosts = append(summary.Hosts, listener.Hostname)
	}
	return summary
}

// gatewaysOf leaves out the other parents, such as a Service in a mesh.
func gatewaysOf(r *object.Route) []snapshot.Ref {
	var gateways []snapshot.Ref
	for _, parent := range r.Parents {
		if ref := parent.Resolve(Gateway, r.Namespace); ref.GroupKind() == Gateway {
			gateways = append(gateways, ref)
		}
	}
	return gateways
}

func gatewayRouteEdges(c Cluster, r *object.Route) []snapshot.Edge {
	if r.Malformed != "" {
		return nil
	}
	edges := backendEdges(c, r)
	for _, parent := range gatewaysOf(r) {
		edges = append(edges, snapshot.Edge{Type: snapshot.Routes, From: parent, To: r.Ref()})
	}
	return edges
}

func judgeGatewayRoute(c Cluster, r *object.Route) Judgement {
	return judgeRoute(c, r, judgeAttachment(c, r))
}

func judgeAttachment(c Cluster, r *object.Route) Judgement {
	gateways := gatewaysOf(r)
	switch {
	// A route keeps the status that its Gateway gave it before it was deleted.
	case len(gateways) > 0 && len(gateways) == len(r.Parents) && !slices.ContainsFunc(gateways, func(g snapshot.Ref) bool { return !Absent(c, g) }):
		return verdict(snapshot.Degraded, reasons.NoGateway, DoesNotExist(gateways[0]))
	case r.Status == nil:
		return noStatus
	case len(r.Status.Parents) == 0 && len(gateways) > 0 && c.Evidence().Older(r.Created, addressGrace):
		return verdict(snapshot.Degraded, reasons.NoGateway, "no Gateway has accepted it").since(r.Created)
	case len(r.Status.Parents) == 0:
		return verdict(snapshot.Progressing, reasons.NoGateway, "no Gateway has accepted it")
	}
	// A controller that has lost the route never takes its entry out.
	newest := 0
	for _, parent := range r.Status.Parents {
		newest = max(newest, parent.Generation())
	}
	j := healthy
	for _, parent := range r.Status.Parents {
		for _, condition := range parent.Conditions {
			switch {
			case !condition.False() || 0 < parent.Generation() && parent.Generation() < newest:
			case condition.Type == "Accepted" || condition.Type == "ResolvedRefs":
				return fromCondition(snapshot.Degraded, condition.Condition)
			case condition.Type == "Programmed":
				j = fromCondition(snapshot.Progressing, condition.Condition)
			}
		}
	}
	return j
}
