package bench

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/synthetic"
	"github.com/rollcall/rollcall/shared/catalog"
)

// afterPushes is the median time of a question just after a push, and when it is then asked again.
func (f *storedFleet) afterPushes(c *catalog.Catalog, q question, feeds []*synthetic.Feed) (after, warm time.Duration) {
	// Without this the heap would only grow, and each call would pay for pages that a running server has already.
	q.ask(c)
	runtime.GC()
	q.ask(c)
	var afters, warms []time.Duration
	for _, feed := range feeds {
		f.push(feed, pushInterval)
		afters = append(afters, timed(func() { q.ask(c) }))
		q.ask(c)
		warms = append(warms, timed(func() { q.ask(c) }))
	}
	return median(afters), median(warms)
}

func (f *storedFleet) resumeSome(count int) []*synthetic.Feed {
	feeds := make([]*synthetic.Feed, count)
	for n := range feeds {
		feeds[n] = f.resume(n)
	}
	return feeds
}

func BenchmarkEachQuestionAfterAPush(b *testing.B) {
	f := loadFleet(b, large)
	c, feeds := f.newCatalog(), f.resumeSome(7)
	names := []string{
		"health bundle with suspects", "filter", "group-by", "applications", "image drift", "OOM kills", "`problem`",
		"changes", "events", "ingresses", "releases", "nodes", "right-sizing", "`trace`", "objects", "`incident`",
	}
	for i, q := range everyTable {
		after, warm := f.afterPushes(c, q, feeds)
		row := figures.Row{
			Measure: "After a push: " + names[i], Rollcall: fmt.Sprintf("%s (%.1f×)", figures.Time(after), figures.Ratio(after, warm)), Baseline: figures.Time(warm) + ", warm",
		}
		if i <= slices.Index(everyTable, trace) {
			row.Target, row.Met = "≤ 2×, or 2 ms more", after <= max(2*warm, warm+2*time.Millisecond)
		}
		figures.Report(b, row)
	}
}

func BenchmarkAfterAMinutesRest(b *testing.B) {
	f := loadFleet(b, large)
	c, feeds := f.newCatalog(), f.resumeSome(large.Clusters)
	filter.ask(c)
	var times [2][]time.Duration
	var reads [2][]int
	for range 3 {
		for _, feed := range feeds {
			f.push(feed, time.Minute/time.Duration(len(feeds)))
		}
		for i, asked := range []*catalog.Catalog{c, f.newCatalog()} {
			runtime.GC()
			spent, cost := f.withRequests(func() { filter.ask(asked) })
			times[i], reads[i] = append(times[i], spent), append(reads[i], cost.BytesRead)
		}
	}
	read := []int{median(reads[0]), median(reads[1])}
	slower, larger := figures.Ratio(median(times[0]), median(times[1])), figures.Ratio(read[0], read[1])
	figures.Report(b, figures.Row{
		Measure:  "Filter after a minute's rest, when every cluster has pushed",
		Rollcall: fmt.Sprintf("%s (%.2f×), %s (%.2f×)", figures.Time(median(times[0])), slower, figures.Bytes(read[0]), larger),
		Baseline: figures.Time(median(times[1])) + ", " + figures.Bytes(read[1]) + ", cold", Target: "≤ 0.2×", Met: max(slower, larger) <= 0.2,
	})
}
