package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/policy"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// MaxPersonalTokens is how many working personal tokens one person can hold.
const MaxPersonalTokens = 50

// TokenRequest asks for a token. What it leaves out is taken from whoever asks.
type TokenRequest struct {
	// Name is the token's purpose, or the service account.
	Name string `json:"name,omitempty"`
	// ServiceAccount makes a token for a program. It is implied unless a login asks, or User is given.
	ServiceAccount bool `json:"service_account,omitempty"`
	// User is the token's person. Only the operator can name another.
	User   string       `json:"user,omitempty"`
	Scopes []auth.Scope `json:"scopes,omitempty"`
	Role   auth.Role    `json:"role,omitempty"`
	// Groups are for policies. Only the operator can choose them.
	Groups []string `json:"groups,omitempty"`
	// Narrowing limits what is read. With ingest:write, its one cluster is what is written.
	auth.Narrowing
	// Repository is what ingest:write covers, in the place of a cluster.
	Repository string `json:"repository,omitempty"`
	// ExpiresIn is a duration such as 12h or 30d.
	ExpiresIn string `json:"expires_in,omitempty"`
}

// Mint issues a token that holds no more than the caller does.
func (a *Service) Mint(ctx context.Context, caller auth.Caller, request TokenRequest) (minted token.Minted, err error) {
	err = a.change(ctx, caller, "token.create", func(s *store.Store, _ tenant.Tenant) (string, error) {
		if minted, err = a.mint(ctx, s, caller, request); err != nil {
			return string(query.Marshal(request)), err
		}
		return string(query.Marshal(minted.Token)), nil
	})
	return minted, err
}

func (a *Service) mint(ctx context.Context, s *store.Store, caller auth.Caller, request TokenRequest) (token.Minted, error) {
	now := a.now().Truncate(time.Second)
	spec, err := request.spec(caller, now)
	if err != nil {
		return token.Minted{}, err
	}
	if !caller.IsOperator() {
		if spec, err = confine(spec, caller, now); err != nil {
			return token.Minted{}, err
		}
	}
	if spec.Kind == token.Personal {
		held, err := token.List(ctx, s)
		if err != nil {
			return token.Minted{}, err
		}
		held = slices.DeleteFunc(held, func(t token.Token) bool { return t.Kind != token.Personal || t.Person != spec.Person || t.Expired(now) })
		if len(held) >= MaxPersonalTokens {
			return token.Minted{}, query.Errorf(query.LimitExceeded, "", "%s has %d personal tokens; revoke one first", spec.Owner(), len(held))
		}
	}
	minted, err := token.Mint(ctx, s, spec, now)
	if err != nil {
		return token.Minted{}, err
	}
	// From now on answers name the cluster as missing, until its collector reports.
	if source, _ := snapshot.ParseSource(spec.Source); source.Kind == snapshot.ClusterSource {
		if err := a.sources.Expect(ctx, caller.Tenant, source); err != nil {
			return token.Minted{}, errors.Join(err, token.Revoke(ctx, s, minted.ID))
		}
	}
	return minted, nil
}

// spec is the token as asked for, before the caller's own limits apply.
func (r TokenRequest) spec(caller auth.Caller, now time.Time) (token.Spec, error) {
	spec := token.Spec{
		Kind: token.ServiceAccount, Name: r.Name, Person: cmp.Or(r.User, caller.Person),
		Scopes: r.Scopes, Role: r.Role, Groups: r.Groups, Narrow: r.Narrowing,
	}
	ingests := slices.Contains(r.Scopes, auth.IngestWrite)
	if !r.ServiceAccount && !ingests && (caller.Login || r.User != "") {
		spec.Kind = token.Personal
	}
	if len(spec.Scopes) == 0 {
		spec.Scopes = slices.DeleteFunc(slices.Clone(auth.ReadScopes), func(scope auth.Scope) bool { return !caller.Has(scope) })
		if len(spec.Scopes) == 0 {
			return token.Spec{}, query.Errorf(query.InvalidValue, "scopes", "you hold no read scope to pass on; name the token's scopes, from %v", caller.Scopes)
		}
	}
	for _, root := range r.Roots {
		scope, exists := roots.ScopeOf(root)
		if !exists {
			return token.Spec{}, query.Errorf(query.InvalidValue, "roots", "%s is not a root; they are %s", query.Quote(root), query.Join(policy.Roots()))
		}
		if !slices.Contains(spec.Scopes, scope) {
			return token.Spec{}, query.Errorf(query.InvalidValue, "roots", "the root %s needs the scope %s, which the token would lack", root, scope)
		}
	}
	if ingests || r.Repository != "" {
		source := snapshot.Source{Kind: snapshot.RepositorySource, Name: r.Repository}
		if len(r.Clusters) == 1 && r.Repository == "" {
			source = snapshot.Source{Kind: snapshot.ClusterSource, Name: r.Clusters[0]}
		} else if len(r.Clusters) > 0 || r.Repository == "" {
			return token.Spec{}, query.Errorf(query.InvalidValue, "clusters", "%s needs exactly one cluster or one repository", auth.IngestWrite)
		}
		if err := source.Validate(); err != nil {
			return token.Spec{}, query.Errorf(query.InvalidValue, "", "%v", err)
		}
		spec.Source, spec.Narrow.Clusters = source.String(), nil
	}
	if r.ExpiresIn != "" {
		lifetime, err := parseLifetime(r.ExpiresIn)
		if err != nil {
			return token.Spec{}, query.Errorf(query.InvalidValue, "expires_in", "%v", err)
		}
		spec.Expires = now.Add(lifetime)
	}
	return spec, nil
}

