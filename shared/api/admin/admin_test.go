package admin

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/audit"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func clock() time.Time { return now }

var (
	operator = auth.Operator(tenant.DefaultID)
	viewer   = auth.Caller{
		Tenant: tenant.DefaultID, Credential: "login-1", Subject: "viewer@example.com", Person: "id-1", Login: true, Expires: now.Add(time.Hour),
		Scopes: []auth.Scope{auth.CatalogRead}, Roles: []auth.Role{auth.Viewer}, Groups: []string{"contractors"},
	}
	adminLogin = auth.Caller{
		Tenant: tenant.DefaultID, Credential: "login-2", Subject: "admin@example.com", Person: "id-2", Login: true, Expires: now.Add(time.Hour),
		Scopes: auth.PersonScopes, Roles: []auth.Role{auth.Admin},
	}
	narrowAdmin = auth.Caller{
		Tenant: tenant.DefaultID, Credential: "t1", Subject: "ci", Person: "id-2", Expires: now.Add(48 * time.Hour),
		Scopes: []auth.Scope{auth.AdminWrite, auth.OperationsRead}, Roles: []auth.Role{auth.Admin}, Narrow: auth.Narrowing{Clusters: []string{"a", "b"}},
	}
	reader = auth.Caller{Tenant: tenant.DefaultID, Credential: "t2", Person: "id-1", Scopes: auth.ReadScopes}
)

type fixture struct {
	*testing.T
	open     store.Opener
	service  *Service
	expected map[string]bool
	failure  error
}

func (f *fixture) Expect(_ context.Context, _ string, source snapshot.Source) error {
	f.expected[source.String()] = true
	return f.failure
}

func (f *fixture) Remove(_ context.Context, _ string, source snapshot.Source) error {
	if !f.expected[source.String()] {
		return ingest.ErrNoSource
	}
	delete(f.expected, source.String())
	return f.failure
}

func newFixture(t *testing.T, ratePerMinute int) *fixture {
	f := &fixture{T: t, open: store.Shared(memory.NewWithClock(clock)), expected: map[string]bool{}}
	f.service = New(Options{Open: f.open, Sources: f, RatePerMinute: ratePerMinute, Now: clock, Logger: slog.New(slog.DiscardHandler)})
	return f
}

// expect sends "METHOD /path" and wants each text in the reply; one that starts with ! must be absent.
func (f *fixture) expect(caller auth.Caller, route, body string, status int, texts ...string) *httptest.ResponseRecorder {
	f.Helper()
	method, path, _ := strings.Cut(route, " ")
	reply := httptest.NewRecorder()
	f.service.Handler().ServeHTTP(reply, httptest.NewRequestWithContext(auth.WithCaller(f.Context(), caller), method, path, strings.NewReader(body)))
	ok := reply.Code == status
	for _, text := range texts {
		text, absent := strings.CutPrefix(text, "!")
		ok = ok && strings.Contains(reply.Body.String(), text) != absent
	}
	if !ok {
		f.Errorf("%s %.200s as %s: got %d %s, want %d with %q", route, body, caller.Credential, reply.Code, reply.Body, status, texts)
	}
	return reply
}

func (f *fixture) mint(caller auth.Caller, body string) (minted token.Minted) {
	f.Helper()
	if err := json.Unmarshal(f.expect(caller, "POST /v1/tokens", body, 201).Body.Bytes(), &minted); err != nil {
		f.Fatal(err)
	}
	return minted
}

func (f *fixture) works(minted token.Minted) bool {
	_, _, err := token.Check(f.Context(), f.open, minted.Secret, now)
	return err == nil
}

