package collector_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// BenchmarkPeakMemory runs the collector and plain informers side by side on 1,000 live workloads,
// through their first read and a minute of changes. Run it once: -benchtime 1x.
func BenchmarkPeakMemory(b *testing.B) {
	f := fleet.Generate(b, fleet.Options{Seed: 1, Services: 1000, Clusters: []string{fleet.EU}})
	c := f.Live(b)[0]
	kubeconfig := c.InstallChart(b)
	baselineBinary := rig.Binary(b, "e2e/internal/informers")
	e := startEndpoint(b, fleet.EU)

	for b.Loop() {
		ours, _ := e.startCollector(b, kubeconfig)
		baseline := rig.Start(b, exec.Command(baselineBinary, kubeconfig))
		baseline.Await(b, func() error {
			if !strings.Contains(baseline.Output(), "synced") {
				return errors.New("the informers have not synced")
			}
			return nil
		})
		for second := range 65 {
			c.Patch(b, kube.Path("apps/v1", "Deployment", "shop", "checkout"), fmt.Sprintf(`{"metadata":{"labels":{"round":"r%d"}}}`, second))
			time.Sleep(time.Second)
		}
		oursMB, baselineMB := peakMegabytes(b, ours), peakMegabytes(b, baseline)
		b.ReportMetric(oursMB, "collector-MB")
		b.ReportMetric(baselineMB, "informers-MB")
		b.ReportMetric(oursMB/baselineMB, "ratio")
		b.ReportMetric(float64(f.Truth.Workloads[fleet.EU]), "workloads")
		b.ReportMetric(0, "ns/op")
		ours.Stop()
		baseline.Stop()
	}
}

// peakMegabytes is the most that a process has had resident.
func peakMegabytes(b *testing.B, process *rig.Process) float64 {
	b.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.PID()))
	if err != nil {
		b.Skipf("peak memory is read from Linux's /proc: %v", err)
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	if _, err := fmt.Sscan(peak, &kibibytes); err != nil {
		b.Fatal(err)
	}
	return kibibytes * 1024 / 1e6
}
