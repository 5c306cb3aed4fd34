package audit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
)

type fixture struct {
	*testing.T
	now time.Time
	log *Log
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	clock := func() time.Time { return f.now }
	f.log = New(store.Shared(memory.NewWithClock(clock)), clock)
	return f
}

func (f *fixture) write(entry Entry) {
	if err := f.log.Write(f.Context(), auth.Caller{Tenant: "a", Subject: "holmes", Person: "p", Agent: true}, entry); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) recent(tenantID string) History {
	history, err := f.log.Recent(f.Context(), tenantID)
	if err != nil {
		f.Fatal(err)
	}
	return history
}

func TestRecordsAreMaskedBoundedAndExpire(t *testing.T) {
	f := newFixture(t)
	pasted := "ghp_" + strings.Repeat("a1B2", 9)
	f.write(Entry{Action: "query", Request: pasted + strings.Repeat(" x", 100_000), Unknown: strings.Fields(strings.Repeat(pasted+" ", 50))})
	f.write(Entry{Action: "fetch", Keep: time.Hour})
	if text := fmt.Sprint(f.recent("a").Records); strings.Contains(text, pasted) || len(text) > 1500 || !strings.Contains(text, "holmes p") {
		t.Errorf("stored: %.2000s", text)
	}
	if len(f.recent("b").Records) != 0 {
		t.Error("another tenant sees the records")
	}
	start := f.now
	for i, after := range []time.Duration{time.Hour - time.Second, time.Hour, 30 * 24 * time.Hour} {
		if f.now = start.Add(after); len(f.recent("a").Records) != 2-i {
			t.Errorf("after %s: %d records", after, len(f.recent("a").Records))
		}
	}
}

func TestARequestIsCutAtItsLimit(t *testing.T) {
	for _, length := range []int{maxRequestBytes, maxRequestBytes + 1} {
		f, request := newFixture(t), strings.Repeat("x", length)
		f.write(Entry{Request: request})
		if got := f.recent("a").Records[0].Request; len(got) != maxRequestBytes || (got == request) != (length == maxRequestBytes) {
			t.Errorf("%d bytes became %q", length, got)
		}
	}
}

func TestCallsDoNotCrowdOutChangesOfAccess(t *testing.T) {
	f := newFixture(t)
	f.write(Entry{Kind: Access, Action: "token.create"})
	call := func() {
		f.now = f.now.Add(time.Millisecond)
		f.write(Entry{Action: "query"})
	}
	for range MaxRecent {
		call()
	}
	if history := f.recent("a"); !history.CutAt.IsZero() {
		t.Errorf("cut at %s, with nothing left out", history.CutAt)
	}
	call()
	history := f.recent("a")
	if records := history.Records; len(records) != MaxRecent+1 || !records[0].Time.Equal(f.now) ||
		records[MaxRecent].Kind != Access || !history.CutAt.Equal(records[MaxRecent-1].Time) {
		t.Errorf("%d records, cut at %s", len(records), history.CutAt)
	}
}
