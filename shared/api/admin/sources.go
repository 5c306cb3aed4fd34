package admin

import (
	"context"
	"errors"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// RemoveSource deletes a cluster or repository with its data. Its tokens go first,
// or a collector that still runs would bring it back within a minute.
func (a *Service) RemoveSource(ctx context.Context, caller auth.Caller, source snapshot.Source) (Revoked, error) {
	revoked := Revoked{IDs: []string{}}
	err := a.change(ctx, caller, string(source.Kind)+".remove", func(s *store.Store, _ tenant.Tenant) (string, error) {
		if !caller.Has(auth.AdminWrite) || !covers(caller.Narrow, token.Spec{Source: source.String()}) {
			return source.Name, forbidden("", "removing a %s needs %s over all of it", source.Kind, auth.AdminWrite)
		}
		if err := source.Validate(); err != nil {
			return source.Name, query.Errorf(query.InvalidValue, "", "%v", err)
		}
		all, err := token.List(ctx, s)
		if err != nil {
			return source.Name, err
		}
		for _, t := range all {
			if t.Source == source.String() {
				revoked.IDs = append(revoked.IDs, t.ID)
			}
		}
		if err := token.Revoke(ctx, s, revoked.IDs...); err != nil {
			return source.Name, err
		}
		switch err := a.sources.Remove(ctx, caller.Tenant, source); {
		case !errors.Is(err, ingest.ErrNoSource):
			return source.Name, err
		case len(revoked.IDs) == 0:
			return source.Name, query.Errorf(query.NotFound, "", "there is no %s %s", source.Kind, query.Quote(source.Name))
		}
		return source.Name, nil
	})
	return revoked, err
}
