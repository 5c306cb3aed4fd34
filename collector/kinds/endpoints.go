package kinds

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// The kinds that list a Service's addresses.
var (
	EndpointSlice = snapshot.GroupKind{Group: "discovery.k8s.io", Kind: "EndpointSlice"}
	Endpoints     = snapshot.GroupKind{Kind: "Endpoints"}
)

var endpointKinds = []*Kind{
	{GroupKind: EndpointSlice, Resource: "endpointslices", Versions: []string{"v1", "v1beta1"}, Folded: true, Behavior: typed[*addresses]{}},
	// A cluster mirrors these to slices.
	{GroupKind: Endpoints, Resource: "endpoints", Versions: v1, Folded: true, Unwatched: true, Behavior: typed[*addresses]{}},
}

// addresses is an EndpointSlice or Endpoints, of which only a count is kept.
type addresses struct {
	object.Meta `json:"metadata"`
	service     string
	ready       int

	// These are nil once the object is decoded.
	Endpoints []struct{ Conditions struct{ Ready *bool } }
	Subsets   []struct{ Addresses object.Count }
}

// Reduce implements object.Reducer.
func (a *addresses) Reduce(*object.Decoder) {
	for _, endpoint := range a.Endpoints {
		if ready := endpoint.Conditions.Ready; ready == nil || *ready {
			a.ready++
		}
	}
	for _, subset := range a.Subsets {
		a.ready += int(subset.Addresses)
	}
	a.service = cmp.Or(a.Labels.Get("kubernetes.io/service-name"), a.Name)
	a.Endpoints, a.Subsets, a.Labels, a.Owners = nil, nil, nil, nil
}

// lacksEndpoints reports whether a Service is known to have no ready address.
func lacksEndpoints(c Cluster, service *object.Service) bool {
	serves := func(obj object.Object) bool {
		a := obj.(*addresses)
		return a.Namespace == service.Namespace && a.service == service.Name && (a.ready > 0 || a.Malformed != "")
	}
	read := c.WasRead(EndpointSlice, service.Namespace) || c.WasRead(Endpoints, service.Namespace)
	return read && !slices.ContainsFunc(c.List(EndpointSlice), serves) && !slices.ContainsFunc(c.List(Endpoints), serves)
}
