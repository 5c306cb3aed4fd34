package catalog_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/proposal"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/proposals"
)

func twoClusters() []*snapshot.Snapshot {
	return []*snapshot.Snapshot{
		cluster("eu", "prod", deployment("shop", "web", snapshot.Degraded), deployment("shop", "cart", snapshot.Healthy)),
		cluster("us", "prod", deployment("shop", "web", snapshot.Healthy)),
	}
}

func mark(f *catalogtest.Fleet, name, id string) string {
	return catalogtest.Wire(f.Mark(context.Background(), f.Caller, query.Mark{Name: name, ID: id}))
}

func TestRowNumbersAreThoseOfThePersonsLatestListing(t *testing.T) {
	f := catalogtest.New(t, twoClusters()...)
	has(t, f.Get("resource", "#1", ""), "not_found")
	f.Ask(`{"from":"resource","remember":true}`)
	f.Ask(`{"from":"resource","order_by":"name"}`)

	f.Caller.Agent = true
	f.Ask(`{"from":"resource","order_by":"name","remember":true}`)
	has(t, f.Get("resource", "#2", ""), `{"resolved":{"from":"#2","id":"deployment/cart"},"id":"deployment/cart"`)
	for id, want := range map[string]string{"#3": "not_found", "#0": "not_found", "#x": "invalid_value"} {
		has(t, f.Get("resource", id, ""), want)
	}
	has(t, f.Get("node", "#1", ""), `"did_you_mean":["resource"]`)

	f.Restart(catalog.Options{SourceSet: "others", WriteListings: true})
	has(t, f.Get("resource", "#2", ""), "other sources")
	f.Ask(`{"from":"resource","order_by":"name"}`)
	has(t, f.Get("resource", "#2", ""), `"id":"deployment/web","listing":"agent"`)
	f.Ask(`{"from":"resource","aggregate":"count"}`)
	has(t, f.Get("resource", "#1", ""), "not_found")
}

func TestMarksAreAddedButNeverReplaced(t *testing.T) {
	f, ctx := catalogtest.New(t, twoClusters()...), context.Background()
	f.Caller.Agent = true
	has(t, mark(f, "Culprit", "cart"), `"name":"culprit","root":"resource","id":"deployment/cart"`)
	has(t, mark(f, "culprit", "web"), `"code":"conflict"`)
	has(t, mark(f, "a b", "web"), "invalid_value")
	has(t, mark(f, "other", "nothing"), "not_found")
	has(t, catalogtest.Wire(f.Unmark(ctx, f.Caller, "culprit")), "forbidden")
	has(t, catalogtest.Wire(f.Marks(ctx, f.Caller)), `"total":1`)
	has(t, f.Get("resource", "@culprit", ""), `"name":"cart"`)
	has(t, f.Ask(`{"from":"resource","filter":"id=@culprit"}`), `"name":"cart"`, `"total":1`)
	for _, facet := range []string{"name", "workload"} {
		has(t, f.Ask(`{"from":"resource","filter":"`+facet+`=@culprit"}`), `"name":"cart"`, `"total":1`)
	}
	has(t, f.Ask(`{"from":"image","filter":"service=@culprit"}`), `"workload":"cart"`, `!"workload":"web"`)
	has(t, f.Get("entity", "@culprit", ""), `"resolved":{"from":"@culprit"`, `"name":"cart"`)
	has(t, f.Get("resource", "@culprt", ""), `"did_you_mean":["@culprit"]`)

	has(t, catalogtest.Wire(f.Mark(ctx, f.Caller, query.Mark{Name: "there", ID: "web", Cluster: "us"})), `"cluster":"us"`)
	has(t, f.Get("resource", "@there", ""), `{"from":"@there","id":"deployment/web","cluster":"us"}`, `!"cluster":"eu"`)

	person := f.Caller
	f.Caller.Narrow.Clusters = []string{"us"}
	has(t, f.Get("resource", "@culprit", "")+f.Get("node", "@culprit", "")+catalogtest.Wire(f.Marks(ctx, f.Caller)), "not_found", "!cart")
	f.Caller = person
	f.Caller.Person = "someone else"
	has(t, f.Get("resource", "@culprit", ""), "not_found")
	f.Caller.Scopes = []auth.Scope{auth.OperationsRead}
	has(t, mark(f, "mine", "web"), "forbidden")

	person.Agent = false
	has(t, catalogtest.Wire(f.Unmark(ctx, person, "@culprit")), `"removed":"culprit"`)
	has(t, catalogtest.Wire(f.Marks(ctx, person)), `"total":1`, "!culprit")
}

