package kinds

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const networkingGroup = "networking.k8s.io"

// The kinds of the Ingress API.
var (
	Ingress      = snapshot.GroupKind{Group: networkingGroup, Kind: "Ingress"}
	IngressClass = snapshot.GroupKind{Group: networkingGroup, Kind: "IngressClass"}
)

var ingressKinds = []*Kind{
	{
		GroupKind: Ingress, Resource: "ingresses", Versions: []string{"v1", "v1beta1"}, Connected: true,
		Behavior: typed[*object.Route]{edges: ingressEdges, judge: judgeIngress, summarize: summarizeRoute},
	},
	{GroupKind: IngressClass, Resource: "ingressclasses", Versions: v1, ClusterScoped: true, Behavior: typed[*ingressClass]{}},
}

type ingressClass struct {
	object.Meta `json:"metadata"`
	Spec        struct{ Controller string }
}

func summarizeRoute(r *object.Route) Summary { return Summary{Type: r.Class, Hosts: r.Hosts} }

func backendEdges(c Cluster, r *object.Route) []snapshot.Edge {
	var edges []snapshot.Edge
	for _, backend := range r.Backends {
		edge := needs(c, r.Ref(), snapshot.Routes, Service.Ref(cmp.Or(backend.Namespace, r.Namespace), backend.Name))
		edge.Port, edge.Match = backend.Port, slices.Clone(backend.Match)
		edges = append(edges, edge)
	}
	return edges
}

func ingressEdges(c Cluster, r *object.Route) []snapshot.Edge {
	if r.Malformed != "" {
		return nil
	}
	edges := backendEdges(c, r)
	for _, secret := range r.TLSSecrets {
		edges = append(edges, needs(c, r.Ref(), snapshot.Uses, Secret.Ref(r.Namespace, secret)))
	}
	class := needs(c, r.Ref(), snapshot.Uses, IngressClass.Ref("", r.Class))
	class.Absent = class.Absent && !addressed(r) // some controllers take a class by its name alone
	return append(edges, class)
}

func addressed(r *object.Route) bool {
	return r.Status != nil && len(r.Status.LoadBalancer.Ingress) > 0
}

// judgeRoute weighs what a route's backends show against what its status says.
func judgeRoute(c Cluster, r *object.Route, status Judgement) Judgement {
	if len(r.Backends) == 0 && !r.Answers {
		status = verdict(snapshot.Degraded, reasons.NoBackend, "it names no backend")
	}
	switch fault := brokenBackend(c, r.Ref()); {
	case fault.Cause.Name != "", fault.Status == snapshot.Degraded && status.Status != snapshot.Degraded:
		return fault
	case fault.Status == snapshot.Suspended && status.Status == snapshot.Healthy && !r.Answers:
		return fault
	}
	return status
}

func judgeIngress(c Cluster, r *object.Route) Judgement {
	switch class := IngressClass.Ref("", r.Class); {
	case r.Class != "" && !addressed(r) && Absent(c, class):
		return judgeRoute(c, r, verdict(snapshot.Degraded, reasons.MissingIngressClass, DoesNotExist(class)))
	case r.Status == nil:
		return judgeRoute(c, r, noStatus)
	}
	return judgeRoute(c, r, judgeAddress(c, &r.Meta, r.Status.LoadBalancer, addressed(r) || expectsAddress(c, r)))
}

// cloudControllers make a load balancer for each Ingress. They go by the name of the controller, or of its usual class.
var cloudControllers = []string{"ingress.k8s.aws/alb", "eks.amazonaws.com/alb", "azure/application-gateway", "alb", "gce", "gce-internal"}

// expectsAddress reports whether the Ingress's controller is known to publish addresses. Many serve without ever doing so.
func expectsAddress(c Cluster, r *object.Route) bool {
	controller := r.Class
	if class := Get[*ingressClass](c, IngressClass.Ref("", r.Class)); class != nil {
		controller = class.Spec.Controller
	}
	return slices.Contains(cloudControllers, controller) || r.Class != "" && slices.ContainsFunc(c.List(Ingress), func(other object.Object) bool {
		return other.(*object.Route).Class == r.Class && addressed(other.(*object.Route))
	})
}
