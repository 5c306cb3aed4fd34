package policy

import (
	"fmt"
	"slices"
	"sync"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema"
	"github.com/cedar-policy/cedar-go/x/exp/schema/validate"

	"github.com/rollcall/rollcall/policies"
	"github.com/rollcall/rollcall/shared/access/auth"
)

// The entity types of the schema.
const (
	personType types.EntityType = "Person"
	roleType   types.EntityType = "Role"
	groupType  types.EntityType = "Group"
	rootType   types.EntityType = "Root"
	kindType   types.EntityType = "Kind"
	rowType    types.EntityType = "Row"
)

var (
	readAction = types.NewEntityUID("Action", "read")
	theRow     = types.NewEntityUID(rowType, "row")
)

// shipped is the embedded schema and role policies.
type shipped struct {
	validator *validate.Validator
	roots     []string
	roles     *cedar.PolicySet
}

// builtin panics on a fault in the embedded files, which no build that passed its tests has.
var builtin = sync.OnceValue(func() shipped {
	var parsed schema.Schema
	if err := parsed.UnmarshalCedar(policies.Schema); err != nil {
		panic(err)
	}
	resolved, err := parsed.Resolve()
	if err != nil {
		panic(err)
	}
	list, err := cedar.NewPolicyListFromBytes("roles.cedar", policies.Roles)
	if err != nil {
		panic(err)
	}
	result := shipped{validator: validate.New(resolved, validate.WithStrict()), roles: cedar.NewPolicySet()}
	for _, root := range resolved.Enums[rootType].Values {
		result.roots = append(result.roots, string(root.ID))
	}
	for _, permit := range list {
		result.roles.Add(cedar.PolicyID(nameOf(permit)), permit)
	}
	return result
})

// Roots names every root that policy knows.
func Roots() []string { return slices.Clone(builtin().roots) }

func nameOf(p *cedar.Policy) string {
	if id := p.Annotations()["id"]; id != "" {
		return string(id)
	}
	return fmt.Sprintf("the policy at line %d", p.Position().Line)
}

func uid(kind types.EntityType, id string) types.EntityUID {
	return types.NewEntityUID(kind, types.String(id))
}

// principalOf describes a caller to Cedar.
func principalOf(caller auth.Caller) types.Entity {
	var parents []types.EntityUID
	for _, role := range caller.Roles {
		parents = append(parents, uid(roleType, string(role)))
		if role == auth.Admin {
			parents = append(parents, uid(roleType, string(auth.Viewer)))
		}
	}
	if len(caller.Roles) == 0 {
		parents = append(parents, uid(roleType, string(auth.Viewer)))
	}
	groups := make([]types.Value, len(caller.Groups))
	for i, group := range caller.Groups {
		groups[i] = types.String(group)
		parents = append(parents, uid(groupType, group))
	}
	return types.Entity{
		UID:        uid(personType, caller.Person),
		Parents:    types.NewEntityUIDSet(parents...),
		Attributes: types.NewRecord(types.RecordMap{"groups": types.NewSet(groups...)}),
	}
}

// permitting names the role policy that lets a principal read rows under a root or kind, if one does.
func permitting(principal types.Entity, parent types.EntityUID) (string, bool) {
	entities := types.EntityMap{principal.UID: principal, theRow: {UID: theRow, Parents: types.NewEntityUIDSet(parent)}}
	decision, why := cedar.Authorize(builtin().roles, entities, cedar.Request{Principal: principal.UID, Action: readAction, Resource: theRow})
	if decision != cedar.Allow || len(why.Errors) > 0 {
		return "", false
	}
	return string(why.Reasons[0].PolicyID), true
}