func TestConcurrentMarksLoseNothing(t *testing.T) {
	f := catalogtest.New(t, twoClusters()...)
	replies := make([]string, 2*(catalog.MaxMarks-1))
	var writers sync.WaitGroup
	for i := range replies {
		writers.Go(func() { replies[i] = mark(f, fmt.Sprint("m", i/2), "web") })
	}
	writers.Wait()
	if refused := strings.Count(strings.Join(replies, ""), "conflict"); refused != len(replies)/2 {
		t.Errorf("%d of %d writers were refused, want one of each pair", refused, len(replies))
	}
	has(t, mark(f, "last", "web"), "!error")
	has(t, mark(f, "over", "web"), "limit_exceeded")
	has(t, catalogtest.Wire(f.Marks(context.Background(), f.Caller)), fmt.Sprintf(`"total":%d`, catalog.MaxMarks))
}

func propose(f *catalogtest.Fleet, id, patch string) string {
	return catalogtest.Wire(f.Propose(context.Background(), f.Caller, json.RawMessage(`{"id":"`+id+`","reason":"it runs out of memory","patch":`+patch+`}`)))
}

func containerPatch(container string) string {
	return `{"spec":{"template":{"spec":{"containers":[` + container + `]}}}}`
}

var moreMemory = containerPatch(`{"name":"app","resources":{"limits":{"memory":"0.5Gi"}}}`)

func TestAProposalFollowsItsWorkload(t *testing.T) {
	fleet := twoClusters()
	f := catalogtest.New(t, fleet...)
	made := propose(f, "web", moreMemory)
	has(t, made, `"status":"open"`, `"person":"`+f.Caller.Person+`"`, `"untrusted_content":true`,
		`"diff":[{"path":"spec.template.spec.containers[app].resources.limits.memory","from":"128Mi","to":"512Mi"}]`,
		`kubectl --context=eu --namespace=shop patch deployment/web --type=strategic`, "--context=us")
	if again := f.Get("proposal", read(t, made).ID, ""); again != made {
		t.Errorf("fetched %s\n   made %s", again, made)
	}
	eu, us := &fleet[0].Workloads[0], &fleet[1].Workloads[0]
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() { eu.Replicas = new(9) }, "[open]"},
		{func() { eu.Template.Containers[0].Resources.MemoryLimit = 512 << 20 }, "[partly_applied]"},
		{func() { us.Template.Containers[0].Image = "a/web:2" }, "[outdated]"},
		{func() { us.Template.Containers[0].Resources.MemoryLimit = 512 << 20 }, "[applied]"},
		{func() { fleet[1].Workloads = nil }, "[outdated]"},
	} {
		step.change()
		f.Push(fleet...)
		if got := read(t, f.Ask(`{"from":"proposal"}`)).columnOf("status"); got != step.want {
			t.Errorf("status = %s, want %s", got, step.want)
		}
	}
	f.Caller.Narrow.Clusters = []string{"eu"}
	has(t, f.Ask(`{"from":"proposal"}`), `"total":0`)
}

func TestAProposalPointsToTheRepositoryWhereGitOpsDeploys(t *testing.T) {
	has(t, propose(hubAndSpokes(t), "web", `"spec:\r\n  replicas: 5\r\n"`),
		`"cluster":"eu","namespace":"shop","name":"web","status":"open","apply":{"tool":"argocd","application":"web","repository":"https://git.example.com/shop.git","path":"apps/web"`,
		"--context=hub", "!--context=eu")
}

func TestTheCommandOfAProposalKeepsThePatchAsText(t *testing.T) {
	patch := `{"metadata":{"annotations":{"note":"it's $(echo x) ` + "`echo y`" + `; \"z\""}}}`
	var made struct {
		Instances []struct{ Apply struct{ Command string } }
	}
	if err := json.Unmarshal([]byte(propose(catalogtest.New(t, twoClusters()...), "cart", patch)), &made); err != nil {
		t.Fatal(err)
	}
	last, err := exec.CommandContext(t.Context(), "sh", "-c", `kubectl() { shift 6; printf %s "$*"; }; `+made.Instances[0].Apply.Command).Output()
	if err != nil || string(last) != patch {
		t.Errorf("the shell passed %s, %v", last, err)
	}
}

func TestTheDiffShowsItemsThatHoldNoValue(t *testing.T) {
	has(t, propose(catalogtest.New(t, twoClusters()...), "cart",
		`{"spec":{"template":{"spec":{"imagePullSecrets":[{"name":"pull"}],"volumes":[{"name":"tmp","emptyDir":{}}],`+
			`"containers":[{"name":"app","args":["--tls-key","/tls/key"],"env":[{"name":"EMPTY"}],"securityContext":{}}]}}}}`),
		`imagePullSecrets[pull].name","to":"pull"`, `volumes[tmp].emptyDir","to":"{}"`, `env[EMPTY].name","to":"EMPTY"`, "!].securityContext")
}

