package kinds

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const rbacGroup = "rbac.authorization.k8s.io"

// The kinds that say who may do what.
var (
	ServiceAccount     = snapshot.GroupKind{Kind: "ServiceAccount"}
	RoleBinding        = snapshot.GroupKind{Group: rbacGroup, Kind: "RoleBinding"}
	ClusterRoleBinding = snapshot.GroupKind{Group: rbacGroup, Kind: "ClusterRoleBinding"}
)

var rbacKinds = []*Kind{
	{GroupKind: ServiceAccount, Resource: "serviceaccounts", Versions: v1, Connected: true, Behavior: typed[*object.Plain]{judge: stateless[*object.Plain]}},
	{GroupKind: RoleBinding, Resource: "rolebindings", Versions: v1, Behavior: binding},
	{GroupKind: ClusterRoleBinding, Resource: "clusterrolebindings", Versions: v1, ClusterScoped: true, Behavior: binding},
}

var binding = typed[*Binding]{edges: bindingEdges, judge: stateless[*Binding]}

// Binding is a RoleBinding or ClusterRoleBinding.
type Binding struct {
	object.Meta `json:"metadata"`
	// Subjects are the service accounts alone, once the object is decoded.
	Subjects []object.Ref
}

// Reduce implements object.Reducer.
func (b *Binding) Reduce(*object.Decoder) {
	b.Subjects = slices.DeleteFunc(b.Subjects, func(r object.Ref) bool { return r.Kind != ServiceAccount.Kind })
}

func bindingEdges(_ Cluster, b *Binding) []snapshot.Edge {
	var edges []snapshot.Edge
	for _, bound := range b.Subjects {
		edges = append(edges, snapshot.Edge{Type: snapshot.Grants, From: b.Ref(), To: ServiceAccount.Ref(cmp.Or(bound.Namespace, b.Namespace), bound.Name)})
	}
	return edges
}