// confine fills in the caller's own limits, and refuses a token that would go beyond them.
func confine(spec token.Spec, caller auth.Caller, now time.Time) (token.Spec, error) {
	isAdmin := caller.Has(auth.AdminWrite)
	switch {
	case !isAdmin && !caller.Login:
		return spec, forbidden("", "only a company login or a token with %s can mint tokens", auth.AdminWrite)
	case !isAdmin && spec.Kind == token.ServiceAccount:
		return spec, forbidden("service_account", "a service account or a collector's token needs %s", auth.AdminWrite)
	case spec.Person != caller.Person && (!caller.Login || spec.Person != caller.Subject):
		return spec, forbidden("user", "a token belongs to whoever issues it; you cannot name someone else")
	case spec.Role == auth.Admin && !slices.Contains(caller.Roles, auth.Admin):
		return spec, forbidden("role", "you do not hold the admin role")
	case len(spec.Groups) > 0:
		// Policies may turn on being in a group or on being out of one, so neither can be chosen.
		return spec, forbidden("groups", "a token has the groups of whoever issues it")
	}
	for _, scope := range spec.Scopes {
		// Nobody holds ingest:write beside another scope, so admin:write stands for it.
		if slices.Contains(auth.PersonScopes, scope) && !caller.Has(scope) {
			return spec, forbidden("scopes", "you do not hold the scope %s", scope)
		}
	}
	spec.Person, spec.FollowsGroups = caller.Person, caller.Login && spec.Kind == token.Personal
	if caller.Login && caller.Subject != caller.Person {
		spec.PersonName = caller.Subject
	}
	if spec.Source == "" {
		spec.Groups, spec.Narrow = caller.Groups, inherit(spec.Narrow, caller.Narrow)
	}
	if !covers(caller.Narrow, spec) {
		return spec, forbidden("", "your token is narrowed to %s, and cannot mint a wider one", query.Marshal(caller.Narrow))
	}

	// A login ends within the hour and is renewed, so only a token's end is handed down.
	if !caller.Login && !caller.Expires.IsZero() {
		if spec.Expires.After(caller.Expires) {
			return spec, forbidden("expires_in", "your token expires at %s, and cannot mint one that lasts longer", caller.Expires.Format(time.RFC3339))
		}
		if spec.Expires.IsZero() && (spec.Kind == token.ServiceAccount || caller.Expires.Sub(now) < token.MaxPersonalLifetime) {
			spec.Expires = caller.Expires
		}
	}
	return spec, nil
}

func inherit(asked, held auth.Narrowing) auth.Narrowing {
	or := func(asked, held []string) []string {
		if len(asked) == 0 {
			return held
		}
		return asked
	}
	return auth.Narrowing{
		Roots: or(asked.Roots, held.Roots), Tools: or(asked.Tools, held.Tools),
		Clusters: or(asked.Clusters, held.Clusters), Namespaces: or(asked.Namespaces, held.Namespaces),
	}
}

// covers reports whether all that a token reaches lies within a narrowing.
func covers(held auth.Narrowing, spec token.Spec) bool {
	reach := spec.Narrow
	if source, _ := snapshot.ParseSource(spec.Source); source.Kind == snapshot.ClusterSource {
		reach.Clusters = []string{source.Name}
	}
	within := func(asked, held []string) bool {
		return len(held) == 0 || len(asked) > 0 && !slices.ContainsFunc(asked, func(name string) bool { return !slices.Contains(held, name) })
	}
	return within(reach.Roots, held.Roots) && within(reach.Tools, held.Tools) &&
		within(reach.Clusters, held.Clusters) && within(reach.Namespaces, held.Namespaces)
}

func parseLifetime(text string) (time.Duration, error) {
	lifetime, err := time.ParseDuration(text)
	if number, ok := strings.CutSuffix(text, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		lifetime = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || lifetime < time.Second {
		return 0, fmt.Errorf("%s is not a lifetime such as 90m, 12h or 30d", query.Quote(text))
	}
	return lifetime, nil
}
