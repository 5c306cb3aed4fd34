package ingest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/shared/ingest/history"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
)

func withPods(pods ...snapshot.Pod) snapshot.Workload {
	w := deployment("web", "web:1")
	w.Pods, w.PodCount = pods, len(pods)
	for _, pod := range pods {
		*w.Restarts += pod.Restarts
	}
	return w
}

func TestAnOOMKillOutlivesItsPodForAWhile(t *testing.T) {
	h := newHarness(t)
	killed := withPods(snapshot.Pod{Name: "web-a", Restarts: 4})
	killed.OOMKilled, killed.LastOOMAt, killed.LastRestartAt = new(true), start, start
	killed.Issues = []snapshot.ContainerIssue{
		{Container: "app", Reason: "OOMKilled", State: "CrashLoopBackOff", Active: true, At: start},
		{Reason: "Unschedulable", Active: true, At: start},
	}
	h.sendWorkloads(killed)
	replaced := withPods(snapshot.Pod{Name: "web-b", Restarts: 1})
	for _, pause := range []time.Duration{0, 0, history.TroubleLife - time.Hour} {
		h.wait(pause)
		h.restart()
		h.sendWorkloads(replaced)
		w := h.workloads()[0]
		issues := []snapshot.ContainerIssue{{Container: "app", Reason: "OOMKilled", At: start}}
		if !*w.OOMKilled || !w.LastOOMAt.Equal(start) || *w.Restarts != 5 || w.Status != snapshot.Healthy ||
			!cmp.Equal(w.Issues, issues) || len(w.Memory.Pods) != 1 || w.Memory.Pods[0].Name != "web-a" {
			t.Fatalf("at %s it is %+v with %d restarts", h.now(), w, *w.Restarts)
		}
	}
	h.wait(12 * time.Hour)
	h.sendWorkloads(replaced)
	if diff := cmp.Diff(replaced, h.workloads()[0]); diff != "" {
		t.Errorf("after a heartbeat past its life: %s", diff)
	}
}

func TestRestartsAreNeverCountedTwice(t *testing.T) {
	a, b := snapshot.Pod{Name: "web-0", Restarts: 3, Created: start}, snapshot.Pod{Name: "web-1", Restarts: 2}
	cutShort, unread := withPods(a, b), withPods()
	cutShort.Pods, unread.Restarts = cutShort.Pods[1:], nil
	for name, c := range map[string]struct {
		next snapshot.Workload
		last snapshot.Workload
		want int
	}{
		"a pod drops off a short list":       {cutShort, withPods(a, b), 5},
		"pods cannot be read for a time":     {unread, withPods(a, b), 5},
		"a pod is made again under its name": {withPods(snapshot.Pod{Name: "web-0", Restarts: 4, Created: start.Add(time.Minute)}, b), withPods(b), 9},
	} {
		h := newHarness(t)
		for _, w := range []snapshot.Workload{withPods(a, b), c.next, c.last} {
			h.sendWorkloads(w)
		}
		if got := *h.workloads()[0].Restarts; got != c.want {
			t.Errorf("%s: %d restarts, want %d", name, got, c.want)
		}
	}
}

func TestMemoryOfAWorkloadIsBounded(t *testing.T) {
	h := newHarness(t)
	for i := range 200 {
		w := withPods(snapshot.Pod{Name: fmt.Sprint("web-", i), Restarts: 1})
		w.Issues = []snapshot.ContainerIssue{{Reason: fmt.Sprint("Error", i), Restarts: 1, At: h.now()}}
		h.wait(30 * time.Minute)
		h.sendWorkloads(w)
	}
	w := h.workloads()[0]
	if len(w.Memory.Pods) != 20 || w.Memory.Pods[0].Name != "web-198" || len(w.Issues) != 6 || len(w.Memory.Restarts) > 73 || *w.Restarts < 135 || *w.Restarts > 145 {
		t.Errorf("%d pods, %d issues, %d restarts in %d entries", len(w.Memory.Pods), len(w.Issues), *w.Restarts, len(w.Memory.Restarts))
	}
}

