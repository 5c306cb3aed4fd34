package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// asker is a catalog as one caller sees it, here or at an endpoint.
type asker interface {
	Describe(ctx context.Context, root string) (json.RawMessage, error)
	Query(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error)
	Fetch(ctx context.Context, fetch query.Fetch) (json.RawMessage, error)
	Mark(ctx context.Context, mark query.Mark) (json.RawMessage, error)
	Unmark(ctx context.Context, name string) (json.RawMessage, error)
	Marks(ctx context.Context) (json.RawMessage, error)
}

// catalogFlags say whom a question goes to: an endpoint, or a catalog in this process.
type catalogFlags struct {
	hostFlags
	option.ServerFlags
}

// askFlags are those of a command that asks once and prints the answer.
type askFlags struct {
	option.OutputFlags
	catalogFlags
}

// endpoint refuses the flags that an endpoint would not obey.
func (f catalogFlags) endpoint(ctx context.Context) (*client.Client, error) {
	switch {
	case f.Flags.Named() || f.StoreFlags.Named():
		return nil, exit.Usagef("--server answers from its own sources and store; to send it a source, use 'rollcall push'")
	case f.LiveLogs || len(f.Environment)+len(f.Alias) > 0:
		return nil, exit.Usagef("--environment, --alias and --live-logs describe local sources; with --server, filter as in environment=prod")
	case f.Tenant != tenant.DefaultName:
		return nil, exit.Usagef("with --server the credential decides the tenant; one with its own sign-in is at URL/t/%s", f.Tenant)
	}
	return f.Connect(ctx)
}

// openLocal opens the named sources, else the named store, else the kubeconfig's current context.
func (f catalogFlags) openLocal(ctx context.Context, term *render.Terminal, logger *slog.Logger) (*host, error) {
	from, err := f.Resolve(!f.StoreFlags.Named())
	if err != nil {
		return nil, err
	}
	return f.openHost(ctx, term, from, logger)
}

// caller is the store's operator, unless a token of that store asks to be less.
func (h *host) caller(ctx context.Context, secret string) (auth.Caller, error) {
	if secret == "" {
		return auth.Operator(h.tenant.ID), nil
	}
	found, owner, err := token.Check(ctx, h.open, secret, time.Now())
	if err != nil {
		return auth.Caller{}, fmt.Errorf("a token with no --server is checked against the local store: %w", err)
	}
	if owner.ID != h.tenant.ID && h.flags.Tenant != tenant.DefaultName {
		return auth.Caller{}, fmt.Errorf("the token is not of the tenant %s", h.tenant.Name)
	}
	h.tenant = owner
	return found.Caller(owner), nil
}

var errNoClusterRead = errors.New("no cluster could be read; 'rollcall doctor' says how to fix that")

// ask puts one question and prints its answer, by show if it is for a person.
func (f askFlags) ask(ctx context.Context, term *render.Terminal, question func(asker) (json.RawMessage, error), show func(*render.Page, json.RawMessage) error) error {
	return f.withCatalog(ctx, term, func(a asker) error {
		reply, err := question(a)
		return f.PrintAnswer(term, reply, err, show)
	})
}

// withCatalog reads the sources once, or reaches the endpoint, and hands the catalog to use.
func (f catalogFlags) withCatalog(ctx context.Context, term *render.Terminal, use func(asker) error) error {
	if f.Server != "" {
		endpoint, err := f.endpoint(ctx)
		if err != nil {
			return err
		}
		return use(endpoint)
	}
	h, err := f.openLocal(ctx, term, term.Logger(slog.LevelWarn))
	if err != nil {
		return err
	}
	defer h.close()
	caller, err := h.caller(ctx, f.Token)
	if err != nil {
		return err
	}
	snaps, err := h.sources.ReadOnce(ctx, term)
	if err == nil {
		err = h.store(ctx, snaps)
	}
	if err != nil {
		return err
	}
	// A script must not take an empty answer from no cluster at all for a healthy fleet.
	allFailed := len(snaps) > 0 && !slices.ContainsFunc(snaps, func(s *snapshot.Snapshot) bool { return s.About.Failure == "" })
	if err = use(localAsker{h.catalog(catalog.Options{}), caller}); err == nil && allFailed {
		return errNoClusterRead
	}
	return err
}

type localAsker struct {
	catalog *catalog.Catalog
	caller  auth.Caller
}

func (l localAsker) Describe(ctx context.Context, root string) (json.RawMessage, error) {
	return l.catalog.Describe(ctx, l.caller, root)
}

func (l localAsker) Query(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
	return l.catalog.Query(ctx, l.caller, arguments)
}

func (l localAsker) Fetch(ctx context.Context, fetch query.Fetch) (json.RawMessage, error) {
	return l.catalog.Fetch(ctx, l.caller, fetch)
}

func (l localAsker) Mark(ctx context.Context, mark query.Mark) (json.RawMessage, error) {
	return l.catalog.Mark(ctx, l.caller, mark)
}

func (l localAsker) Unmark(ctx context.Context, name string) (json.RawMessage, error) {
	return l.catalog.Unmark(ctx, l.caller, name)
}

func (l localAsker) Marks(ctx context.Context) (json.RawMessage, error) {
	return l.catalog.Marks(ctx, l.caller)
}
