package collector_test

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/dump"
	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// TestCollectorBinary follows one collector, under the chart's account, through a day's troubles.
func TestCollectorBinary(t *testing.T) {
	t.Parallel()
	f := fleet.Generate(t, fleet.Options{Seed: 3, Services: 60, Clusters: []string{fleet.EU}})
	c := f.Live(t)[0]
	kubeconfig := c.InstallChart(t)
	checkDryRun(t, f, kubeconfig)

	createService(t, c, "story")
	c.ServeMetrics(t, func() []kube.Reading {
		return []kube.Reading{{Namespace: "story", Pod: "web-1-a", Container: "app", CPU: "250m", Memory: "100Mi"}}
	})
	e := startEndpoint(t, fleet.EU)
	// No change would be pushed within the test's patience, were it not for being urgent.
	first, probes := e.startCollector(t, kubeconfig, "--interval", "2m")
	const web = `{"from":"resource","where":{"namespace":"story"}}`
	e.await(t, `{"from":"resource","aggregate":{"op":"count"}}`, fmt.Sprintf(`"count":%d`, f.Truth.Workloads[fleet.EU]+2))
	e.await(t, `{"from":"resource","where":{"namespace":"story"},"select":["cpu_usage","memory_usage"]}`, `"250m"`, `"100Mi"`)
	runOutOfMemory(t, c, "story")
	e.await(t, web, `"status":"Degraded"`, `"OOMKilled"`)
	awaitPage(t, probes+"/metrics", http.StatusOK, "rollcall_collector_cluster_readable 1")
	if first.Stop(); first.ExitCode() != 0 {
		t.Errorf("asked to stop, the collector exited with %d", first.ExitCode())
	}

	second, probes := e.startCollector(t, kubeconfig, "--interval", "1s")
	e.process.Kill()
	deleteService(t, c, "story")
	awaitPage(t, probes+"/readyz", http.StatusServiceUnavailable, "cannot push")
	awaitPage(t, probes+"/healthz", http.StatusOK, "")
	e.start(t)
	e.await(t, web, `"total":0`)

	c.Stop()
	const checkout = `{"from":"resource","where":{"name":"checkout"}}`
	e.await(t, checkout, `"total":1`, `"stale"`, "unreachable")
	awaitPage(t, probes+"/readyz", http.StatusServiceUnavailable, "cannot read the cluster")
	checkNoCanary(t, f, "the log", first.Output()+second.Output())
}

func checkDryRun(t *testing.T, f *fleet.Fleet, kubeconfig string) {
	t.Helper()
	printed := rig.Run(t, exec.Command(rig.Binary(t, "cmd/rollcall-collector"),
		"--cluster", fleet.EU, "--environment", "prod", "--kubeconfig", kubeconfig, "--manifests", "--dry-run"))
	checkNoCanary(t, f, "the dry run", printed)
	var fromCluster snapshot.Snapshot
	decode(t, []byte(printed), &fromCluster)
	fromDump, _, err := dump.Load(f.Dump(fleet.EU), collector.Options{Cluster: fleet.EU, Environment: "prod"})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(verdicts(fromDump), verdicts(&fromCluster)); diff != "" || len(fromCluster.About.Gaps) > 0 {
		t.Errorf("gaps %v; the dump and the live cluster differ:\n%s", fromCluster.About.Gaps, diff)
	}
}

// verdicts leaves out the collector's own namespace, which the dump lacks.
func verdicts(snap *snapshot.Snapshot) (lines []string) {
	for _, w := range snap.Workloads {
		lines = append(lines, fmt.Sprintln(w.Key(), w.Status, w.Reason, w.PodCount, len(w.Links)))
	}
	for _, g := range snap.GitOps {
		lines = append(lines, fmt.Sprintln(g.Key(), g.SyncStatus, g.HealthStatus))
	}
	for _, h := range snap.HelmReleases {
		lines = append(lines, fmt.Sprintln(h.Key(), h.Status, h.ChartVersion))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, kube.ChartNamespace+"/") })
}

func checkNoCanary(t *testing.T, f *fleet.Fleet, where, text string) {
	t.Helper()
	for site, canary := range f.Truth.Canaries {
		if strings.Contains(text, canary) {
			t.Errorf("%s shows the secret planted in %s", where, site)
		}
	}
}

func awaitPage(t *testing.T, url string, status int, want string) {
	t.Helper()
	rig.Eventually(t, patience, func() error {
		response, err := http.Get(url)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err == nil && (response.StatusCode != status || !strings.Contains(string(body), want)) {
			err = fmt.Errorf("%s: %d %s", url, response.StatusCode, body)
		}
		return err
	})
}
