package option

import (
	"context"
	"errors"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/login"
)

// LocalEndpoint is where serve listens unless told otherwise.
const LocalEndpoint = "http://127.0.0.1:7420"

// ServerFlags name an endpoint and the credential for it.
type ServerFlags struct {
	Server string `group:"Endpoint" placeholder:"URL" help:"A Rollcall endpoint, with /t/TENANT if the tenant has its own sign-in."`
	Token  string `group:"Endpoint" placeholder:"TOKEN" help:"Bearer token (default: the one from 'rollcall login'). Prefer the variable: arguments show in ps."`
}

// Connect makes a client for --server. It is an error to have no credential.
func (f ServerFlags) Connect(ctx context.Context) (*client.Client, error) {
	base, file, err := LoginFile(f.Server)
	if base != "" && f.Token != "" {
		return client.New(base, client.Token(f.Token)), nil
	}
	if err != nil {
		return nil, err
	}
	if _, err := file.AccessToken(ctx); errors.Is(err, login.ErrNoSession) {
		return nil, exit.Usagef("no credential for %s: set ROLLCALL_TOKEN, or run 'rollcall login --server %s'", base, base)
	} else if err != nil {
		return nil, err
	}
	return client.New(base, file.AccessToken), nil
}

// LoginFile is where the login to an endpoint is kept.
func LoginFile(server string) (base string, file login.File, err error) {
	if base, err = client.BaseURL(server); err != nil {
		return "", login.File{}, exit.Usagef("--server: %w", err)
	}
	folder, err := userDataFolder()
	return base, login.FileFor(folder, base), err
}
