package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/oidc/oidctest"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

const publicURL = "https://rollcall.example.com"

type fixture struct {
	*testing.T
	gate    *Gate
	meter   *storetest.Meter
	open    store.Opener
	tenants *tenant.Registry
	log     bytes.Buffer
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t *testing.T, oauth OAuth) *fixture {
	f := &fixture{T: t, meter: storetest.NewMeter(memory.New())}
	f.open = store.Shared(f.meter)
	f.tenants = tenant.NewRegistry(f.open)
	f.gate = must(New(Options{Open: f.open, OAuth: oauth, Logger: slog.New(slog.NewTextHandler(&f.log, nil))}))
	return f
}

func (f *fixture) tenant(name string, settings tenant.Settings) tenant.Tenant {
	if name != tenant.DefaultName {
		must(f.tenants.Create(f.Context(), name, time.Now()))
	}
	return must(f.tenants.Apply(f.Context(), must(f.tenants.Find(f.Context(), name)), settings))
}

func (f *fixture) mint(tenantID string, spec token.Spec) string {
	return must(token.Mint(f.Context(), must(f.open(f.Context(), tenantID)), spec, time.Now())).Secret
}

// call sends "METHOD /path". Behind the gate, the reply is the caller.
func (f *fixture) call(route, bearer string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	request, reply := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	if bearer != "" {
		request.Header.Set("Authorization", "bearer "+bearer)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	handler := f.gate.Protect(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, _ := auth.FromContext(r.Context())
		_ = json.NewEncoder(w).Encode(caller)
	}))
	if strings.HasPrefix(path, "/.well-known/") {
		handler = f.gate.Discovery()
	}
	handler.ServeHTTP(reply, request)
	return reply
}

func (f *fixture) expect(route, bearer string, status int, text string, headers ...string) {
	f.Helper()
	f.log.Reset()
	reply := f.call(route, bearer, headers...)
	// A refusal's cause is for the log alone; all else is in the reply.
	where := reply.Header().Get("WWW-Authenticate") + reply.Body.String()
	if status == http.StatusUnauthorized && bearer != "" {
		if reply.Body.String() != f.call(route, "").Body.String() {
			f.Errorf("%s: the reply tells why: %s", route, reply.Body)
		}
		where = f.log.String()
	}
	if reply.Code != status || !strings.Contains(where, text) {
		f.Errorf("%s: got %d %s, want %d with %s", route, reply.Code, where, status, text)
	}
	if bearer != "" && strings.Contains(f.log.String(), bearer[len(bearer)/2:]) {
		f.Errorf("%s: the log holds the token: %s", route, &f.log)
	}
}

func TestSwitchTurnsOnVerificationAndDiscoveryTogether(t *testing.T) {
	issuer := oidctest.New(t, "")
	login := issuer.Sign(`{"aud":"r","sub":"a","scope":"catalog:read"}`)
	for _, c := range []struct {
		oauth OAuth
		want  string
	}{
		{OAuth{Issuer: issuer.URL, Audience: "r", PublicURL: publicURL}, "on"},
		{OAuth{Mode: "true", Issuer: issuer.URL, Audience: "r", PublicURL: publicURL + "/"}, "on"},
		{OAuth{Mode: "false", Issuer: issuer.URL, Audience: "r", PublicURL: publicURL}, "off"},
		{OAuth{}, "--oidc-issuer"},
		{OAuth{Issuer: issuer.URL, Audience: "r"}, "--public-url"},
		{OAuth{Issuer: issuer.URL, PublicURL: publicURL}, "--oidc-audience"},
		{OAuth{Issuer: issuer.URL, Audience: "r", PublicURL: "http://rollcall.example.com"}, "must use https"},
		{OAuth{Issuer: issuer.URL, Audience: "r", PublicURL: publicURL, DefaultScopes: "catalog:read,ingest:write"}, "not a scope"},
		{OAuth{Issuer: issuer.URL, Audience: "r", PublicURL: publicURL, LoginScopes: `a"b`}, "cannot be asked for"},
	} {
		f := newFixture(t, c.oauth)
		warning := f.log.String()
		f.expect("POST /mcp", f.mint(tenant.DefaultID, token.Spec{Scopes: auth.ReadScopes}), 200, `"tenant":"default"`)
		if c.want == "on" {
			f.expect("POST /mcp", login, 200, `"login":true`)
			f.expect("HEAD /mcp", "", 401, `resource_metadata="`+publicURL+MetadataPath+`/mcp", scope="operations:read catalog:read repositories:read"`)
			f.expect("GET "+MetadataPath, "", 200, `"resource":"`+publicURL+`/mcp"`)
			f.expect("GET "+MetadataPath+"/mcp", "", 200, `"authorization_servers":["`+issuer.URL+`"]`)
			continue
		}
		f.expect("POST /mcp", login, 401, "sign-in is off")
		f.expect("POST /mcp", "", 401, `Bearer realm="rollcall"{`)
		f.expect("GET "+MetadataPath+"/mcp", "", 404, "use a token")
		if c.want != "off" {
			c.oauth.Mode = "true"
			if _, err := New(Options{OAuth: c.oauth}); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(warning, c.want) {
				t.Errorf("%+v: true gave %v and auto warned %q; want %q in both", c.oauth, err, warning, c.want)
			}
		}
	}
}

