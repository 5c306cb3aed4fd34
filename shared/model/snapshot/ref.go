package snapshot

import (
	"cmp"
	"strings"
)

// GroupKind names a kind. The core group is empty.
type GroupKind struct {
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
}

// String is kubectl's spelling: Service, or Deployment.apps.
func (k GroupKind) String() string { return strings.TrimSuffix(k.Kind+"."+k.Group, ".") }

// Ref names an object of the kind.
func (k GroupKind) Ref(namespace, name string) Ref {
	return Ref{Group: k.Group, Kind: k.Kind, Namespace: namespace, Name: name}
}

// Ref names an object of one cluster. Nothing is matched by kind and name alone: many projects have a kind called Cluster.
type Ref struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// GroupKind is the object's kind.
func (r Ref) GroupKind() GroupKind { return GroupKind{r.Group, r.Kind} }

// Key is namespace/Kind.group/name, the key of the object's record.
func (r Ref) Key() string { return r.Namespace + "/" + r.GroupKind().String() + "/" + r.Name }

// ParseRef reads what Key wrote.
func ParseRef(key string) Ref {
	namespace, rest, _ := strings.Cut(key, "/")
	groupKind, name, _ := strings.Cut(rest, "/")
	kind, group, _ := strings.Cut(groupKind, ".")
	return Ref{Group: group, Kind: kind, Namespace: namespace, Name: name}
}

// ID is kind/name, as people type it.
func (r Ref) ID() string { return strings.ToLower(r.Kind) + "/" + r.Name }

// Compare orders references by namespace, kind and name.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Kind, other.Kind),
		cmp.Compare(r.Group, other.Group), cmp.Compare(r.Name, other.Name))
}
