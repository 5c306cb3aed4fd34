package kinds

import (
	"slices"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// backendFault says why the Service at the end of a routes edge cannot answer. It has no status if
// the Service can, or may.
func backendFault(c Cluster, edge *snapshot.Edge) Judgement {
	service := Get[*object.Service](c, edge.To)
	switch {
	case edge.To.GroupKind() != Service:
		return Judgement{}
	case Absent(c, edge.To):
		return brokenBy(edge.To, reasons.NoBackend, DoesNotExist(edge.To))
	case service == nil:
		return Judgement{}
	}
	title := "Service " + service.Name
	switch judged := c.Judge(edge.To); {
	case judged.Status == snapshot.Degraded && judged.Reason == reasons.NoMatchingPods:
		return brokenBy(edge.To, reasons.NoBackend, title+" selects no pod")
	case judged.Status == snapshot.Degraded && judged.Reason == reasons.NoEndpoints:
		return brokenBy(edge.To, reasons.NoBackend, title+" has no endpoints")
	case !service.Offers(edge.Port):
		return verdict(snapshot.Degraded, reasons.NoBackend, title+" has no port "+edge.Port)
	case judged.Status == snapshot.Degraded && slices.ContainsFunc(missingTargets(c, service), func(port object.ServicePort) bool {
		return edge.Port == "" || edge.Port == port.Name || edge.Port == port.Port
	}):
		return brokenBy(edge.To, reasons.NoBackend, title+": "+judged.Message)
	case judged.Reason == reasons.ScaledToZero:
		return verdict(snapshot.Suspended, reasons.ScaledToZero, title+" leads to workloads that are scaled to zero")
	}
	var down *Workload
	for _, w := range c.Users(edge.To) {
		switch r := w.Record; {
		case w.Dormant():
		case r.Status != snapshot.Degraded || r.Ready == nil || *r.Ready > 0 || service.Spec.PublishNotReadyAddresses:
			return Judgement{}
		default:
			down = w
		}
	}
	if down == nil {
		return Judgement{}
	}
	return verdict(snapshot.Degraded, reasons.NoReadyPods, title+" has no ready pod")
}

// brokenBackend returns the worst that a route's edges lead to, or no status. A fault of another
// object comes before one of the route's own, so that the two are one problem.
func brokenBackend(c Cluster, route snapshot.Ref) Judgement {
	var own, asleep Judgement
	awake := false
	for _, edge := range c.EdgesFrom(route) {
		var fault Judgement
		switch {
		case edge.Type == snapshot.Routes && drained(c, edge) && !edge.Absent:
			continue
		case edge.Type == snapshot.Routes:
			fault = backendFault(c, edge)
			awake = awake || fault.Status != snapshot.Suspended
		case edge.Type == snapshot.Uses && edge.To.GroupKind() == Secret && Get[*object.Custom](c, route) == nil:
			fault = certificateFault(c, edge)
		}
		switch {
		case fault.Cause.Name != "":
			return fault
		case fault.Status == snapshot.Suspended:
			asleep = fault
		case own.Status == "":
			own = fault
		}
	}
	if own.Status == "" && !awake {
		return asleep
	}
	return own
}

// drained reports whether a route gives a backend no weight.
func drained(c Cluster, edge *snapshot.Edge) bool {
	r := Get[*object.Route](c, edge.From)
	return r != nil && !slices.ContainsFunc(r.Backends, func(b object.Backend) bool { return b.Name == edge.To.Name && !b.Drained })
}

func certificateFault(c Cluster, edge *snapshot.Edge) Judgement {
	switch secret := c.Judge(edge.To); {
	case edge.Absent:
		return brokenBy(edge.To, reasons.MissingCertificate, DoesNotExist(edge.To))
	case secret.Reason == reasons.CertificateExpired:
		return brokenBy(edge.To, reasons.CertificateExpired, "the certificate in Secret "+edge.To.Name+" has expired").since(secret.Since)
	}
	return Judgement{}
}