func TestEachCredentialOpensOneTenant(t *testing.T) {
	company, own := oidctest.New(t, ""), oidctest.New(t, "")
	f := newFixture(t, OAuth{Issuer: company.URL, Audience: "r", PublicURL: publicURL, TenantClaim: "org"})
	shared := f.tenant("shared", tenant.Settings{})
	acme := f.tenant("acme", tenant.Settings{ClientID: "acme-cli", Provider: &tenant.Provider{Issuer: own.URL, Audience: "acme"}})
	f.tenant("sibling", tenant.Settings{Provider: &tenant.Provider{Issuer: own.URL, Audience: "sibling"}})
	f.tenant("copycat", tenant.Settings{Provider: &tenant.Provider{Issuer: company.URL + "/", Audience: "r"}})
	in := func(org string) string {
		return company.Sign(`{"aud":"r","sub":"a","scope":"catalog:read","org":` + org + `}`)
	}
	acmeLogin := own.Sign(`{"aud":"acme","sub":"a","scope":"catalog:read","org":"shared"}`)
	acmeToken := f.mint(acme.ID, token.Spec{Scopes: auth.ReadScopes})

	f.expect("POST /mcp", in(`"shared"`), 200, shared.ID)
	f.expect("POST /mcp", in(`["shared"]`), 200, shared.ID)
	f.expect("POST /mcp", in(`null`), 401, "names 0")
	f.expect("POST /mcp", in(`["shared","default"]`), 401, "names 2")
	f.expect("POST /mcp", in(`"nobody"`), 401, "no tenant")
	f.expect("POST /mcp", in(`"acme"`), 401, "has its own provider")
	f.expect("POST /mcp", acmeLogin, 401, "signature")
	f.expect("POST /t/acme/mcp", acmeLogin, 200, acme.ID)
	f.expect("POST /t/acme/mcp", in(`"acme"`), 401, "signature")
	f.expect("POST /t/sibling/mcp", acmeLogin, 401, "audience")
	f.expect("POST /t/shared/mcp", acmeLogin, 401, "no provider of its own")
	f.expect("POST /t/copycat/mcp", in(`"shared"`), 401, "the deployment's own")
	f.expect("POST /mcp", acmeToken, 200, acme.ID)
	f.expect("POST /t/acme/mcp", acmeToken, 200, acme.ID)
	f.expect("POST /t/shared/mcp", acmeToken, 401, "another tenant")
	f.expect("POST /t/nobody/mcp", acmeToken, 401, "another tenant")
	f.expect("POST /mcp", strings.Replace(acmeToken, acme.ID, shared.ID, 1), 401, "unknown or revoked")

	f.expect("HEAD /t/acme/mcp", "", 401, `resource_metadata="`+publicURL+MetadataPath+`/t/acme/mcp"`)
	f.expect("GET "+MetadataPath+"/t/acme/mcp", "", 200, `"rollcall_client_id":"acme-cli"`)
	for _, name := range []string{"shared", "nobody", "copycat", "a%22b"} {
		f.expect("GET "+MetadataPath+"/t/"+name+"/mcp", "", 404, "sign-in is off")
		f.expect("POST /t/"+name+"/mcp", "", 401, `Bearer realm="rollcall"{`)
	}

	acme.Deleting = true
	must(tenant.Save(t.Context(), must(f.open(t.Context(), acme.ID)), acme))
	f.expect("POST /t/acme/mcp", acmeLogin, 401, "no tenant")
	f.expect("POST /mcp", acmeToken, 401, "does not exist")
}

