package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/synthetic"
)

// BenchmarkMillionWarm has a push come before every call, which is the worst that 17 pushes a second do to as many calls.
func BenchmarkMillionWarm(b *testing.B) {
	f := loadFleet(b, million)
	c, rows := f.newCatalog(), plainRows(f.image)
	races := []race{{"1,000 clusters: filter after a push", filter, loopFilter, 1.5}, {"1,000 clusters: group-by after a push", groupBy, loopGroupBy, 0.5}}
	loops := []func(){races[0].baseline(b, c, rows), races[1].baseline(b, c, rows)}
	feeds, units := f.resumeSome(17), 0
	for i, r := range races {
		var ours, theirs []time.Duration
		for _, feed := range slices.Repeat(feeds, 3) {
			f.push(feed, time.Second/17)
			f.meter.Reset()
			ours = append(ours, timed(func() { r.ask(c) }))
			units += f.meter.Reset().ReadUnits
			theirs = append(theirs, timed(loops[i]))
		}
		r.report(b, median(ours), median(theirs))
	}
	filter.ask(c)
	warm, afterPush := f.meter.Reset().ReadUnits, float64(units)/float64(len(races)*3*len(feeds))
	f.Now = f.Now.Add(time.Minute)
	filter.ask(c)
	figures.Report(b, figures.Row{
		Measure:  "1,000 clusters: read units of a warm call, and after a push",
		Rollcall: fmt.Sprintf("%d, %.1f", warm, afterPush), Baseline: fmt.Sprint(f.meter.Reset().ReadUnits, " to list the heads, once a minute"),
		Target: "≤ 20", Met: warm <= 20 && afterPush <= 20,
	})

	cost := func(f *storedFleet, feeds []*synthetic.Feed) (cold, after time.Duration) {
		c := f.newCatalog()
		cold = timed(func() { problems.ask(c) })
		after, _ = f.afterPushes(c, problems, feeds)
		return cold, after
	}
	cold, after := cost(f, feeds)
	tenth := loadFleet(b, large)
	tenthCold, tenthAfter := cost(tenth, tenth.resumeSome(len(feeds)))
	slowerCold, slowerAfter := figures.Ratio(cold, tenthCold), figures.Ratio(after, tenthAfter)
	figures.Report(b, figures.Row{
		Measure:  "1,000 clusters: `problem` after a push, and cold",
		Rollcall: fmt.Sprintf("%s (%.1f×), %s (%.1f×)", figures.Time(after), slowerAfter, figures.Time(cold), slowerCold),
		Baseline: figures.Time(tenthAfter) + ", " + figures.Time(tenthCold) + " at 100", Target: "≤ 12×", Met: max(slowerCold, slowerAfter) <= 12,
	})
}

func BenchmarkMillionCold(b *testing.B) {
	baseline, bytes := decodeAll(buildImage(b, million))
	cost := askCold(b, "filter", million)
	share := figures.Ratio(baseline, cost.Time)
	figures.Report(b, figures.Row{
		Measure:  "1,000 clusters: first filter",
		Rollcall: fmt.Sprintf("%s (1/%.0f), %s", figures.Time(cost.Time), share, figures.Bytes(cost.BytesRead)),
		Baseline: fmt.Sprintf("%s to decode %s of JSON", figures.Time(baseline), figures.Bytes(bytes)), Target: "≤ 1/50", Met: share >= 50,
	})
}

// BenchmarkMillionMemory has serve stand in for the function, since the emulated table cannot hold this fleet.
func BenchmarkMillionMemory(b *testing.B) {
	peak := onDisk(b, million).peakOfServe(b, 1, everyTable, fmt.Sprint("GOMEMLIMIT=", functionBytes*3/4), "GOMAXPROCS=1")
	figures.Report(b, figures.Row{
		Measure: "1,000 clusters: peak memory of `serve` with the function's limit, every table", Rollcall: figures.Bytes(peak), Target: "< 1500 MB", Met: peak < 1500e6,
	})
}
