package roots_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector/demo"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

func demoFleet(t *testing.T) *catalogtest.Fleet {
	t.Helper()
	snapshots, err := demo.Snapshots(catalogtest.Start)
	if err != nil {
		t.Fatal(err)
	}
	return catalogtest.New(t, snapshots...)
}

func TestTheBundleHasEverySectionThatItsCallerMayRead(t *testing.T) {
	f := demoFleet(t)
	sections := decoded[map[string]json.RawMessage](t, f.Get("resource", "checkout", "health"))
	for section, part := range map[string]string{
		"summary":  "checkout is Degraded in prod-eu (OOMKilled: container app, limit 256Mi); Healthy in prod-us, staging",
		"identity": `"heading":"OOMKilled"`, "clusters": `"baseline":{"status":"Healthy","count":2`, "container_issues": `"restarts":27`,
		"events": `{"untrusted_content":true,"items":[{"reason":"BackOff"`, "rollout": `"state":"updated_but_unavailable"`, "right_sizing": `"verdict":"under_provisioned"`,
		"no_network_policy": "true", "gitops": `"sync_status":"OutOfSync"`, "helm": "null", "drift": `"subject":"app/memory_limit","baseline":"512Mi"`,
		"connected_risk": "[]", "changes": `checkout:3.9.0","before_trouble":"3m"`, "logs": "--context prod-eu -n shop -c app --previous", "coverage": `"clusters":3`,
	} {
		replyHas(t, string(sections[section]), part)
	}
	replyHas(t, f.Get("entity", "checkout", "health"), `"trouble":{`, `"memory_limit":"256Mi"`, `"before_trouble":"3m"`)
	replyHas(t, f.Get("resource", "payments", "health"), `"helm":{"name":"payments","chart_name"`, `"status":"failed","in":"staging"`, `"recovered":true`)
	replyHas(t, f.Get("resource", "cart", "health"), `"gitops_elsewhere":[{"sync_status":"OutOfSync","in":"prod-us"}]`)
	replyHas(t, f.Get("resource", "notifications", "health"), `"reason":"MissingKey","missing_keys":["api-token"],"in":["staging"]`)

	f.Caller.Narrow.Roots = []string{"resource"}
	replyHas(t, f.Get("resource", "checkout", "health"), "OOMKilled", `!"events"`, `!"gitops`, `!"helm`, `!"changes"`, "!before the trouble", "!runbook_section")
	replyHas(t, f.Get("resource", "notifications", "health"), "!connected_risk", "!MissingKey")
	f.Caller.Narrow.Roots = nil
	f.Configure(tenant.Settings{Policies: forbidRoots("change")})
	replyHas(t, f.Get("entity", "checkout", "health"), `"trouble":{`, "!before_trouble")
}

func TestTheBundleSetsChangesAgainstTheStartOfTheTrouble(t *testing.T) {
	w := running("shop/web", "CrashLoopBackOff")
	w.Since = catalogtest.Start.Add(-time.Hour)
	change := func(offset time.Duration, field snapshot.Field, to string) snapshot.Change {
		return w.Change(w.Since.Add(offset), field, "", "", to)
	}
	s := clusterRunning("eu", "prod", w)
	namesake := change(-time.Minute, snapshot.ImageField, "namesake")
	namesake.Namespace = "other"
	s.Changes = []snapshot.Change{
		change(-30*time.Hour, snapshot.ImageField, "old"), change(-10*time.Minute, snapshot.ImageField, "release"),
		change(-time.Minute, snapshot.ReplicasField, "scaling"), change(10*time.Minute, snapshot.ConfigField, "remedy"), namesake,
	}
	reply := catalogtest.New(t, s).Get("resource", "web", "health")
	got := decoded[struct{ Changes []struct{ To string } }](t, reply).Changes
	if fmt.Sprint(got) != "[{release} {scaling} {remedy} {old}]" {
		t.Errorf("changes are %v", got)
	}
	replyHas(t, reply, "image changed 10m before the trouble", `"to":"remedy","after_trouble":true`)
}

func TestAPodsNameChoosesTheFocus(t *testing.T) {
	well, ill := running("shop/web", ""), running("shop/web", "Error")
	well.Pods = []snapshot.Pod{{Name: "web-7d9f8-x2x2x"}}
	f := catalogtest.New(t, clusterRunning("eu", "prod", ill), clusterRunning("us", "prod", well))
	replyHas(t, f.Get("resource", "web-7d9f8-x2x2x", "health"), `"status":"Degraded","summary"`, `"pod":{"name":"web-7d9f8-x2x2x"`, `"focus":{"cluster":"us"`, "logs web-7d9f8-x2x2x")
}

func TestASilentClusterIsNotTakenForHealthy(t *testing.T) {
	f := catalogtest.New(t, clusterRunning("eu", "prod", running("shop/web", "")))
	f.Now = f.Now.Add(time.Hour)
	f.Push(clusterRunning("us", "prod", running("shop/web", "")))
	replyHas(t, f.Get("resource", "web", "health"), "no recent report from eu", `"count":1,"in":["us"]`, `"stale":true`)
}

func TestNamesStayTextInLogLinksAndCommands(t *testing.T) {
	w := running("a b&c/web", "Error")
	w.Pods = []snapshot.Pod{{Name: "p'; reboot #{to}"}}
	w.Template.Containers = []snapshot.Container{{Name: "$(id)"}}
	s := clusterRunning("eu", "prod", w)
	s.About.LogLinks = []snapshot.LogLink{
		{Name: "good", Template: "https://logs.example.com/{namespace}?q={pod}&from={from}&to={to_ms}"}, {Name: "bad", Template: "javascript:{pod}"},
	}
	f := catalogtest.New(t, s)
	for _, detail := range []string{"health", "logs"} {
		replyHas(t, f.Get("resource", "web", detail), "!javascript", `kubectl logs 'p'\\''; reboot #{to}' --context eu -n 'a b&c' -c '$(id)'`,
			"/a%20b%26c?q=p%27%3B%20reboot%20%23%7Bto%7D&from=2026-03-01T11%3A00%3A00Z&to=1772366400000")
	}
}

func TestABundleThatIsCutNamesCallsThatReturnTheRest(t *testing.T) {
	f := catalogtest.New(t)
	for i := range 40 {
		w := webWith("shop", fmt.Sprint("web:", i))
		w.Status, w.Reason, w.Message = snapshot.Degraded, fmt.Sprint("Reason", i), "it failed"
		f.Push(clusterRunning(fmt.Sprint("c", i), "prod", w))
	}
	reply := f.Get("resource", "web", "health")
	more := decoded[struct{ More map[string]json.RawMessage }](t, reply).More
	for section, last := range map[string]string{"clusters": "Reason39", "container_issues": "it failed", "drift": "web:39", "events": `"rows"`, "changes": `"rows"`} {
		if fetch := decoded[query.Fetch](t, string(more[section])); fetch.Root != "" {
			replyHas(t, catalogtest.Wire(f.Fetch(context.Background(), f.Caller, fetch)), last)
		} else {
			replyHas(t, f.Ask(string(more[section])), last)
		}
	}
	f.Restart(catalog.Options{})
	if again := f.Get("resource", "web", "health"); again != reply || len(reply) > query.ReplyBytes {
		t.Errorf("%d bytes, and then\n%s\n%s", len(reply), reply, again)
	}
}
