package admin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// TokenList is the reply that lists tokens, without their secrets.
type TokenList struct {
	Tokens []token.Token `json:"tokens"`
}

// Revoked is the reply that names the tokens which a call ended.
type Revoked struct {
	IDs []string `json:"revoked"`
}

// manages reports whether a token is the caller's business: a login's own, or any within an admin's narrowing.
func manages(caller auth.Caller, t token.Token, adminScopes ...auth.Scope) bool {
	return caller.Login && t.Person == caller.Person || slices.ContainsFunc(adminScopes, caller.Has) && covers(caller.Narrow, t.Spec)
}

// Tokens lists the tokens that the caller may know of.
func (a *Service) Tokens(ctx context.Context, caller auth.Caller) (TokenList, error) {
	s, err := a.open(ctx, caller.Tenant)
	if err != nil {
		return TokenList{}, err
	}
	all, err := token.List(ctx, s)
	return TokenList{Tokens: slices.DeleteFunc(all, func(t token.Token) bool { return !manages(caller, t, auth.AdminRead, auth.AdminWrite) })}, err
}

// Revoke ends one token. Another person's is not found, unless the caller is an admin.
func (a *Service) Revoke(ctx context.Context, caller auth.Caller, id string) (Revoked, error) {
	err := a.change(ctx, caller, "token.revoke", func(s *store.Store, _ tenant.Tenant) (string, error) {
		found, err := token.Get(ctx, s, id)
		if err != nil {
			return "", err
		}
		if !manages(caller, found, auth.AdminWrite) {
			return id, fmt.Errorf("%w: %s", token.ErrNotFound, id)
		}
		return fmt.Sprintf("%s (%s) of %s", id, found.Name, found.Owner()), token.Revoke(ctx, s, id)
	})
	return Revoked{IDs: []string{id}}, err
}

// RevokeUser ends every token of one person, the service accounts that they issued included.
// The user is the provider's id for them, or the name that their tokens are listed under.
func (a *Service) RevokeUser(ctx context.Context, caller auth.Caller, user string) (revoked Revoked, err error) {
	err = a.change(ctx, caller, "token.revoke", func(s *store.Store, _ tenant.Tenant) (string, error) {
		all, err := token.List(ctx, s)
		if err != nil {
			return user, err
		}
		all = slices.DeleteFunc(all, func(t token.Token) bool { return !manages(caller, t, auth.AdminWrite) })
		// A name leads to an id, which also finds the tokens issued under an earlier name or none.
		people := map[string]bool{user: true}
		for _, t := range all {
			if strings.EqualFold(t.Owner(), user) {
				people[t.Person] = true
			}
		}
		for _, t := range all {
			if people[t.Person] {
				revoked.IDs = append(revoked.IDs, t.ID)
			}
		}
		if len(revoked.IDs) == 0 {
			return user, query.Errorf(query.NotFound, "user", "%s has no token that you can revoke", query.Quote(user))
		}
		return fmt.Sprintf("all of %s: %s", user, strings.Join(revoked.IDs, " ")), token.Revoke(ctx, s, revoked.IDs...)
	})
	return revoked, err
}
