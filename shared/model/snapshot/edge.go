package snapshot

import "time"

// EdgeType says how two objects are linked. It reads from left to right: a Service selects a Deployment.
type EdgeType string

// The types of edge.
const (
	// Owns runs from a top-level owner to what it made, such as a ScaledObject's autoscaler.
	Owns EdgeType = "owns"
	// Selects runs from a Service to a workload.
	Selects EdgeType = "selects"
	// Routes runs from a Gateway to a route, and from a route, webhook or APIService to a Service.
	Routes EdgeType = "routes"
	// Uses runs to a ConfigMap, Secret, claim, volume, class, service account, role, issuer or store.
	Uses EdgeType = "uses"
	// RunsOn runs from a workload to a node.
	RunsOn EdgeType = "runs_on"
	// Calls runs from a workload to a Service.
	Calls EdgeType = "calls"
	// Produces runs from a Certificate, ExternalSecret or the like to its Secret.
	Produces EdgeType = "produces"
	// Scales runs from an autoscaler to its target.
	Scales EdgeType = "scales"
	// Governs runs from a network policy or budget to a workload, from a quota, limit range or webhook to a
	// namespace, and from a namespace to its workloads.
	Governs EdgeType = "governs"
	// Grants runs from a binding to a service account.
	Grants EdgeType = "grants"
	// Deploys runs from a GitOps object to what it applies.
	Deploys EdgeType = "deploys"
)

// Edge links two top-level objects of one cluster. Either may not exist.
type Edge struct {
	// Place is that of From. An edge is shown only to a caller who may see both of its ends.
	Place
	Type EdgeType `json:"type"`
	From Ref      `json:"from"`
	To   Ref      `json:"to"`
	// Port is the Service's port that a route or a call asks for, by name or number.
	Port string `json:"port,omitempty"`
	// Match holds a route's rules for this backend, each as host/path-prefix.
	Match []string `json:"match,omitempty"`
	// Absent is true when To's kind was read, and To is needed and not there.
	Absent bool `json:"absent,omitempty"`
	// Fault is set when the collector has worked out that the link does not work.
	Fault *Fault `json:"fault,omitempty"`
	// Removed is when the link went. Ingest keeps it for a while, since a deleted object is often a cause.
	Removed time.Time `json:"removed,omitzero"`
}

// Key implements Record.
func (e Edge) Key() string {
	return e.From.Key() + " " + string(e.Type) + " " + e.To.Key() + " " + e.Port
}

// Fault is a mechanism by which one object breaks another.
type Fault struct {
	// Reason is one CamelCase word, such as TargetPortMissing.
	Reason string `json:"reason"`
	// Detail is in our own words, and quotes only identifiers and values that may leave.
	Detail string `json:"detail,omitempty"`
	// By are the objects that do the harm: an end of the edge, or such as the policies that deny a call.
	// Detail never names them, since a caller may not be allowed to see them.
	By []Ref `json:"by"`
	// Tentative is true when the link may work all the same, as a port does that no container declares.
	Tentative bool `json:"tentative,omitempty"`
}