func TestRoutesNeedTheirScopes(t *testing.T) {
	issuer := oidctest.New(t, "")
	f := newFixture(t, OAuth{Issuer: issuer.URL, Audience: "r", PublicURL: publicURL, ScopePrefix: "api/"})
	f.tenant(tenant.DefaultName, tenant.Settings{Roles: map[auth.Role][]string{auth.Admin: {"sre"}, auth.Viewer: {"eng"}}})
	login := func(group string) string {
		return issuer.Sign(fmt.Sprintf(`{"aud":"r","sub":"a","scope":"catalog:read admin:write","groups":[%q]}`, group))
	}
	with := func(scope auth.Scope) string {
		return f.mint(tenant.DefaultID, token.Spec{Scopes: []auth.Scope{scope}})
	}
	reader, collector := with(auth.CatalogRead), f.mint(tenant.DefaultID, token.Spec{Scopes: []auth.Scope{auth.IngestWrite}, Source: "cluster/a"})
	callers := []string{reader, collector, with(auth.AdminRead), with(auth.AdminWrite), login("eng"), login("sre"), login("sales")}
	for route, want := range map[string]string{
		"POST /mcp":                   "y-y-yy-",
		"GET /t/default/v1/schema":    "y-y-",
		"GET /v1/whoami":              "yyyyyyy",
		"POST /v1/ingest/push":        "-y-----",
		"POST /t/default/v1/ingest/a": "-y--",
		"GET /v1/tokens":              "--yyyy-",
		"POST /v1/tokens":             "---yyy-",
		"GET /v1/tenant":              "--yy-y-",
		"PUT /v1/tenant":              "---y-y-",
		"DELETE /v1/clusters/a":       "---y-y-",
		"POST /v1/marks":              "-------",
	} {
		for i, allowed := range want {
			if allowed == 'y' {
				f.expect(route, callers[i], 200, "")
			} else {
				f.expect(route, callers[i], 403, `error="insufficient_scope"`)
			}
		}
	}
	f.expect("GET /v1/whoami", issuer.Sign(`{"aud":"r","sub":"operator"}`), 200, `"person":"operator (login)"`)
	f.expect("PUT /v1/tenant", login("eng"), 403, `scope="api/admin:write"`)
	f.expect("POST /v1/ingest/push", reader, 403, `realm="rollcall", error="insufficient_scope", scope="ingest:write"`)
}

func TestMalformedCredentials(t *testing.T) {
	f := newFixture(t, OAuth{})
	secret := f.mint(tenant.DefaultID, token.Spec{Name: "holmes", Person: "a", Scopes: auth.ReadScopes})
	f.expect("POST /mcp", secret, 200, `"subject":"holmes","person":"a"`, OnBehalfOfHeader, "a")
	f.expect("POST /mcp", secret, 401, "names", OnBehalfOfHeader, "a", OnBehalfOfHeader, "b")
	f.expect("POST /mcp", secret, 401, "one Authorization header", "Authorization", "Bearer x")
	f.expect("POST /mcp", secret[:len(secret)-1], 401, "cut short")
	f.expect("POST /mcp", strings.Repeat("x", maxCredentialBytes), 401, "not a Rollcall token")
	f.expect("POST /mcp", strings.Repeat("x", maxCredentialBytes+1), 401, "longer than")
	f.expect("POST /mcp", "", 401, "unauthorized", "Authorization", "Basic "+secret)
}

func TestStoreRequestsAndOutage(t *testing.T) {
	issuer := oidctest.New(t, "")
	f := newFixture(t, OAuth{Issuer: issuer.URL, Audience: "r", PublicURL: publicURL, TenantClaim: "org"})
	acme := f.tenant("acme", tenant.Settings{})
	secret := f.mint(acme.ID, token.Spec{Scopes: auth.ReadScopes})
	login := issuer.Sign(`{"aud":"r","sub":"a","scope":"operations:read","org":"acme"}`)
	sender := push.NewSender(ingest.New(ingest.Options{Open: f.open, Indexer: roots.Indexer()}).Local(acme.ID))
	for i := range 20 {
		must(sender.Send(t.Context(), &snapshot.Snapshot{Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: fmt.Sprint("c", i)}, ObservedAt: time.Now()}))
	}
	fleet := catalog.New(catalog.Options{Open: f.open, RatePerMinute: 100, Audit: true})
	requests := func(bearer string) int {
		f.meter.Reset()
		caller := must(f.gate.Check(t.Context(), http.MethodPost, "/mcp", http.Header{"Authorization": {"Bearer " + bearer}}))
		if reply := must(fleet.Query(t.Context(), caller, []byte(`{"from":"cluster"}`))); !bytes.Contains(reply, []byte(`"total":20`)) {
			t.Fatalf("answered %s", reply)
		}
		return f.meter.Counts().Requests
	}
	requests(login)
	if noted, usual, signedIn := requests(secret), requests(secret), requests(login); noted != 6 || usual != 5 || signedIn != 6 {
		t.Errorf("a warm call made %d requests when it noted the token's use, %d when not, and %d for a login", noted, usual, signedIn)
	}

	f.meter.FailBefore(func(storetest.Call) error { return store.ErrUnavailable })
	f.expect("POST /mcp", secret, 503, "unavailable")
	f.expect("POST /mcp", login, 503, "unavailable")
}
