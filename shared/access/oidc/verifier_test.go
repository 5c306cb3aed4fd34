package oidc

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/oidc/oidctest"
	"github.com/rollcall/rollcall/shared/access/tenant"
)

var start = time.Unix(1_800_000_000, 0)

func verifierAt(now *time.Time) *Verifier {
	return NewVerifier(func() time.Time { return *now }, slog.New(slog.DiscardHandler))
}

func TestTokenShapesOfProviders(t *testing.T) {
	issuer := oidctest.New(t, "/")
	verifier := verifierAt(&start)
	for _, c := range []struct {
		name     string
		provider tenant.Provider
		claims   string
		want     string
	}{
		{
			"Okta", tenant.Provider{Audience: "api://default"},
			`{"ver":1,"aud":"api://default","cid":"0oa1","uid":"00u1","sub":"a@example.com","scp":["operations:read","offline_access"],"groups":["Everyone","SRE Team"]}`,
			`a@example.com a@example.com [operations:read] ["Everyone" "SRE Team"]`,
		},
		{
			"Entra ID v2, a user", tenant.Provider{Audience: "6e74-172b", PersonClaim: "oid", ScopePrefix: "https://rollcall.example.com/mcp/"},
			`{"ver":"2.0","aud":"6e74-172b","azp":"c1","sub":"pairwise","oid":"0-1","preferred_username":"a@example.com","scp":"catalog:read operations:read","roles":["admin:write"],"groups":["9f2b"]}`,
			`0-1 a@example.com [operations:read catalog:read] ["9f2b" "admin:write"]`,
		},
		{
			"Entra ID v1, an application", tenant.Provider{Audience: "api://rollcall", ScopeMap: map[string][]auth.Scope{"Fleet.Read": auth.ReadScopes}},
			`{"ver":"1.0","aud":"api://rollcall","appid":"c1","sub":"app-1","roles":["Fleet.Read"]}`,
			`app-1 app-1 [operations:read catalog:read repositories:read] ["Fleet.Read"]`,
		},
		{
			"Auth0", tenant.Provider{Audience: "https://r.example.com/mcp", GroupsClaim: "https://example.com/groups"},
			`{"aud":["https://r.example.com/mcp","https://x.auth0.com/userinfo"],"sub":"auth0|1","scope":"openid catalog:read","permissions":["catalog:read","admin:read"],"https://example.com/groups":["sre"]}`,
			`auth0|1 auth0|1 [catalog:read] ["sre"]`,
		},
		{
			"Auth0, by permissions", tenant.Provider{Audience: "r", ScopeClaim: "permissions"},
			`{"aud":"r","sub":"auth0|1","scope":"admin:write","permissions":["catalog:read","admin:read"]}`,
			`auth0|1 auth0|1 [catalog:read admin:read] []`,
		},
		{
			"Keycloak", tenant.Provider{Audience: "rollcall"},
			`{"typ":"Bearer","aud":["rollcall","account"],"sub":"f-1","preferred_username":"a","scope":"profile operations:read","realm_access":{"roles":["sre"]},"groups":["/eng/platform"]}`,
			`f-1 a [operations:read] ["/eng/platform" "sre"]`,
		},
		{
			"Cognito, with no resource", tenant.Provider{Audience: "7client", ScopePrefix: "rollcall/"},
			`{"token_use":"access","client_id":"7client","sub":"c-1","username":"a","scope":"rollcall/operations:read other/admin:write","cognito:groups":["sre"]}`,
			`c-1 a [operations:read] ["sre"]`,
		},
		{
			"Dex", tenant.Provider{Audience: "rollcall", PersonClaim: "email", DefaultScopes: []auth.Scope{auth.CatalogRead}},
			`{"aud":"rollcall","sub":"CgQx","email":"a@example.com","email_verified":true,"groups":["org:sre"]}`,
			`a@example.com a@example.com [catalog:read] ["org:sre"]`,
		},
		{
			"no login can push", tenant.Provider{Audience: "r"}, `{"aud":"r","sub":"a","scope":"ingest:write","groups":"SRE Team"}`,
			`a a [] ["SRE Team"]`,
		},
	} {
		// The issuer's own spelling ends in a slash, as Auth0's does.
		c.provider.Issuer = strings.TrimSuffix(issuer.URL, "/")
		identity, err := verifier.Verify(t.Context(), c.provider, issuer.Sign(c.claims))
		if got := fmt.Sprintf("%s %s %v %q", identity.Person, identity.Name, identity.Scopes, identity.Groups); err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
	}
}

