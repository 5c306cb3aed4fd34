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
	var grant *policy.Grant
	var rights errgroup.Group
	rights.Go(func() (err error) {
		grant, err = o.authorizer.Grant(ctx, about.Caller)
		return err
	})
	var fleet *ledger.Fleet
	snapshots, err := o.snapshots(ctx, about.Caller.Tenant)
	if err == nil {
		fleet, err = o.reader.Follow(ctx, snapshots, about.Now)
	}
	if err = errors.Join(rights.Wait(), err); err != nil {
		return nil, err
	}
	return o.start(ctx, about, grant, fleet, nil), nil
}

// start makes the view of a fleet. One of the past comes with the call that has the present.
func (o *Opener) start(ctx context.Context, about Call, grant *policy.Grant, fleet *ledger.Fleet, present *call) *View {
	c := &call{Call: about, ctx: ctx, opener: o, registry: o.registry, fleet: fleet, callerGrant: grant, present: present}
	key, version := about.Caller.Tenant+" "+grant.Signature(), []string{fleet.Version}
	if present != nil {
		// A past view must not evict the present one, and what it may show depends on the present too.
		key, version = "past "+key, append(version, present.fleet.Version, about.Now.String())
	}
	// Rows say whether they are stale, which changes with no push.
	for _, source := range fleet.Sources {
		if source.IsStale(about.Now) {
			version = append(version, source.String())
		}
	}
	c.cached = o.cache.entry(key, strings.Join(version, "\n"))
	return &View{call: c, grant: grant}
}
