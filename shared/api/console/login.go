package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"sync"
	"time"

	"github.com/rollcall/rollcall/shared/access/oidc"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/respond"
)

// Anyone may ask how to sign in, so a provider's answer is kept, and briefly its failure too.
const (
	keepEndpoints = 10 * time.Minute
	keepFailure   = 5 * time.Second
)

// plainHost is what may go into a policy: a URL's host may also hold a semicolon or a star.
var plainHost = regexp.MustCompile(`^[A-Za-z0-9._-]+(:\d+)?$`)

// login is what the page needs for the authorization code flow.
type login struct {
	provider
	ClientID    string   `json:"client_id"`
	Resource    string   `json:"resource"`
	Scopes      []string `json:"scopes"`
	ScopePrefix string   `json:"scope_prefix"`
}

type provider struct {
	Issuer        string `json:"issuer"`
	Authorization string `json:"authorization_endpoint"`
	Token         string `json:"token_endpoint"`
	// tokenOrigin need not be the issuer's: Cognito's and Google's are not.
	tokenOrigin string
	scopes      []string
}

func (c *console) serveLogin(w http.ResponseWriter, r *http.Request) {
	found, err := c.login(r)
	if err != nil {
		respond.Error(w, err)
		return
	}
	respond.JSON(w, http.StatusOK, struct {
		Login *login `json:"login"`
	}{found})
}

// login is nil where only tokens work.
func (c *console) login(r *http.Request) (*login, *query.Error) {
	metadata, refusal := c.metadata(r)
	if metadata == nil {
		return nil, refusal
	}
	if metadata.ClientID == "" {
		return nil, query.Errorf(query.Unavailable, "", "it names no client ID; an operator sets --oidc-client-id, or client_id in the tenant's file")
	}
	found, err := c.providers.find(r.Context(), metadata.AuthorizationServers[0])
	if err != nil {
		c.Logger.WarnContext(r.Context(), "cannot discover the identity provider", "cause", err.Error())
		return nil, query.Errorf(query.Unavailable, "", "the identity provider cannot be used now; the cause is in the server's log")
	}
	return &login{found, metadata.ClientID, metadata.Resource, metadata.Scopes, metadata.ScopePrefix}, nil
}

// providers has a *discovery for each configured issuer.
type providers struct{ byIssuer sync.Map }

type discovery struct {
	sync.Mutex
	provider provider
	err      error
	expires  time.Time
}

func (p *providers) find(ctx context.Context, issuer string) (provider, error) {
	entry, _ := p.byIssuer.LoadOrStore(issuer, new(discovery))
	d := entry.(*discovery)
	d.Lock()
	defer d.Unlock()
	if time.Now().After(d.expires) {
		// The answer is shared, so one caller's leaving must not spoil it.
		d.provider, d.err = discover(context.WithoutCancel(ctx), issuer)
		if d.expires = time.Now().Add(keepEndpoints); d.err != nil {
			d.expires = time.Now().Add(keepFailure)
		}
	}
	return d.provider, d.err
}

func discover(ctx context.Context, issuer string) (provider, error) {
	endpoints, err := oidc.Discover(ctx, issuer)
	if err != nil {
		return provider{}, err
	}
	if err := errors.Join(tenant.CheckURL(endpoints.Authorization), tenant.CheckURL(endpoints.Token)); err != nil {
		return provider{}, fmt.Errorf("an endpoint of %s: %w", issuer, err)
	}
	token, err := url.Parse(endpoints.Token)
	if err != nil || !plainHost.MatchString(token.Host) {
		return provider{}, fmt.Errorf("the token endpoint of %s has no plain host name", issuer)
	}
	return provider{endpoints.Issuer, endpoints.Authorization, endpoints.Token, token.Scheme + "://" + token.Host, endpoints.Scopes}, nil
}
