// Package auth says who is calling: it issues and checks tokens, and verifies company logins.
package auth

import "slices"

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

// Role is a named set of rights to roots.
type Role string

// The roles.
const (
	Viewer Role = "viewer"
	Admin  Role = "admin"
)

// Caller is a checked identity. Its tenant comes from the credential and from nowhere else.
type Caller struct {
	// Tenant is the tenant's id, not its name.
	Tenant string `json:"tenant"`
	// Credential is a token's id or stands for a login. Rate limits count by it.
	Credential string `json:"credential"`
	// Subject is the person or service account that calls.
	Subject string `json:"subject"`
	// Person is whom the call is for. Listings, marks and proposals belong to them.
	Person string    `json:"person"`
	Scopes []Scope   `json:"scopes"`
	Roles  []Role    `json:"roles,omitempty"`
	Groups []string  `json:"groups,omitempty"`
	Narrow Narrowing `json:"narrow,omitzero"`
	// Source is the one source that ingest:write covers, as snapshot.Source spells it.
	Source string `json:"source,omitempty"`
	// Agent is set by the MCP transport, for calls that a model makes.
	Agent bool `json:"-"`
}

// Has reports whether the caller holds a scope.
func (c Caller) Has(scope Scope) bool { return slices.Contains(c.Scopes, scope) }

// Narrowing limits a token. An empty list sets no limit.
type Narrowing struct {
	Roots      []string `json:"roots,omitempty"`
	Tools      []string `json:"tools,omitempty"`
	Clusters   []string `json:"clusters,omitempty"`
	Namespaces []string `json:"namespaces,omitempty"`
}
