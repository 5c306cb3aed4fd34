package admin

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

func TestARequiredAuditRefusesAChangeBeforeItIsMade(t *testing.T) {
	f, meter := newFixture(t, 0), storetest.NewMeter(memory.NewWithClock(clock))
	f.service = New(Options{Open: store.Shared(meter), Sources: f, Now: clock, Logger: slog.New(slog.DiscardHandler)})
	f.expect(adminLogin, "PUT /v1/tenant", "audit: required", 200)
	meter.FailBefore(func(call storetest.Call) error {
		if call.Op == storetest.Put && strings.Contains(call.Keys[0].Partition, string(store.Audit)) {
			return errors.New("throttled")
		}
		return nil
	})
	f.expect(adminLogin, "POST /v1/tokens", `{"name":"unrecorded"}`, 503, "requires an audit record")
	f.expect(adminLogin, "GET /v1/tokens", "", 200, "!unrecorded")
	f.expect(operator, "PUT /v1/tenant", "{}", 200)
	f.mint(adminLogin, "{}")
}
