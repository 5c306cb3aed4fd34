package cli

import (
	"context"

	"github.com/rollcall/rollcall/cli/render"
)

type proposalsCommand struct {
	ID     string `arg:"" optional:"" help:"A proposal's id or row number. Without one, the proposals are listed."`
	Cursor string `placeholder:"CURSOR" help:"Go on from an earlier page."`
	lookupFlags
}

func (*proposalsCommand) Help() string {
	return `A proposal shows its diff, the instances it would touch and where to apply it. Rollcall never applies one.

Examples:

  rollcall proposals --server https://rollcall.example.com
  rollcall proposals 1 --server https://rollcall.example.com`
}

func (c *proposalsCommand) Run(ctx context.Context, term *render.Terminal) error {
	if c.ID == "" {
		return (&queryCommand{Root: "proposal", Terms: c.terms(), Cursor: c.Cursor, Remember: true, listFlags: listFlags{pastFlags: c.pastFlags, askFlags: c.askFlags}}).Run(ctx, term)
	}
	return (&fetchCommand{Root: "proposal", ID: c.ID, Cursor: c.Cursor, lookupFlags: c.lookupFlags}).Run(ctx, term)
}
