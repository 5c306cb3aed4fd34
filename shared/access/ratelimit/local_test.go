package ratelimit

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
)

func TestPushesAtTheirRate(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 45, 0, time.UTC)
	handler := Pushes(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), func() time.Time { return now })
	expect := func(credential string, status int, retryAfter string) {
		t.Helper()
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequestWithContext(auth.WithCaller(t.Context(), auth.Caller{Credential: credential}), http.MethodPost, "/", nil))
		if reply.Code != status || reply.Header().Get("Retry-After") != retryAfter {
			t.Fatalf("%s got %d %v", credential, reply.Code, reply.Header())
		}
	}
	for range PushesPerMinute {
		expect("a", http.StatusOK, "")
	}
	expect("a", http.StatusTooManyRequests, "15")
	expect("b", http.StatusOK, "")
	now = now.Add(15 * time.Second)
	expect("a", http.StatusOK, "")
}

func TestACounterHoldsBoundedKeys(t *testing.T) {
	counter := NewCounter(func() time.Time { return time.Time{} })
	for i := range maxKeys + 2 {
		if count, _ := counter.Add(strconv.Itoa(i)); count != max(1, i-maxKeys+1) {
			t.Fatalf("key %d has the count %d", i, count)
		}
	}
}