func TestBadTokensAreRefusedWithTheirCause(t *testing.T) {
	issuer, stranger := oidctest.New(t, ""), oidctest.New(t, "")
	provider := tenant.Provider{Issuer: issuer.URL, Audience: "r", PersonClaim: "email"}
	with := func(claims string) string { return issuer.Sign(`{"aud":"r","email":"a@example.com",` + claims + `}`) }
	at := func(claim string, offset time.Duration) string {
		return with(fmt.Sprintf(`%q:%d`, claim, start.Add(offset).Unix()))
	}
	good := strings.Split(at("exp", time.Second-clockSkew), ".")
	header := func(text string) string { return oidctest.Encode([]byte(text)) }
	verifier := verifierAt(&start)
	if _, err := verifier.Verify(t.Context(), provider, strings.Join(good, ".")); err != nil {
		t.Fatalf("a token within the clock's skew: %v", err)
	}
	for _, c := range [][2]string{
		{"garbage", "neither"},
		{"a.b.c", "neither"},
		{`{"payload":"e30","signatures":[]}`, "neither"},
		{header(`{"alg":"none"}`) + "." + good[1] + ".", "not allowed"},
		{header(`{"alg":"HS256","kid":"key-1"}`) + "." + good[1] + "." + good[2], "not allowed"},
		{header(`{"alg":"ES256","kid":"key-1"}`) + "." + good[1] + "." + good[2], "signature is wrong"},
		{header(`{"alg":"RS256","kid":"key-9"}`) + "." + good[1] + "." + good[2], "no key"},
		{good[0] + "." + good[1] + ".", "signature is wrong"},
		{good[0] + "." + strings.Split(with(`"x":1`), ".")[1] + "." + good[2], "signature is wrong"},
		{stranger.Sign(`{"aud":"r","email":"a","iss":"` + issuer.URL + `"}`), "signature is wrong"},
		{with(`"iss":"` + stranger.URL + `"`), "the issuer is"},
		{with(`"iss":null`), "the issuer is"},
		{with(`"aud":"other"`), "the audience is"},
		{with(`"aud":null,"client_id":"r"`), "the audience is"},
		{with(`"aud":"other","client_id":"r","token_use":"access"`), "the audience is"},
		{with(`"token_use":"id"`), "not an access token"},
		{with(`"exp":null`), "no expiry"},
		{with(`"exp":0`), "no expiry"},
		{with(`"exp":[]`), "malformed"},
		{at("exp", -clockSkew), "expired"},
		{at("nbf", clockSkew+time.Second), "not yet valid"},
		{with(`"email":null`), "no claim"},
		{with(`"email_verified":false`), "not verified"},
		{with(`"_claim_names":{"groups":"src1"}`), "too many groups"},
	} {
		_, err := verifier.Verify(t.Context(), provider, c[0])
		if !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), c[0]) {
			t.Errorf("want a refusal for %q without the token, got %v", c[1], err)
		}
	}
	if stranger.KeyFetches.Load() != 0 {
		t.Error("keys were fetched from an issuer that only a token named")
	}
}

func TestKeysFollowRotationAndOutlastAnOutage(t *testing.T) {
	issuer := oidctest.New(t, "")
	now := start
	verifier := verifierAt(&now)
	expect := func(story, token, want string, fetches int64) {
		t.Helper()
		_, err := verifier.Verify(t.Context(), tenant.Provider{Issuer: issuer.URL, Audience: "r"}, token)
		got := "accepted"
		if errors.Is(err, ErrRefused) {
			got = "refused"
		} else if err != nil {
			got = "unavailable"
		}
		if got != want || issuer.KeyFetches.Load() != fetches {
			t.Fatalf("%s: %s (%v) after %d fetches, want %s after %d", story, got, err, issuer.KeyFetches.Load(), want, fetches)
		}
	}
	sign := func() string { return issuer.Sign(`{"aud":"r","sub":"a"}`) }

	first := sign()
	issuer.Down.Store(true)
	expect("down from the start", first, "unavailable", 0)
	issuer.Down.Store(false)
	now = now.Add(fetchPause)
	expect("first use", first, "accepted", 1)
	expect("second use", first, "accepted", 1)

	issuer.Rotate()
	second := sign()
	expect("a new key right after a fetch", second, "accepted", 2)

	issuer.Rotate()
	now = now.Add(keysFresh)
	expect("a withdrawn key", second, "refused", 3)
	expect("an unknown key again", second, "refused", 3)

	third := sign()
	issuer.Down.Store(true)
	now = now.Add(keysUsable - time.Second)
	expect("a short outage", third, "accepted", 3)
	now = now.Add(time.Second)
	expect("a long outage", third, "unavailable", 3)
	issuer.Down.Store(false)
	now = now.Add(fetchPause)
	expect("recovery", third, "accepted", 4)
}

func TestDiscoveryMustNameTheConfiguredIssuer(t *testing.T) {
	issuer := oidctest.New(t, "/realms/a")
	if _, err := Discover(t.Context(), strings.TrimSuffix(issuer.URL, "a")+"b"); err == nil || !strings.Contains(err.Error(), "another issuer") {
		t.Fatalf("got %v", err)
	}
}

func TestNumberedGroupsAreNotDropped(t *testing.T) {
	issuer, now := oidctest.New(t, ""), start
	token := issuer.Sign(`{"aud":"r","sub":"a","groups":[12,"sre",null,""],"org":7}`)
	identity, err := verifierAt(&now).Verify(t.Context(), tenant.Provider{Issuer: issuer.URL, Audience: "r"}, token)
	if got := strings.Join(append(identity.Groups, identity.Claim("org")...), " "); err != nil || got != "12 sre 7" {
		t.Errorf("groups and org = %q, %v", got, err)
	}
}