func TestATokenNeverHoldsMoreThanItsIssuer(t *testing.T) {
	f := newFixture(t, 0)
	mint := func(caller auth.Caller, body string, status int, texts ...string) {
		t.Helper()
		f.expect(caller, "POST /v1/tokens", body, status, texts...)
	}
	mint(reader, `{}`, 403, "only a company login")
	mint(viewer, `{}`, 201, `"kind":"personal"`, `"person":"id-1"`, `"scopes":["catalog:read"]`, `"groups":["contractors"]`, `"expires":"2026-01-31`)
	mint(viewer, `{"user":"viewer@example.com","expires_in":"30d"}`, 201, `"person":"id-1"`)
	mint(viewer, `{"expires_in":"31d"}`, 400, "30 days")
	mint(viewer, `{"scopes":["operations:read"]}`, 403, "do not hold the scope")
	mint(viewer, `{"role":"admin"}`, 403, "admin role")
	mint(viewer, `{"groups":["sre"]}`, 403, "groups")
	mint(viewer, `{"service_account":true}`, 403, "admin:write")
	mint(viewer, `{"scopes":["ingest:write"],"clusters":["a"]}`, 403, "admin:write")

	mint(adminLogin, `{"service_account":true,"name":"holmes"}`, 201, `"person":"id-2"`, `"role":"viewer"`, `!"expires"`, `!admin:`)
	mint(adminLogin, `{"service_account":true,"user":"id-1"}`, 403, "someone else")

	mint(narrowAdmin, `{}`, 201, `"clusters":["a","b"]`, `"expires":"2026-01-03`)
	mint(narrowAdmin, `{"user":"id-2"}`, 201, `"kind":"personal"`, `"expires":"2026-01-03`)
	mint(narrowAdmin, `{"clusters":["a"],"namespaces":["shop"]}`, 201, `"narrow":{"clusters":["a"],"namespaces":["shop"]}`)
	mint(narrowAdmin, `{"clusters":["a","c"]}`, 403, "wider")
	mint(narrowAdmin, `{"expires_in":"49h"}`, 403, "lasts longer")
	mint(narrowAdmin, `{"scopes":["ingest:write"],"clusters":["a"]}`, 201, `"source":"cluster/a"`)
	mint(narrowAdmin, `{"scopes":["ingest:write"],"clusters":["c"]}`, 403, "wider")
	mint(narrowAdmin, `{"scopes":["ingest:write"],"repository":"a"}`, 403, "wider")

	mint(operator, `{"user":"x","groups":["sre"]}`, 201, `"kind":"personal"`, `"person":"x"`, `"groups":["sre"]`)
	if fmt.Sprint(f.expected) != "map[cluster/a:true]" {
		t.Errorf("expected sources: %v", f.expected)
	}
}

func TestAPersonalTokenLosesARoleThatItsGroupsLose(t *testing.T) {
	f := newFixture(t, 0)
	member := adminLogin
	member.Groups = []string{"sre"}
	secret := f.mint(member, `{"scopes":["admin:read","catalog:read"]}`).Secret
	for settings, want := range map[string]string{
		"roles: {admin: [sre]}":    "[admin] [admin:read catalog:read]",
		"roles: {admin: [others]}": "[viewer] [catalog:read]",
		"roles: {viewer: [eng]}":   "[] []",
	} {
		f.expect(operator, "PUT /v1/tenant", settings, 200)
		found, owner, err := token.Check(t.Context(), f.open, secret, now)
		if caller := found.Caller(owner); err != nil || fmt.Sprint(caller.Roles, caller.Scopes) != want {
			t.Errorf("%s: got %v %v, %v; want %s", settings, caller.Roles, caller.Scopes, err, want)
		}
	}
}

func TestBadTokenRequestsStoreNothing(t *testing.T) {
	f := newFixture(t, 0)
	for body, want := range map[string]string{
		``:                     "one JSON object",
		`{} {}`:                "one JSON object",
		`[]`:                   "not a token request",
		`{"cluster":["a"]}`:    "unknown field",
		`{"roots":["pods"]}`:   "not a root",
		`{"roots":["audit"]}`:  "needs the scope admin:read",
		`{"expires_in":"0d"}`:  "not a lifetime",
		`{"expires_in":"-1h"}`: "not a lifetime",
		`{"repository":"a"}`:   "go together",

		`{"scopes":["ingest:write"]}`:                      "exactly one",
		`{"scopes":["ingest:write"],"clusters":["a","b"]}`: "exactly one",
		`{` + strings.Repeat(" ", maxRequestBytes-1) + `}`: "larger than",
	} {
		f.expect(adminLogin, "POST /v1/tokens", body, 400, want)
	}
	f.failure = fmt.Errorf("%w: internal detail", store.ErrUnavailable)
	f.expect(adminLogin, "POST /v1/tokens", `{"scopes":["ingest:write"],"clusters":["a"]}`, 503, "!internal")
	f.expect(adminLogin, "GET /v1/tokens", "", 200, `{"tokens":[]}`)

	for range MaxPersonalTokens {
		f.mint(viewer, `{`+strings.Repeat(" ", maxRequestBytes-2)+`}`)
	}
	f.expect(viewer, "POST /v1/tokens", `{}`, 400, "limit_exceeded")
}

