// Package catalogtest runs a catalog in memory, with snapshots that go through the real ingest.
package catalogtest

import (
	"context"
	"encoding/json"
	"errors"

	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

// Start is the time at which every Fleet's clock begins.
var Start = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// TB is what a Fleet needs of a test. Property tests' own type has it too.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Fleet is a catalog, and the means to feed it and ask it.
type Fleet struct {
	*catalog.Catalog
	// Caller asks, and is whose tenant Push writes to. It starts with every right.
	Caller auth.Caller
	// Now is the clock of the store, ingest and the catalog.
	Now   time.Time
	Meter *storetest.Meter
	Open  store.Opener
	t     TB
}

// New makes a Fleet of some snapshots.
func New(t TB, snapshots ...*snapshot.Snapshot) *Fleet {
	t.Helper()
	f := &Fleet{Caller: auth.Operator(tenant.DefaultID), Now: Start, t: t}
	f.Meter = storetest.NewMeter(memory.NewWithClock(f.now))
	f.Open = store.Shared(f.Meter)
	f.Restart(catalog.Options{Manifests: true})
	f.Push(snapshots...)
	return f
}

func (f *Fleet) now() time.Time { return f.Now }

// Restart replaces the catalog with a cold one over the same store.
func (f *Fleet) Restart(options catalog.Options) {
	options.Open, options.Now = f.Open, f.now
	f.Catalog = catalog.New(options)
}

// Push sends snapshots as their collectors would.
func (f *Fleet) Push(snapshots ...*snapshot.Snapshot) {
	f.t.Helper()
	service := ingest.New(ingest.Options{Open: f.Open, Indexer: roots.Indexer(), Now: f.now})
	for _, s := range snapshots {
		if _, err := push.NewSender(service.Local(f.Caller.Tenant)).Send(context.Background(), s); err != nil {
			f.t.Fatalf("push %s: %v", s.Source, err)
		}
	}
}

// Configure replaces the settings of the caller's tenant.
func (f *Fleet) Configure(settings tenant.Settings) {
	f.t.Helper()
	registry := tenant.NewRegistry(f.Open)
	owner, err := registry.Find(context.Background(), tenant.DefaultName)
	if err == nil {
		_, err = registry.Apply(context.Background(), owner, settings)
	}
	if err != nil {
		f.t.Fatalf("apply settings: %v", err)
	}
}

// Ask runs a query. An error comes back as a client would get it, as {"error":…}.
func (f *Fleet) Ask(arguments string) string {
	return Wire(f.Query(context.Background(), f.Caller, json.RawMessage(arguments)))
}

// Get runs a fetch, as Ask does a query.
func (f *Fleet) Get(root, id, detail string) string {
	return Wire(f.Fetch(context.Background(), f.Caller, query.Fetch{Root: root, ID: id, Detail: detail}))
}

// Wire is what a client gets for a call.
func Wire(reply json.RawMessage, err error) string {
	if failure, failed := errors.AsType[*query.Error](err); failed {
		return string(query.Marshal(query.ErrorReply{Error: failure}))
	}
	return string(reply)
}
