package catalog_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// readersOfOneConfigMap is a cluster in which some workloads read a ConfigMap of 40 keys, one of which is LOG_LEVEL.
func readersOfOneConfigMap(t *testing.T, cluster string, readers int, logLevel string) *snapshot.Snapshot {
	objects := "{apiVersion: v1, kind: ConfigMap, metadata: {name: common, namespace: shop}, data: {LOG_LEVEL: " + logLevel
	for i := range 39 {
		objects += fmt.Sprintf(", LIMIT_%d: '%[1]d'", i)
	}
	objects += "}}"
	for i := range readers {
		objects += fmt.Sprintf(`
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web-%d, namespace: shop, labels: {team: red}}, spec: {template: {spec: {containers: [
  {name: app, image: "web:1", envFrom: [{configMapRef: {name: common}}], env: [{name: FIRST, valueFrom: {configMapKeyRef: {name: common, key: LIMIT_1}}}]}]}}}}`, i)
	}
	s := parse(t, collector.Options{Cluster: cluster, Environment: "prod"}, objects)
	if shared := readers > 1; shared != (len(s.SharedConfigs) == 1) || shared != (len(s.Workloads[0].Config) == 0) {
		t.Fatalf("%d readers give %d shared records, and %d keys in each workload", readers, len(s.SharedConfigs), len(s.Workloads[0].Config))
	}
	return s
}

func TestKeysThatAreStoredOnceGiveTheSameDriftAndChanges(t *testing.T) {
	f := catalogtest.New(t, readersOfOneConfigMap(t, "eu", 5, "info"), readersOfOneConfigMap(t, "us", 1, "info"))
	// The shared record has no team, and must not be hidden for that.
	f.Configure(tenant.Settings{Policies: `forbid (principal, action, resource) when { resource.team == "blue" };`})
	f.Caller.Roles = []auth.Role{auth.Viewer}
	expect := func(drifts bool, changes int) {
		t.Helper()
		if got := read(t, f.Ask(fmt.Sprintf(`{"from":"resource","where":{"name":"web-0","config_drift":%v}}`, drifts))); got.Total != 1 {
			t.Errorf("config_drift is not %v: %+v", drifts, got)
		}
		if got := f.Get("resource", "web-0", "drift"); strings.Contains(got, "ConfigMap/LOG_LEVEL") != drifts || strings.Contains(got, "LIMIT") {
			t.Errorf("the differences are %s", got)
		}
		got := read(t, f.Ask(`{"from":"change","where":{"field":"config"}}`))
		if got.Total != changes || changes > 0 && (got.Rows[0]["subject"] != "ConfigMap/common/LOG_LEVEL" || got.Rows[0]["to"] != "debug") {
			t.Errorf("the changes are %v, want %d", got.Rows, changes)
		}
	}
	push := func(cluster string, readers int, logLevel string) {
		f.Now = f.Now.Add(time.Minute)
		f.Push(readersOfOneConfigMap(t, cluster, readers, logLevel))
	}
	expect(false, 0)
	push("us", 5, "info")
	expect(false, 0)
	push("eu", 5, "debug")
	expect(true, 5)
	push("eu", 1, "debug")
	expect(true, 5)
	f.Configure(tenant.Settings{ExpectedDifferences: []string{"LOG_LEVEL"}})
	expect(false, 5)
}
