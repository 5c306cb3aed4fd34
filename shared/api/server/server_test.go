package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/query"
)

// echo is a catalog that replies with the call it got, or fails as it is told to.
type echo struct {
	fail func() error
	// refused, if set, collects the calls that were only audited.
	refused *[]string
}

func (e echo) reply(ctx context.Context, caller auth.Caller, method string, argument any) (json.RawMessage, error) {
	if e.fail != nil {
		return nil, e.fail()
	}
	return fmt.Appendf(nil, `{"%s":%s,"agent":%t}`, method, query.Marshal(argument), caller.Agent), ctx.Err()
}

func (e echo) Describe(ctx context.Context, c auth.Caller, root string) (json.RawMessage, error) {
	return e.reply(ctx, c, "describe", root)
}

func (e echo) Query(ctx context.Context, c auth.Caller, arguments json.RawMessage) (json.RawMessage, error) {
	return e.reply(ctx, c, "query", len(arguments))
}

func (e echo) Fetch(ctx context.Context, c auth.Caller, fetch query.Fetch) (json.RawMessage, error) {
	return e.reply(ctx, c, "fetch", fetch)
}

func (e echo) Mark(ctx context.Context, c auth.Caller, mark query.Mark) (json.RawMessage, error) {
	return e.reply(ctx, c, "mark", mark)
}

func (e echo) Unmark(ctx context.Context, c auth.Caller, name string) (json.RawMessage, error) {
	return e.reply(ctx, c, "unmark", name)
}

func (e echo) Marks(ctx context.Context, c auth.Caller) (json.RawMessage, error) {
	return e.reply(ctx, c, "marks", c.Person)
}

func (e echo) Propose(ctx context.Context, c auth.Caller, arguments json.RawMessage) (json.RawMessage, error) {
	return e.reply(ctx, c, "propose", arguments)
}

func (e echo) Refuse(_ context.Context, _ auth.Caller, tool string, _ json.RawMessage, cause error) error {
	if typed, ok := errors.AsType[*query.Error](cause); ok && e.refused != nil {
		*e.refused = append(*e.refused, tool+" "+typed.Unknown)
	}
	return cause
}

var reader = auth.Caller{Tenant: "t1", Subject: "reader", Person: "reader", Scopes: []auth.Scope{auth.OperationsRead}}

func admit(caller auth.Caller) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Gate-Saw", r.URL.Path)
			next.ServeHTTP(w, r.WithContext(auth.WithCaller(r.Context(), caller)))
		})
	}
}

func part(name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, name, " ", r.URL.Path) })
}

func send(options Options, method, target, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, target, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := httptest.NewRecorder()
	New(options).ServeHTTP(response, request)
	return response
}

func TestRoutesReachTheirPartAndOnlyOpenOnesSkipTheGate(t *testing.T) {
	options := Options{Catalog: echo{}, Gate: admit(reader),
		Ingest: part("ingest"), Admin: part("admin"), Discovery: part("discovery"), Console: part("console")}
	for _, tc := range []struct {
		path, want string
		gated      bool
	}{
		{"/v1/ingest/push", "ingest /v1/ingest/push", true},
		{"/t/acme/v1/ingest/push", "ingest /v1/ingest/push", true},
		{"/t/acme/v1/tokens", "admin /v1/tokens", true},
		{"/v1/tenant", "admin /v1/tenant", true},
		{"/v1/clusters/old", "admin /v1/clusters/old", true},
		{"/t/acme/v1/schema", `"describe":""`, true},
		{"/t/v1/v1/schema/node", `"describe":"node"`, true},
		{"/v1/nothing", `"not_found"`, true},
		{"/.well-known/oauth-protected-resource/t/acme/mcp", "discovery /.well-known/oauth-protected-resource/t/acme/mcp", false},
		{"/", "console /", false},
		{"/t/acme/app.js", "console /app.js", false},
		{"/healthz", `"ok"`, false},
	} {
		response := send(options, http.MethodGet, tc.path, "")
		if !strings.Contains(response.Body.String(), tc.want) {
			t.Errorf("%s answers %s, want %s", tc.path, response.Body, tc.want)
		}
		if gated := response.Header().Get("Gate-Saw") == tc.path; gated != tc.gated {
			t.Errorf("%s: the gate saw the whole path: %t, want %t", tc.path, gated, tc.gated)
		}
	}
	if location := send(options, http.MethodGet, "/t/acme", "").Header().Get("Location"); location != "./acme/" {
		t.Errorf("/t/acme leads to %q", location)
	}
}

