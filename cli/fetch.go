package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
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

// terms are the flags as a query's filter.
func (f placeFlags) terms() (terms []string) {
	for _, flag := range [][2]string{{"cluster", f.Cluster}, {"namespace", f.Namespace}} {
		if flag[1] != "" {
			terms = append(terms, flag[0]+`="`+flag[1]+`"`)
		}
	}
	return terms
}

// lookupFlags are those of a command that fetches one thing.
type lookupFlags struct {
	placeFlags
	pastFlags
	askFlags
}

type fetchCommand struct {
	Root   string `arg:"" help:"A root such as resource or entity."`
	ID     string `arg:"" help:"An id, a name, a pod's name, a row's number in your last listing, or @mark."`
	Detail string `short:"d" placeholder:"LEVEL" help:"Such as health, spec or logs; 'rollcall schema ROOT' lists them."`
	Cursor string `placeholder:"CURSOR" help:"Go on from an earlier page of a proposal."`
	lookupFlags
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
	return c.lookUp(ctx, term, (*render.Page).Detail, c.ID, query.Fetch{Root: c.Root, Detail: c.Detail, Cursor: c.Cursor})
}

// lookUp tries each fetch until one knows the id. If none does, the first one's error stands.
func (f lookupFlags) lookUp(ctx context.Context, term *render.Terminal, show func(*render.Page, json.RawMessage) error, id string, fetches ...query.Fetch) error {
	environment := ""
	if i := slices.IndexFunc(f.Environment, func(flag string) bool { return !strings.Contains(flag, "=") }); i >= 0 {
		environment = f.Environment[i]
		f.Environment = slices.Delete(f.Environment, i, i+1)
	}
	return f.ask(ctx, term, func(a asker) (reply json.RawMessage, first error) {
		for _, fetch := range fetches {
			fetch.ID, fetch.Cluster, fetch.Namespace, fetch.Environment = rowNumberAsID(id), f.Cluster, f.Namespace, environment
			reply, err := f.asOf(a).Fetch(ctx, fetch)
			if refusal, typed := errors.AsType[*query.Error](err); !typed || refusal.Code != query.NotFound && refusal.Code != query.UnknownRoot {
				return reply, err
			}
			first = cmp.Or(first, err)
		}
		return nil, first
	}, show)
}

// rowNumberAsID spares a person the "#", which starts a comment in a shell.
func rowNumberAsID(id string) string {
	if _, err := strconv.ParseUint(id, 10, 16); err == nil {
		return "#" + id
	}
	return id
}
