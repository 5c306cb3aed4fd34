// Package policy decides what a caller may see: the intersection of its scopes, its role, its
// token's narrowing and its tenant's policies.
package policy

import (
	"context"
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/storage/store"
)

const cachedPolicyTexts = 256

// Authorizer gives each call its Grant.
type Authorizer struct {
	open     store.Opener
	compiled *lru.Cache[string, []forbid]
}

// NewAuthorizer reads tenants' settings through open.
func NewAuthorizer(open store.Opener) *Authorizer {
	compiled, _ := lru.New[string, []forbid](cachedPolicyTexts) // It fails only for a size under one.
	return &Authorizer{open: open, compiled: compiled}
}

// Grant reads the tenant's settings with one request, so a change of policy holds from the next call.
// Whether the tenant exists is the gate's business: one with no record has the defaults.
func (a *Authorizer) Grant(ctx context.Context, caller auth.Caller) (*Grant, error) {
	s, err := a.open(ctx, caller.Tenant)
	if err != nil {
		return nil, err
	}
	owner, err := tenant.Load(ctx, s)
	if err != nil && !errors.Is(err, tenant.ErrNotFound) {
		return nil, err
	}
	forbids, ok := a.compiled.Get(owner.Settings.Policies)
	if !ok {
		if forbids, err = compile(owner.Settings.Policies); err != nil {
			return nil, err
		}
		a.compiled.Add(owner.Settings.Policies, forbids)
	}
	return newGrant(caller, owner, forbids), nil
}

// NewGrant is the Grant that a caller would have under some settings, stored or not.
func NewGrant(caller auth.Caller, settings tenant.Settings) (*Grant, error) {
	forbids, err := compile(settings.Policies)
	if err != nil {
		return nil, err
	}
	return newGrant(caller, tenant.Tenant{Settings: settings}, forbids), nil
}
