package catalog_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

func TestARequiredAuditRefusesWhatItCannotRecord(t *testing.T) {
	f := catalogtest.New(t, &snapshot.Snapshot{
		Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: "eu"}, ObservedAt: catalogtest.Start,
		Workloads: []snapshot.Workload{{Kind: "Deployment", Name: "web", Service: "web"}},
	})
	f.Restart(catalog.Options{Audit: true, Logger: slog.New(slog.DiscardHandler)})
	mark := func() string {
		request, _ := query.DecodeMark([]byte(`{"name":"a","root":"resource","id":"deployment/web"}`))
		return catalogtest.Wire(f.Mark(t.Context(), f.Caller, request))
	}
	f.Meter.FailBefore(func(call storetest.Call) error {
		if call.Op == storetest.Put && strings.Contains(call.Keys[0].Partition, string(store.Audit)) {
			return errors.New("throttled")
		}
		return nil
	})
	has(t, f.Ask(`{"from":"resource"}`), "deployment/web")
	f.Configure(tenant.Settings{Audit: tenant.AuditRequired})
	has(t, f.Ask(`{"from":"resource"}`), `"unavailable"`, "requires an audit record", "!deployment/web")
	has(t, mark(), "requires an audit record")

	f.Meter.FailBefore(nil)
	has(t, mark(), "!error") // The name is free, so the refused mark was not stored.
	has(t, f.Ask(`{"from":"audit"}`), `"total":1`, `"ok"`)
}
