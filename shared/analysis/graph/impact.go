package graph

import (
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Dependent is an object that rests on another, directly or through others.
type Dependent struct {
	*snapshot.Object
	// Via is its link towards the other.
	Via string
}

// MaxDependents bounds an impact. Cluster DNS has every workload behind it.
const MaxDependents = 20_000

// Impact lists what depends on some objects, the nearest first. It is whole unless it reaches MaxDependents.
func Impact(c Cluster, subjects ...snapshot.Ref) []Dependent {
	var dependents []Dependent
	seen := map[snapshot.Ref]bool{}
	for _, subject := range subjects {
		seen[subject] = true
	}
	for pending := slices.Clone(subjects); len(pending) > 0 && len(dependents) < MaxDependents; pending = pending[1:] {
		ref := pending[0]
		found := links(c, ref, slices.Concat(needsFrom, []snapshot.EdgeType{snapshot.Deploys, snapshot.Routes}), needsTo)
		for _, l := range found {
			// Requests stop at a route whose Gateway is gone, while a Gateway outlasts its routes.
			if l.removed() || seen[l.far()] || l.Type == snapshot.Routes && l.backward != isService(l.To) {
				continue
			}
			if object := c.Object(l.far()); object != nil {
				seen[l.far()], pending = true, append(pending, l.far())
				dependents = append(dependents, Dependent{object, l.String()})
			}
		}
	}
	return dependents
}
