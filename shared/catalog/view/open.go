package view

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/shared/access/policy"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Opener starts the views of every tenant, and keeps what their calls can share. It is safe for concurrent use.
type Opener struct {
	registry   *Registry
	snapshots  store.Opener
	reader     *ledger.Reader
	authorizer *policy.Authorizer
	cache      *cache
}

// NewOpener reads fleets from snapshots and policies from settings, and keeps about cacheBytes between calls.
func NewOpener(registry *Registry, snapshots, settings store.Opener, cacheBytes int64) *Opener {
	return &Opener{registry, snapshots, ledger.NewReader(cacheBytes * 2 / 3), policy.NewAuthorizer(settings), newCache(cacheBytes / 3)}
}

// Open reads the caller's rights and the tenant's fleet, both at once.
func (o *Opener) Open(ctx context.Context, about Call) (*View, error) {
	c := &call{Call: about, ctx: ctx, registry: o.registry}
	var rights errgroup.Group
	rights.Go(func() (err error) {
		c.callerGrant, err = o.authorizer.Grant(ctx, about.Caller)
		return err
	})
	snapshots, err := o.snapshots(ctx, about.Caller.Tenant)
	if err == nil {
		c.fleet, err = o.reader.Open(ctx, snapshots)
	}
	if err = errors.Join(rights.Wait(), err); err != nil {
		return nil, err
	}
	v := &View{call: c, grant: c.callerGrant}
	// Rows say whether they are stale, which changes with no push.
	version := []string{v.fleet.Version}
	for _, source := range v.fleet.Sources {
		if v.isStale(source) {
			version = append(version, source.String())
		}
	}
	v.cached = o.cache.entry(about.Caller.Tenant+" "+v.grant.Signature(), strings.Join(version, "\n"))
	return v, nil
}
