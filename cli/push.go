package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/cli/source"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

type pushCommand struct {
	option.OutputFlags
	source.Flags
	option.StoreFlags
	Tenant string `group:"Store" default:"default" placeholder:"NAME" help:"The tenant within the store."`
	option.ServerFlags
}

func (*pushCommand) Help() string {
	return `An endpoint takes a source only with an ingest:write token for that one source.

Examples:

  rollcall push --context prod-eu-1 --environment prod-eu-1=prod --server https://rollcall.example.com
  rollcall push --repo . --server https://rollcall.example.com
  rollcall push --dump prod=prod.yaml --data ./catalog`
}

// pushed is what became of one snapshot.
type pushed struct {
	Source     string `json:"source"`
	Generation int64  `json:"generation"`
	Records    int    `json:"records"`
	Bytes      int    `json:"bytes"`
}

func (c *pushCommand) Run(ctx context.Context, term *render.Terminal) error {
	switch {
	case c.Demo:
		return exit.Usagef("the demo is never stored; try 'rollcall serve --demo'")
	case (c.Server != "") == c.StoreFlags.Named():
		return exit.Usagef("push needs one destination: --server URL, --data DIR or --table NAME")
	case c.Server != "" && c.Tenant != tenant.DefaultName:
		return exit.Usagef("with --server the token decides the tenant")
	}
	from, err := c.Resolve(true)
	if err != nil {
		return err
	}
	transport, done, err := c.destination(ctx, term, from)
	if err != nil {
		return err
	}
	defer done()
	snaps, err := from.ReadOnce(ctx, term)
	if err != nil {
		return err
	}
	results, failures := sendAll(ctx, term, transport, snaps)
	if len(results) == 0 {
		return failures
	}
	var rows [][]string
	for _, r := range results {
		rows = append(rows, []string{r.Source, strconv.FormatInt(r.Generation, 10), strconv.Itoa(r.Records), strconv.Itoa(r.Bytes)})
	}
	return errors.Join(failures, c.Print(term, map[string][]pushed{"pushed": results}, []string{"SOURCE", "GENERATION", "RECORDS", "BYTES"}, rows))
}

func (c *pushCommand) destination(ctx context.Context, term *render.Terminal, from *source.Set) (transport push.Transport, done func(), err error) {
	if c.Server == "" {
		flags := hostFlags{Flags: c.Flags, StoreFlags: c.StoreFlags, Tenant: c.Tenant}
		h, err := flags.openHost(ctx, term, from, term.Logger(slog.LevelWarn))
		if err != nil {
			return nil, nil, err
		}
		return h.ingest.Local(h.tenant.ID), h.close, nil
	}
	base, err := client.BaseURL(c.Server)
	if err != nil {
		return nil, nil, exit.Usagef("--server: %w", err)
	}
	if c.Token == "" {
		return nil, nil, exit.Usagef("set ROLLCALL_TOKEN to a token from 'rollcall token create --scope ingest:write --cluster NAME'")
	}
	return push.HTTP(base, c.Token, nil), func() {}, nil
}

// sendAll goes on after a failure. A cluster that could not be read is sent too, so that answers give the cause.
func sendAll(ctx context.Context, term *render.Terminal, transport push.Transport, snaps []*snapshot.Snapshot) (results []pushed, failures error) {
	sender := push.NewSender(transport)
	for _, snap := range snaps {
		receipt, err := sender.Send(ctx, snap)
		if snap.About.Failure != "" {
			err = errors.Join(errors.New(snap.About.Failure), err)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", snap.Source, err))
			continue
		}
		if receipt.Older && snap.Source.Kind == snapshot.ClusterSource {
			term.Notef("%s: the dump is of %s, which is older than what it replaces, so no changes were recorded", snap.Source.Name, snap.ObservedAt.Format(time.RFC3339))
		}
		results = append(results, pushed{snap.Source.String(), receipt.Generation, receipt.Records, receipt.Bytes})
	}
	return results, failures
}
