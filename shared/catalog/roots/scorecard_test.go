package roots_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func exemplary() snapshot.Workload {
	w := running("shop/cart", "", "team=shop", "rollcall/runbook=cart.md")
	resources := snapshot.Resources{CPURequest: 100, MemoryRequest: 1 << 20, MemoryLimit: 1 << 20}
	w.Template = snapshot.PodTemplate{Resources: resources, Containers: []snapshot.Container{
		{Name: "cart", Image: "cart:1.2", Resources: resources, Readiness: "tcp", Liveness: "tcp", NonRoot: true},
	}}
	w.HasPDB, w.Network.Selected = new(true), new(true)
	w.Manager = &snapshot.Manager{Tool: snapshot.ArgoCD, Kind: "Application", Name: "cart"}
	return w
}

func checkResults(t *testing.T, f *catalogtest.Fleet) map[string]string {
	t.Helper()
	var reply struct {
		Rows []struct{ Check, Result string }
	}
	if err := json.Unmarshal([]byte(f.Ask(`{"from":"scorecard","limit":100}`)), &reply); err != nil {
		t.Fatal(err)
	}
	results := map[string]string{}
	for _, row := range reply.Rows {
		results[row.Check] = row.Result
	}
	return results
}

func TestEachShippedRuleJudgesItsOwnFact(t *testing.T) {
	type cluster = snapshot.Snapshot
	type workload = snapshot.Workload
	passing := map[string]string{}
	for _, check := range []string{"owner", "runbook", "requests", "limits", "probes", "pinned_images", "non_root", "network_policy", "replicas", "pdb", "gitops_sync"} {
		passing[check] = "pass"
	}
	for i, c := range []struct {
		check, result string
		change        func(*cluster, *workload)
	}{
		{"owner", "fail", func(_ *cluster, w *workload) { delete(w.Labels, "team") }},
		{"runbook", "fail", func(_ *cluster, w *workload) { delete(w.Labels, "rollcall/runbook") }},
		{"requests", "fail", func(_ *cluster, w *workload) { w.Template.Containers[0].Resources.CPURequest = 0 }},
		{"limits", "fail", func(_ *cluster, w *workload) { w.Template.Resources.MemoryLimit = 0 }},
		{"probes", "fail", func(_ *cluster, w *workload) { w.Template.Containers[0].Readiness = "" }},
		{"pinned_images", "fail", func(_ *cluster, w *workload) { w.Template.Containers[0].Image = "registry.example:5000/cart" }},
		{"pinned_images", "pass", func(_ *cluster, w *workload) { w.Template.Containers[0].Image = "cart:latest@sha256:abc" }},
		{"non_root", "fail", func(_ *cluster, w *workload) { w.Template.Containers[0].NonRoot = false }},
		{"network_policy", "fail", func(_ *cluster, w *workload) { w.Network.Selected = new(false) }},
		{"network_policy", "unknown", func(_ *cluster, w *workload) { w.Network.Selected = nil }},
		{"replicas", "fail", func(_ *cluster, w *workload) { w.Replicas = new(1) }},
		{"replicas", "unknown", func(_ *cluster, w *workload) { w.Replicas, w.Environment = new(1), "" }},
		{"pdb", "fail", func(_ *cluster, w *workload) { w.HasPDB = new(false) }},
		{"pdb", "unknown", func(_ *cluster, w *workload) { w.HasPDB = nil }},
		{"gitops_sync", "fail", func(c *cluster, _ *workload) { c.GitOps[0].SyncStatus = "OutOfSync" }},
		{"gitops_sync", "unknown", func(c *cluster, _ *workload) { c.GitOps[0].SyncStatus = "Unknown" }},
		{"gitops_sync", "unknown", func(c *cluster, _ *workload) { c.GitOps = nil }},
		{"gitops_sync", "", func(_ *cluster, w *workload) { w.Manager = nil }},
	} {
		t.Run(fmt.Sprint(i, c.check), func(t *testing.T) {
			production := clusterRunning("eu", "production", exemplary())
			production.GitOps = []snapshot.GitOps{{Tool: snapshot.ArgoCD, Kind: "Application", Name: "cart", SyncStatus: "Synced"}}
			c.change(production, &production.Workloads[0])
			want := maps.Clone(passing)
			if want[c.check] = c.result; c.result == "" {
				delete(want, c.check)
			}
			if diff := cmp.Diff(want, checkResults(t, catalogtest.New(t, production))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestResultsHaveEvidenceAndAddUp(t *testing.T) {
	single := exemplary()
	single.Replicas, single.Manager = new(1), nil
	f := catalogtest.New(t, clusterRunning("eu", "prod", single), clusterRunning("lab", "dev", single))
	replyHas(t, f.Ask(`{"from":"scorecard","where":{"result":"fail"}}`), `"check":"replicas"`, `"fix":"Raise spec.replicas`,
		`"evidence":[{"cluster":"eu","namespace":"shop","workload":"cart","replicas":1}]`, `"total":1`)
	replyHas(t, f.Ask(`{"from":"scorecard","aggregate":{"op":"avg","field":"score","group_by":["team"]}}`), `[{"team":"shop","avg":90}]`)
	replyHas(t, f.Get("entity", "cart", ""), `"score":90`)
	replyHas(t, f.Get("scorecard", "cart", ""), `"score":90,"results":[{"check":"replicas","result":"fail"`)
	replyHas(t, shopFleet(t).Ask(`{"from":"scorecard","where":{"check":"runbook","result":"fail"},"aggregate":{"group_by":["owner"]}}`),
		`[{"owner":"data","count":1},{"owner":"finance","count":1},{"owner":"front","count":1}]`)
}

func TestAnAverageNamesTheClustersOfUndecidedChecks(t *testing.T) {
	unread := exemplary()
	unread.HasPDB, unread.Manager = nil, nil
	f := catalogtest.New(t, clusterRunning("eu", "prod", unread), clusterRunning("us", "prod", unread))
	replyHas(t, f.Ask(`{"from":"scorecard","aggregate":{"op":"avg","field":"score"}}`), `"field":"score","count":1,"clusters":["eu","us"]`)
}

func TestATenantAddsAndReplacesRules(t *testing.T) {
	f := shopFleet(t)
	f.Configure(tenant.Settings{Scorecard: []tenant.Rule{
		{Name: "cost", Where: tenant.Terms(`{"tier":1}`), Check: tenant.Terms(`{"label.team":{"exists":true}}`), Fix: "Label it."},
		{Name: "runbook", Where: tenant.Terms(`"owner=payments"`), Check: tenant.Terms(`{"runbook":{"prefix":"https://"}}`)},
	}})
	replyHas(t, f.Get("scorecard", "checkout/cost", ""), `"result":"fail"`, `"cluster":["eu-test"]`, `"label.team":null`, "Label it.")
	replyHas(t, f.Ask(`{"from":"scorecard","where":{"check":"runbook"}}`), `"result":"fail"`, `"evidence":[{"runbook":"docs/oncall.md"}]`, `"total":1`)
}

func TestABadRuleIsRefusedWithItsCause(t *testing.T) {
	for check, want := range map[string]string{
		`{"has_pbd":true}`:    `rule "x": check: a rule has no facet "has_pbd"; did you mean has_pdb?`,
		`{"replicas":"many"}`: `"many" is not a number`,
		`{}`:                  "everything would pass",
	} {
		replyHas(t, fmt.Sprint(roots.ValidateRules([]tenant.Rule{{Name: "x", Check: tenant.Terms(check)}})), want)
	}
	var rules []tenant.Rule
	for len(rules) <= 100 {
		if err := roots.ValidateRules(rules); err != nil {
			t.Fatal(err)
		}
		rules = append(rules, tenant.Rule{Name: fmt.Sprint(len(rules)), Check: tenant.Terms(`{"non_root":true}`)})
	}
	replyHas(t, fmt.Sprint(roots.ValidateRules(rules)), "more than the 100 allowed")
}

func TestAServiceInAThousandNamespacesStillPages(t *testing.T) {
	s := clusterRunning("eu", "prod")
	for i := range 1000 {
		s.Workloads = append(s.Workloads, running(fmt.Sprintf("customer-%04d/web", i), ""))
	}
	f := catalogtest.New(t, s)
	type page struct {
		Rows       []struct{ Check string }
		Total      int
		NextCursor string `json:"next_cursor"`
	}
	for _, arguments := range []string{``, `"select":["namespace"],`, `"limit":2,`} {
		checks := map[string]bool{}
		var last page
		for more := true; more; more = last.NextCursor != "" {
			last = decoded[page](t, f.Ask(`{"from":"scorecard",`+arguments+`"cursor":"`+last.NextCursor+`"}`))
			for _, row := range last.Rows {
				checks[row.Check] = true
			}
		}
		if len(checks) != last.Total || last.Total == 0 {
			t.Errorf("%s gave %d of %d checks", arguments, len(checks), last.Total)
		}
	}
}
