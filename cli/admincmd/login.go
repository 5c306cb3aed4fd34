package admincmd

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/pkg/browser"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/cli/login"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/access/auth"
)

// Login is 'rollcall login'.
type Login struct {
	Server       string   `required:"" placeholder:"URL" help:"The endpoint, with /t/TENANT if the tenant has its own sign-in."`
	ClientID     string   `placeholder:"ID" help:"The OAuth client (default: the one that the endpoint names)."`
	Scope        []string `placeholder:"SCOPE" help:"Scopes to ask for beside the read scopes, such as admin:write."`
	CallbackPort uint16   `default:"7421" help:"The provider redirects to http://localhost:PORT/callback."`
	NoBrowser    bool     `help:"Only print the address to visit."`
}

func (*Login) Help() string {
	return `Commands with the same --server then use this login, and refresh it.

Examples:
  rollcall login --server https://rollcall.example.com
  rollcall login --server https://rollcall.example.com/t/acme --scope admin:read,admin:write`
}

func (c *Login) Run(ctx context.Context, term *render.Terminal) error {
	base, file, err := option.LoginFile(c.Server)
	if err != nil {
		return err
	}
	session, err := login.Flow{Base: base, ClientID: c.ClientID, Scopes: c.Scope, Port: int(c.CallbackPort), Visit: func(address string) {
		term.Notef("Sign in at:\n\n  %s\n", address)
		if !c.NoBrowser {
			browser.Stdout, browser.Stderr = io.Discard, io.Discard
			// Some openers return only when the browser closes, and the address is on screen if none works.
			go func() { _ = browser.OpenURL(address) }()
		}
	}}.Run(ctx)
	if err != nil {
		return err
	}
	var caller auth.Caller
	if err := client.New(base, client.Token(session.AccessToken)).Do(ctx, http.MethodGet, "/v1/whoami", nil, &caller); err != nil {
		return fmt.Errorf("the provider signed you in, but the endpoint did not take its token; the operator's log says why: %w", err)
	}
	if err := file.Save(session); err != nil {
		return err
	}
	term.Notef("Signed in to %s as %s, with the roles %v and the scopes %v.", base, caller.Subject, caller.Roles, caller.Scopes)
	if len(caller.Scopes) == 0 {
		term.Notef("With no scope you can read nothing: ask the endpoint's admin for access.")
	}
	if session.RefreshToken == "" {
		term.Notef("The provider gave no refresh token, so you will need to sign in again when this one expires.")
	}
	return nil
}

// Logout is 'rollcall logout'.
type Logout struct {
	Server string `required:"" placeholder:"URL" help:"The endpoint."`
}

func (c *Logout) Run(ctx context.Context, term *render.Terminal) error {
	base, file, err := option.LoginFile(c.Server)
	if err != nil {
		return err
	}
	if err := file.Forget(ctx); err != nil {
		return err
	}
	term.Notef("Signed out of %s.", base)
	return nil
}
