package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/api/server"
	"github.com/rollcall/rollcall/shared/catalog"
)

// agentFlags are shared by the commands that keep running for an agent.
type agentFlags struct {
	WriteListings bool       `help:"Let an agent's listings replace yours, tagged as the agent's."`
	LogLevel      slog.Level `default:"info" placeholder:"LEVEL" help:"debug, info, warn or error."`
}

type mcpCommand struct {
	Scope []auth.Scope `enum:"marks:write,proposals:write,admin:read" placeholder:"SCOPE" help:"More than reading: marks:write, proposals:write or admin:read. Repeatable."`
	agentFlags
	catalogFlags
}

func (*mcpCommand) Help() string {
	return `A client starts this command itself. With --server it is a bridge to that endpoint.

Examples:

  claude mcp add rollcall -- rollcall mcp --all-contexts
  rollcall mcp --demo --scope marks:write --scope proposals:write
  rollcall mcp --server https://rollcall.example.com`
}

func (c *mcpCommand) Run(ctx context.Context, term *render.Terminal) error {
	if len(c.Scope) > 0 && c.Server+c.Token != "" {
		return exit.Usagef("with --server or a token, the credential decides the scopes")
	}
	if c.Server != "" {
		return c.bridge(ctx, term)
	}
	h, err := c.openLocal(ctx, term, term.Logger(c.LogLevel))
	if err != nil {
		return err
	}
	defer h.close()
	caller, err := h.caller(ctx, c.Token)
	if err != nil {
		return err
	}
	if caller.IsOperator() {
		caller.Scopes = slices.Concat(auth.ReadScopes, c.Scope)
	}
	clusters, err := h.follow(ctx, term)
	if err != nil {
		return err
	}
	defer clusters.Stop()
	options := server.Options{Catalog: h.catalog(catalog.Options{WriteListings: c.WriteListings}), Ready: clusters.Ready, Logger: h.logger}
	return server.ServeStdio(ctx, term.In, term.Out, server.NewResponder(options, caller))
}

func (c *mcpCommand) bridge(ctx context.Context, term *render.Terminal) error {
	if c.WriteListings {
		return exit.Usagef("with --server, --write-listings is the endpoint's to set")
	}
	endpoint, err := c.endpoint(ctx)
	if err != nil {
		return err
	}
	// Clients show a server that fails to start, but often not one whose every call fails.
	if err := endpoint.Do(ctx, http.MethodGet, "/v1/whoami", nil, nil); err != nil {
		return fmt.Errorf("checking the credential: %w", err)
	}
	return server.ServeStdio(ctx, term.In, term.Out, client.NewBridge(endpoint).Respond)
}
