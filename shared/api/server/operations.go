package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/query"
)

// Catalog is what MCP and REST ask. It authorizes, limits and audits each call by itself.
type Catalog interface {
	Describe(ctx context.Context, caller auth.Caller, root string) (json.RawMessage, error)
	Query(ctx context.Context, caller auth.Caller, arguments json.RawMessage) (json.RawMessage, error)
	Fetch(ctx context.Context, caller auth.Caller, fetch query.Fetch) (json.RawMessage, error)
	Mark(ctx context.Context, caller auth.Caller, mark query.Mark) (json.RawMessage, error)
	Unmark(ctx context.Context, caller auth.Caller, name string) (json.RawMessage, error)
	Marks(ctx context.Context, caller auth.Caller) (json.RawMessage, error)
	Propose(ctx context.Context, caller auth.Caller, arguments json.RawMessage) (json.RawMessage, error)
	Refuse(ctx context.Context, caller auth.Caller, tool string, arguments json.RawMessage, cause error) error
}

// operation is one call of the catalog. A tool and its REST route share it, so they cannot differ.
type operation func(catalog Catalog, ctx context.Context, caller auth.Caller, arguments json.RawMessage) (json.RawMessage, error)

// decoding makes an operation of a catalog method that takes its arguments decoded.
func decoding[Request any](
	tool string,
	decode func(json.RawMessage) (Request, error),
	method func(Catalog, context.Context, auth.Caller, Request) (json.RawMessage, error),
) operation {
	return func(catalog Catalog, ctx context.Context, caller auth.Caller, arguments json.RawMessage) (json.RawMessage, error) {
		request, err := decode(arguments)
		if err != nil {
			return nil, catalog.Refuse(ctx, caller, tool, arguments, err)
		}
		return method(catalog, ctx, caller, request)
	}
}

var (
	describe = decoding("describe_schema", query.DecodeDescribe, Catalog.Describe)
	fetch    = decoding("fetch", query.DecodeFetch, Catalog.Fetch)
	mark     = decoding("mark", query.DecodeMark, Catalog.Mark)
)

// dispatcher is what MCP and REST have in common.
type dispatcher struct {
	catalog Catalog
	ready   func(ctx context.Context)
	logger  *slog.Logger
}

func newDispatcher(options Options) *dispatcher {
	d := &dispatcher{catalog: options.Catalog, ready: options.Ready, logger: cmp.Or(options.Logger, slog.New(slog.DiscardHandler))}
	if d.ready == nil {
		d.ready = func(context.Context) {}
	}
	return d
}

func (d *dispatcher) run(ctx context.Context, op operation, caller auth.Caller, arguments json.RawMessage) (reply json.RawMessage, err error) {
	// One bad call must not end a stdio server, nor a Lambda with its warm catalogs.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	d.ready(ctx)
	return op(d.catalog, ctx, caller, arguments)
}

// forCaller is the error as a caller may see it. Any other than ours goes to the log alone.
func (d *dispatcher) forCaller(err error) *query.Error {
	if typed, ours := errors.AsType[*query.Error](err); ours {
		return typed
	}
	d.logger.Error("a call failed", "error", err)
	return query.Errorf(query.Unavailable, "", "Rollcall could not answer; the cause is in its log")
}
