package gate

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/oidc/oidctest"
	"github.com/rollcall/rollcall/shared/access/ratelimit"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
)

func TestFailedSignInsAreLimitedAndLockNobodyOut(t *testing.T) {
	issuer := oidctest.New(t, "")
	f := newFixture(t, OAuth{Issuer: issuer.URL, Audience: "r", PublicURL: publicURL})
	now := time.Now()
	clock := func() time.Time { return now }
	f.gate.failures, f.gate.logged = ratelimit.NewCounter(clock), ratelimit.NewCounter(clock)
	good := f.mint(tenant.DefaultID, token.Spec{Scopes: auth.ReadScopes})
	wrong := good[:len(good)-4] + "2345"
	expect := func(bearer string, status int) {
		t.Helper()
		if reply := f.call("POST /mcp", bearer); reply.Code != status || (reply.Header().Get("Retry-After") != "") != (status == http.StatusTooManyRequests) {
			t.Fatalf("got %d %v, want %d", reply.Code, reply.Header(), status)
		}
	}
	for range failuresPerMinute {
		expect(wrong, http.StatusUnauthorized)
	}
	expect(wrong, http.StatusTooManyRequests)
	expect(good, http.StatusOK)
	expect("", http.StatusUnauthorized)
	expect(issuer.Sign(`{"aud":"r","sub":"a","exp":1000}`), http.StatusUnauthorized)
	if lines := strings.Count(f.log.String(), "\n"); lines != loggedPerMinute+1 {
		t.Errorf("the log has %d lines", lines)
	}
	now = now.Add(time.Minute)
	expect(wrong, http.StatusUnauthorized)
}
