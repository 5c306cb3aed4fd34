package kube

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// MetricsAPIService is the path of the registration that ServeMetrics makes.
const MetricsAPIService = "/apis/apiregistration.k8s.io/v1/apiservices/v1beta1.metrics.k8s.io"

// MeteredNode is the node that ServeMetrics reports as using 1500m and 2Gi.
const MeteredNode = "metered"

// Reading is what one container of one pod uses, in Kubernetes' quantities.
type Reading struct{ Namespace, Pod, Container, CPU, Memory string }

// ServeMetrics registers a stand-in for metrics-server behind the API server's aggregation layer.
// It calls read for each request, and reports every reading as a pod of its own.
func (c *Cluster) ServeMetrics(t testing.TB, read func() []Reading) {
	t.Helper()
	const root = "/apis/metrics.k8s.io/v1beta1"
	mux := http.NewServeMux()
	mux.HandleFunc(root, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprint(w, `{"kind":"APIResourceList","apiVersion":"v1","groupVersion":"metrics.k8s.io/v1beta1",
			"resources":[{"name":"pods","singularName":"","namespaced":true,"kind":"PodMetrics","verbs":["get","list"]},
				{"name":"nodes","singularName":"","namespaced":false,"kind":"NodeMetrics","verbs":["get","list"]}]}`)
	})
	mux.HandleFunc(root+"/nodes", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"kind":"NodeMetricsList","apiVersion":"metrics.k8s.io/v1beta1",
			"items":[{"metadata":{"name":%q},"usage":{"cpu":"1499999999n","memory":"2097152Ki"}}]}`, MeteredNode)
	})
	pods := func(w http.ResponseWriter, r *http.Request) {
		items := []json.RawMessage{}
		for _, reading := range read() {
			if namespace := r.PathValue("namespace"); namespace == "" || namespace == reading.Namespace {
				items = append(items, fmt.Appendf(nil,
					`{"metadata":{"namespace":%q,"name":%q},"timestamp":%q,"window":"15s","containers":[{"name":%q,"usage":{"cpu":%q,"memory":%q}}]}`,
					reading.Namespace, reading.Pod, time.Now().Format(time.RFC3339Nano), reading.Container, reading.CPU, reading.Memory))
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"kind": "PodMetricsList", "apiVersion": "metrics.k8s.io/v1beta1", "items": items})
	}
	mux.HandleFunc(root+"/pods", pods)
	mux.HandleFunc(root+"/namespaces/{namespace}/pods", pods)
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)

	c.Create(t, fmt.Sprintf(`
{apiVersion: v1, kind: Service, metadata: {name: metrics-server, namespace: kube-system}, spec: {type: ExternalName, externalName: 127.0.0.1}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.k8s.io}
spec: {group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true,
  service: {name: metrics-server, namespace: kube-system, port: %d}}
`, server.Listener.Addr().(*net.TCPAddr).Port))
	rig.Eventually(t, time.Minute, func() error {
		_, err := c.call(t.Context(), http.MethodGet, root, nil)
		return err
	})
}
