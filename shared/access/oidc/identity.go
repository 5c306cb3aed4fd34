package oidc

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
)

// The claims that providers use, so that most need no mapping.
var (
	// The first that is present counts. Entra ID's tokens for applications have only roles.
	usualScopeClaims = []string{"scope", "scp", "roles"}
	// All count.
	usualGroupClaims = []string{"groups", "cognito:groups", "roles", "realm_access.roles"}
	nameClaims       = []string{"email", "preferred_username", "upn", "username"}
)

// Identity is who a verified token stands for.
type Identity struct {
	// Person is stable. Name is for people to read, and some providers let its owner change it.
	Person, Name string
	Scopes       []auth.Scope
	Groups       []string
	Expires      time.Time
	claims       claims
}

// Claim gives the strings in a claim: none if it is absent.
func (i Identity) Claim(path string) []string { return i.claims.list(path) }

func identify(provider tenant.Provider, all claims, expires time.Time) (Identity, error) {
	personClaim := cmp.Or(provider.PersonClaim, "sub")
	identity := Identity{Person: all.text(personClaim), Expires: expires.UTC(), claims: all}
	if identity.Person == "" {
		return Identity{}, refuse("it has no claim %q to name the person", personClaim)
	}
	if personClaim == "email" && strings.Trim(string(all["email_verified"]), `"`) == "false" {
		return Identity{}, refuse("its email address is not verified")
	}
	for _, name := range nameClaims {
		identity.Name = cmp.Or(identity.Name, all.text(name))
	}
	identity.Name = cmp.Or(identity.Name, identity.Person)

	groupClaims := usualGroupClaims
	if provider.GroupsClaim != "" {
		groupClaims = []string{provider.GroupsClaim}
	}
	for _, name := range groupClaims {
		// Going on without the groups would lift every policy that forbids by group.
		if all.find("_claim_names."+name) != nil || name == "groups" && all["hasgroups"] != nil {
			return Identity{}, refuse("the person has too many groups for the provider to list; have it send only those assigned to the application")
		}
		identity.Groups = append(identity.Groups, all.list(name)...)
	}
	identity.Groups = slices.Compact(slices.Sorted(slices.Values(identity.Groups)))
	identity.Scopes = scopesOf(provider, all)
	return identity, nil
}

func scopesOf(provider tenant.Provider, all claims) []auth.Scope {
	claim := provider.ScopeClaim
	if i := slices.IndexFunc(usualScopeClaims, func(name string) bool { return all[name] != nil }); claim == "" && i >= 0 {
		claim = usualScopeClaims[i]
	}
	values := all.list(claim)
	// Only a lone string is a list with spaces: the name of a group in an array may hold some.
	if text := all.text(claim); text != "" {
		values = strings.Fields(text)
	}
	granted := slices.Clone(provider.DefaultScopes)
	for _, value := range values {
		granted = append(granted, provider.ScopeMap[value]...)
		granted = append(granted, auth.Scope(strings.TrimPrefix(value, provider.ScopePrefix)))
	}
	return slices.DeleteFunc(slices.Clone(auth.PersonScopes), func(scope auth.Scope) bool { return !slices.Contains(granted, scope) })
}

// claims is a token's payload, or an object inside it.
type claims map[string]json.RawMessage

// find tries the whole path as a name first, because Auth0's custom claims are URLs.
func (c claims) find(path string) json.RawMessage {
	if value, ok := c[path]; ok {
		return value
	}
	outer, rest, nested := strings.Cut(path, ".")
	var inner claims
	if !nested || json.Unmarshal(c[outer], &inner) != nil {
		return nil
	}
	return inner.find(rest)
}

// text is empty unless the claim is a string.
func (c claims) text(path string) string {
	var text string
	_ = json.Unmarshal(c.find(path), &text)
	return text
}

// list reads a string or a number, or those of an array. Some providers number their groups and tenants.
func (c claims) list(path string) []string {
	var items []json.RawMessage
	if json.Unmarshal(c.find(path), &items) != nil {
		items = []json.RawMessage{c.find(path)}
	}
	var list []string
	for _, item := range items {
		var text string
		if json.Unmarshal(item, &text) != nil && json.Unmarshal(item, new(json.Number)) == nil {
			text = string(item)
		}
		if text != "" {
			list = append(list, text)
		}
	}
	return list
}