func TestWithoutACallerEveryGuardedRouteIsClosed(t *testing.T) {
	options := Options{Catalog: echo{}, Ingest: part("ingest"), Admin: part("admin")}
	for _, path := range []string{"/mcp", "/t/acme/mcp", "/v1/query", "/v1/whoami", "/v1/ingest/push", "/v1/tokens"} {
		if response := send(options, http.MethodPost, path, "{}"); response.Code != http.StatusUnauthorized {
			t.Errorf("%s answers %d, want 401", path, response.Code)
		}
	}
}

func TestOriginAndHost(t *testing.T) {
	server := httptest.NewServer(New(Options{Catalog: echo{}, Gate: admit(reader), PublicURL: "https://rollcall.example"}))
	defer server.Close()
	for _, tc := range []struct {
		host, origin string
		want         int
	}{
		{"", "", 200},
		{"", server.URL, 200},
		{"localhost:7420", "http://localhost:7420", 200},
		{"[::1]:7420", "", 200},
		{"rollcall.example", "https://rollcall.example", 200},
		{"", "https://rollcall.example", 200},
		{"", "http://rollcall.example", 403},
		{"", "https://other.example", 403},
		{"", "http://127.0.0.1:1", 403},
		{"", "null", 403},
		{"other.example", "http://other.example", 403},
		{"other.example", "", 403},
	} {
		request, _ := http.NewRequest(http.MethodGet, server.URL+"/v1/schema", nil)
		request.Host = tc.host
		request.Header.Set("Origin", tc.origin)
		response, err := server.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != tc.want {
			t.Errorf("Host %q, Origin %q: %d %s, want %d", tc.host, tc.origin, response.StatusCode, body, tc.want)
		}
	}
}

func TestHealthAndAnswersWaitUntilReady(t *testing.T) {
	waited := 0
	options := Options{Catalog: echo{}, Gate: admit(reader), Ready: func(context.Context) { waited++ }}
	send(options, http.MethodGet, "/healthz", "")
	send(options, http.MethodPost, "/v1/query", "{}")
	send(options, http.MethodPost, "/mcp", toolCall(1, "query", "{}"))
	send(options, http.MethodPost, "/mcp", initialize)
	if waited != 3 {
		t.Errorf("%d requests waited, want all but the handshake", waited)
	}
}

func TestCallsThatReachNoToolAreStillAudited(t *testing.T) {
	var refused []string
	options := Options{Catalog: echo{refused: &refused}, Gate: admit(reader)}
	for _, params := range []string{`"name":"get_logs"`, `"name":"propose"`, `"name":"fetch","arguments":{"pod":"web"}`, `"name":"query"`} {
		send(options, http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{`+params+`}}`, "Content-Type", "application/json")
	}
	send(options, http.MethodGet, "/v1/schema?kind=pod", "")
	const want = "unknown_tool tool:get_logs, propose , fetch argument:pod, describe_schema argument:kind"
	if got := strings.Join(refused, ", "); got != want {
		t.Errorf("audited %s\n   want %s", got, want)
	}
}

func TestAnyOriginMayReadDiscovery(t *testing.T) {
	reply := send(Options{Discovery: part("discovery")}, http.MethodGet, "/.well-known/oauth-protected-resource/mcp", "", "Origin", "http://localhost:6274")
	if reply.Code != http.StatusOK {
		t.Errorf("got %d %s", reply.Code, reply.Body)
	}
}
