package roots_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rollcall/rollcall/collector/repository"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

const shopFiles = `
-- CODEOWNERS --
* @acme/shop
-- catalog-info.yaml --
apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: checkout
  annotations: {rollcall/tier: 1, rollcall/runbook: docs/oncall.md}
spec: {type: service, owner: payments, system: store, dependsOn: [tax, resource:bank]}
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata: {name: tax, annotations: {backstage.io/kubernetes-id: vat}}
spec: {owner: finance, dependsOn: [resource:redis]}
---
apiVersion: backstage.io/v1alpha1
kind: Component
metadata: {name: web, tags: [tier-1]}
spec: {owner: front, dependsOn: [checkout]}
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata: {name: payments}
spec: {profile: {email: payments@example.com}}
-- bad/catalog-info.yaml --
kind: Component
-- docs/oncall.md --
# On call
Checkout takes the orders.
## Out of memory
Raise the limit to 512Mi.
## Error budget
Spend it on releases.
`

func describedIn(t testing.TB, name, archive string) *snapshot.Snapshot {
	t.Helper()
	files := fstest.MapFS{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		files[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	snap, _, err := repository.LoadFS(files, repository.Options{Remote: "git@github.com:acme/" + name + ".git", Now: catalogtest.Start})
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

// running is a Deployment "namespace/name" with labels "key=value". A reason makes it Degraded.
func running(where, reason string, labels ...string) snapshot.Workload {
	namespace, name, _ := strings.Cut(where, "/")
	w := snapshot.Workload{Kind: "Deployment", Name: name, Service: name, Replicas: new(2), Labels: map[string]string{}}
	w.Namespace, w.Status, w.Reason = namespace, snapshot.Healthy, reason
	if reason != "" {
		w.Status = snapshot.Degraded
	}
	for _, label := range labels {
		key, value, _ := strings.Cut(label, "=")
		w.Labels[key] = value
	}
	return w
}

func clusterRunning(name, environment string, workloads ...snapshot.Workload) *snapshot.Snapshot {
	for i := range workloads {
		workloads[i].Environment = environment
	}
	return &snapshot.Snapshot{
		Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: name}, ObservedAt: catalogtest.Start,
		About: snapshot.About{Environment: environment}, Workloads: workloads,
	}
}

func shopFleet(t *testing.T) *catalogtest.Fleet {
	t.Helper()
	return catalogtest.New(t, describedIn(t, "shop", shopFiles),
		clusterRunning("eu-prod", "prod", running("shop/checkout", "OOMKilled", "team=labelled"), running("shop/web", ""),
			running("shop/vat-api", "", "backstage.io/kubernetes-id=vat"), running("shop/redis", "Unschedulable", "team=data")),
		clusterRunning("eu-test", "test", running("shop/checkout", ""), running("shop/web", "Error")))
}

// replyHas checks a reply for each part, or for its absence if the part starts with "!".
func replyHas(t *testing.T, reply string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(reply, part) == absent {
			t.Errorf("holds %s is %v in\n%s", part, absent, reply)
		}
	}
}

func TestEntityHealthSaysWhomToCall(t *testing.T) {
	f := shopFleet(t)
	health := f.Get("entity", "checkout", "health")
	replyHas(t, health,
		`"summary":"checkout (tier-1, owned by payments) is Degraded (OOMKilled) in 1 of 2 clusters: eu-prod; failing dependencies: redis (eu-prod)."`,
		`"owner":"payments","tier":"tier-1","runbook":"docs/oncall.md"`, `"contact":{"email":"payments@example.com"}`,
		`"runbook_section":{"id":"shop/docs/oncall.md#out-of-memory","untrusted_content":true,"heading":"Out of memory","excerpt":"Raise the limit to 512Mi."}`,
		`"descriptor":"shop/catalog-info.yaml","owner":"descriptor spec.owner"`,
		`{"cluster":"eu-test","namespace":"shop","environment":"test","status":"Healthy"`,
		`"failing_dependencies":[{"id":"redis","owner":"data","via":"tax","status":"Degraded","reason":"Unschedulable","clusters":["eu-prod"]}]`,
		`"dependencies_of_unknown_state":["resource:bank"]`, `"dependents":[{"id":"web","owner":"front","tier":"tier-1"`, "!labelled")
	for _, id := range []string{"Component:default/Checkout", "default/checkout", "deploy/checkout", "component/checkout"} {
		replyHas(t, f.Get("entity", id, "health"), health)
	}
	replyHas(t, f.Get("entity", "vat-api-7d9c6b5f4-x2x4z", "health"), `"id":"tax"`, `"joined_by":"kubernetes-id"`)
	replyHas(t, f.Get("entity", "payments", "health"), "group:payments has 1 failing of 1 part.")
	replyHas(t, f.Get("entity", "chekout", "health"), `"not_found"`, `"did_you_mean":["checkout"]`)
	inTest := catalogtest.Wire(f.Fetch(t.Context(), f.Caller, query.Fetch{Root: "entity", ID: "checkout", Detail: "health", Environment: "test"}))
	replyHas(t, inTest, "is Healthy in eu-test", "!eu-prod", "!runbook_section")
}

func TestEntityTermsHoldOnOneInstance(t *testing.T) {
	f := shopFleet(t)
	for _, tier := range []string{`1`, `"tier-1"`, `["T1"]`} {
		replyHas(t, f.Ask(`{"from":"entity","where":{"tier":`+tier+`,"status":"Degraded","environment":"prod"}}`),
			`"id":"checkout"`, `"owner":"payments"`, `"total":1`, "!unknown_value")
	}
	replyHas(t, f.Ask(`{"from":"entity","where":{"kind":"group","name":"payments"}}`), `[{"id":"group:payments","name":"payments","kind":"Group"}]`)
	replyHas(t, f.Ask(`{"from":"entity","where":{"depends_on":"component:default/checkout"}}`), `"id":"web"`, `"total":1`)
	replyHas(t, f.Ask(`{"from":"resource","where":{"owner":"group:default/Payments","tier":1}}`), `"id":"deployment/checkout"`, `"total":1`)
}

func TestEntityAggregatesCountEntitiesAndNotInstances(t *testing.T) {
	f := shopFleet(t)
	replyHas(t, f.Ask(`{"from":"entity","where":{"tier":1},"aggregate":{"op":"count"}}`), `[{"count":2}]`)
	replyHas(t, f.Ask(`{"from":"entity","where":{"tier":1},"aggregate":{"op":"count","group_by":["cluster"]}}`),
		`[{"cluster":"eu-prod","count":2},{"cluster":"eu-test","count":2}]`)
}

func TestEntitiesAreInferredFromLabels(t *testing.T) {
	f := catalogtest.New(t, clusterRunning("eu", "prod",
		running("a/redis", "", "team=a", "squad=red"), running("b/redis", "", "team=b"), running("c/redis", "", "team=b")))
	replyHas(t, f.Get("entity", "redis", "health"), `"inferred":true`, `"owner":"b","tier":null,"runbook":null`, `"sources":{"owner":"label team"}`,
		"disagree on the owner: b (2), a (1)", "some instances have another owner")
	replyHas(t, catalogtest.Wire(f.Fetch(t.Context(), f.Caller, query.Fetch{Root: "entity", ID: "redis", Detail: "health", Namespace: "a"})), "redis (owned by a)")
	replyHas(t, f.Get("entity", "a/redis", "health"), "redis (owned by a)")
	f.Configure(tenant.Settings{Labels: tenant.Labels{Owner: "squad"}})
	replyHas(t, f.Get("entity", "redis", "health"), `"owner":"red"`, `"sources":{"owner":"label squad"}`)
}

func TestAWorkloadsLabelOutranksItsNamespacesAnnotation(t *testing.T) {
	w := running("shop/cart", "", "team=orders")
	w.NamespaceAnnotations = map[string]string{"rollcall/owner": "platform", "rollcall/tier": "2"}
	replyHas(t, catalogtest.New(t, clusterRunning("eu", "prod", w)).Get("entity", "cart", "health"),
		`"owner":"orders","tier":"tier-2"`, `"sources":{"owner":"label team","tier":"namespace annotation rollcall/tier"}`)
}

func TestEachScopeKeepsItsOwnData(t *testing.T) {
	f := shopFleet(t)
	everything := func() string {
		replies := []string{f.Get("entity", "checkout", "health"), f.Get("entity", "tax", ""), f.Get("entity", "vat-apy", ""), f.Get("repository", "shop", "")}
		for _, root := range []string{"resource", "entity", "scorecard", "repository", "doc"} {
			replies = append(replies, f.Ask(`{"from":"`+root+`","limit":500}`), catalogtest.Wire(f.Describe(t.Context(), f.Caller, root)))
		}
		return strings.Join(append(replies, f.Ask(`{"from":"resource","select":["owner","tier"]}`)), "\n")
	}
	clusters, descriptors, documents := []string{"eu-prod", "eu-test", "OOMKilled", "vat-api", "Degraded"}, []string{"finance", "tier-1"}, []string{"512Mi"}
	without := func(lists ...[]string) (parts []string) {
		for _, list := range lists {
			for _, part := range list {
				parts = append(parts, "!"+part)
			}
		}
		return parts
	}
	replyHas(t, everything(), append(append(clusters, descriptors...), "limit to 512Mi")...)

	f.Caller.Scopes = []auth.Scope{auth.CatalogRead}
	replyHas(t, f.Get("entity", "checkout", "health"), `"owner":"payments","tier":"tier-1"`, `"score":null`, "no_cluster_data", "!instances")
	replyHas(t, strings.ReplaceAll(everything(), `"status":"Degraded"}}`, ""), without(clusters, documents)...) // less describe's example
	f.Caller.Scopes = []auth.Scope{auth.OperationsRead}
	replyHas(t, everything(), append(without([]string{"finance", "payments"}, documents), "labelled")...)
	f.Caller.Scopes = []auth.Scope{auth.RepositoriesRead}
	replyHas(t, everything(), without(clusters, descriptors)...)

	f.Caller = auth.Operator(tenant.DefaultID)
	f.Caller.Narrow.Roots = []string{"entity"}
	replyHas(t, f.Get("entity", "checkout", "health"), "eu-prod", "!runbook_section", "!scorecard")
	f.Caller.Narrow = auth.Narrowing{Clusters: []string{"eu-test"}}
	replyHas(t, everything(), "eu-test", "no_descriptors", "!eu-prod", "!OOMKilled", "!redis")
}

func TestAPolicyOnResourceHidesInstancesFromEntities(t *testing.T) {
	f := shopFleet(t)
	f.Configure(tenant.Settings{Policies: `forbid (principal, action, resource in Root::"resource") when { resource.environment == "prod" };`})
	replyHas(t, f.Get("entity", "checkout", "health")+f.Ask(`{"from":"scorecard","limit":500}`), `"owner":"payments"`, "eu-test", "!eu-prod", "!OOMKilled")
}

func TestEntityHealthFitsAtAnySize(t *testing.T) {
	long := strings.Repeat("x", 50)
	var archive, needs strings.Builder
	var workloads []snapshot.Workload
	for i := range 60 {
		fmt.Fprintf(&archive, "---\napiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: %s%d}\nspec: {owner: %[1]s, dependsOn: [hub]}\n", long, i)
		fmt.Fprintf(&needs, "%s%d,", long, i)
		workloads = append(workloads, running(fmt.Sprintf("shop/%s%d", long, i), "OOMKilled"))
	}
	f := catalogtest.New(t, describedIn(t, "shop", "-- catalog-info.yaml --\napiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: hub}\n"+
		"spec: {owner: core, dependsOn: ["+needs.String()+"]}\n"+archive.String()), clusterRunning("first", "prod", workloads...))
	for i := range 100 {
		f.Push(clusterRunning(fmt.Sprintf("cluster-%d", i), "prod", running("shop/hub", map[int]string{77: "OOMKilled"}[i])))
	}
	health := f.Get("entity", "hub", "health")
	replyHas(t, health, `"owner":"core"`, `"instances":[{"cluster":"cluster-77"`, `"clusters":{"Degraded":["cluster-77"],"Healthy":[`, "failing_dependencies_omitted")
	var reply struct{ More json.RawMessage }
	if err := json.Unmarshal([]byte(health), &reply); err != nil || len(health) > 7000 {
		t.Fatalf("%d bytes, %v", len(health), err)
	}
	replyHas(t, f.Ask(string(reply.More)), "cluster-99", "!instances_omitted")
}
