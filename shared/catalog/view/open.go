package view

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/shared/access/policy"
	"github.com/rollcall/rollcall/shared/storage/cache"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Opener starts the views of every tenant, and keeps what their calls can share. It is safe for concurrent use.
type Opener struct {
	registry   *Registry
	snapshots  store.Opener
	reader     *ledger.Reader
	authorizer *policy.Authorizer
	caches     *cache.Budget
}

// NewOpener reads fleets from snapshots and policies from settings, and keeps at most about cacheBytes between calls.
func NewOpener(registry *Registry, snapshots, settings store.Opener, cacheBytes int64) *Opener {
	caches := cache.NewBudget(cacheBytes)
	return &Opener{registry, snapshots, ledger.NewReaderOver(caches.Indexes), policy.NewAuthorizer(settings), caches}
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
	o.caches.Fit(about.Caller.Tenant, fleet.Rows())
	return o.start(ctx, about, grant, fleet, nil), nil
}

// start makes the view of a fleet. One of the past comes with the call that has the present.
func (o *Opener) start(ctx context.Context, about Call, grant *policy.Grant, fleet *ledger.Fleet, present *call) *View {
	c := &call{
		Call: about, ctx: ctx, opener: o, registry: o.registry, fleet: fleet, callerGrant: grant, present: present,
		signature: about.Caller.Tenant + " " + grant.Signature(), failure: new(failure), forCall: new(cache.Memos), columns: map[*contents]*cache.Memos{},
	}
	if present != nil {
		// A past view must not evict the present one, and what it may show depends on the present too.
		c.signature, c.pastVersion = "past "+c.signature, cache.Combine(present.cached.Version, uint64(about.Now.UnixNano()))
	}
	c.cached = o.caches.Columns.Entry(entryKey{signature: c.signature}, c.fleetVersion()+c.pastVersion, unweighedBytes)
	return &View{call: c, grant: grant}
}

// entryKey has the same signature only for callers who may see exactly the same.
type entryKey struct{ signature, name string }

// unweighedBytes stands for the small things that are kept for one version of a fleet.
const unweighedBytes = 256 << 10
