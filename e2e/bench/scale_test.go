package bench

import (
	"fmt"
	"os"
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

// BenchmarkTenTimesTheDump runs one command on each dump, in turns.
func BenchmarkTenTimesTheDump(b *testing.B) {
	type dump struct {
		*fleet.Fleet
		times     []time.Duration
		peakBytes int
	}
	generate := func(services int) *dump {
		return &dump{Fleet: fleet.Generate(b, fleet.Options{Seed: 1, Services: services, Clusters: []string{fleet.EU}})}
	}
	full, tenth := generate(2000), generate(200)
	for range 5 {
		for _, d := range []*dump{full, tenth} {
			cmd := exec.Command(rig.Binary(b, "cmd/rollcall"), append([]string{"query", filter.query}, d.DumpFlags()...)...)
			process := rig.Start(b, cmd)
			d.peakBytes = max(d.peakBytes, figures.PeakUntilExit(b, process))
			if process.ExitCode() != 0 {
				b.Fatal(process.Output())
			}
			d.times = append(d.times, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
	}
	bytes := func(d *dump) string { return figures.Bytes(int(must(os.Stat(d.Dump(fleet.EU))).Size())) }
	reportGrowth(b, fmt.Sprintf("Ten times the dump (%s and %s): processor time, peak memory", bytes(full), bytes(tenth)),
		median(full.times), median(tenth.times), full.peakBytes, tenth.peakBytes)
}
