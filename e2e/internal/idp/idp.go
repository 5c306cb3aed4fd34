// Package idp runs a real OpenID Connect provider, the npm package oidc-provider, and plays the person at its login page.
//
// A token's audience is the resource that was asked for, which for MCP clients is the MCP URL.
// The login page has one link for each person, under their name.
package idp

import (
	"bufio"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

// ClientID is the one registered client: public, with PKCE.
const ClientID = "rollcall-tests"

// redirectURI is never visited: Approve stops before it.
const redirectURI = "http://localhost/callback"

var (
	//go:embed provider.ts
	providerScript []byte
	//go:embed client.ts
	clientScript []byte
)

// Claims go into a person's access tokens.
type Claims struct {
	Email  string   `json:"email,omitempty"`
	Groups []string `json:"groups,omitempty"`
	Tenant string   `json:"tenant,omitempty"`
}

// Options describe the company.
type Options struct {
	// People are keyed by their sub claim.
	People map[string]Claims
	// Redirects are allowed beside http://localhost/callback. On loopback, any port matches.
	Redirects []string
	// TokenSeconds is the life of an access token; the default is an hour.
	TokenSeconds int
	// CrossOrigin serves the login and token endpoints from another origin than the issuer's, with no RFC 9207, as Cognito does.
	CrossOrigin bool
}

// Provider is a running identity provider.
type Provider struct {
	Issuer string
	// login is the origin of the endpoints.
	login string
	// ClientEnv is added to the environment of the SDK, such as an authority to trust.
	ClientEnv []string
	*rig.Process
}

// Start runs a provider until the test ends.
func Start(t testing.TB, options Options) *Provider {
	t.Helper()
	port := rig.FreePort(t)
	loginPort := port
	if options.CrossOrigin {
		loginPort = rig.FreePort(t)
	}
	plan, err := json.Marshal(map[string]any{
		"port": port, "loginPort": loginPort, "clientId": ClientID, "people": options.People,
		"redirects": append([]string{redirectURI}, options.Redirects...), "tokenSeconds": cmp.Or(options.TokenSeconds, 3600),
	})
	must(t, err)
	p := &Provider{Issuer: fmt.Sprintf("http://127.0.0.1:%d", port), Process: rig.Start(t, node.Script(t, providerScript, ".ts", string(plan)))}
	p.login = fmt.Sprintf("http://127.0.0.1:%d", loginPort)
	p.AwaitHTTP(t, p.Issuer+"/.well-known/openid-configuration")
	return p
}

// Approve follows an authorization URL as a person's browser would, and returns the redirect to the client, unvisited.
func (p *Provider) Approve(t testing.TB, address, person string) *url.URL {
	t.Helper()
	jar, err := cookiejar.New(nil)
	must(t, err)
	browser := &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	at, err := url.Parse(address)
	must(t, err)
	if !strings.HasPrefix(address, p.login+"/") {
		t.Fatalf("the client was sent to %s, not to %s", address, p.login)
	}
	for range 10 {
		if strings.HasPrefix(at.Path, "/interaction/") {
			at.RawQuery = url.Values{"person": {person}}.Encode()
		}
		response, err := browser.Get(at.String())
		must(t, err)
		page, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if at, err = response.Location(); err != nil {
			t.Fatalf("%s answered HTTP %d: %s", response.Request.URL, response.StatusCode, page)
		}
		if !strings.HasPrefix(at.String(), p.login+"/") {
			return at
		}
	}
	t.Fatal("the provider redirects without end")
	return nil
}

// Token signs a person in, and returns an access token for a resource.
func (p *Provider) Token(t testing.TB, person, resource string, scopes ...string) string {
	t.Helper()
	config := oauth2.Config{
		ClientID: ClientID, RedirectURL: redirectURI, Scopes: scopes,
		Endpoint: oauth2.Endpoint{AuthURL: p.login + "/auth", TokenURL: p.login + "/token", AuthStyle: oauth2.AuthStyleInParams},
	}
	verifier, target := oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", resource)
	answer := p.Approve(t, config.AuthCodeURL("state", target, oauth2.S256ChallengeOption(verifier)), person).Query()
	if !answer.Has("code") {
		t.Fatalf("the provider refused %s: %v", person, answer)
	}
	granted, err := config.Exchange(t.Context(), answer.Get("code"), target, oauth2.VerifierOption(verifier))
	must(t, err)
	return granted.AccessToken
}

// SignInAndCall gives the official TypeScript SDK only an MCP URL and ClientID. It must be
// challenged, find this provider by itself, sign the person in, and make the call.
func (p *Provider) SignInAndCall(t testing.TB, mcpURL, person string, call node.ToolCall) node.ToolResult {
	t.Helper()
	cmd := node.Script(t, clientScript, ".ts", mcpURL, ClientID, redirectURI, call.Name, call.Arguments)
	cmd.Env = rig.Env(t, p.ClientEnv...)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	lines := bufio.NewReader(out)
	nextLine := func() string {
		line, err := lines.ReadString('\n')
		if err != nil {
			t.Fatalf("the SDK gave up (%v): %s", cmd.Wait(), complaints.String())
		}
		return strings.TrimSpace(line)
	}

	_, err = fmt.Fprintln(in, p.Approve(t, nextLine(), person))
	must(t, err)
	var result node.ToolResult
	must(t, json.Unmarshal([]byte(nextLine()), &result))
	return result
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
