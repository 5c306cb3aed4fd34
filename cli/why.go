package cli

import (
	"context"

	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/query"
)

type whyCommand struct {
	Name string `arg:"" help:"A service, a workload, a pod, kind/name, a row's number or @mark."`
	lookupFlags
}

func (*whyCommand) Help() string {
	return `For the whole health bundle, use 'rollcall fetch resource NAME --detail health'.

Examples:

  rollcall why checkout --demo
  rollcall why checkout --cluster prod-eu --all-contexts`
}

func (c *whyCommand) Run(ctx context.Context, term *render.Terminal) error {
	return c.lookUp(ctx, term, (*render.Page).Why, c.Name, query.Fetch{Root: "resource", Detail: "health"}, query.Fetch{Root: "object", Detail: "trace"})
}

type traceCommand struct {
	Host string `arg:"" help:"A host name or URL, a service, or kind/name."`
	lookupFlags
}

func (*traceCommand) Help() string {
	return `For what depends on something, use 'rollcall fetch resource NAME --detail impact'.

Examples:

  rollcall trace shop.example.com --demo
  rollcall trace https://shop.example.com/cart --cluster prod-eu --all-contexts`
}

func (c *traceCommand) Run(ctx context.Context, term *render.Terminal) error {
	return c.lookUp(ctx, term, (*render.Page).Detail, c.Host, query.Fetch{Root: "resource", Detail: "trace"}, query.Fetch{Root: "object", Detail: "trace"})
}
