package cli

import (
	"context"
	"encoding/json"

	"github.com/rollcall/rollcall/cli/render"
)

type schemaCommand struct {
	Root string `arg:"" optional:"" help:"The root to describe. Without one, the roots are listed."`
	askFlags
}

func (*schemaCommand) Help() string {
	return `Examples:

  rollcall schema --demo
  rollcall schema resource --all-contexts`
}

func (c *schemaCommand) Run(ctx context.Context, term *render.Terminal) error {
	return c.ask(ctx, term, func(a asker) (json.RawMessage, error) { return a.Describe(ctx, c.Root) }, (*render.Page).Schema)
}
