package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/query"
)

// placeFlags narrow an id to one place.
type placeFlags struct {
	Cluster   string `placeholder:"NAME" help:"Only in this cluster."`
	Namespace string `short:"n" placeholder:"NAME" help:"Only in this namespace."`
}

type fetchCommand struct {
	Root   string `arg:"" help:"A root such as resource or entity."`
	ID     string `arg:"" help:"An id, a name, a pod's name, a row's number in your last listing, or @mark."`
	Detail string `short:"d" placeholder:"LEVEL" help:"Such as health, spec or logs; 'rollcall schema ROOT' lists them."`
	placeFlags
	askFlags
}

func (*fetchCommand) Help() string {
	return `Here --environment also takes a bare ENV, and then looks only in that environment.

Examples:

  rollcall fetch resource checkout --detail health --demo
  rollcall fetch resource 3 --detail spec
  rollcall fetch entity checkout --detail health --all-contexts --repo .
  rollcall fetch resource @culprit --detail logs --live-logs`
}

func (c *fetchCommand) Run(ctx context.Context, term *render.Terminal) error {
	fetch := query.Fetch{Root: c.Root, ID: rowNumberAsID(c.ID), Detail: c.Detail, Cluster: c.Cluster, Namespace: c.Namespace}
	if i := slices.IndexFunc(c.Environment, func(flag string) bool { return !strings.Contains(flag, "=") }); i >= 0 {
		fetch.Environment = c.Environment[i]
		c.Environment = slices.Delete(c.Environment, i, i+1)
	}
	return c.ask(ctx, term, func(a asker) (json.RawMessage, error) { return a.Fetch(ctx, fetch) }, (*render.Page).Detail)
}

// rowNumberAsID spares a person the "#", which starts a comment in a shell.
func rowNumberAsID(id string) string {
	if _, err := strconv.ParseUint(id, 10, 16); err == nil {
		return "#" + id
	}
	return id
}
