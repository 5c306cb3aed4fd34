// Package kinds describes each kind of Kubernetes object once: where it is served, how to decode
// it, find its edges and judge it, and which of its values may leave the cluster.
//
// A file holds one kind or family, and All lists them. The chart's rules and doctor's checks follow from that list.
package kinds

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Kind is the descriptor of one kind.
type Kind struct {
	snapshot.GroupKind
	Resource string
	// Versions are the ones understood, the preferred first.
	Versions      []string
	ClusterScoped bool
	// Optional is true for a custom resource, which a cluster may well not have.
	Optional bool
	// Generic is true for a descriptor that was made at run time, for a kind that All does not list.
	Generic bool
	// Unwatched is true for a kind that is taken from a dump, and not worth reading from a live cluster.
	Unwatched bool
	// Folded is true for what controllers make by the thousand. It has no row of its own, unless it is a workload.
	Folded bool
	// Connected is true for the kinds that the connected root lists.
	Connected bool
	// UsesRules is true where the health rules see each object. They judge what Behavior does not.
	UsesRules bool
	// Immediate is true where a failure counts at once, or Behavior has a grace of its own.
	Immediate bool
	// Alias is the kind's ID, where its name alone would be another kind's.
	Alias string
	Behavior
}

// ID is unique among kinds, and is what a gap calls the kind.
func (k *Kind) ID() string {
	if k.Generic {
		return k.String()
	}
	return cmp.Or(k.Alias, k.Kind)
}

// All lists the kinds that have a descriptor.
var All = slices.Concat(
	clusterKinds, workloadKinds, configKinds, storageKinds, rbacKinds, serviceKinds, endpointKinds, ingressKinds, gatewayKinds,
	autoscalerKinds, budgetKinds, quotaKinds, extensionKinds, NetworkPolicies, gitOpsKinds,
)

var v1 = []string{"v1"}

// Of returns the descriptor that All has for a kind, or nil.
func Of(kind snapshot.GroupKind) *Kind {
	for _, described := range All {
		if described.GroupKind == kind {
			return described
		}
	}
	return nil
}

// formerGroups maps the other API groups that a kind is, or once was, served from to today's.
var formerGroups = map[string][]string{
	"extensions":        {"apps", networkingGroup},
	"events.k8s.io":     {""},
	"projectcalico.org": {object.CalicoGroup},
}

// Find returns the descriptor for what a dump or a reference says, or nil. With no apiVersion the name alone decides.
func Find(apiVersion, name string) *Kind {
	group := groupOf(apiVersion)
	for _, kind := range All {
		if strings.EqualFold(kind.Kind, name) && (apiVersion == "" || kind.Group == group || slices.Contains(formerGroups[group], kind.Group)) {
			return kind
		}
	}
	return nil
}

func groupOf(apiVersion string) string {
	if group, _, grouped := strings.Cut(apiVersion, "/"); grouped {
		return group
	}
	return ""
}

// Resolve completes a reference that an object of the given namespace makes.
func Resolve(ref object.Ref, namespace string) snapshot.Ref {
	kind := Find(ref.APIVersion, ref.Kind)
	switch {
	case kind == nil:
		return snapshot.Ref{Group: groupOf(ref.APIVersion), Kind: ref.Kind, Namespace: namespace, Name: ref.Name}
	case kind.ClusterScoped:
		return kind.Ref("", ref.Name)
	}
	return kind.Ref(namespace, ref.Name)
}
