package cli

import (
	"context"
	"log/slog"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/shared/access/gate"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// oauthFlags are the sign-in flags of serve. They are gate.OAuth, field for field.
type oauthFlags struct {
	Mode          string `group:"Company sign-in" name:"oauth" enum:"auto,true,false" default:"auto" help:"auto turns sign-in on if issuer, audience and public URL are given; true refuses to start otherwise."`
	PublicURL     string `group:"Company sign-in" name:"public-url" placeholder:"URL" help:"Where clients reach this server."`
	Issuer        string `group:"Company sign-in" name:"oidc-issuer" placeholder:"URL" help:"The identity provider's issuer."`
	Audience      string `group:"Company sign-in" name:"oidc-audience" placeholder:"AUD" help:"The audience of its access tokens for Rollcall."`
	ClientID      string `group:"Company sign-in" name:"oidc-client-id" placeholder:"ID" help:"The public client that the CLI and the console sign in as."`
	TenantClaim   string `group:"Company sign-in" name:"oidc-tenant-claim" placeholder:"CLAIM" help:"The claim that names a login's tenant (default: none, all are in the tenant default)."`
	PersonClaim   string `group:"Company sign-in" name:"oidc-person-claim" placeholder:"CLAIM" help:"The claim that identifies a person (default: sub)."`
	GroupsClaim   string `group:"Company sign-in" name:"oidc-groups-claim" placeholder:"CLAIM" help:"The claim that lists groups (default: the usual ones)."`
	ScopeClaim    string `group:"Company sign-in" name:"oidc-scope-claim" placeholder:"CLAIM" help:"The claim that lists scopes (default: scope, scp or roles)."`
	ScopePrefix   string `group:"Company sign-in" name:"oidc-scope-prefix" placeholder:"PREFIX" help:"What the provider puts before Rollcall's scopes."`
	DefaultScopes string `group:"Company sign-in" name:"oidc-default-scopes" placeholder:"SCOPE,..." help:"Scopes of every login, for a provider that issues none."`
	LoginScopes   string `group:"Company sign-in" name:"oidc-login-scopes" placeholder:"SCOPE,..." help:"What clients ask the provider for (default: the three read scopes)."`
	ScopeMap      string `group:"Company sign-in" name:"oidc-scope-map" placeholder:"VALUE=SCOPE,..." help:"Rollcall's scopes for values of the scope claim."`
}

// untouched is true when nobody tried to set up sign-in, so that its being off is no fault.
func (f oauthFlags) untouched() bool { return f == oauthFlags{Mode: "auto"} }

// gate resolves the switch, and reserves the provider so that no tenant is given the same.
func (f oauthFlags) gate(ctx context.Context, open store.Opener, logger *slog.Logger) (*gate.Gate, error) {
	g, err := gate.New(gate.Options{Open: open, OAuth: gate.OAuth(f), Logger: logger, Quiet: f.untouched()})
	if err != nil {
		return nil, exit.Usagef("%w", err)
	}
	return g, g.ClaimProvider(ctx)
}
