package token

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rollcall/rollcall/shared/access/auth"
)

// Kind says whether a person or a program holds a token.
type Kind string

// The kinds of token.
const (
	Personal       Kind = "personal"
	ServiceAccount Kind = "service_account"
)

// MaxPersonalLifetime bounds how long a token outlasts its owner's place in the company's directory.
const MaxPersonalLifetime = 30 * 24 * time.Hour

// A token's rights travel with every call, so their size is bounded.
const (
	maxNameBytes = 256
	maxListItems = 250
)

// ErrInvalid wraps what is wrong with a Spec.
var ErrInvalid = errors.New("invalid token")

// Spec is what a token may do, and whose it is.
type Spec struct {
	// Kind defaults to ServiceAccount.
	Kind Kind `json:"kind"`
	// Name is the service account, or a personal token's purpose.
	Name string `json:"name"`
	// Person owns the token, and every call is made for them. The default is the operator.
	Person string `json:"person"`
	// PersonName is what Person is called, where the identity provider's id is opaque.
	PersonName string       `json:"person_name,omitempty"`
	Scopes     []auth.Scope `json:"scopes"`
	// Role defaults to the least that makes use of the scopes.
	Role   auth.Role      `json:"role"`
	Groups []string       `json:"groups,omitempty"`
	Narrow auth.Narrowing `json:"narrow,omitzero"`
	// FollowsGroups marks a login's personal token, whose role lasts only while the tenant gives it to Groups.
	FollowsGroups bool `json:"follows_groups,omitempty"`
	// Source is what ingest:write covers, such as cluster/prod-eu-1.
	Source string `json:"source,omitempty"`
	// Expires, if zero, is never for a service account and the longest allowed for a person.
	Expires time.Time `json:"expires,omitzero"`
}

// Owner is the token's person, as people would call them.
func (s Spec) Owner() string { return cmp.Or(s.PersonName, s.Person) }

// Expired reports whether the token's time is over.
func (s Spec) Expired(now time.Time) bool { return !s.Expires.IsZero() && !now.Before(s.Expires) }

func (s Spec) withDefaults(id string, now time.Time) Spec {
	s.Kind = cmp.Or(s.Kind, ServiceAccount)
	_, sourceName, _ := strings.Cut(s.Source, "/")
	s.Name = cmp.Or(s.Name, sourceName, "token-"+id)
	s.Person = cmp.Or(s.Person, auth.OperatorName)
	s.Scopes = slices.Compact(slices.Sorted(slices.Values(s.Scopes)))
	if slices.ContainsFunc(s.Scopes, auth.Scope.NeedsAdmin) {
		s.Role = cmp.Or(s.Role, auth.Admin)
	}
	s.Role = cmp.Or(s.Role, auth.Viewer)
	if s.Kind == Personal && s.Expires.IsZero() {
		s.Expires = now.Add(MaxPersonalLifetime)
	}
	s.Expires = s.Expires.UTC().Truncate(time.Second)
	return s
}

func (s Spec) validate(now time.Time) error {
	invalid := func(format string, args ...any) error {
		return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
	}
	for _, scope := range s.Scopes {
		if scope != auth.IngestWrite && !slices.Contains(auth.PersonScopes, scope) {
			return invalid("%.40q is not a scope; they are %v and %s", scope, auth.PersonScopes, auth.IngestWrite)
		}
	}
	for _, tool := range s.Narrow.Tools {
		if !slices.Contains(auth.Tools, tool) {
			return invalid("%.40q is not a tool; they are %s", tool, strings.Join(auth.Tools, ", "))
		}
	}
	for tool, scope := range auth.WritingTools {
		if slices.Contains(s.Narrow.Tools, tool) && !slices.Contains(s.Scopes, scope) {
			return invalid("the tool %s needs the scope %s, which the token would lack", tool, scope)
		}
	}
	for _, name := range slices.Concat(s.Narrow.Clusters, s.Narrow.Namespaces) {
		if strings.Contains(name, "*") {
			return invalid("%.40q would match nothing: name each cluster and namespace, since there are no wildcards", name)
		}
	}
	for _, list := range [][]string{{s.Name, s.Person, s.Owner()}, s.Groups, s.Narrow.Roots, s.Narrow.Tools, s.Narrow.Clusters, s.Narrow.Namespaces} {
		if len(list) > maxListItems {
			return invalid("a list has more than %d items", maxListItems)
		}
		for _, name := range list {
			if name == "" || len(name) > maxNameBytes || strings.ContainsFunc(name, unicode.IsControl) {
				return invalid("%.40q is empty, longer than %d bytes or holds a control character", name, maxNameBytes)
			}
		}
	}
	ingests := slices.Contains(s.Scopes, auth.IngestWrite)
	switch {
	case s.Kind != Personal && s.Kind != ServiceAccount:
		return invalid("the kind is %s or %s", Personal, ServiceAccount)
	case len(s.Scopes) == 0:
		return invalid("it needs a scope")
	case s.Role != auth.Viewer && s.Role != auth.Admin:
		return invalid("the role is viewer or admin")
	case s.Role != auth.Admin && slices.ContainsFunc(s.Scopes, auth.Scope.NeedsAdmin):
		return invalid("admin scopes need the admin role")
	case ingests && (len(s.Scopes) > 1 || !s.Narrow.IsZero()):
		return invalid("%s goes with no other scope, and is limited by its source alone", auth.IngestWrite)
	case ingests != (s.Source != ""):
		return invalid("%s and one cluster or repository go together", auth.IngestWrite)
	case s.Expired(now):
		return invalid("it would already have expired")
	case s.Kind == Personal && s.Expires.Sub(now) > MaxPersonalLifetime:
		return invalid("a personal token expires within 30 days")
	}
	return nil
}
