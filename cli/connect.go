package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/login"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/infra/clients"
	"github.com/rollcall/rollcall/shared/access/oidc"
)

type connectCommand struct {
	Client   string   `arg:"" help:"claude-code, vscode, cursor, codex, gemini, holmesgpt, claude-ai or chatgpt."`
	Sources  []string `arg:"" optional:"" help:"After --, the flags for 'rollcall mcp'."`
	Server   string   `placeholder:"URL" help:"The endpoint. Without one, the client runs 'rollcall mcp' itself."`
	Auth     string   `enum:"auto,oauth,token,bridge" default:"auto" help:"oauth: the client signs in. token: it sends a token. bridge: it uses your 'rollcall login'. auto: oauth if the endpoint has it, else token."`
	ClientID string   `placeholder:"ID" help:"The OAuth client (default: the one that the endpoint names)."`
}

func (*connectCommand) Help() string {
	return `The configuration goes to standard output, and where to put it to standard error.

Examples:
  rollcall connect claude-code --server https://rollcall.example.com > .mcp.json
  rollcall connect cursor -- --all-contexts
  rollcall connect holmesgpt --server https://rollcall.example.com`
}

func (c *connectCommand) Run(ctx context.Context, term *render.Terminal) error {
	target, err := clients.Find(c.Client)
	if err != nil {
		return exit.Usagef("%w", err)
	}
	connection, err := c.connection(ctx, term, target)
	if err != nil {
		return err
	}
	config, err := target.Config(connection)
	if err != nil {
		return exit.Usagef("%w", err)
	}
	if _, err := fmt.Fprint(term.Out, config); err != nil {
		return err
	}
	term.Notef("\nAdd this to %s.", target.File)
	switch {
	case connection.ClientID != "":
		term.Notef("The identity provider must allow client %s to redirect to %s", connection.ClientID, strings.Join(target.Redirects(connection.URL), " and "))
		if target.Hosted {
			term.Notef("If the form shows another redirect URI, allow that one. The endpoint must be reachable from the internet.")
		}
	case connection.URL != "" && target.Name == "vscode":
		term.Notef("VS Code will ask for a token: make one with 'rollcall token create'.")
	case connection.URL != "":
		term.Notef("Set ROLLCALL_TOKEN where the client runs: make one with 'rollcall token create'.")
	case c.Server != "":
		term.Notef("Sign in first: rollcall login --server %s", c.Server)
	}
	return nil
}

func (c *connectCommand) connection(ctx context.Context, term *render.Terminal, target clients.Client) (clients.Connection, error) {
	if c.Server == "" && c.Auth == "auto" && c.ClientID == "" && !target.Unattended() {
		return stdioConnection(c.Sources...)
	}
	if len(c.Sources) > 0 {
		return clients.Connection{}, exit.Usagef("an endpoint has its own sources; leave out %s", strings.Join(c.Sources, " "))
	}
	base, err := client.BaseURL(cmp.Or(c.Server, option.LocalEndpoint))
	if err != nil {
		return clients.Connection{}, exit.Usagef("--server: %w", err)
	}
	connection := clients.Connection{URL: base + "/mcp"}
	if c.Auth == "bridge" {
		return stdioConnection("--server", base)
	}
	if c.Auth == "token" || c.Auth == "auto" && target.Unattended() {
		return connection, nil
	}

	metadata, err := login.Discover(ctx, base)
	connection.ClientID, connection.Scopes = cmp.Or(c.ClientID, metadata.ClientID), metadata.Scopes
	switch wanted := c.Auth == "oauth" || c.ClientID != ""; {
	case wanted && errors.Is(err, login.ErrOff), wanted && err != nil && c.ClientID == "":
		return clients.Connection{}, err
	case err == nil && connection.ClientID == "":
		return clients.Connection{}, exit.Usagef("%s has company sign-in but names no client: give --client-id, or --auth token", base)
	case err != nil && !errors.Is(err, login.ErrOff):
		term.Notef("Could not learn whether %s has company sign-in: %v", base, err)
	case err == nil:
		endpoints, err := oidc.Discover(ctx, metadata.AuthorizationServers[0])
		if err != nil {
			term.Notef("Could not ask the identity provider for its endpoints, which some clients need: %v", err)
		}
		connection.Provider = clients.Provider{Issuer: endpoints.Issuer, Authorization: endpoints.Authorization, Token: endpoints.Token, Scopes: endpoints.Scopes}
	}
	return connection, nil
}

// stdioConnection names this program by its path, because editors do not start with the shell's PATH.
func stdioConnection(flags ...string) (clients.Connection, error) {
	program, err := os.Executable()
	return clients.Connection{Command: program, Args: append([]string{"mcp"}, flags...), Environ: os.Environ()}, err
}
