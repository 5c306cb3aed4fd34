package ratelimit

import (
	"net/http"
	"sync"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/respond"
)

const (
	// PushesPerMinute is for each token. A collector sends about one, and twelve while its cluster is in trouble.
	PushesPerMinute = 1200
	// maxKeys bounds a Counter's memory. Further keys share one count.
	maxKeys = 10_000
)

// Counter counts in each minute of the clock, within this process. It is for what must not cost a store request.
type Counter struct {
	now func() time.Time

	mu     sync.Mutex
	end    time.Time
	counts map[string]int
}

// NewCounter makes a Counter.
func NewCounter(now func() time.Time) *Counter { return &Counter{now: now} }

// Add counts one more, and returns the key's count and the whole seconds left of the minute.
func (c *Counter) Add(key string) (count int, left time.Duration) {
	end, left := minuteOf(c.now())
	c.mu.Lock()
	defer c.mu.Unlock()
	if !end.Equal(c.end) {
		c.end, c.counts = end, map[string]int{}
	}
	if c.counts[key] == 0 && len(c.counts) >= maxKeys {
		key = ""
	}
	c.counts[key]++
	return c.counts[key], left
}

// Refusal is the error for someone who is past a rate, which what describes.
func Refusal(what string, wait time.Duration) *query.Error {
	refusal := query.Errorf(query.RateLimited, "", "%s; try again in %s", what, wait)
	refusal.RetryAfter = int(wait.Seconds())
	return refusal
}

// Pushes refuses a token's pushes past PushesPerMinute, before their bodies are read. It stands behind the gate.
func Pushes(next http.Handler, now func() time.Time) http.Handler {
	pushes := NewCounter(now)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, _ := auth.FromContext(r.Context())
		if count, wait := pushes.Add(caller.Tenant + "/" + caller.Credential); count > PushesPerMinute {
			respond.Error(w, Refusal("this token has pushed too often", wait))
			return
		}
		next.ServeHTTP(w, r)
	})
}
