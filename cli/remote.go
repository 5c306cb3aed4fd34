package cli

import (
	"context"

	"github.com/rollcall/rollcall/shared/client"
)

// serverFlags name an endpoint and the credential for it.
type serverFlags struct {
	Server string `group:"Endpoint" placeholder:"URL" help:"A Rollcall endpoint, with /t/TENANT if the tenant has its own sign-in."`
	Token  string `group:"Endpoint" placeholder:"TOKEN" help:"Bearer token (default: the one from 'rollcall login'). Prefer the variable: arguments show in ps."`
}

// connect makes a client for --server. It is an error to have no credential.
func (f serverFlags) connect(_ context.Context) (*client.Client, error) {
	base, err := client.BaseURL(f.Server)
	if err != nil {
		return nil, usagef("--server: %w", err)
	}
	if f.Token == "" {
		return nil, usagef("no credential for %s: set ROLLCALL_TOKEN, or run 'rollcall login --server %s'", base, base)
	}
	return client.New(base, client.Token(f.Token)), nil
}
