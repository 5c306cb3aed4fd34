package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/api/server"
	"github.com/rollcall/rollcall/shared/query"
)

func TestBaseURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://Rollcall.example/":           "https://rollcall.example",
		" https://rollcall.example/mcp/\r\n":  "https://rollcall.example",
		"https://rollcall.example/t/acme/mcp": "https://rollcall.example/t/acme",
		"https://rollcall.example/t/mcp":      "https://rollcall.example/t/mcp",
		"http://127.0.0.1:7420/prod":          "http://127.0.0.1:7420/prod",
		"rollcall.example":                    "",
		"localhost:7420":                      "",
		"https://user:pw@rollcall.example":    "",
		"https://rollcall.example?token=1":    "",
	} {
		if got, err := BaseURL(address); got != want || (err != nil) != (want == "") {
			t.Errorf("BaseURL(%q) = %q, %v; want %q", address, got, err, want)
		}
	}
}

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	endpoint := httptest.NewServer(handler)
	t.Cleanup(endpoint.Close)
	return New(endpoint.URL, Token("secret\r\n"))
}

func TestRepliesThatAreNotAnswersNameTheirCause(t *testing.T) {
	for _, tc := range []struct {
		status     int
		body, want string
	}{
		{401, `{"message":"Unauthorized"}`, "refused the credential"},
		{403, `{"message":"Missing Authentication Token"}`, "the address is wrong"},
		{502, `<html>`, "HTTP 502"},
		{307, ``, "HTTP 307"},
		{200, `<html>`, "did not answer as Rollcall does"},
		{200, `"` + strings.Repeat("x", maxReplyBytes-1) + `"`, "too large"},
		{404, `{"error":{"code":"unknown_root","message":"no"}}`, "unknown_root: no"},
	} {
		c := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(tc.status)
			fmt.Fprint(w, tc.body)
		})
		_, err := c.Describe(t.Context(), "")
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("HTTP %d gives %v, want %q", tc.status, err, tc.want)
		}
		if typed := errors.As(err, new(*query.Error)); typed != (tc.status == http.StatusNotFound) {
			t.Errorf("HTTP %d gives a typed error: %t", tc.status, typed)
		}
	}
}

// fetchEcho replies to a fetch with its arguments.
type fetchEcho struct{ server.Catalog }

func (fetchEcho) Fetch(_ context.Context, _ auth.Caller, fetch query.Fetch) (json.RawMessage, error) {
	return query.Marshal(fetch), nil
}

func realEndpoint(t *testing.T) *Client {
	handler := server.New(server.Options{Catalog: fetchEcho{}})
	return clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer secret" {
			r = r.WithContext(auth.WithCaller(r.Context(), auth.Operator("default")))
		}
		handler.ServeHTTP(w, r)
	})
}

func TestAnyIDArrivesAsItWasSent(t *testing.T) {
	want := query.Fetch{Root: "doc", ID: "a/../b c#d?e=f&g+é%", Detail: "health", Cluster: "eu", Namespace: "shop", Environment: "prod"}
	got, err := realEndpoint(t).Fetch(t.Context(), want)
	if err != nil || string(got) != string(query.Marshal(want)) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBridge(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"fetch","arguments":{"id":"checkout"}%s}}`
	endpoint := realEndpoint(t)
	bridge := NewBridge(endpoint)
	for _, step := range []struct{ message, want string }{
		{`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}`, `"2025-06-18"`},
		{`{"jsonrpc":"2.0","method":"notifications/initialized"}`, ""},
		{fmt.Sprintf(call, ""), "checkout"},
		{fmt.Sprintf(call, `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`), `"resultType":"complete"`},
		{`{"jsonrpc":"2.0","id":2,"method":"nothing"}`, "-32601"},
		{`{`, "-32700"},
	} {
		got := string(bridge.Respond(t.Context(), []byte(step.message)))
		if !strings.Contains(got, step.want) || step.want == "" && got != "" || strings.Contains(got, "\n") {
			t.Errorf("%s\ngets %q, want one line with %q", step.message, got, step.want)
		}
	}
	endpoint.Credential = Token("revoked")
	if got := string(bridge.Respond(t.Context(), fmt.Appendf(nil, call, ""))); !strings.Contains(got, `"id":"a"`) || !strings.Contains(got, "refused the credential") {
		t.Errorf("a refused call gets %s", got)
	}
}
