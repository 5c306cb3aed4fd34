package collector_test

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// BenchmarkPeakMemory runs the collector and plain informers side by side on 1,000 live workloads,
// through their first read and a minute of changes. scripts/bench runs it.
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
		peak, baselinePeak := figures.PeakBytes(b, ours.PID()), figures.PeakBytes(b, baseline.PID())
		ratio := figures.Ratio(peak, baselinePeak)
		figures.Report(b, figures.Row{
			Measure:  fmt.Sprintf("Collector's peak memory, %d live workloads", f.Truth.Workloads[fleet.EU]),
			Rollcall: fmt.Sprintf("%s (%.2f×)", figures.Bytes(peak), ratio), Baseline: figures.Bytes(baselinePeak) + ", plain informers",
			Target: "≤ 0.5×, < 80 MB", Met: ratio <= 0.5 && peak < 80e6,
		})
		ours.Stop()
		baseline.Stop()
	}
}
