package cli

import (
	"context"
	"encoding/json"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/query"
)

type markCommand struct {
	Name string `arg:"" optional:"" help:"The name to give. Without one, your marks are listed."`
	ID   string `arg:"" optional:"" help:"What to name, as fetch takes it."`
	Root string `placeholder:"ROOT" help:"The root that the id belongs to (default: resource)."`
	placeFlags
	askFlags
}

func (*markCommand) Help() string {
	return `Afterwards @NAME works as an id, for you and for your agent.

Examples:

  rollcall mark culprit deployment/checkout
  rollcall mark noisy 3
  rollcall fetch resource @culprit --detail health`
}

func (c *markCommand) Run(ctx context.Context, term *render.Terminal) error {
	switch {
	case c.Name == "":
		return c.ask(ctx, term, func(a asker) (json.RawMessage, error) { return a.Marks(ctx) },
			func(p *render.Page, reply json.RawMessage) error { return p.Listing(reply, render.Layout{}) })
	case c.ID == "":
		return exit.Usagef("mark takes a name and an id, as in 'rollcall mark culprit deployment/checkout'")
	}
	mark := query.Mark{Name: c.Name, Root: c.Root, ID: rowNumberAsID(c.ID), Cluster: c.Cluster, Namespace: c.Namespace}
	return c.ask(ctx, term, func(a asker) (json.RawMessage, error) { return a.Mark(ctx, mark) }, (*render.Page).Detail)
}

type unmarkCommand struct {
	Name string `arg:"" help:"The mark to remove."`
	askFlags
}

func (*unmarkCommand) Help() string {
	return `Examples:

  rollcall unmark culprit`
}

func (c *unmarkCommand) Run(ctx context.Context, term *render.Terminal) error {
	return c.ask(ctx, term, func(a asker) (json.RawMessage, error) { return a.Unmark(ctx, c.Name) }, (*render.Page).Detail)
}
