// Package catalog is the one way to ask Rollcall anything. Every method takes the caller, and
// limits, authorizes and audits the call itself, so no transport can go around policy.
package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/shared/access/audit"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/ratelimit"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// The tools, by the names that tokens are narrowed to and the audit log uses.
const (
	DescribeTool = "describe_schema"
	QueryTool    = "query"
	FetchTool    = "fetch"
	MarkTool     = "mark"
	ProposeTool  = "propose"
)

// LogReader reads a container's last lines from a live cluster.
type LogReader = view.LogReader

// Options are a catalog's parts. Only Open is required.
type Options struct {
	// Open gives the store that holds a tenant's snapshots.
	Open store.Opener
	// Personal gives the one that holds everything else: settings, limits, the audit log, marks,
	// listings and proposals. It defaults to Open. A laptop keeps these on disk and snapshots in memory.
	Personal store.Opener
	// CacheBytes bounds what is kept between calls, across all tenants. It defaults to CacheBytesWithin of GOMEMLIMIT.
	CacheBytes int64
	// RatePerMinute limits each credential. Zero sets no limit.
	RatePerMinute int
	// Audit records each call.
	Audit bool
	// Manifests turns the manifest root on.
	Manifests bool
	// WriteListings lets an agent's queries replace its person's numbered listing.
	WriteListings bool
	// SourceSet names the sources of this catalog, so that a row number from others is refused.
	SourceSet string
	Logs      LogReader
	Now       func() time.Time
	Logger    *slog.Logger
}

// Catalog answers for every tenant. It is safe for concurrent use. Every error that it returns is a *query.Error.
type Catalog struct {
	options Options
	views   *view.Opener
	limiter *ratelimit.Limiter
	log     *audit.Log
	// turns has a semaphore for each tenant.
	turns sync.Map
}

// New makes a Catalog.
func New(options Options) *Catalog {
	if options.Personal == nil {
		options.Personal = options.Open
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	options.Logger = cmp.Or(options.Logger, slog.Default())
	return &Catalog{
		options: options,
		views:   view.NewOpener(roots.Registry(), options.Open, options.Personal, cmp.Or(options.CacheBytes, CacheBytesWithin(debug.SetMemoryLimit(-1)))),
		limiter: ratelimit.New(options.Personal, options.RatePerMinute, options.Now),
		log:     audit.New(options.Personal, options.Now),
	}
}

// call is one request on its way through the catalog.
type call struct {
	*Catalog
	ctx    context.Context
	caller auth.Caller
	view   *view.View
	entry  audit.Entry
	// auditRequired is the tenant's choice to refuse a call that cannot be recorded.
	auditRequired bool
	// unaudited is true of a scrape whose credential has a record for this hour already.
	unaudited bool
}

// serve runs answer behind the rate limit and the caller's rights, and records what came of it.
func (c *Catalog) serve(ctx context.Context, caller auth.Caller, tool string, request []byte, answer func(*call) (json.RawMessage, error)) (json.RawMessage, error) {
	const loggedBytes = 4 << 10
	one := &call{Catalog: c, ctx: ctx, caller: caller, entry: audit.Entry{Action: tool, Request: string(request[:min(len(request), loggedBytes)])}}
	var reply json.RawMessage
	err := c.takeTurn(ctx, caller.Tenant, func() (err error) {
		if err = one.begin(tool); err == nil {
			reply, err = one.answerAroundDamage(answer)
		}
		return err
	})
	failure := c.forCaller(ctx, tool, err)
	if failure != nil {
		one.noteFailure(failure)
	}
	// A refusal for the rate is not recorded, or a runaway agent would write without limit.
	if (c.options.Audit || one.auditRequired) && !one.unaudited && (failure == nil || failure.Code != query.RateLimited) {
		if err := one.record(); err != nil {
			c.options.Logger.ErrorContext(ctx, "a call was not audited", "tool", tool, "tenant", caller.Tenant, "error", err)
			if one.auditRequired && !one.entry.Begun() {
				failure = audit.Unrecorded()
			}
		}
	}
	if failure != nil {
		return nil, failure
	}
	return reply, nil
}

// answerAroundDamage starts again for each source that turns out to be damaged, which is then missing.
func (c *call) answerAroundDamage(answer func(*call) (json.RawMessage, error)) (json.RawMessage, error) {
	for {
		reply, err := answer(c)
		if err == nil {
			return reply, nil
		}
		intact := c.view.WithoutDamaged()
		if intact == nil {
			return nil, err
		}
		c.options.Logger.ErrorContext(c.ctx, "a damaged source is left out", "tenant", c.caller.Tenant, "error", err)
		c.view = intact
	}
}

// record outlasts a client that hangs up, whose mark or proposal may be stored, but not a Lambda's deadline.
func (c *call) record() error {
	ctx := context.WithoutCancel(c.ctx)
	if deadline, bounded := c.ctx.Deadline(); bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	return c.log.Write(ctx, c.caller, c.entry)
}

// begin makes the three reads that every call needs, all at once.
func (c *call) begin(tool string) error {
	about := view.Call{Caller: c.caller, Now: c.options.Now(), Manifests: c.options.Manifests, Audit: c.log, Logs: c.options.Logs, Personal: c.personal}
	var wait time.Duration
	var reads errgroup.Group
	reads.Go(func() (err error) {
		wait, err = c.limiter.Allow(c.ctx, c.caller)
		return err
	})
	opened, err := c.views.Open(c.ctx, about)
	if err = errors.Join(reads.Wait(), err); wait > 0 {
		return ratelimit.Refusal(fmt.Sprintf("this credential may make %d calls a minute", c.options.RatePerMinute), wait)
	}
	if err != nil {
		return err
	}
	c.entry.Keep, c.auditRequired = opened.Settings().Retention.Audit(), opened.Settings().Audit == tenant.AuditRequired
	if !c.caller.MayUse(tool) {
		return query.Errorf(query.Forbidden, "", "this credential may not use %s", tool)
	}
	c.view = opened
	if _, writes := auth.WritingTools[tool]; writes && c.auditRequired {
		return c.log.Begin(c.ctx, c.caller, &c.entry)
	}
	return nil
}

func (c *call) personal(ctx context.Context) (*store.Store, error) {
	return c.options.Personal(ctx, c.caller.Tenant)
}

// forCaller keeps a backend's words for the operator's log.
func (c *Catalog) forCaller(ctx context.Context, tool string, err error) *query.Error {
	if typed, isTyped := errors.AsType[*query.Error](err); isTyped || err == nil {
		return typed
	}
	c.options.Logger.ErrorContext(ctx, "the catalog could not answer", "tool", tool, "error", err)
	return query.Errorf(query.Unavailable, "", "the catalog cannot be read now, so there is no answer; try again shortly")
}

// noteFailure keeps what was asked for and does not exist, which shows what agents expect of the schema.
func (c *call) noteFailure(failure *query.Error) {
	c.entry.Outcome = string(failure.Code)
	if failure.Unknown != "" {
		c.entry.Unknown = append(c.entry.Unknown, failure.Unknown)
	}
	if failure.Code == query.UnknownField {
		c.entry.Unknown = append(c.entry.Unknown, "field:"+failure.Field)
	}
	if failure.Code == query.UnknownRoot {
		c.entry.Unknown, c.entry.Root = append(c.entry.Unknown, "root:"+c.entry.Root), ""
	}
}
