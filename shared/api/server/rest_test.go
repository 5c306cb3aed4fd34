package server

import (
	"bytes"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/query"
)

func TestREST(t *testing.T) {
	for _, tc := range []struct {
		method, target, body string
		status               int
		want                 string
	}{
		{"GET", "/v1/fetch/resource?id=%233&detail=health&cluster=eu", "", 200, `{"fetch":{"root":"resource","id":"#3","detail":"health","cluster":"eu"},"agent":false}`},
		{"GET", "/v1/fetch/resource?id=a&clustr=eu", "", 400, `"did_you_mean":["cluster"]`},
		{"GET", "/v1/fetch/resource?id=a&id=b", "", 400, "given twice"},
		{"GET", "/v1/fetch/resource?id=%zz", "", 400, "malformed"},
		{"POST", "/v1/query", strings.Repeat(" ", query.MaxRequestBytes), 200, `"query":65536`},
		{"POST", "/v1/query", strings.Repeat(" ", query.MaxRequestBytes+1), 413, `"limit_exceeded"`},
		{"GET", "/v1/query", "", 405, "takes POST"},
		{"POST", "/v1/marks", `{"name":"culprit","id":"a"}`, 200, `"mark":{"name":"culprit","id":"a"}`},
		{"POST", "/v1/marks", `{"name":`, 400, `"invalid_query"`},
		{"GET", "/v1/marks", "", 200, `"marks":"reader"`},
		{"DELETE", "/v1/marks/culprit", "", 200, `"unmark":"culprit"`},
		{"POST", "/v1/proposals", `{"id":"a"}`, 200, `"propose":{"id":"a"}`},
		{"GET", "/v1/whoami", "", 200, `"tools":["describe_schema","query","fetch"]`},
	} {
		response := send(Options{Catalog: echo{}, Gate: admit(reader)}, tc.method, tc.target, tc.body)
		if response.Code != tc.status || !strings.Contains(response.Body.String(), tc.want) {
			t.Errorf("%s %s: %d %s, want %d with %s", tc.method, tc.target, response.Code, response.Body, tc.status, tc.want)
		}
	}
}

func TestARateLimitSaysHowLongToWait(t *testing.T) {
	limited := echo{fail: func() error { return &query.Error{Code: query.RateLimited, RetryAfter: 7} }}
	response := send(Options{Catalog: limited, Gate: admit(reader)}, http.MethodPost, "/v1/query", "{}")
	if response.Code != http.StatusTooManyRequests || response.Header().Get("Retry-After") != "7" {
		t.Errorf("got %d with Retry-After %q", response.Code, response.Header().Get("Retry-After"))
	}
}

func TestInternalsGoToTheLogAndNotToTheCaller(t *testing.T) {
	for name, fail := range map[string]func() error{
		"error": func() error { return errors.New("inner detail") },
		"panic": func() error { panic("inner detail") },
	} {
		for path, body := range map[string]string{"/v1/query": "{}", "/mcp": toolCall(1, "query", "{}")} {
			var log bytes.Buffer
			options := Options{Catalog: echo{fail: fail}, Gate: admit(reader), Logger: slog.New(slog.NewTextHandler(&log, nil))}
			reply := send(options, http.MethodPost, path, body).Body.String()
			if !strings.Contains(reply, "unavailable") || strings.Contains(reply, "inner detail") || !strings.Contains(log.String(), "inner detail") {
				t.Errorf("%s at %s: reply %s, log %s", name, path, reply, &log)
			}
		}
	}
}
