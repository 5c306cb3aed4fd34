package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

func has(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); negated == strings.Contains(got, unwanted) {
			t.Errorf("want %s in\n%s", part, got)
		}
	}
}

const webInShop = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {app.kubernetes.io/instance: web}}
spec: {template: {spec: {containers: [{name: app, image: "host:5000/web"}]}}}
`

func application(name, destination string) string {
	return fmt.Sprintf(`---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec: {destination: {%s, namespace: shop}, source: {repoURL: "https://git.example.com/shop.git", path: apps/web, targetRevision: main}}
status: {sync: {status: OutOfSync, revision: abc}, health: {status: Healthy}}
`, name, destination)
}

func hubAndSpokes(t *testing.T) *catalogtest.Fleet {
	hub := webInShop + application("web", `server: "https://EU.example.com:443/"`) + application("cart", "name: us") + application("lost", "name: moon")
	return catalogtest.New(t,
		parse(t, collector.Options{Cluster: "hub", Environment: "ops", Manifests: true}, hub),
		parse(t, collector.Options{Cluster: "eu", Environment: "prod", Aliases: []string{"https://eu.example.com"}}, webInShop),
		parse(t, collector.Options{Cluster: "us"}, webInShop))
}

func TestAHubsApplicationsCountForTheClustersTheyDeployTo(t *testing.T) {
	f := hubAndSpokes(t)
	has(t, f.Ask(`{"from":"gitops","filter":"environment=prod"}`), `"cluster":"eu","managed_from":"hub"`, `"total":1,`)
	has(t, f.Ask(`{"from":"gitops","filter":"cluster=us"}`), `"name":"cart"`, `destination moon matches no cluster`)
	has(t, f.Ask(`{"from":"gitops","filter":"cluster=hub"}`), `"total":0`)
	has(t, f.Ask(`{"from":"resource","filter":"sync_status=OutOfSync","aggregate":{"group_by":"cluster"}}`), `"rows":[{"cluster":"eu","count":1}]`)

	f.Caller.Narrow.Clusters = []string{"eu"}
	has(t, f.Ask(`{"from":"gitops","select":"id"}`), `"name":"web"`, `"total":1,`, "!hub", "!moon")
	f.Caller.Narrow.Clusters = []string{"hub"}
	has(t, f.Ask(`{"from":"gitops"}`), `"total":0`, "!moon")
}

func TestAFilterSaysWhichClustersItCouldNotJudge(t *testing.T) {
	f := hubAndSpokes(t)
	has(t, f.Ask(`{"from":"resource","where":{"environment":"prod"}}`), `{"code":"unknown_left_out","field":"environment","count":1,"clusters":["us"]`)
	has(t, f.Ask(`{"from":"resource","where":{"environment":"prod","cluster":"eu"}}`), "!hints")
	has(t, f.Ask(`{"from":"resource","where":{"oom_killed":false}}`), `"total":0`, `"field":"oom_killed","count":3`, `"Pod"`)
}

func TestARegistrysPortIsNotATag(t *testing.T) {
	has(t, hubAndSpokes(t).Ask(`{"from":"resource","aggregate":{"group_by":"image_tag"}}`), `"rows":[{"image_tag":"latest","count":3}]`)
}

func TestAHubsManifestIsHiddenWithTheClusterItDeploysTo(t *testing.T) {
	f := hubAndSpokes(t)
	const all = `{"from":"manifest","filter":"group=argoproj.io,kind=Application","expand":"object"}`
	has(t, f.Ask(all), `"cluster":"eu","managed_from":"hub"`, "EU.example.com")
	f.Configure(tenant.Settings{Policies: `forbid (principal, action, resource) when { resource.cluster == "eu" };`})
	has(t, f.Ask(all), `"total":1,`, `"name":"cart"`, "!EU.example.com")
	has(t, f.Get("manifest", "web", ""), "not_found")
}

func TestManifestsNeedOneGroupAndKind(t *testing.T) {
	f := hubAndSpokes(t)
	for where, want := range map[string]string{
		`{"group":"argoproj.io","kind":"Application"}`:                                    `"total":3`,
		`{"group":"argoproj.io","any_of":[{"kind":"Application"},{"kind":"Secret"}]}`:     `"total":3`,
		`{"group":"argoproj.io"}`:                                                         "invalid_query",
		`{"group":"argoproj.io","any_of":[{"kind":"Application"},{"name":"web"}]}`:        "invalid_query",
		`{"group":"argoproj.io","kind":"Application","any_of":[{"kind":{"prefix":"A"}}]}`: "invalid_operator",
		`{"group":"argoproj.io","kind":["Application","Secret"]}`:                         "invalid_operator",
		`"group=argoproj.io,kind!=Secret"`:                                                "invalid_operator",
	} {
		has(t, f.Ask(`{"from":"manifest","where":`+where+`}`), want)
	}
	has(t, f.Get("manifest", "cart", ""), `"repoURL"`)
	f.Restart(catalog.Options{})
	has(t, f.Get("manifest", "cart", ""), "unknown_root")
}

func TestFetchTakesWhatAnAlertGives(t *testing.T) {
	of := func(kind, namespace, name string, pods ...string) snapshot.Workload {
		w := deployment(namespace, name, snapshot.Healthy)
		w.Kind = kind
		for _, pod := range pods {
			w.Pods = append(w.Pods, snapshot.Pod{Name: pod})
		}
		return w
	}
	long := strings.Repeat("long-", 12) + "name"
	keyed := of("Deployment", "shop", "pay-eu")
	keyed.Service, keyed.Labels = "pay", map[string]string{"app": "billing"}
	broken := of("StatefulSet", "shop", "db")
	broken.Status = snapshot.Degraded
	eu := cluster("eu", "prod", of("Deployment", "shop", "web", "web-7d9f8b6c5-x7k2p", "oddly-named"), of("Deployment", "ops", "web"),
		of("Deployment", "shop", "web-v2"), keyed, broken, of("Deployment", "ops", "db"), of("CronJob", "ops", "report"),
		of("DaemonSet", "ops", "agent"), of("Deployment", "ops", long))
	f := catalogtest.New(t, eu)
	for id, want := range map[string]string{
		"deployment/web": "deployment/web", "deploy/web": "deployment/web", "Deployments.apps/web": "deployment/web", "web": "deployment/web",
		"pay": "deployment/pay", "pay-eu": "deployment/pay", "billing": "deployment/pay", "sts/db": "statefulset/db", "ops/db": "deployment/db",
		"web-7d9f8b6c5-x7k2p": "deployment/web", "pod/web-55c8d7f9b-zzzzz": "deployment/web", "web-v2-55c8d7f9b-abcde": "deployment/web-v2",
		"db-12": "statefulset/db", "report-29345678-q4w2z": "cronjob/report", "shop/pay-eu-55c8d7f9b-q4w2z": "deployment/pay",
		"agent-q4w2z": "daemonset/agent", long[:58] + "q4w2z": "deployment/" + long,
		"db": "ambiguous_id", "web-gateway-admin": "not_found", "agent-proxy": "not_found", "sts/web": "not_found", "deploy/web-7d9f8b6c5-x7k2p": "not_found",
	} {
		if got := read(t, f.Get("resource", id, "")); got.ID+string(got.Error.Code) != want {
			t.Errorf("%s gave %s%s, want %s", id, got.ID, got.Error.Code, want)
		}
	}
	has(t, f.Get("resource", "db", ""), `"candidates":[{"id":"deployment/db","status":"Healthy"},{"id":"statefulset/db","status":"Degraded"}]`)
	has(t, f.Get("resource", "wbe-v2", ""), `"did_you_mean":["web-v2"]`, `"coverage"`)
	has(t, f.Get("resource", "web", ""), `"instance_count":2`, `"namespace":"ops"`, `"namespace":"shop"`)
	has(t, f.Get("resource", "ops/web", ""), `!"namespace":"shop"`)
	has(t, f.Get("resource", strings.Repeat("x", query.MaxIDBytes), ""), "not_found")
	has(t, f.Get("resource", strings.Repeat("x", query.MaxIDBytes+1), ""), "limit_exceeded")

	eu.Workloads[0].Pods = nil
	f.Push(eu)
	has(t, f.Get("resource", "web-7d9f8b6c5-x7k2p", ""), `"pod":{"name":"web-7d9f8b6c5-x7k2p","cluster":"eu","namespace":"shop","gone":true}`)
}

func TestCoverageNamesWhatAnAnswerLacks(t *testing.T) {
	live, silent, dumped, down := cluster("live", ""), cluster("silent", "", deployment("shop", "web", snapshot.Healthy)), cluster("dumped", ""), cluster("down", "")
	dumped.About.Static, down.About.Failure = true, "the login has expired"
	live.About.Gaps = []snapshot.Gap{{Kind: "Node", Cause: "forbidden"}}
	f := catalogtest.New(t, live, silent, dumped, down)
	f.Now = f.Now.Add(view.StaleAfter)
	has(t, f.Ask(`{"from":"resource"}`), `"clusters":3`, `"missing":[{"cluster":"down","cause":"the login has expired"}],"missing_total":1`, "!stale")

	f.Now = f.Now.Add(time.Second)
	live.ObservedAt = f.Now
	f.Push(live)
	has(t, f.Ask(`{"from":"resource"}`), `"ready":"2/2","stale":true`, `"stale":[{"cluster":"silent","as_of":"2026-03-01T12:00:00Z"}],"stale_total":1`)
	has(t, f.Ask(`{"from":"node"}`), `"gaps":[{"cluster":"live","kinds":["Node"],"cause":"forbidden"}]`)
	has(t, f.Ask(`{"from":"event"}`), "!gaps")
	has(t, f.Ask(`{"from":"cluster","filter":"name in (down,live)","select":"nodes"}`), `"status":"missing","cause":"the login has expired","nodes":null`, `"degraded":0,"nodes":null`)
}

func TestAFleetThatIsAllDownStillFitsAReply(t *testing.T) {
	f := catalogtest.New(t)
	for i := range 60 {
		s := cluster(fmt.Sprint(strings.Repeat("c", 200), i), "", deployment("shop", "web", snapshot.Healthy))
		s.About.Gaps = []snapshot.Gap{{Kind: "Pod", Cause: strings.Repeat("x ", 200)}}
		if i%2 == 0 {
			s.About.Failure = strings.Repeat("界", 100)
		}
		f.Push(s)
	}
	f.Now = f.Now.Add(time.Hour)
	for _, text := range []string{f.Ask(`{"from":"resource"}`), f.Get("resource", "web", "")} {
		if c := read(t, text).Coverage; len(text) > query.ReplyBytes || c.MissingTotal != 30 || c.StaleTotal != 30 || c.GapsTotal != 30 || len(c.Missing) == 0 {
			t.Errorf("%d bytes: %s", len(text), text)
		}
	}
}

func TestRelativeTimesOnDumpsCountBackFromTheDump(t *testing.T) {
	s := cluster("old", "")
	s.About.Static = true
	s.Events = []snapshot.Event{{ID: "e", Kind: "Pod", Name: "p", Type: "Warning", Count: 1, Last: s.ObservedAt.Add(-time.Minute)}}
	f := catalogtest.New(t, s)
	f.Now = f.Now.AddDate(0, 1, 0)
	has(t, f.Ask(`{"from":"event","filter":"time>-1h"}`), `"total":1`, `"code":"dump_clock"`)
}

func TestAStoreThatFailsAtAnyReadGivesUnavailableAndLeavesNoTrace(t *testing.T) {
	f := hubAndSpokes(t)
	questions := []func() string{
		func() string { return f.Ask(`{"from":"resource","select":"sync_status","expand":"pods,events"}`) },
		func() string { return f.Ask(`{"from":"cluster"}`) },
	}
	for _, root := range roots.All()[:1] {
		for _, detail := range root.Details {
			questions = append(questions, func() string { return f.Get(root.Name, "web", detail.Name) })
		}
	}
	for _, question := range questions {
		want := question()
		for failAt := int64(1); ; failAt++ {
			f.Restart(catalog.Options{Logger: slog.New(slog.DiscardHandler)})
			var reads atomic.Int64
			f.Meter.FailBefore(func(storetest.Call) error {
				if reads.Add(1) == failAt {
					return errors.Join(store.ErrUnavailable, errors.New("a backend's words"))
				}
				return nil
			})
			got := question()
			if f.Meter.FailBefore(nil); reads.Load() < failAt {
				break
			}
			has(t, got, `{"error":{"code":"unavailable"`, "!backend")
			if again := question(); again != want {
				t.Fatalf("after read %d failed:\n got %s\nwant %s", failAt, again, want)
			}
		}
	}
}

func TestTheAuditLogNamesWhateverDoesNotExist(t *testing.T) {
	f := catalogtest.New(t, twoClusters()...)
	f.Restart(catalog.Options{Audit: true})
	f.Get("resource", "web", "metrics")
	f.Ask(`{"from":"resource","expand":"pods,traces"}`)
	f.Ask(`{"from":"resource","since":"1h"}`)
	f.Ask(`{"from":"resource","where":{"name":{"like":"w"}}}`)
	_, cause := query.DecodeFetch([]byte(`{"pod":"web"}`))
	gone, hangUp := context.WithCancel(t.Context())
	has(t, catalogtest.Wire(nil, f.Refuse(gone, f.Caller, catalog.FetchTool, nil, cause)), "invalid_query")
	hangUp()
	_, _ = f.Describe(gone, f.Caller, "node")
	has(t, f.Ask(`{"from":"audit"}`), `"total":6`, "detail:metrics", "expand:traces", "argument:since", "operator:like", "argument:pod")
}

func TestCallsAreLimitedAndAudited(t *testing.T) {
	f := hubAndSpokes(t)
	f.Restart(catalog.Options{Audit: true, RatePerMinute: 3})
	f.Ask(`{"from":"resource","where":{"restarts":1}}`)
	f.Ask(`{"from":"resource","where":{"environment":"production"}}`)
	f.Ask(`{"from":"widgets"}`)
	has(t, f.Ask(`{"from":"node"}`), `"code":"rate_limited"`, `"retry_after_seconds":60`)
	f.Now = f.Now.Add(time.Minute)
	has(t, f.Ask(`{"from":"audit"}`), `"total":3`, "field:restarts", "environment=production", "root:widgets", `"untrusted_content":true`)

	f.Caller.Narrow.Tools = []string{catalog.FetchTool}
	has(t, f.Ask(`{"from":"node"}`), `"code":"forbidden"`)
}

type logsFunc func(pod, container string, previous bool) string

func (l logsFunc) Tail(_ context.Context, _, _, pod, container string, previous bool) (string, error) {
	return l(pod, container, previous), nil
}

func TestLogsAreOfTheFailingContainerMaskedAndBounded(t *testing.T) {
	w := deployment("shop", "web", snapshot.Degraded)
	w.Pods = []snapshot.Pod{{Name: "web-a"}, {Name: "web-b", Restarts: 3}}
	w.Issues = []snapshot.ContainerIssue{{Container: "proxy", Pod: "web-b", Reason: "Error", Active: true}}
	f := catalogtest.New(t, cluster("eu", "prod", w))
	has(t, f.Get("resource", "web", "logs"), "--live-logs", `!"current"`)

	f.Restart(catalog.Options{Logs: logsFunc(func(pod, container string, previous bool) string {
		return strings.Repeat(strings.Repeat("界", 500)+"\r\n", 100) +
			"-----BEGIN RSA PRIVATE KEY-----\nc2VjcmV0LWtleQ\n-----END RSA PRIVATE KEY-----\npassword=hunter2\n" + fmt.Sprintln(pod, container, previous)
	})})
	got := f.Get("resource", "web", "logs")
	has(t, got, `"untrusted_content":true`, `"web-b proxy false"]`, `"web-b proxy true"]`, `"earlier_lines_cut":true`, "!hunter2", "!c2VjcmV0")
	if len(got) > query.ReplyBytes {
		t.Errorf("the reply has %d bytes", len(got))
	}
}

func TestASpecNeverHoldsADigest(t *testing.T) {
	w := deployment("shop", "web", snapshot.Healthy)
	w.Template.Containers[0].Env = []snapshot.Setting{{Name: "URL", Digest: "d1935t"}, {Name: "DEBUG", Value: "true"}}
	w.Template.Containers[0].Args = []snapshot.Setting{{Name: "--peer", Digest: "d1935t"}}
	has(t, catalogtest.New(t, cluster("eu", "", w)).Get("resource", "web", "spec"), `{"name":"URL","value":"[redacted]"},{"name":"DEBUG","value":"true"}`, "!d1935t")
}

func TestTheTenantsAliasesReplaceWhatClustersClaim(t *testing.T) {
	f := hubAndSpokes(t)
	f.Push(parse(t, collector.Options{Cluster: "lab", Aliases: []string{"moon", "https://eu.example.com"}}, webInShop))
	has(t, f.Ask(`{"from":"gitops","filter":"cluster=lab"}`), `"name":"lost"`)
	f.Configure(tenant.Settings{Aliases: tenant.Aliases{"eu": {"https://eu.example.com"}}})
	has(t, f.Ask(`{"from":"gitops","filter":"cluster=lab"}`), `"total":0`)
	has(t, f.Ask(`{"from":"gitops","filter":"cluster=eu"}`), `"name":"web"`)
}

func TestASharedApplicationNamesNoHiddenWorkload(t *testing.T) {
	const deployment = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: shop, labels: {team: %s}}, spec: {template: {spec: {containers: [{name: app, image: i}]}}}}
`
	const failing = `---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: shop, labels: {team: orders}}
spec: {destination: {name: in-cluster, namespace: shop}}
status:
  sync: {status: OutOfSync}
  operationState: {phase: Failed, message: 'Deployment.apps "%s" is invalid'}
  resources: [{group: apps, kind: Deployment, namespace: shop, name: web}, {group: apps, kind: Deployment, namespace: shop, name: ledger}]
`
	objects := fmt.Sprintf(deployment+deployment+failing+failing, "web", "orders", "ledger", "money", "one", "ledger", "two", "web")
	f := catalogtest.New(t, parse(t, collector.Options{Cluster: "eu", Manifests: true}, objects))
	questions := []string{
		`{"from":"gitops","select":"message"}`, `{"from":"gitops","search":"invalid","select":"message"}`, `{"from":"object","filter":"kind=Application","select":"message"}`,
		`{"from":"problem"}`, `{"from":"incident"}`, `{"from":"manifest","filter":"group=argoproj.io,kind=Application","expand":"object"}`,
	}
	for _, question := range questions {
		has(t, f.Ask(question), "ledger")
	}
	f.Configure(tenant.Settings{Policies: `forbid (principal, action, resource) unless { resource.team == "orders" };`})
	for _, question := range questions {
		has(t, f.Ask(question), "two", "!ledger")
	}
	has(t, f.Ask(questions[0]), `\"web\" is invalid`)
	has(t, f.Ask(`{"from":"gitops","filter":"message~ledger"}`), `"total":0`)
}

