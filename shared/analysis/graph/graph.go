// Package graph follows the edges between one cluster's objects: from a symptom to its suspects, along
// the path of a request, and from an object to what depends on it. It is given only what one caller may see.
package graph

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Cluster is one caller's share of a cluster. Its lists are in a fixed order, and are not to be changed.
type Cluster interface {
	// Object is nil for one that is absent, hidden or was not read. It need not have its Spec.
	Object(snapshot.Ref) *snapshot.Object
	// From and To list an object's edges of one type, the lately removed among them.
	From(snapshot.Ref, snapshot.EdgeType) []snapshot.Edge
	To(snapshot.Ref, snapshot.EdgeType) []snapshot.Edge
	// Changes lists what has lately happened to each of some objects.
	Changes([]snapshot.Ref) map[snapshot.Ref][]snapshot.Change
	// Namesakes lists the objects of other kinds that have an object's namespace and name.
	Namesakes(snapshot.Ref) []snapshot.Ref
	// Now is the moment that the records speak of.
	Now() time.Time
}

// link is an edge, as seen from one of its ends.
type link struct {
	snapshot.Edge
	// backward is true when it is seen from To.
	backward bool
}

func (l link) far() snapshot.Ref {
	if l.backward {
		return l.From
	}
	return l.To
}

func (l link) removed() bool { return !l.Removed.IsZero() }

// entrance is true for a link that leads to where an object's requests come from.
func (l link) entrance() bool {
	return l.backward && (l.Type == snapshot.Selects || l.Type == snapshot.Routes)
}

// String puts the link in words: "checkout calls service/cart".
func (l link) String() string {
	from, verb := l.From.ID(), string(l.Type)
	switch {
	case l.Type == snapshot.Calls && isNamespace(l.From):
		verb = "resolves names through"
	case l.Type == snapshot.Calls, l.Type == snapshot.RunsOn, l.Type == snapshot.Uses && isWorkload(l.From):
		from = l.From.Name
	}
	if word, differs := verbs[snapshot.EdgeType(verb)]; differs {
		verb = word
	}
	if l.removed() {
		verb = "no longer " + verb
	}
	return from + " " + verb + " " + l.To.ID()
}

var verbs = map[snapshot.EdgeType]string{snapshot.RunsOn: "runs on", snapshot.Routes: "routes to", snapshot.Grants: "grants rights to"}

// The types of edge along which an object depends on their To, and on their From. What deploys an object only
// repeats its health, and is left out.
var (
	needsTo   = []snapshot.EdgeType{snapshot.Routes, snapshot.Selects, snapshot.Calls, snapshot.Uses, snapshot.RunsOn}
	needsFrom = []snapshot.EdgeType{snapshot.Produces, snapshot.Owns, snapshot.Scales, snapshot.Governs, snapshot.Grants}
)

// links lists an object's edges of the types forward that start at it, and of the types backward that end at it.
func links(c Cluster, ref snapshot.Ref, forward, backward []snapshot.EdgeType) []link {
	var found []link
	for _, edgeType := range forward {
		for _, edge := range c.From(ref, edgeType) {
			found = append(found, link{edge, false})
		}
	}
	for _, edgeType := range backward {
		for _, edge := range c.To(ref, edgeType) {
			found = append(found, link{edge, true})
		}
	}
	return found
}

func isCore(ref snapshot.Ref, kind string) bool { return ref.Group == "" && ref.Kind == kind }

func isNamespace(ref snapshot.Ref) bool { return isCore(ref, "Namespace") }

func isService(ref snapshot.Ref) bool { return isCore(ref, "Service") }

func isNetworkPolicy(ref snapshot.Ref) bool {
	return ref.Group == "networking.k8s.io" && ref.Kind == "NetworkPolicy"
}

func isWorkload(ref snapshot.Ref) bool {
	return slices.Contains(snapshot.WorkloadKinds, ref.GroupKind())
}
