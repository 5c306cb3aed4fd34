// Package auth is the vocabulary of access: the caller, its scopes, roles and narrowing.
// Package gate turns a request into a Caller, and package policy decides what it sees.
package auth

import (
	"context"
	"slices"
	"time"
)

// Scope is a right that a credential carries.
type Scope string

// The scopes.
const (
	OperationsRead   Scope = "operations:read"
	CatalogRead      Scope = "catalog:read"
	RepositoriesRead Scope = "repositories:read"
	AdminRead        Scope = "admin:read"
	AdminWrite       Scope = "admin:write"
	IngestWrite      Scope = "ingest:write"
	MarksWrite       Scope = "marks:write"
	ProposalsWrite   Scope = "proposals:write"
)

// ReadScopes open the catalog. A credential gets them unless it asks for others.
var ReadScopes = []Scope{OperationsRead, CatalogRead, RepositoriesRead}

// PersonScopes are all that a person can hold: every scope but IngestWrite, which stands alone.
var PersonScopes = []Scope{OperationsRead, CatalogRead, RepositoriesRead, AdminRead, AdminWrite, MarksWrite, ProposalsWrite}

// NeedsAdmin reports whether a scope is void without the admin role.
func (s Scope) NeedsAdmin() bool { return s == AdminRead || s == AdminWrite }

// Role is a named set of rights to roots.
type Role string

// The roles.
const (
	Viewer Role = "viewer"
	Admin  Role = "admin"
)

// UsableScopes keeps the scopes that these roles can use. Someone with no role can use none.
func UsableScopes(scopes []Scope, roles []Role) []Scope {
	return slices.DeleteFunc(slices.Clone(scopes), func(scope Scope) bool {
		return len(roles) == 0 || scope.NeedsAdmin() && !slices.Contains(roles, Admin)
	})
}

// Caller is a checked identity. Its tenant comes from the credential and from nowhere else.
type Caller struct {
	// Tenant is the tenant's id, not its name.
	Tenant string `json:"tenant"`
	// Credential is a token's id or stands for a login. Rate limits count by it.
	Credential string `json:"credential"`
	// Subject is the person or service account that calls.
	Subject string `json:"subject"`
	// Person is whom the call is for. Listings, marks and proposals belong to them.
	Person string `json:"person"`
	// PersonName is what Person is called, where the identity provider's id is opaque.
	PersonName string    `json:"person_name,omitempty"`
	Scopes     []Scope   `json:"scopes"`
	Roles      []Role    `json:"roles,omitempty"`
	Groups     []string  `json:"groups,omitempty"`
	Narrow     Narrowing `json:"narrow,omitzero"`
	// Source is the one source that ingest:write covers, as snapshot.Source spells it.
	Source string `json:"source,omitempty"`
	// Login tells a company login from a token of ours.
	Login bool `json:"login,omitempty"`
	// Expires is when the credential ends; zero is never.
	Expires time.Time `json:"expires,omitzero"`
	// Agent is set by the MCP transport, for calls that a model makes.
	Agent bool `json:"-"`
}

// Has reports whether the caller holds a scope.
func (c Caller) Has(scope Scope) bool { return slices.Contains(c.Scopes, scope) }

// OperatorName is the person behind whatever is done with the store's own credentials.
const OperatorName = "operator"

// Operator is whoever holds the store itself, such as the user of a laptop.
func Operator(tenantID string) Caller {
	return Caller{
		Tenant: tenantID, Credential: OperatorName, Subject: OperatorName, Person: OperatorName,
		Scopes: slices.Clone(PersonScopes), Roles: []Role{Admin},
	}
}

// IsOperator reports whether Operator made the caller. No token or login has that credential.
func (c Caller) IsOperator() bool { return c.Credential == OperatorName }

type callerKey struct{}

// WithCaller hands a checked caller to the handlers behind the gate.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// FromContext returns the caller that WithCaller stored.
func FromContext(ctx context.Context) (Caller, bool) {
	caller, ok := ctx.Value(callerKey{}).(Caller)
	return caller, ok
}

// Tools are the names that a token can be narrowed to.
var Tools = []string{"describe_schema", "query", "fetch", "mark", "propose"}

// WritingTools are the tools that store something, each with the scope that it needs.
var WritingTools = map[string]Scope{"mark": MarksWrite, "propose": ProposalsWrite}

// MayUse reports whether the caller is offered a tool: its narrowing admits it, and it holds any scope that the tool needs.
func (c Caller) MayUse(tool string) bool {
	scope, writes := WritingTools[tool]
	return Admits(c.Narrow.Tools, tool) && (!writes || c.Has(scope))
}

// Narrowing limits a token. An empty list sets no limit.
type Narrowing struct {
	Roots      []string `json:"roots,omitempty"`
	Tools      []string `json:"tools,omitempty"`
	Clusters   []string `json:"clusters,omitempty"`
	Namespaces []string `json:"namespaces,omitempty"`
}

// IsZero reports whether nothing is limited.
func (n Narrowing) IsZero() bool {
	return len(n.Roots)+len(n.Tools)+len(n.Clusters)+len(n.Namespaces) == 0
}

// Admits reports whether one of a Narrowing's lists lets a value through.
func Admits(limit []string, value string) bool {
	return len(limit) == 0 || value != "" && slices.Contains(limit, value)
}