func TestAVariableCannotGetBothAValueAndASource(t *testing.T) {
	fleet := twoClusters()
	fleet[0].Workloads[1].Template.Containers[0].Env = []snapshot.Setting{{Name: "A", Value: "1"}, {Name: "B", From: "ConfigMap/c/b"}}
	f := catalogtest.New(t, fleet...)
	const source = `"valueFrom":{"secretKeyRef":{"name":"s","key":"a"}}`
	for variable, want := range map[string]string{
		`"name":"A",` + source:                    `add \"value\":null`,
		`"name":"B","value":"2"`:                  `add \"valueFrom\":null`,
		`"name":"A","value":null,` + source:       `"status":"open"`,
		`"name":"B","value":"2","valueFrom":null`: `"status":"open"`,
		`"name":"B",` + source:                    `"status":"open"`,
	} {
		has(t, propose(f, "cart", containerPatch(`{"name":"app","env":[{`+variable+`}]}`)), want)
	}
}

func TestABadPatchStoresNothing(t *testing.T) {
	f := catalogtest.New(t, twoClusters()...)
	note := func(bytes int) string {
		const frame = `{"metadata":{"annotations":{"a":""}}}`
		return strings.Replace(frame, `""`, `"`+strings.Repeat("x ", bytes)[:bytes-len(frame)]+`"`, 1)
	}
	labels := func(n int) string {
		all := map[string]string{}
		for i := range n {
			all[fmt.Sprint("k", i)] = "v"
		}
		return `{"metadata":{"labels":` + string(query.Marshal(all)) + `}}`
	}
	for patch, want := range map[string]string{
		`{"spec":{"replica":3}}`:                          `unknown field \"spec.replica\"`,
		`{"spec":{"Replicas":3}}`:                         "unknown field",
		`{"spec":{"replicas":"three"}}`:                   "does not fit a Deployment",
		`{"spec":{"replicas":-1}}`:                        "negative",
		`{"spec":{"replicas":2}}`:                         "change nothing",
		`{"spec":null}`:                                   "cannot be changed",
		`{"spec":{"selector":{"matchLabels":{"a":"b"}}}}`: "cannot be changed",
		`{"metadata":{"name":"cart"}}`:                    "metadata.name",
		`[{"op":"replace"}]`:                              "strategic merge patch",
		`"a: [b"`:                                         "neither JSON nor YAML",
		containerPatch(`{"name":"ap","image":"x"}`):       `"message":"in eu it has no such container`,
		containerPatch(`{"image":"x"}`):                   "needs a name",
		containerPatch(`{"name":"app","image":"A B"}`):    "not an image",
		containerPatch(`{"name":"app","resources":{"limits":{"memory":"lots"}}}`):        "does not fit",
		containerPatch(`{"name":"app","resources":{"limits":{"memory":"1e999999999"}}}`): "too large",
		containerPatch(`{"name":"app","resources":{"limits":{"memory":"32Mi"}}}`):        "above its limit",
		containerPatch(`{"name":"app","env":[{"name":"DB_PASSWORD","value":"x"}]}`):      "looks like a secret",
		containerPatch(`{"name":"app","args":["--password","hunter2"]}`):                 "looks like a secret",
		`{"metadata":{"annotations":{"db-password":"hunter2"}}}`:                         "looks like a secret",
		containerPatch(`{"name":"other","resources":{}}`):                                "no such container",
		containerPatch(`{"name":"app"}`):                                                 "change nothing",
		containerPatch(`{"name":"app","imagePullPolicy":"always"}`):                      `"did_you_mean":["Always"]`,
		`{"spec":{"template":{"metadata":{"labels":null}}}}`:                             "cannot be removed",
		`{"apiVersion":"v1","spec":{"replicas":3}}`:                                      "apps/v1",
		note(proposal.MaxPatchBytes + 1):                                                 "limit_exceeded",
		labels(proposal.MaxChanges + 1):                                                  "limit_exceeded",
	} {
		has(t, propose(f, "web", patch), `{"error":`, want)
	}
	has(t, f.Ask(`{"from":"proposal"}`), `"total":0`)
	has(t, propose(f, "web", note(proposal.MaxPatchBytes))+propose(f, "web", labels(proposal.MaxChanges)), "!error")
	for range proposals.MaxKept - 2 {
		propose(f, "cart", moreMemory)
	}
	has(t, f.Ask(`{"from":"proposal","limit":1}`), fmt.Sprintf(`"total":%d`, proposals.MaxKept))
	has(t, propose(f, "cart", moreMemory), "limit_exceeded")
}
