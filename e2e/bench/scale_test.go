package bench

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

func reportGrowth(b *testing.B, measure string, time, tenthTime time.Duration, bytes, tenthBytes int) {
	slower, larger := figures.Ratio(time, tenthTime), figures.Ratio(bytes, tenthBytes)
	figures.Report(b, figures.Row{
		Measure:  measure,
		Rollcall: fmt.Sprintf("%s (%.1f×), %s (%.1f×)", figures.Time(time), slower, figures.Bytes(bytes), larger),
		Baseline: figures.Time(tenthTime) + ", " + figures.Bytes(tenthBytes), Target: "≤ 12×", Met: max(slower, larger) <= 12,
	})
}

func BenchmarkTenTimesTheFleet(b *testing.B) {
	for _, smaller := range []struct {
		in string
		size
	}{{"workloads", tenthWorkload}, {"clusters", tenthClusters}} {
		full, tenth := askCold(b, "filter", large), askCold(b, "filter", smaller.size)
		reportGrowth(b, "Ten times the "+smaller.in+": first filter, heap", full.Time, tenth.Time, full.HeapBytes, tenth.HeapBytes)

		fullCatalog, tenthCatalog := loadFleet(b, large).newCatalog(), loadFleet(b, smaller.size).newCatalog()
		times := sideBySide(func() { filter.ask(fullCatalog) }, func() { filter.ask(tenthCatalog) })
		ratio := figures.Ratio(times[0], times[1])
		figures.Report(b, figures.Row{
			Measure: "Ten times the " + smaller.in + ": warm filter", Rollcall: fmt.Sprintf("%s (%.1f×)", figures.Time(times[0]), ratio),
			Baseline: figures.Time(times[1]), Target: "≤ 12×", Met: ratio <= 12,
		})
	}
}

func BenchmarkTenTimesTheDump(b *testing.B) {
	// load is the processor time and peak memory of one command, at its best of three.
	load := func(services int) (spent time.Duration, peakBytes int) {
		f := fleet.Generate(b, fleet.Options{Seed: 1, Services: services, Clusters: []string{fleet.EU}})
		for run := range 3 {
			cmd := exec.Command(rig.Binary(b, "cmd/rollcall"), append([]string{"query", filter.query}, f.DumpFlags()...)...)
			process := rig.Start(b, cmd)
			peakBytes = figures.PeakUntilExit(b, process)
			if process.ExitCode() != 0 {
				b.Fatal(process.Output())
			}
			if took := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(); run == 0 || took < spent {
				spent = took
			}
		}
		return spent, peakBytes
	}
	tenthTime, tenthBytes := load(200)
	fullTime, fullBytes := load(2000)
	reportGrowth(b, "Ten times the dump (2,000 services): processor time, peak memory", fullTime, tenthTime, fullBytes, tenthBytes)
}
