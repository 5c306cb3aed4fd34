package collector_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestAStrayEventDoesNotMoveADumpsClock(t *testing.T) {
	const month = 30 * 24 * time.Hour
	event := func(name string, after time.Duration) string {
		return sample.Object("Event", name, "involvedObject: {kind: Pod, name: web}, lastTimestamp: '"+sample.Now.Add(after).Format(time.RFC3339)+"'")
	}
	alive := sample.Object("Node", "n1", "status: {conditions: [{type: Ready, status: 'True', lastTransitionTime: <-90h>, lastHeartbeatTime: <-1m>}]}")
	for name, c := range map[string]struct {
		objects []string
		want    time.Duration
	}{
		"a node's heartbeat says otherwise": {[]string{alive, event("stray", month)}, 0},
		"more events say otherwise":         {[]string{event("a", 0), event("b", -time.Minute), event("stray", month)}, 0},
		"it is in the future":               {[]string{event("stray", 1200*month)}, 0},
		"nothing else has a recent time":    {[]string{event("only", month)}, month},
		"it is a little newer":              {[]string{alive, event("late", time.Hour)}, time.Hour},
	} {
		if got := sample.Snapshot(t, collector.Options{}, c.objects...).ObservedAt.Sub(sample.Now); got != c.want {
			t.Errorf("%s: the clock moved by %s, want %s", name, got, c.want)
		}
	}
}

func TestANoisyPodCostsAQuietWorkloadNoEventAndIsAGap(t *testing.T) {
	for _, noise := range []int{collector.MaxEventRecords + 500, collector.MaxEvents + 500} {
		inv := watched(t, collector.Options{}, parse(t, web, strings.Replace(sample.Event("Deployment/web", "FailedCreate", "quiet", ""), "<-1m>", "<-50m>", 1)))
		for i := range noise {
			const event = `{"metadata":{"namespace":"zoo","name":"e%d"},"involvedObject":{"kind":"Pod","name":"noisy"},"type":"Warning","message":"x%[1]d","lastTimestamp":%q}`
			if err := inv.Put(kind("Event"), fmt.Appendf(nil, event, i, sample.Now.Format(time.RFC3339))); err != nil {
				t.Fatal(err)
			}
		}
		snap := inv.Snapshot(sample.Now)
		kept := slices.ContainsFunc(snap.Events, func(e snapshot.Event) bool { return e.Message == "quiet" })
		if gaps := snap.About.Gaps; !kept || len(snap.Events) != collector.MaxEventRecords || len(gaps) != 1 || gaps[0].Namespace != "zoo" || gaps[0].Kind != "Event" {
			t.Errorf("with %d others, the quiet event is kept: %t, among %d, with the gaps %+v", noise, kept, len(snap.Events), gaps)
		}
	}
}
