package bench

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/synthetic"
)

const pushInterval = time.Second / 17

// duringPushes asks without a pause, and has a push come whenever the calls have taken pushInterval. The loop gets as
// much time in between. It gives the mean of each, and the median of the calls that came just after a push.
func (f *storedFleet) duringPushes(feeds []*synthetic.Feed, ask, loop func()) (ours, afterPush, theirs time.Duration) {
	var spent [2]time.Duration
	var calls [2]int
	var firsts []time.Duration
	runtime.GC()
	for _, feed := range slices.Repeat(feeds, 3) {
		f.push(feed, pushInterval)
		for i, call := range []func(){ask, loop} {
			first := timed(call)
			if i == 0 {
				firsts = append(firsts, first)
			}
			turn := first
			for calls[i]++; turn < pushInterval; calls[i]++ {
				turn += timed(call)
			}
			spent[i] += turn
		}
	}
	return spent[0] / time.Duration(calls[0]), median(firsts), spent[1] / time.Duration(calls[1])
}

func BenchmarkMillionWarm(b *testing.B) {
	f := loadFleet(b, million)
	c, rows, feeds := f.newCatalog(), plainRows(f.image), f.resumeSome(17)
	races := []race{{"1,000 clusters, 17 pushes a second: filter", filter, loopFilter, 1.5}, {"1,000 clusters, 17 pushes a second: group-by", groupBy, loopGroupBy, 0.5}}
	loops := []func(){races[0].baseline(b, c, rows), races[1].baseline(b, c, rows)}
	for i, r := range races {
		ours, afterPush, theirs := f.duringPushes(feeds, func() { r.ask(c) }, loops[i])
		r.report(b, ours, theirs)
		figures.Report(b, figures.Row{Measure: "The same, just after a push", Rollcall: fmt.Sprintf("%s (%.2f×)", figures.Time(afterPush), figures.Ratio(afterPush, theirs))})
	}
	after, warmBundle := f.afterPushes(c, bundle, feeds)
	figures.Report(b, figures.Row{Measure: "1,000 clusters: health bundle after a push", Rollcall: figures.Time(after), Baseline: figures.Time(warmBundle) + ", warm"})

	units := 0
	for _, feed := range feeds {
		f.push(feed, pushInterval)
		f.meter.Reset()
		filter.ask(c)
		units += f.meter.Reset().ReadUnits
	}
	filter.ask(c)
	warm, afterPush := f.meter.Reset().ReadUnits, float64(units)/float64(len(feeds))
	f.Now = f.Now.Add(time.Minute)
	filter.ask(c)
	figures.Report(b, figures.Row{
		Measure:  "1,000 clusters: read units of a warm call, and after a push",
		Rollcall: fmt.Sprintf("%d, %.1f", warm, afterPush), Baseline: fmt.Sprint(f.meter.Reset().ReadUnits, " to list the heads, once a minute"),
		Target: "≤ 20", Met: warm <= 20 && afterPush <= 20,
	})

	cost := func(f *storedFleet, feeds []*synthetic.Feed) (cold, after time.Duration) {
		c := f.newCatalog()
		runtime.GC()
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
