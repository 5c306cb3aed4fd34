package kinds

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const rbacGroup = "rbac.authorization.k8s.io"

// The kinds that say who may do what.
var (
	ServiceAccount     = snapshot.GroupKind{Kind: "ServiceAccount"}
	Role               = snapshot.GroupKind{Group: rbacGroup, Kind: "Role"}
	ClusterRole        = snapshot.GroupKind{Group: rbacGroup, Kind: "ClusterRole"}
	RoleBinding        = snapshot.GroupKind{Group: rbacGroup, Kind: "RoleBinding"}
	ClusterRoleBinding = snapshot.GroupKind{Group: rbacGroup, Kind: "ClusterRoleBinding"}
)

var rbacKinds = []*Kind{
	{GroupKind: ServiceAccount, Resource: "serviceaccounts", Versions: v1, Connected: true, Behavior: typed[*object.Plain]{}},
	// Only that a role exists is kept, and never its rules.
	{GroupKind: Role, Resource: "roles", Versions: v1, Behavior: typed[*object.Plain]{}},
	{GroupKind: ClusterRole, Resource: "clusterroles", Versions: v1, ClusterScoped: true, Behavior: typed[*object.Plain]{}},
	{GroupKind: RoleBinding, Resource: "rolebindings", Versions: v1, Behavior: binding},
	{GroupKind: ClusterRoleBinding, Resource: "clusterrolebindings", Versions: v1, ClusterScoped: true, Behavior: binding},
}

var binding = typed[*Binding]{edges: bindingEdges, judge: judgeBinding}

// Binding is a RoleBinding or ClusterRoleBinding.
type Binding struct {
	object.Meta `json:"metadata"`
	// Subjects are the service accounts alone, once the object is decoded.
	Subjects    []object.Ref
	RoleRef     object.Ref
	bindsPeople bool
}

// Reduce implements object.Reducer.
func (b *Binding) Reduce(*object.Decoder) {
	isPerson := func(r object.Ref) bool { return r.Kind != ServiceAccount.Kind }
	b.bindsPeople = slices.ContainsFunc(b.Subjects, isPerson)
	b.Subjects = slices.DeleteFunc(b.Subjects, isPerson)
}

func (b *Binding) role() snapshot.Ref {
	if b.RoleRef.Kind == Role.Kind {
		return Role.Ref(b.Namespace, b.RoleRef.Name)
	}
	return ClusterRole.Ref("", b.RoleRef.Name)
}

// defaultRoles are restored by the API server, so that one can be absent only from a dump.
var defaultRoles = []string{"cluster-admin", "admin", "edit", "view", "extension-apiserver-authentication-reader"}

func bindingEdges(c Cluster, b *Binding) []snapshot.Edge {
	var edges []snapshot.Edge
	bindsAnyone := b.bindsPeople
	for _, bound := range b.Subjects {
		account := ServiceAccount.Ref(cmp.Or(bound.Namespace, b.Namespace), bound.Name)
		edges, bindsAnyone = append(edges, snapshot.Edge{Type: snapshot.Grants, From: b.Ref(), To: account}), bindsAnyone || !Absent(c, account)
	}
	role := needs(c, b.Ref(), snapshot.Uses, b.role())
	// A name with a colon is the platform's own, and providers leave bindings for features that are off.
	role.Absent = role.Absent && bindsAnyone && !strings.Contains(role.To.Name, ":") && !slices.Contains(defaultRoles, role.To.Name)
	return append(edges, role)
}

func judgeBinding(c Cluster, b *Binding) Judgement {
	switch {
	case slices.ContainsFunc(c.EdgesFrom(b.Ref()), func(edge *snapshot.Edge) bool { return edge.Absent }):
		return verdict(snapshot.Degraded, reasons.MissingRole, DoesNotExist(b.role()))
	case c.Get(b.role()) != nil:
		return healthy
	}
	return Judgement{}
}
