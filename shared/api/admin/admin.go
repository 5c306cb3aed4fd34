// Package admin changes access within one tenant: its tokens, its settings and its sources.
// Every method takes the caller, authorizes and audits, whether HTTP or the operator's CLI calls it.
package admin

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/rollcall/rollcall/shared/access/audit"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/ratelimit"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Sources is the part of ingest that administration needs.
type Sources interface {
	Expect(ctx context.Context, tenantID string, source snapshot.Source) error
	Remove(ctx context.Context, tenantID string, source snapshot.Source) error
}

// Options configure a Service. Open and Sources are required.
type Options struct {
	Open    store.Opener
	Sources Sources
	// RatePerMinute limits each credential over HTTP; zero is no limit.
	RatePerMinute int
	Logger        *slog.Logger
	Now           func() time.Time
}

// Service is the administration of every tenant. A refusal is a *query.Error.
type Service struct {
	open    store.Opener
	sources Sources
	limiter *ratelimit.Limiter
	log     *audit.Log
	logger  *slog.Logger
	now     func() time.Time
}

// New makes a Service.
func New(options Options) *Service {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Service{
		open: options.Open, sources: options.Sources, now: options.Now,
		limiter: ratelimit.New(options.Open, options.RatePerMinute, options.Now),
		log:     audit.New(options.Open, options.Now),
		logger:  cmp.Or(options.Logger, slog.Default()),
	}
}

// change runs do on the caller's tenant and audits it, refused or not. do says what it did, or tried to.
func (a *Service) change(ctx context.Context, caller auth.Caller, action string, do func(*store.Store, tenant.Tenant) (string, error)) error {
	s, owner, err := a.openTenant(ctx, caller)
	if err != nil {
		return err
	}
	entry := audit.Entry{Kind: audit.Access, Action: action, Keep: owner.Settings.Retention.Audit()}
	// The operator can still revoke a token, or lift the requirement, while the log is broken.
	if owner.Settings.Audit == tenant.AuditRequired && !caller.IsOperator() {
		if err := a.log.Begin(ctx, caller, &entry); err != nil {
			a.logger.ErrorContext(ctx, "a change of access was refused, since it could not be audited", "tenant", caller.Tenant, "action", action, "cause", err)
			return audit.Unrecorded()
		}
	}
	entry.Request, err = do(s, owner)
	if err != nil {
		entry.Outcome = string(query.Unavailable)
		if refused := refusal(err); refused != nil {
			entry.Outcome, err = string(refused.Code), refused
		}
	}
	// The change has happened, so the operator's log stands in if the record cannot be written.
	if failure := a.log.Write(context.WithoutCancel(ctx), caller, entry); failure != nil {
		a.logger.ErrorContext(ctx, "a change of access is missing from the audit log",
			"tenant", caller.Tenant, "person", caller.Person, "action", action, "outcome", entry.Outcome, "cause", failure)
	}
	return err
}

func (a *Service) openTenant(ctx context.Context, caller auth.Caller) (*store.Store, tenant.Tenant, error) {
	s, err := a.open(ctx, caller.Tenant)
	if err != nil {
		return nil, tenant.Tenant{}, err
	}
	owner, err := tenant.Load(ctx, s)
	if err == nil && owner.Deleting {
		err = query.Errorf(query.Conflict, "", "tenant %s is being deleted", owner.Name)
	}
	return s, owner, err
}

// refusal is an error as the caller may read it, or nil if it is the operator's to read.
func refusal(err error) *query.Error {
	var typed *query.Error
	switch {
	case errors.As(err, &typed):
		return typed
	case errors.Is(err, token.ErrInvalid), errors.Is(err, store.ErrTooLarge):
		return query.Errorf(query.InvalidValue, "", "%v", err)
	case errors.Is(err, token.ErrNotFound):
		return query.Errorf(query.NotFound, "", "%v", err)
	case errors.Is(err, tenant.ErrProviderTaken):
		return query.Errorf(query.Conflict, "provider", "%v", err)
	case errors.Is(err, store.ErrConflict):
		return query.Errorf(query.Conflict, "", "someone else changed this at the same time; read it again and retry")
	}
	return nil
}

func forbidden(field, format string, args ...any) error {
	return query.Errorf(query.Forbidden, field, format, args...)
}
