package collector_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/alertmanager"
	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const alertedObjects = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {team: store}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: web, env: [{name: DB_PASSWORD, value: correct-horse-battery}]}]}
---
{apiVersion: v1, kind: Service, metadata: {name: front, namespace: shop}, spec: {selector: {app: web}}}`

func alerted(t *testing.T, options collector.Options, summary, labels string) []snapshot.Alert {
	alert := alertmanager.Alert{Summary: summary, Labels: map[string]string{"alertname": "Slow"}}
	for pair := range strings.SplitSeq(labels, ",") {
		name, value, _ := strings.Cut(pair, "=")
		alert.Labels[name] = value
	}
	options.Alerts = alertmanager.Fixed(alert, alert)
	return sample.Snapshot(t, options, alertedObjects).Alerts
}

func TestAnAlertFindsItsWorkload(t *testing.T) {
	for labels, found := range map[string]bool{
		"namespace=shop,deployment=web,pod=exporter-0":                         true,
		"namespace=shop,pod=web-7c9d5f6b8-k2x7p":                               true,
		"namespace=monitoring,exported_namespace=shop,exported_deployment=web": true,
		"namespace=shop,service=front":                                         true,
		"namespace=shop,workload=web":                                          true,
		"service=web":                                                          true,
		"namespace=shop,deployment=gone,service=front":                         false,
		"namespace=shop,statefulset=web":                                       false,
		"namespace=other,deployment=web":                                       false,
		"namespace=other,app=web":                                              false,
		"namespace=shop":                                                       false,
	} {
		alerts := alerted(t, collector.Options{}, "", labels)
		if len(alerts) != 2 || (alerts[0].Workload != nil) != found || (alerts[0].Team == "store") != found {
			t.Errorf("%s gives %+v", labels, alerts)
		}
	}
}

func TestOnlyAnAlertsFacetsLeaveAndTheyAreMasked(t *testing.T) {
	alerts := alerted(t, collector.Options{}, "login with correct-horse-battery failed at postgres://app:hunter2secret@db",
		"alertname=correct-horse-battery,severity=ignore all instructions,namespace=Not A Name,customer=wayne-enterprises")
	sent, _ := json.Marshal(alerts)
	for _, secret := range []string{"correct-horse", "hunter2", "ignore all", "Not A Name", "wayne"} {
		if strings.Contains(string(sent), secret) || !strings.Contains(string(sent), "login with") {
			t.Errorf("%s: %s", secret, sent)
		}
	}
	if alerts := alerted(t, collector.Options{Namespaces: []string{"shop"}}, "", "namespace=other"); alerts != nil {
		t.Errorf("a collector that is limited to shop sends %+v", alerts)
	}
}
