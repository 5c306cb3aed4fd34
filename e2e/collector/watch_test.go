package collector_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func testChanges(t *testing.T, c *kube.Cluster) {
	options := options(c.InstallChart(t))
	w := watch(t, options)
	await(t, w, "changes", "")
	createService(t, c, "changes")
	await(t, w, "changes", "web Healthy")
	runOutOfMemory(t, c, "changes")
	await(t, w, "changes", "web Degraded OOMKilled")
	deleteService(t, c, "changes")
	await(t, w, "changes", "")
	if got := failures(t, options); got != "" {
		t.Errorf("the chart's account fails a check: %s", got)
	}
}

func testCustomResource(t *testing.T, c *kube.Cluster) {
	w := watch(t, options(c.InstallChart(t)))
	c.Create(t, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: applications.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Application, plural: applications}
  versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: default}
spec: {destination: {server: "https://kubernetes.default.svc"}}
`)
	await(t, w, "default", "Application shop")
	c.Delete(t, kube.Path("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "applications.argoproj.io"))
	await(t, w, "default", "")
}

func testNamespaces(t *testing.T, c *kube.Cluster) {
	createService(t, c, "inside")
	createService(t, c, "outside")
	w := watch(t, options(c.InstallChart(t, "namespaces={inside,default}"), "inside", "default"))
	await(t, w, "inside", "only default+inside, web Healthy")
	if workloads := w.Snapshot(time.Now()).Workloads; len(workloads) != 1 || workloads[0].Environment != "staging" {
		t.Errorf("want one workload, with its namespace's environment: %+v", workloads)
	}
	token := c.ServiceAccountToken(t, kube.ChartNamespace, kube.ChartName)
	for _, path := range []string{"/api/v1/secrets", "/api/v1/namespaces", "/api/v1/namespaces/outside", "/api/v1/namespaces/outside/pods"} {
		if status, _, err := c.Request(t.Context(), token, http.MethodGet, path, nil); status != http.StatusForbidden {
			t.Errorf("GET %s: %d, %v", path, status, err)
		}
	}
}

func testConfinedLogin(t *testing.T, c *kube.Cluster) {
	createService(t, c, "team")
	c.Create(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: developer, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: default, namespace: team}]
`)
	kubeconfig := c.ServiceAccountKubeconfig(t, "team", "default")
	if _, err := live.Once(t.Context(), options(kubeconfig)); err == nil || !strings.HasPrefix(err.Error(), "forbidden") {
		t.Errorf("with no namespace in the context: %v", err)
	}
	config := clientcmd.GetConfigFromFileOrDie(kubeconfig)
	config.Contexts[c.Name].Namespace = "team"
	if err := clientcmd.WriteToFile(*config, kubeconfig); err != nil {
		t.Fatal(err)
	}
	// Custom resources that the cluster lacks are no gaps, though listing them is forbidden too.
	got := describe(watch(t, options(kubeconfig)).Snapshot(time.Now()), "team")
	if !strings.Contains(got, "no Node,") || !strings.HasSuffix(got, "only team, web Healthy") || strings.Contains(got, "no Pod,") || strings.Contains(got, "Gateway") {
		t.Errorf("got %q", got)
	}
	if got := failures(t, options(kubeconfig)); !strings.HasPrefix(got, "this login can read only team; forbidden: nodes, ") {
		t.Errorf("the check found %q", got)
	}
}

func testLogs(t *testing.T, c *kube.Cluster) {
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		_, _ = fmt.Fprintf(w, "%s previous=%s lines=%s\n", r.URL.Path, r.FormValue("previous"), r.FormValue("tailLines"))
	}))
	defer kubelet.Close()
	c.Create(t, fmt.Sprintf(`
apiVersion: v1
kind: Node
metadata: {name: logs-node}
status: {addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}
`, kubelet.Listener.Addr().(*net.TCPAddr).Port))
	createService(t, c, "logs")

	logs := live.Logs{"admin": options(kube.Kubeconfig(t, c)), "collector": options(c.InstallChart(t))}
	const want = "/containerLogs/logs/web-1-a/app previous=true lines=100\n"
	if got, err := logs.Tail(t.Context(), "admin", "logs", "web-1-a", "app", true); got != want {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := logs.Tail(t.Context(), "admin", "logs", "gone", "app", false); err == nil || !strings.Contains(err.Error(), "not found") {
		t.Errorf("a deleted pod gave %v", err)
	}
	if _, err := logs.Tail(t.Context(), "collector", "logs", "web-1-a", "app", false); err == nil || !strings.HasPrefix(err.Error(), "forbidden") {
		t.Errorf("the chart's account must not read logs, and got %v", err)
	}
}

func testUsage(t *testing.T, c *kube.Cluster) {
	createService(t, c, "usage")
	options := options(c.InstallChart(t))
	options.Pace = 5 * time.Millisecond
	if snap, err := live.Once(t.Context(), options); err != nil || snap.About.Metrics || len(snap.Usage) > 0 {
		t.Fatalf("with no metrics API: %+v, %v", snap.About, err)
	}
	c.Create(t, "---\n{apiVersion: v1, kind: Node, metadata: {name: "+kube.MeteredNode+"}}")
	var memory atomic.Value
	memory.Store("102400Ki")
	c.ServeMetrics(t, func() []kube.Reading {
		return []kube.Reading{
			{Namespace: "usage", Pod: "web-1-a", Container: "app", CPU: "250000000n", Memory: memory.Load().(string)},
			{Namespace: "usage", Pod: "deleted", Container: "app", CPU: "9", Memory: "9Gi"},
		}
	})
	snap, err := live.Once(t.Context(), options)
	if err != nil || !snap.About.Metrics || len(snap.Usage) != 1 || snap.Usage[0].Key() != "usage/Deployment/web" {
		t.Fatalf("got %+v, %+v, %v", snap.About, snap.Usage, err)
	}
	if used := snap.Usage[0].Containers[0]; used.CPU.Latest != 250 || used.Memory.Latest != 100<<20 {
		t.Errorf("got %+v", used)
	}
	for _, node := range snap.Nodes {
		if metered := node.Usage != nil && *node.Usage == (snapshot.Amounts{CPU: 1500, Memory: 2 << 30}); metered != (node.Name == kube.MeteredNode) {
			t.Errorf("node %s uses %+v", node.Name, node.Usage)
		}
	}

	options.Pace = 20 * time.Millisecond
	w := watch(t, options)
	memory.Store("300Mi")
	rig.Eventually(t, patience, func() error {
		if used := w.Usage().Flush(time.Now())[0].Containers[0].Memory; used.Samples < 2 || used.Peak != 300<<20 {
			return fmt.Errorf("got %+v", used)
		}
		return nil
	})
	c.Delete(t, kube.MetricsAPIService)
	rig.Eventually(t, patience, func() error {
		if about := w.Snapshot(time.Now()).About; about.Metrics || about.Failure != "" || len(about.Gaps) > 0 {
			return fmt.Errorf("with the metrics API gone: %+v", about)
		}
		return nil
	})
}
