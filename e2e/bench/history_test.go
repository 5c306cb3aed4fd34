package bench

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/synthetic"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

// fleetWithHistory is ten clusters that have pushed each minute of the last hour. The hours before that are seeded,
// at the same rate, and come a day at a time: pushing each of their minutes would take longer than all other benchmarks.
func fleetWithHistory(b *testing.B, end time.Time, days int) *storedFleet {
	f := &storedFleet{image: image{Now: end}}
	f.table = memory.NewWithClock(f.now)
	f.meter = storetest.NewMeter(f.table)
	transport, start := newIngest(store.Shared(f.table), f.now).Local(tenant.DefaultID), end.Add(-time.Hour)
	for n := range tenthClusters.Clusters {
		feed := synthetic.Feed{Cluster: synthetic.NewCluster(n, tenthClusters.Workloads, start), Transport: transport}
		sender, past := push.NewSender(transport), synthetic.NewCluster(n, tenthClusters.Workloads, start)
		snap := past.Snapshot()
		for day := days - 1; day >= 0; day-- {
			f.Now = start.AddDate(0, 0, -day)
			snap.ObservedAt, snap.Changes = f.Now, past.Changes(f.Now, 24*time.Hour)
			must(sender.Send(b.Context(), snap))
		}
		f.Now = start
		feed.Forget()
		check(feed.Start(b.Context()))
		for f.Now.Before(end) {
			f.Now = f.Now.Add(time.Minute)
			check(feed.Minute(b.Context(), f.Now))
		}
	}
	return f
}

func BenchmarkTheLastHoursChanges(b *testing.B) {
	end := time.Now().UTC().Truncate(time.Second)
	week, hour := fleetWithHistory(b, end, 7), fleetWithHistory(b, end, 0)
	lastHour, all := question{query: `{"from":"change","where":{"time":{"gt":"-1h"}}}`}, question{query: `{"from":"change"}`}
	total := func(q question, c *catalog.Catalog) int {
		var reply query.Reply
		check(json.Unmarshal(q.ask(c), &reply))
		return reply.Total
	}
	weekCatalog, hourCatalog := week.newCatalog(), hour.newCatalog()
	if a, z := total(lastHour, weekCatalog), total(lastHour, hourCatalog); a != z || a == 0 {
		b.Fatalf("the last hour has %d changes in one fleet and %d in the other", a, z)
	}
	weekBytes, hourBytes := week.meter.Reset().BytesRead, hour.meter.Reset().BytesRead
	var coldTimes [2][]time.Duration
	for range 31 {
		for i, f := range []*storedFleet{week, hour} {
			coldTimes[i] = append(coldTimes[i], timed(func() { lastHour.ask(f.newCatalog()) }))
		}
	}
	cold := []time.Duration{median(coldTimes[0]), median(coldTimes[1])}
	warm := sideBySide(func() { lastHour.ask(weekCatalog) }, func() { lastHour.ask(hourCatalog) })
	slowerCold, slowerWarm, larger := figures.Ratio(cold[0], cold[1]), figures.Ratio(warm[0], warm[1]), figures.Ratio(weekBytes, hourBytes)
	figures.Report(b, figures.Row{
		Measure:  "The last hour's changes of ten clusters, with 7 days stored: cold, warm, bytes read",
		Rollcall: fmt.Sprintf("%s (%.2f×), %s (%.2f×), %s (%.2f×)", figures.Time(cold[0]), slowerCold, figures.Time(warm[0]), slowerWarm, figures.Bytes(weekBytes), larger),
		Baseline: fmt.Sprintf("%s, %s, %s with one hour stored", figures.Time(cold[1]), figures.Time(warm[1]), figures.Bytes(hourBytes)),
		Target:   "≤ 1.5×", Met: max(slowerCold, slowerWarm, larger) <= 1.5,
	})
	var rows int
	week.meter.Reset()
	took := timed(func() { rows = total(all, week.newCatalog()) })
	figures.Report(b, figures.Row{Measure: fmt.Sprintf("All %d of their changes, cold", rows), Rollcall: figures.Time(took) + ", " + figures.Bytes(week.meter.Reset().BytesRead)})
}
