package catalog_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

// crowdedFleet is large enough that a fetch takes its bulky facets from records.
func crowdedFleet(t *testing.T) *catalogtest.Fleet {
	var clusters []*snapshot.Snapshot
	for _, name := range []string{"eu", "us"} {
		s := cluster(name, "prod")
		for i := range 250 {
			w := deployment("shop", fmt.Sprint("web-", i), snapshot.Healthy)
			w.Environment, w.Created, w.Labels = "prod", catalogtest.Start, map[string]string{"site": name}
			w.Template.Containers[0].Image += name
			s.Workloads = append(s.Workloads, w)
		}
		clusters = append(clusters, s)
	}
	return catalogtest.New(t, clusters...)
}

const (
	leanQuery  = `{"from":"resource","where":{"name":"web-7"}}`
	bulkyQuery = `{"from":"resource","where":{"name":"web-7"},"select":["images"]}`
)

func TestAFetchIsTheSameFromRecordsAsFromBulkyColumns(t *testing.T) {
	f := crowdedFleet(t)
	for _, detail := range []string{"summary", "health", "drift"} {
		f.Restart(catalog.Options{})
		fromRecords := f.Get("resource", "web-7", detail)
		f.Meter.Reset()
		if f.Ask(bulkyQuery); f.Meter.Reset().BytesRead < 4000 {
			t.Errorf("%s had read the bulky columns already", detail)
		}
		if fromColumns := f.Get("resource", "web-7", detail); fromRecords != fromColumns || !strings.Contains(fromRecords, "web-7:1us") {
			t.Errorf("%s from records:\n%s\nfrom columns:\n%s", detail, fromRecords, fromColumns)
		}
	}
}

func TestUnreadBulkyColumnsAreNeverTakenForNull(t *testing.T) {
	f := crowdedFleet(t)
	for _, ask := range []func() string{
		func() string { return f.Ask(bulkyQuery) },
		func() string {
			return f.Ask(`{"from":"resource","where":{"images":"a/web-7:1us"},"select":["images"]}`)
		},
		func() string { return f.Get("resource", "web-7", "summary") },
	} {
		f.Restart(catalog.Options{Logger: slog.New(slog.DiscardHandler)})
		f.Ask(leanQuery)
		f.Meter.FailBefore(func(call storetest.Call) error {
			if strings.Contains(call.Keys[0].Partition, "#parts/") {
				return store.ErrUnavailable
			}
			return nil
		})
		if lean, got := f.Ask(leanQuery), ask(); !strings.Contains(lean, `"total":1`) || !strings.Contains(got, `"code":"unavailable"`) {
			t.Errorf("with no parts to be had: %s\n%s", lean, got)
		}
		f.Meter.FailBefore(nil)
		if got := ask(); !strings.Contains(got, "web-7:1us") {
			t.Errorf("afterwards: %s", got)
		}
	}
}