func TestWarningsOutliveTheAPIServerWithRepeatsFolded(t *testing.T) {
	h := newHarness(t)
	warning := func(count, first, last int) []snapshot.Event {
		return []snapshot.Event{{ID: "backoff", Type: "Warning", Count: count, First: start.Add(time.Duration(first) * time.Second), Last: start.Add(time.Duration(last) * time.Second)}}
	}
	for i, step := range []struct {
		events []snapshot.Event
		want   int
	}{
		{append(warning(3, 0, 10), snapshot.Event{ID: "pulled", Type: "Normal", Last: start}), 3},
		{warning(5, 0, 20), 5},
		{warning(2, 15, 20), 5},
		{warning(4, 15, 30), 7},
		{nil, 7},
		{warning(4, 15, 30), 7},
		{nil, 7},
		{warning(2, 40, 50), 9},
		{warning(3, 40, 55), 10},
	} {
		for range 2 {
			h.send(snapshot.Snapshot{Events: step.events})
			got := stored[snapshot.Event](h, snapshot.EventTable)
			if got[0].Count != step.want || !got[0].First.Equal(start) || i > 0 && len(got) != 1 {
				t.Fatalf("step %d: %+v, want a count of %d", i, got, step.want)
			}
			h.restart()
		}
	}
	h.send(snapshot.Snapshot{})
	h.wait(history.TroubleLife)
	if h.send(snapshot.Snapshot{}); h.source().Count(snapshot.EventTable) != 0 {
		t.Error("the warning outlived its life")
	}
}

func TestTheOldestEventsMakeRoom(t *testing.T) {
	h := newHarness(t)
	var events []snapshot.Event
	for i := range history.MaxEvents + 1 {
		events = append(events, snapshot.Event{ID: fmt.Sprintf("%05d", i), Type: "Warning", Last: start.Add(time.Duration(i) * time.Millisecond)})
	}
	h.send(snapshot.Snapshot{Events: events[:history.MaxEvents-1]})
	h.send(snapshot.Snapshot{Events: events[history.MaxEvents-1 : history.MaxEvents]})
	atLimit := h.source().Count(snapshot.EventTable)
	h.send(snapshot.Snapshot{Events: events[history.MaxEvents:]})
	if got := stored[snapshot.Event](h, snapshot.EventTable); atLimit != history.MaxEvents || len(got) != 4500 || got[0].ID != "00501" {
		t.Errorf("%d events at the limit, then %d from %s", atLimit, len(got), got[0].ID)
	}
}

func TestUsageSurvivesARestartAndFollowsItsWorkload(t *testing.T) {
	h := newHarness(t)
	web := deployment("web", "web:1")
	for _, memory := range []int64{900, 100} {
		sampler := usage.NewSampler()
		for _, name := range []string{"web", "unknown"} {
			sampler.Observe(h.now(), web.Place, snapshot.WorkloadRef{Namespace: "shop", Kind: "Deployment", Name: name}, "app", 5, memory)
		}
		for range 2 {
			h.restart()
			h.send(snapshot.Snapshot{Workloads: []snapshot.Workload{web}, Usage: sampler.Due(h.now())})
		}
	}
	web.Team = "payments"
	h.restart()
	h.sendWorkloads(web)
	got := stored[snapshot.Usage](h, snapshot.UsageTable)
	if memory := got[0].Containers[0].Memory; len(got) != 1 || got[0].Team != "payments" || memory.Samples != 2 || memory.Peak != 900 || memory.Latest != 100 {
		t.Errorf("usage is %+v", got)
	}
	if h.sendWorkloads(); h.source().Count(snapshot.UsageTable) != 0 {
		t.Error("usage outlived its workload")
	}
}
