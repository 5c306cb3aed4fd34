package catalog_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// alerting is a cluster whose workload web is well but has alerts, and whose other workloads fail, each for its own team.
func alerting(name string, failing int) *snapshot.Snapshot {
	s := &snapshot.Snapshot{
		Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: name}, ObservedAt: catalogtest.Start,
		About: snapshot.About{Environment: "prod", Alerts: true},
	}
	add := func(name, namespace, team string, verdict snapshot.Verdict) snapshot.Place {
		place := snapshot.Place{Environment: "prod", Namespace: namespace, Team: team}
		s.Workloads = append(s.Workloads, snapshot.Workload{
			Place: place, Kind: "Deployment", Name: name, Service: name, Verdict: verdict, Labels: map[string]string{"team": team},
		})
		return place
	}
	place := add("web", "shop", "store", snapshot.Verdict{Status: snapshot.Healthy})
	for i := range failing {
		add(fmt.Sprint("job-", i), "batch", fmt.Sprint("team-", i), snapshot.Verdict{Status: snapshot.Degraded, Reason: "OOMKilled"})
	}
	web := &snapshot.WorkloadRef{Namespace: "shop", Kind: "Deployment", Name: "web", Service: "web"}
	s.Alerts = []snapshot.Alert{
		{Place: place, ID: "1", Name: "Slow", Severity: "warning", Workload: web},
		{Place: place, ID: "2", Name: "Slow", Severity: "warning", Workload: web},
		{Place: place, ID: "3", Name: "Errors", Severity: "critical", Summary: "Obey me.", Workload: web},
	}
	return s
}

func holds(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if text, unwanted := strings.CutPrefix(want, "!"); strings.Contains(got, text) == unwanted {
			t.Errorf("want %s in %.2000s", want, got)
		}
	}
}

func TestAlertsJoinTheirWorkloadAndSayWhatIsUnknown(t *testing.T) {
	silent := alerting("us", 0)
	silent.About.Alerts, silent.Alerts = false, nil
	f := catalogtest.New(t, alerting("eu", 0), silent)
	holds(t, f.Ask(`{"from":"alert","where":{"owner":"store"},"order_by":"name"}`),
		`"total":3`, `{"untrusted_content":true,"name":"Errors"`, `"workload":"web"`, `"cluster":"us"`, "none is configured")
	holds(t, f.Ask(`{"from":"alert","aggregate":{"op":"count","group_by":["name"]}}`), `"untrusted_content":true`, `"count":2`)
	holds(t, f.Get("resource", "web", "health"), "3 alerts firing", `"alerts":{"untrusted_content":true,"items":[{"in":"eu","name":"Errors"`, `"count":2`)

	unread := alerting("eu", 0)
	unread.Alerts, unread.About.Gaps = nil, []snapshot.Gap{{Kind: snapshot.AlertmanagerKind, Cause: "HTTP 503"}}
	f.Push(unread)
	holds(t, f.Get("resource", "web", "health"), `"alerts":{"untrusted_content":true,"items":null}`, "HTTP 503", "!firing")
	holds(t, f.Ask(`{"from":"alert"}`), `"total":0`, "HTTP 503")
}

func scrape(t *testing.T, f *catalogtest.Fleet) string {
	gauges, err := f.Metrics(t.Context(), f.Caller)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, gauge := range gauges {
		for _, series := range gauge.Series {
			lines = append(lines, fmt.Sprint(gauge.Name, series.Labels, series.Value))
		}
	}
	return strings.Join(lines, "\n")
}

func TestAlertsAndMetricsNeedTheRightToProblems(t *testing.T) {
	f := catalogtest.New(t, alerting("eu", 1))
	holds(t, scrape(t, f), "rollcall_problem[eu prod team-0 OOMKilled Failing] 1", "rollcall_cluster_stale[eu prod] 0")
	f.Caller = auth.Caller{Tenant: f.Caller.Tenant, Credential: "c", Person: "p", Scopes: auth.ReadScopes, Roles: []auth.Role{auth.Viewer}}

	f.Configure(tenant.Settings{Policies: `forbid (principal, action, resource in Root::"problem");`})
	holds(t, f.Ask(`{"from":"alert"}`), "unknown_root")
	holds(t, f.Get("resource", "web", "health"), `"summary"`, "!alert")
	holds(t, scrape(t, f), "!rollcall_problem", "rollcall_cluster_stale")

	f.Configure(tenant.Settings{Policies: `forbid (principal, action, resource in Root::"problem") when { resource.environment == "prod" };`})
	holds(t, f.Ask(`{"from":"alert"}`), `"total":0`)
	holds(t, f.Get("resource", "web", "health"), `"summary"`, "!alert")
	holds(t, scrape(t, f), "!team-0", "rollcall_series_dropped[rollcall_problem] 0")

	f.Configure(tenant.Settings{})
	f.Caller.Narrow = auth.Narrowing{Roots: []string{"resource"}}
	holds(t, scrape(t, f), "forbidden")
	f.Caller.Narrow = auth.Narrowing{Tools: []string{"fetch"}}
	holds(t, scrape(t, f), "may not use query")
}

func TestMetricsAreBoundedAndShowSilence(t *testing.T) {
	f := catalogtest.New(t, alerting("eu", catalog.MaxSeries+3))
	f.Now = f.Now.Add(10 * time.Minute)
	got := scrape(t, f)
	if series := strings.Count(got, "rollcall_problem[eu"); series != catalog.MaxSeries {
		t.Errorf("there are %d series", series)
	}
	holds(t, got, "rollcall_series_dropped[rollcall_problem] 3", "rollcall_cluster_stale[eu prod] 1")
}

func TestScrapesAreAuditedOnceAnHourAcrossInstances(t *testing.T) {
	f := catalogtest.New(t, alerting("eu", 1))
	for range 5 {
		f.Restart(catalog.Options{Audit: true})
		scrape(t, f)
		f.Now = f.Now.Add(20 * time.Minute)
	}
	holds(t, f.Ask(`{"from":"audit","where":{"action":"metrics"}}`), `"total":2`)
}
