// Package ratelimit bounds the calls and pushes of each credential. The count of calls lives in the
// store, so that it holds across processes and Lambda instances.
package ratelimit

import (
	"context"
	"fmt"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Limiter counts calls in each minute of the clock, at one store request a call.
type Limiter struct {
	open      store.Opener
	perMinute int
	now       func() time.Time
	// fallback counts while the store takes no writes, as when its disk is full, so that reads go on.
	fallback *Counter
}

// New makes a Limiter. With perMinute zero it allows everything; a nil now is the real clock.
func New(open store.Opener, perMinute int, now func() time.Time) *Limiter {
	if now == nil {
		now = time.Now
	}
	return &Limiter{open: open, perMinute: perMinute, now: now, fallback: NewCounter(now)}
}

// Allow counts a call. It returns zero, or the whole seconds to wait before the next is allowed.
func (l *Limiter) Allow(ctx context.Context, caller auth.Caller) (time.Duration, error) {
	if l.perMinute <= 0 {
		return 0, nil
	}
	s, err := l.open(ctx, caller.Tenant)
	if err != nil {
		return 0, err
	}
	end, left := minuteOf(l.now())
	key := s.Key(store.Limits, fmt.Sprintf("rate#%s#%d", caller.Credential, end.Unix()))
	// The counter outlives its minute, for instances whose clocks run behind.
	count, err := s.Add(ctx, key, 1, end.Add(time.Minute))
	if err != nil {
		here, _ := l.fallback.Add(caller.Tenant + "/" + caller.Credential)
		count = int64(here)
	}
	if count <= int64(l.perMinute) {
		return 0, nil
	}
	return left, nil
}

func minuteOf(now time.Time) (end time.Time, left time.Duration) {
	end = now.Truncate(time.Minute).Add(time.Minute)
	return end, end.Sub(now.Truncate(time.Second))
}