func TestListingAndRevoking(t *testing.T) {
	f := newFixture(t, 0)
	own, personal := f.mint(viewer, `{}`), f.mint(adminLogin, `{}`)
	delegated := f.mint(narrowAdmin, `{}`)

	f.expect(viewer, "GET /v1/tokens", "", 200, own.ID, "!"+personal.ID, "!"+token.Prefix, "!hash")
	f.expect(narrowAdmin, "GET /v1/tokens", "", 200, delegated.ID, "!"+personal.ID)
	f.expect(reader, "GET /v1/tokens", "", 200, `{"tokens":[]}`)
	f.expect(viewer, "DELETE /v1/tokens/"+personal.ID, "", 404)
	f.expect(narrowAdmin, "DELETE /v1/tokens/"+personal.ID, "", 404)
	f.expect(viewer, "DELETE /v1/tokens?user=id-2", "", 404)
	f.expect(adminLogin, "DELETE /v1/tokens", "", 400)
	f.expect(adminLogin, "DELETE /v1/tokens/"+own.Secret, "", 404, "!"+own.Secret)
	f.expect(adminLogin, "DELETE /v1/tokens?user=Admin@example.com", "", 200, personal.ID, delegated.ID)
	if !f.works(own) || f.works(personal) || f.works(delegated) {
		t.Error("revoking by user ended the wrong tokens")
	}
	if f.expect(viewer, "DELETE /v1/tokens/"+own.ID, "", 200); f.works(own) {
		t.Error("a revoked token works")
	}

	history, err := audit.New(f.open, clock).Recent(t.Context(), tenant.DefaultID)
	outcomes := map[string]int{}
	for _, record := range history.Records {
		outcomes[record.Action+" "+record.Outcome]++
	}
	if err != nil || fmt.Sprint(outcomes) != "map[token.create ok:3 token.revoke not_found:4 token.revoke ok:2]" || strings.Contains(fmt.Sprint(history), token.Prefix) {
		t.Errorf("audited %v, %v", history, err)
	}
}

func TestOnlyTheOperatorSetsTheProvider(t *testing.T) {
	f := newFixture(t, 0)
	const provider = `"provider":{"issuer":"https://idp.example.com","audience":"a"}`
	f.expect(adminLogin, "PUT /v1/tenant", `{`+provider+`}`, 403, "only the operator")
	f.expect(operator, "PUT /v1/tenant", `{`+provider+`}`, 200)
	f.expect(adminLogin, "PUT /v1/tenant", `{`+provider+`,"client_id":"b"}`, 200)
	f.expect(adminLogin, "PUT /v1/tenant", "client_id: c", 200, provider)

	f.expect(adminLogin, "PUT /v1/tenant", `provider: {issuer: "https://idp.example.com", audience: a, groups_claim: name}`, 403)
	f.expect(adminLogin, "PUT /v1/tenant", "policies: permit (principal, action, resource);", 400, "only forbid")
	f.expect(adminLogin, "PUT /v1/tenant", "tenant: acme", 400, "not default")
	f.expect(adminLogin, "PUT /v1/tenant", "", 400, "no settings")
	f.expect(adminLogin, "PATCH /v1/tenant", "{}", 405, `"code"`, "GET, PUT")
	f.expect(adminLogin, "GET /v1/tenant/other", "", 404, `"code"`)
	f.expect(narrowAdmin, "PUT /v1/tenant", "{}", 403)
	f.expect(viewer, "PUT /v1/tenant", "{}", 403)
	f.expect(viewer, "GET /v1/tenant", "", 403)
	f.expect(adminLogin, "GET /v1/tenant", "", 200, `{"tenant":"default",`+provider+`,"client_id":"c"}`)
}

func TestRemovingASourceEndsItsTokens(t *testing.T) {
	f := newFixture(t, 0)
	gone, kept := f.mint(operator, `{"scopes":["ingest:write"],"clusters":["eu/1"]}`), f.mint(operator, `{"scopes":["ingest:write"],"clusters":["a"]}`)
	f.expect(viewer, "DELETE /v1/clusters/a", "", 403)
	f.expect(narrowAdmin, "DELETE /v1/clusters/eu%2F1", "", 403)
	f.expect(adminLogin, "DELETE /v1/clusters/eu%2F1", "", 200, gone.ID)
	f.expect(adminLogin, "DELETE /v1/clusters/eu%2F1", "", 404, "no cluster")
	neverPushed := f.mint(operator, `{"scopes":["ingest:write"],"repository":"shop"}`)
	f.expect(adminLogin, "DELETE /v1/repositories/shop", "", 200, neverPushed.ID)
	if f.works(gone) || !f.works(kept) || fmt.Sprint(f.expected) != "map[cluster/a:true]" {
		t.Errorf("left %v", f.expected)
	}
}

func TestRateLimit(t *testing.T) {
	f := newFixture(t, 1)
	f.expect(viewer, "GET /v1/tokens", "", 200)
	if reply := f.expect(viewer, "POST /v1/tokens", "{}", 429, `"retry_after_seconds":60`); reply.Header().Get("Retry-After") != "60" {
		t.Errorf("headers: %v", reply.Header())
	}
}
