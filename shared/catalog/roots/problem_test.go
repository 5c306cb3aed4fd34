package roots_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

type problemReply struct {
	Rows []struct {
		ID, Cause, Subject, Status string
		Next                       query.Fetch
		Instances                  []struct{ Workload string }
	}
}

// problemsOf gives "status cause subject workloads" for each problem in order, and makes each one's next call.
func problemsOf(t *testing.T, f *catalogtest.Fleet, where string) (lines []string) {
	t.Helper()
	for _, p := range decoded[problemReply](t, f.Ask(`{"from":"problem","where":{`+where+`}}`)).Rows {
		words := []string{p.Status, p.Cause, p.Subject}
		for _, instance := range p.Instances {
			if instance.Workload != "" {
				words = append(words, instance.Workload)
			}
		}
		lines = append(lines, strings.Join(words, " "))
		if _, err := f.Fetch(context.Background(), f.Caller, p.Next); err != nil && f.Caller.Narrow.Roots == nil {
			t.Errorf("the next call of %s: %v", p.Subject, err)
		}
		replyHas(t, f.Get("problem", p.ID, ""), `"cause":"`+p.Cause+`"`)
	}
	return lines
}

func TestOnlyAHelmReleaseThatHasFailedOrHangsIsAProblem(t *testing.T) {
	cluster := clusterRunning("eu", "prod")
	cluster.HelmReleases = []snapshot.HelmRelease{
		{Name: "a", Status: "failed"}, {Name: "b", Status: "pending-upgrade", Stuck: true}, {Name: "c", Status: "pending-upgrade"}, {Name: "d", Status: "deployed"},
	}
	got := problemsOf(t, catalogtest.New(t, cluster), "")
	if slices.Sort(got); !slices.Equal(got, []string{"AtRisk HelmReleaseFailed release/a", "AtRisk HelmReleaseStuck release/b"}) {
		t.Errorf("got %q", got)
	}
}

func TestProblemsAreRankedByEnvironmentThenTier(t *testing.T) {
	tier := func(n string) string { return `rollcall/tier: "` + n + `"` }
	f := catalogtest.New(t,
		collected(t, "a", "pre-prod", app{name: "rehearsed", fault: "oom", annotations: tier("0")}),
		collected(t, "b", "", app{name: "unlabelled", fault: "oom"}),
		collected(t, "c", "EU-Production", app{name: "minor", fault: "oom", annotations: tier("4")}, app{name: "major", fault: "oom", annotations: tier("1")},
			app{name: "usual", fault: "oom"}, app{name: "serving", container: `envFrom: [{secretRef: {name: gone}}]`}))
	var got []string
	for _, line := range problemsOf(t, f, "") {
		got = append(got, line[strings.LastIndex(line, " ")+1:])
	}
	if want := []string{"major", "usual", "minor", "unlabelled", "serving", "rehearsed"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := problemsOf(t, f, `"tier":"T1","owner":"group:shop"`); len(got) != 1 {
		t.Errorf("tier 1 has %q", got)
	}
}

func TestProblemTermsHoldOnOneInstanceAndItsIDLasts(t *testing.T) {
	f := catalogtest.New(t, collected(t, "eu", "prod", app{name: "a", team: "red", image: "x:9", fault: "pull"}))
	id := decoded[problemReply](t, f.Ask(`{"from":"problem"}`)).Rows[0].ID
	f.Push(collected(t, "eu", "prod", app{name: "a", team: "red", image: "x:9", fault: "pulled"}),
		collected(t, "test", "test", app{name: "b", team: "blue", image: "x:9", fault: "pull"}))
	replyHas(t, f.Get("problem", id, ""), `"reach":{"instances":2,"clusters":2}`)
	replyHas(t, f.Ask(`{"from":"problem","where":{"environment":"prod","team":"blue"}}`), `"total":0`)
	replyHas(t, f.Ask(`{"from":"problem","where":{"team":"blue"}}`), `"workload":"b"`, `!"workload":"a"`)

	f.Caller.Narrow.Clusters, f.Caller.Narrow.Roots = []string{"test"}, []string{"problem"}
	replyHas(t, f.Get("problem", id, ""), `"reach":{"instances":1,"clusters":1}`, `!"eu"`, "!red")
}

func TestWhatIsLeftOutOfProblemsIsCounted(t *testing.T) {
	const mute = `rollcall/mute: "known, until March"`
	f := catalogtest.New(t, collected(t, "eu", "prod",
		app{name: "a", fault: "oom", annotations: mute}, app{name: "b", fault: "oom", annotations: `rollcall/mute: "false"`},
		`{apiVersion: v1, kind: Service, metadata: {name: idle, namespace: shop, annotations: {`+mute+`}}, spec: {selector: {app: none}}}`,
		object("apps/v1", "Deployment", "unapplied", `spec: {template: {spec: {containers: [{name: c, image: c}]}}}`)))
	replyHas(t, f.Ask(`{"from":"problem"}`), `"total":1,`, `"subject":"deployment/b"`,
		`"code":"muted","count":2`, "deployment/a, service/idle", `"code":"not_judged","count":1`)
}

func TestAProblemNeedsTheRightToWhatItIsMadeFrom(t *testing.T) {
	f := catalogtest.New(t, collected(t, "eu", "prod", node("n2", "False", time.Hour), app{name: "a", container: `envFrom: [{secretRef: {name: gone}}]`}))
	replyHas(t, f.Ask(`{"from":"problem"}`), `"total":2`)
	f.Configure(tenant.Settings{Policies: forbidRoots("node", "connected")})
	replyHas(t, f.Ask(`{"from":"problem"}`), `"total":0`, "!gone", "!n2")
}

func forbidRoots(roots ...string) string {
	return `forbid (principal, action, resource) when { resource in [Root::"` + strings.Join(roots, `", Root::"`) + `"] };`
}

func TestAProblemNamesTheRoutesThatItBreaks(t *testing.T) {
	ingress := object("networking.k8s.io/v1", "Ingress", "www", `spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}`)
	f := catalogtest.New(t, collected(t, "eu", "prod", app{name: "a"}, ingress))
	replyHas(t, f.Ask(`{"from":"problem"}`), `"object":"ingress/www"`, `!"object":"service/web"`)
}

func TestAHealthyClusterIsNotTakenForAMisspelledOne(t *testing.T) {
	f := catalogtest.New(t, collected(t, "prod-1", "prod", app{name: "a"}), collected(t, "prod-2", "test", app{name: "b", fault: "oom"}))
	for _, term := range []string{"cluster=prod-1", "environment=prod", "workload=a"} {
		replyHas(t, f.Ask(`{"from":"problem","filter":"`+term+`"}`), `"total":0`, "a valid value", "!did_you_mean")
	}
	replyHas(t, f.Ask(`{"from":"problem","filter":"environment=production"}`), `"did_you_mean":["prod"]`)

	_, err := f.Fetch(context.Background(), f.Caller, query.Fetch{Root: "resource", ID: "a", Environment: "production"})
	replyHas(t, string(query.Marshal(err)), `"field":"environment"`, `"did_you_mean":["prod"]`)

	f.Caller.Narrow.Clusters = []string{"prod-2"}
	replyHas(t, f.Ask(`{"from":"problem","filter":"cluster=prod-1"}`), "!a valid value")
	_, err = f.Fetch(context.Background(), f.Caller, query.Fetch{Root: "resource", ID: "a", Cluster: "prod-2"})
	replyHas(t, string(query.Marshal(err)), "!prod-1", "!exists")
}
