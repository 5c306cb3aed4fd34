package local

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

var sixQuestions = []node.ToolCall{
	healthCall("checkout"),
	queryCall(`{"from":"resource","where":{"status":"Degraded","environment":"prod","no_network_policy":true}}`),
	queryCall(`{"from":"gitops","where":{"tool":"argocd","sync_status":"OutOfSync"}}`),
	queryCall(`{"from":"resource","aggregate":{"op":"count","group_by":["cluster"]}}`),
	queryCall(`{"from":"resource","where":{"environment":"prod","image_drift":true},"select":["images"]}`),
	queryCall(`{"from":"resource","where":{"oom_killed":true}}`),
}

type listing[Row any] struct {
	Rows     []Row
	Total    int
	Coverage struct {
		Clusters             int
		Missing, Stale, Gaps []struct{ Cluster, Cause string }
	}
	Hints []struct {
		Code       string
		DidYouMean []string `json:"did_you_mean"`
	}
}

type workload struct {
	Name, Kind string
	Instances  []struct {
		Cluster, Namespace, Status, Reason string
		Images                             []string
	}
}

func instancesIn(t *testing.T, reply string) (places []string) {
	t.Helper()
	for _, row := range rig.Decode[listing[workload]](t, reply).Rows {
		for _, instance := range row.Instances {
			places = append(places, strings.Join([]string{instance.Cluster, instance.Namespace, row.Kind, row.Name}, "/"))
		}
	}
	return places
}

func placesOf(instances []fleet.Instance) (places []string) {
	for _, i := range instances {
		places = append(places, strings.Join([]string{i.Cluster, i.Namespace, i.Kind, i.Name}, "/"))
	}
	return places
}

func checkSixQuestions(t *testing.T, target node.Target, truth fleet.Truth) {
	replies := answers(t, target, sixQuestions...)
	for i, reply := range replies {
		if c := rig.Decode[listing[struct{}]](t, reply).Coverage; c.Clusters != 4 || len(c.Missing)+len(c.Stale)+len(c.Gaps) > 0 {
			t.Errorf("question %d has the coverage %+v, want four whole clusters", i+1, c)
		}
	}
	checkCheckout(t, replies[0], truth)
	sameSet(t, "degraded in prod with no policy", instancesIn(t, replies[1]), placesOf(truth.DegradedInProd.NoPolicy))
	checkOutOfSync(t, replies[2], truth)
	checkCounts(t, replies[3], truth)
	checkImageDrift(t, replies[4], truth)
	sameSet(t, "OOM-killed", instancesIn(t, replies[5]), placesOf(truth.OOMKilled))

	costs, total := node.Tokens(t, replies...), 0
	for _, cost := range costs {
		total += cost
	}
	t.Logf("the six questions cost %d tokens: %v", total, costs)
	if total > 3200 {
		t.Errorf("the six questions cost %d tokens, want at most 3200", total)
	}
}

func checkCheckout(t *testing.T, reply string, truth fleet.Truth) {
	summary := rig.Decode[struct{ Summary string }](t, reply).Summary
	for _, fact := range append([]string{"Degraded", truth.Checkout.Reason}, truth.Checkout.Unhealthy...) {
		if !strings.Contains(summary, fact) {
			t.Errorf("checkout's summary lacks %q: %s", fact, summary)
		}
	}
	for _, fact := range append([]string{truth.Checkout.State, truth.Checkout.MemoryLimit[fleet.EU]}, truth.Checkout.Healthy...) {
		if !strings.Contains(reply, fact) {
			t.Errorf("checkout's bundle lacks %q: %s", fact, reply)
		}
	}
}

func checkOutOfSync(t *testing.T, reply string, truth fleet.Truth) {
	var got, want []string
	type application struct {
		Cluster, Name, Revision string
		Sources                 []struct{ Revision string }
	}
	for _, app := range rig.Decode[listing[application]](t, reply).Rows {
		revisions := []string{app.Revision}
		for _, source := range app.Sources {
			revisions = append(revisions, source.Revision)
		}
		got = append(got, fmt.Sprint(app.Cluster, "/", app.Name, " at ", strings.Join(slices.Compact(revisions), ",")))
	}
	for _, app := range truth.OutOfSync {
		want = append(want, fmt.Sprint(app.Cluster, "/", app.Name, " at ", strings.Join(app.Revisions, ",")))
	}
	sameSet(t, "out of sync", got, want)
}

func checkCounts(t *testing.T, reply string, truth fleet.Truth) {
	got := map[string]int{}
	for _, group := range rig.Decode[listing[struct {
		Cluster string
		Count   int
	}]](t, reply).Rows {
		got[group.Cluster] = group.Count
	}
	if !maps.Equal(got, truth.Workloads) {
		t.Errorf("workloads per cluster are %v, want %v", got, truth.Workloads)
	}
}

func checkImageDrift(t *testing.T, reply string, truth fleet.Truth) {
	var got, want []string
	for _, row := range rig.Decode[listing[workload]](t, reply).Rows {
		for _, instance := range row.Instances {
			got = append(got, fmt.Sprintln(row.Name, instance.Cluster, slices.Sorted(slices.Values(instance.Images))))
		}
	}
	for _, drift := range truth.ImageDrift {
		want = append(want, fmt.Sprintln(drift.Name, fleet.EU, slices.Sorted(maps.Values(drift.EU))),
			fmt.Sprintln(drift.Name, fleet.US, slices.Sorted(maps.Values(drift.US))))
	}
	sameSet(t, "images that differ", got, want)
}
