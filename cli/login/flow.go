// Package login signs a person in from the command line, with the authorization code flow and
// PKCE, and keeps the login fresh.
package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/gate"
	"github.com/rollcall/rollcall/shared/access/oidc"
	"github.com/rollcall/rollcall/shared/access/tenant"
)

// patience is how long a person has to finish in the browser.
const patience = 5 * time.Minute

// Flow is one sign-in.
type Flow struct {
	// Base is the endpoint, as client.BaseURL spells it.
	Base string
	// ClientID defaults to the one that the endpoint names.
	ClientID string
	// Scopes are asked for beside the usual ones.
	Scopes []string
	// Port is that of the redirect URI, http://localhost:PORT/callback. Zero takes a free one.
	Port int
	// Visit sends the person to the provider.
	Visit func(address string)
}

// Run returns once the person has signed in.
func (f Flow) Run(ctx context.Context) (Session, error) {
	metadata, err := Discover(ctx, f.Base)
	if err != nil {
		return Session{}, err
	}
	clientID := cmp.Or(f.ClientID, metadata.ClientID)
	if clientID == "" {
		return Session{}, fmt.Errorf("%s names no client ID; give the one registered for Rollcall with --client-id", f.Base)
	}
	provider, err := oidc.Discover(ctx, metadata.AuthorizationServers[0])
	if err != nil {
		return Session{}, err
	}
	if err := errors.Join(tenant.CheckURL(provider.Authorization), tenant.CheckURL(provider.Token)); err != nil {
		return Session{}, fmt.Errorf("an endpoint of %s: %w", provider.Issuer, err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(f.Port)))
	if err != nil {
		return Session{}, fmt.Errorf("listen for the provider's redirect (see --callback-port): %w", err)
	}
	config := oauth2.Config{
		ClientID:    clientID,
		Endpoint:    oauth2.Endpoint{AuthURL: provider.Authorization, TokenURL: provider.Token, AuthStyle: oauth2.AuthStyleInParams},
		RedirectURL: fmt.Sprintf("http://localhost:%d/callback", listener.Addr().(*net.TCPAddr).Port),
		Scopes:      f.scopes(metadata),
	}
	verifier, state := oauth2.GenerateVerifier(), rand.Text()
	resource := oauth2.SetAuthURLParam("resource", metadata.Resource)
	options := []oauth2.AuthCodeOption{resource, oauth2.S256ChallengeOption(verifier)}
	if slices.Contains(provider.Scopes, "offline_access") {
		config.Scopes = append(config.Scopes, "offline_access")
		if !isEntra(provider.Issuer) {
			options = append(options, oauth2.ApprovalForce)
		}
	}

	code, err := awaitCode(ctx, listener, state, provider.Issuer, func() { f.Visit(config.AuthCodeURL(state, options...)) })
	if err != nil {
		return Session{}, err
	}
	granted, err := config.Exchange(withClient(ctx), code, resource, oauth2.VerifierOption(verifier))
	if err != nil {
		return Session{}, fmt.Errorf("exchange the code at %s: %w", provider.Issuer, err)
	}
	session := Session{Base: f.Base, ClientID: clientID, TokenURL: provider.Token, RevocationURL: provider.Revocation}
	session.take(granted)
	return session, nil
}

func (f Flow) scopes(metadata gate.Metadata) []string {
	scopes := slices.Clone(metadata.Scopes)
	for _, scope := range f.Scopes {
		if slices.Contains(auth.PersonScopes, auth.Scope(scope)) {
			scope = metadata.ScopePrefix + scope
		}
		if !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}

// isEntra marks the exception to OpenID Connect's rule that offline_access needs prompt=consent:
// Entra ID does without, and with it turns away users who may not consent for themselves.
func isEntra(issuer string) bool {
	return strings.HasPrefix(issuer, "https://login.microsoftonline.") || strings.HasPrefix(issuer, "https://sts.windows.net/")
}

// awaitCode serves the redirect URI until the browser brings this flow's answer.
func awaitCode(ctx context.Context, listener net.Listener, state, issuer string, ready func()) (string, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := r.URL.Query()
		if r.URL.Path != "/callback" || answer.Get("state") != state {
			http.Error(w, "This is not the sign-in that Rollcall is waiting for.", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = fmt.Fprintln(w, "Rollcall has the provider's answer. Close this page and return to the terminal.")
		select {
		case answers <- answer:
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		// Shutdown lets the page reach the browser, but would wait on its spare connections.
		brief, cancel := context.WithTimeout(ctx, 250*time.Millisecond)
		defer cancel()
		_ = server.Shutdown(brief)
		_ = server.Close()
	}()
	ready()

	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(patience):
		return "", fmt.Errorf("nobody signed in within %s", patience)
	case answer := <-answers:
		if answer.Has("iss") && answer.Get("iss") != issuer {
			return "", fmt.Errorf("the answer came from %.200q, not from %s", answer.Get("iss"), issuer)
		}
		if answer.Get("code") == "" {
			return "", fmt.Errorf("%s refused the sign-in: %.100s %.400s", issuer, answer.Get("error"), answer.Get("error_description"))
		}
		return answer.Get("code"), nil
	}
}

// withClient has x/oauth2 use a client that follows no redirect, which would carry a secret along.
func withClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, secretClient)
}

var secretClient = &http.Client{
	Timeout:       30 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}