func TestAnApplicationsEventNamesNoHiddenWorkload(t *testing.T) {
	const event = `---
{apiVersion: v1, kind: Event, metadata: {name: %[3]s, namespace: shop}, type: Warning, reason: Failed, message: '%[4]s',
  involvedObject: {apiVersion: %[1]s, kind: %[2]s, namespace: shop, name: %[3]s}}
`
	objects := `
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: orders}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: ledger, namespace: shop, labels: {team: money}}, spec: {template: {spec: {containers: [{name: app, image: i}]}}}}
` + fmt.Sprintf(event, "argoproj.io/v1alpha1", "Application", "one", `Deployment.apps "ledger" is invalid`) +
		fmt.Sprintf(event, "kustomize.toolkit.fluxcd.io/v1", "Kustomization", "two", "Deployment/shop/ledger dry-run failed") +
		fmt.Sprintf(event, "helm.toolkit.fluxcd.io/v2", "HelmRelease", "three", "cannot patch ledger with kind Deployment") +
		fmt.Sprintf(event, "v1", "Service", "four", "no address is free")
	f := catalogtest.New(t, parse(t, collector.Options{Cluster: "eu"}, objects))
	const search = `{"from":"event","search":"ledger"}`
	has(t, f.Ask(search), `"total":3`)
	f.Configure(tenant.Settings{Policies: `forbid (principal, action, resource) unless { resource.team == "orders" };`})
	has(t, f.Ask(`{"from":"event"}`), `"total":4`, "no address is free", "!ledger")
	has(t, f.Ask(`{"from":"event","aggregate":{"group_by":"message"}}`), "no address is free", "!ledger")
	has(t, f.Ask(search), `"total":0`)
}

func TestChangeSaysWhenAKindWentFromADump(t *testing.T) {
	const (
		service = "---\n{apiVersion: v1, kind: Service, metadata: {name: %s, namespace: shop}}\n"
		cronJob = "---\n{apiVersion: batch/v1, kind: CronJob, metadata: {name: %s, namespace: shop}}\n"
	)
	for _, object := range []string{service, cronJob} {
		f := catalogtest.New(t)
		push := func(names ...string) {
			objects := webInShop
			for _, name := range names {
				objects += fmt.Sprintf(object, name)
			}
			f.Now = f.Now.Add(time.Hour)
			s := parse(t, collector.Options{Cluster: "eu"}, objects)
			s.ObservedAt = f.Now
			f.Push(s)
		}
		const deleted = `{"from":"change","filter":"field=deleted"}`
		push("cart", "pay")
		push("cart")
		has(t, f.Ask(deleted), `"total":1`, "!deletions_unknown")
		push()
		has(t, f.Ask(deleted), `"total":1`, "deletions_unknown")
		push()
		has(t, f.Ask(deleted), "deletions_unknown")
		has(t, f.Ask(`{"from":"change","filter":"time>-30m"}`), "!deletions_unknown")
	}
}
