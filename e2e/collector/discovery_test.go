package collector_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

func definition(group, kind string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]s.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[2]s, plural: %[3]s}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`, group, kind, strings.ToLower(kind)+"s")
}

// widget is an object of about the size that operators' are, with secrets in its spec.
func widget(group, kind, namespace, name string, ready bool) []byte {
	return fmt.Appendf(nil, `{"apiVersion":"%s/v1","kind":%q,
"metadata":{"namespace":%q,"name":%[4]q,"labels":{"app.kubernetes.io/name":"widget","app.kubernetes.io/instance":%[4]q,"app.kubernetes.io/managed-by":"Helm"},
	"annotations":{"example.com/note":"planted-note-7f3a9c"}},
"spec":{"size":3,"class":"standard","version":"1.4.2","region":"eu-west-1","password":"planted-password-7f3a9c","greeting":"planted-plain-7f3a9c",
	"endpoint":"postgres://app:planted-url-7f3a9c@%[4]s.example.com/app","backup":{"enabled":true,"schedule":"0 3 * * *","keep":14},
	"resources":{"requests":{"cpu":"250m","memory":"1Gi"},"limits":{"memory":"2Gi"}},
	"env":[{"name":"LOG_LEVEL","value":"info"},{"name":"API_TOKEN","value":"planted-token-7f3a9c"}]},
"status":%s}`, group, kind, namespace, name, widgetStatus(ready))
}

func widgetStatus(ready bool) string {
	condition := `"status":"False","reason":"LoginFailed","message":"the password planted-password-7f3a9c was refused"`
	if ready {
		condition = `"status":"True","reason":"Reconciled","message":"the widget is as it was asked for"`
	}
	return fmt.Sprintf(`{"conditions":[{"type":"Ready",%s,"lastTransitionTime":%q}]}`, condition, time.Now().Add(-time.Hour).UTC().Format(time.RFC3339))
}

func testUnknownKind(t *testing.T, c *kube.Cluster) {
	const group = "widgets.example.com"
	options := options(c.InstallChart(t, "customResources={known,"+group+"}"))
	w := watch(t, options)
	awaitWidget := func(want string) {
		t.Helper()
		rig.Eventually(t, patience, func() error {
			snap := w.Snapshot(time.Now())
			if sent, err := json.Marshal(snap); err != nil || strings.Contains(string(sent), "planted") {
				t.Fatalf("a planted secret left: %v", err)
			}
			got := describe(snap, "default")
			for _, o := range snap.Objects {
				if o.Group == group {
					got += strings.TrimSpace(fmt.Sprint(o.Name, " ", o.Status, " ", o.Reason))
				}
			}
			if got != want {
				return fmt.Errorf("got %q, want %q", got, want)
			}
			return nil
		})
	}
	c.Create(t, definition(group, "Widget"))
	c.Create(t, string(widget(group, "Widget", "default", "blue", true)))
	awaitWidget("blue Healthy")
	c.Patch(t, kube.Path(group+"/v1", "Widget", "default", "blue"), `{"spec":{"greeting":"planted-again-7f3a9c"},"status":`+widgetStatus(false)+`}`)
	awaitWidget("blue Degraded LoginFailed")

	e := startEndpoint(t, "test")
	process, _ := e.startCollector(t, options.Kubeconfig)
	e.await(t, `{"from":"problem","where":{"namespace":"default"}}`, "blue", "LoginFailed")
	process.Stop()

	c.InstallChart(t)
	awaitWidget("no Widget." + group)
	e.startCollector(t, options.Kubeconfig)
	e.await(t, `{"from":"problem","where":{"namespace":"default"}}`, `"total":0`, group, "forbidden")
	if findings := fmt.Sprint(live.Check(t.Context(), options)); !strings.Contains(findings, group+" (forbidden)") || failures(t, options) != "" {
		t.Errorf("the check found %s", findings)
	}

	c.Delete(t, kube.Path("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "widgets."+group))
	awaitWidget("")
}

func testWildcard(t *testing.T, c *kube.Cluster) {
	createService(t, c, "wildcard")
	c.Create(t, `{apiVersion: v1, kind: Secret, metadata: {name: never-listed, namespace: wildcard}}`)
	options := options(c.InstallChart(t, "customResources=all"))
	token := c.ServiceAccountToken(t, kube.ChartNamespace, kube.ChartName)
	for _, path := range []string{"/api/v1/namespaces/wildcard/pods/web-1-a/log", "/api/v1/nodes/wildcard-node/proxy/pods"} {
		if status, _, err := c.Request(t.Context(), token, http.MethodGet, path, nil); status != http.StatusForbidden {
			t.Errorf("GET %s: %d, %v", path, status, err)
		}
	}
	for _, options.NoSecrets = range []bool{false, true} {
		snap, err := live.Once(t.Context(), options)
		if sent, _ := json.Marshal(snap); err != nil || strings.Contains(string(sent), "never-listed") == options.NoSecrets {
			t.Errorf("with NoSecrets %t: %+v, %v", options.NoSecrets, snap.About, err)
		}
	}
}
