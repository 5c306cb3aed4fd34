package ratelimit

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
)

func TestLimitHoldsAcrossInstancesAndTheWaitIsEnough(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 17, 500, time.UTC)
	clock := func() time.Time { return now }
	open := store.Shared(memory.NewWithClock(clock))
	waitOf := func(tenantID, credential string) time.Duration {
		wait, err := New(open, 10, clock).Allow(t.Context(), auth.Caller{Tenant: tenantID, Credential: credential})
		if err != nil {
			t.Error(err)
		}
		return wait
	}
	var allowed atomic.Int64
	var calls sync.WaitGroup
	for range 30 {
		calls.Go(func() {
			if waitOf("a", "x") == 0 {
				allowed.Add(1)
			}
		})
	}
	calls.Wait()
	wait := waitOf("a", "x")
	if allowed.Load() != 10 || wait != 43*time.Second {
		t.Fatalf("%d calls allowed, then a wait of %s", allowed.Load(), wait)
	}
	if waitOf("a", "y") != 0 || waitOf("b", "x") != 0 {
		t.Error("another credential or tenant is held up")
	}
	if now = now.Add(wait - time.Second); waitOf("a", "x") != time.Second {
		t.Error("allowed too early")
	}
	if now = now.Add(time.Second); waitOf("a", "x") != 0 {
		t.Error("still refused after the wait")
	}
}
