package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/policy"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Validate checks everything in a tenant's file that can be checked without a store.
func Validate(settings tenant.Settings) error {
	return errors.Join(settings.Validate(), policy.Validate(settings.Policies), roots.ValidateRules(settings.Scorecard))
}

// Settings returns the caller's tenant's file, as Apply takes it.
func (a *Service) Settings(ctx context.Context, caller auth.Caller) (tenant.Settings, error) {
	if !caller.Has(auth.AdminRead) && !caller.Has(auth.AdminWrite) || !caller.Narrow.IsZero() {
		return tenant.Settings{}, forbidden("", "reading the settings needs %s, with no narrowing", auth.AdminRead)
	}
	_, owner, err := a.openTenant(ctx, caller)
	owner.Settings.Tenant = owner.Name
	return owner.Settings, err
}

// Apply replaces the settings of the caller's tenant, and returns them as stored.
// For anyone but the operator the provider stays as it is.
func (a *Service) Apply(ctx context.Context, caller auth.Caller, settings tenant.Settings) (tenant.Settings, error) {
	err := a.change(ctx, caller, "tenant.apply", func(s *store.Store, owner tenant.Tenant) (string, error) {
		if !caller.Has(auth.AdminWrite) || !caller.Narrow.IsZero() {
			return "", forbidden("", "changing the settings needs %s, with no narrowing", auth.AdminWrite)
		}
		if settings.Tenant != "" && settings.Tenant != owner.Name {
			return "", query.Errorf(query.InvalidValue, "tenant", "these settings are for tenant %s, not %s", query.Quote(settings.Tenant), owner.Name)
		}
		if err := Validate(settings); err != nil {
			return "", query.Errorf(query.InvalidValue, "", "%v", err)
		}
		settings.Tenant, owner.Settings.Tenant = owner.Name, owner.Name
		if settings.Provider == nil && !caller.IsOperator() {
			settings.Provider = owner.Settings.Provider
		}
		changed := changedKeys(owner.Settings, settings)
		var err error
		switch {
		case caller.IsOperator():
			_, err = tenant.NewRegistry(a.open).Apply(ctx, owner, settings)
		case slices.Contains(changed, "provider"):
			err = forbidden("provider", "only the operator sets a tenant's provider; leave it out, or as it is")
		default:
			owner.Settings = settings
			_, err = tenant.Save(ctx, s, owner)
		}
		return strings.Join(changed, ", "), err
	})
	return settings, err
}

// changedKeys names the top-level settings that differ.
func changedKeys(before, after tenant.Settings) []string {
	var old, current map[string]json.RawMessage
	// Settings always encode as an object.
	_, _ = json.Unmarshal(query.Marshal(before), &old), json.Unmarshal(query.Marshal(after), &current)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(current))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return bytes.Equal(old[key], current[key]) })
}
