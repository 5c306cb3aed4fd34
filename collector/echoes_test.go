package collector_test

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/collector/kinds"
)

func TestEchoedSecretsAreMaskedInAnyOrder(t *testing.T) {
	const echo = "postgres db-login refused CANARY-data CANARY-string CANARY-config CANARY-env CANARY-flag CANARY-helm CANARY-flux CANARY-argo"
	documents := []string{
		sample.Event("Pod/p", "Failed", echo, ""),
		sample.Pod("p", "", sample.Containers, "phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 1, message: "+echo+"}}}]"),
		sample.Object("Kustomization", "k", "status: {conditions: [{type: Ready, status: false, message: "+echo+"}]}"),
		sample.Deployment("containers: [{name: app, args: [--token, CANARY-flag], env: [{name: DB_PASSWORD, value: CANARY-env}], envFrom: [{secretRef: {name: db-login}}]}]"),
		sample.Object("Secret", "s", "data: {a: "+base64.StdEncoding.EncodeToString([]byte("CANARY-data\n"))+"}, stringData: {b: CANARY-string, user: postgres}"),
		sample.Object("ConfigMap", "c", "data: {apiKey: CANARY-config, verb: refused CANARY}"),
		helmSecret(1, `{"config":{"password":"CANARY-helm","existingSecret":"db-login"}}`),
		sample.Object("HelmRelease", "h", "spec: {values: {password: CANARY-flux}}"),
		application("source: {helm: {parameters: [{name: apiKey, value: CANARY-argo}]}}", ""),
	}
	for range 2 {
		snap := sample.Snapshot(t, collector.Options{}, documents...)
		all, err := json.Marshal(snap)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, regexp.MustCompile(`CANARY-\w+`).FindAllString(string(all), -1), nil)
		equal(t, snap.Events[0].Message, "postgres db-login refused [redacted] [redacted] [redacted] [redacted] [redacted] [redacted] [redacted] [redacted]")
		slices.Reverse(documents)
	}
}

func TestAnEchoStaysMaskedOnceItsSecretIsGone(t *testing.T) {
	inv := collector.NewInventory(collector.Options{})
	secret := kinds.Find("", "Secret")
	event := kinds.Find("", "Event")
	equal(t, inv.Put(secret, []byte(`{"metadata":{"name":"s"},"stringData":{"a":"hunter2"}}`)), nil)
	equal(t, inv.Put(event, []byte(`{"metadata":{"name":"e"},"involvedObject":{"kind":"Pod","name":"p"},"message":"bad hunter2"}`)), nil)
	for range 3 {
		equal(t, inv.Snapshot(sample.Now).Events[0].Message, "bad [redacted]")
		inv.Delete(secret, "default", "s")
	}
}

func TestSecretsInLabelsAndInsideValuesDoNotLeave(t *testing.T) {
	echo := "refused CANARY-url CANARY-file CANARY-env CANARY-config CANARY-values " + base64.StdEncoding.EncodeToString([]byte("app:CANARY-url"))
	snap := sample.Snapshot(t, collector.Options{},
		sample.Event("Pod/p", "Failed", echo, ""),
		"{kind: Namespace, metadata: {name: shop, labels: {api-token: CANARY-namespace}}}",
		sample.Object("Node", "n, labels: {auth: CANARY-auth, creds: CANARY-creds, token.v2: CANARY-token}", ""),
		sample.Object("Deployment", "web", `spec: {template: {metadata: {labels: {db-password: CANARY-label, api_key: CANARY-key}},
			spec: {containers: [{name: app, env: [{name: DATABASE_URL, value: 'postgres://app:CANARY-env@db/'}]}]}}}`),
		sample.Object("Secret", "s", `stringData: {url: 'redis://:CANARY-url@cache', file: "host: db\npassword: CANARY-file\n"}`),
		sample.Object("ConfigMap", "c", `data: {app.properties: "db.password=CANARY-config"}`),
		application(`source: {helm: {values: "auth:\n  root: CANARY-values\n"}}`, ""),
	)
	all, err := json.Marshal(snap)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, regexp.MustCompile(`CANARY-\w+`).FindAllString(string(all), -1), nil)
	equal(t, snap.Events[0].Message, "refused [redacted] [redacted] [redacted] [redacted] [redacted] [redacted]")
}

func TestSecretsOfProbesAndCustomObjectsDoNotLeave(t *testing.T) {
	snap := sample.Snapshot(t, collector.Options{},
		sample.Event("Pod/p", "Failed", "db-login refused CANARY-header CANARY-probe CANARY-reversed", ""),
		sample.Deployment(`containers: [{name: app, livenessProbe: {exec: {command: [check, --password, CANARY-probe]}},
			readinessProbe: {httpGet: {port: 80, httpHeaders: [{name: X-Api-Key, value: CANARY-header}]}}}]`),
		`{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w", "namespace": "shop"}, "password": "CANARY-top1",
			"spec": {"secretName": "db-login", "env": [{"value": "CANARY-reversed", "name": "API_KEY"}], "targetRef": {"name": "web", "extra": "CANARY-target"}},
			"status": {"adminPassword": "CANARY-status1", "conditions": [{"type": "Ready", "status": "False", "message": "bad CANARY-top1 CANARY-status1"}]}}`,
	)
	all, err := json.Marshal(snap)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, regexp.MustCompile(`CANARY-\w+|bad \[redacted\] \[redacted\]`).FindAllString(string(all), -1), []string{"bad [redacted] [redacted]"})
	equal(t, snap.Events[0].Message, "db-login refused [redacted] [redacted] [redacted]")
}
