package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/shared/query"
)

func TestExitCodeGatesAPipeline(t *testing.T) {
	u := newUser(t)
	u.run("query resource --exit-code"+shop, exit.Rows).says("deployment/cart").omits("rollcall:")
	u.run("query resource --exit-code --aggregate count -o csv"+shop, exit.Rows)
	u.run("query resource status=Degraded --exit-code"+shop, exit.OK)
	u.run("query resource status=Degraded --exit-code --aggregate count"+shop, exit.OK).says(`"count":0`)
	u.run("query resource status=Degraded --exit-code --aggregate sum:replicas"+shop, exit.OK)

	u.write("kubeconfig", "contexts: [{name: down, context: {cluster: absent}}, {name: gone, context: {cluster: absent}}]")
	u.run("query resource status=Degraded --all-contexts -o table"+shop, exit.OK).says("Missing: down, gone")
	u.run("query resource status=Degraded --exit-code --all-contexts"+shop, exit.Failure).says("lacks 2 missing or stale clusters")
	u.run("query resource --exit-code --all-contexts"+shop, exit.Rows)
}

func TestAggregatesNameTheirField(t *testing.T) {
	u := newUser(t)
	u.run("query resource --group-by cluster --aggregate sum:replicas -o table"+shop, 0).says("CLUSTER REPLICAS eu 2").omits("SUM")
	u.run("query resource --group-by cluster --aggregate max:image_tag -o csv"+shop, 0).says("cluster,max_image_tag eu,1.0")
	u.run("query resource --aggregate sum:replicas --aggregate max:replicas"+shop, exit.Usage).says("one aggregate")
}

func TestCSVHoldsEveryInstanceOfEveryPage(t *testing.T) {
	u := newUser(t)
	var dump strings.Builder
	const deployment = "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: n%d}}\n"
	for i := range query.MaxLimit + 20 {
		fmt.Fprintf(&dump, deployment, fmt.Sprint("app", max(i, 14)), i)
	}
	u.write("many.yaml", dump.String())
	if got := strings.Count(u.run("query resource -o csv --dump eu=~/many.yaml", 0).stdout, "\n"); got != query.MaxLimit+21 {
		t.Errorf("%d lines, want a heading and %d", got, query.MaxLimit+20)
	}
	u.run("fetch resource cart -o csv"+shop, exit.Usage).says("only get and query")
}

func TestOtherFormats(t *testing.T) {
	u := newUser(t)
	u.run("query resource -o wide"+shop, 0).says("IMAGES", "registry.example.com/cart:1.0")
	u.run("fetch resource cart -o yaml"+shop, 0).says("id: deployment/cart")
	u.run("fetch resource kart -o yaml"+shop, exit.Failure).says("code: not_found")
}

func TestHintsAndErrorsLeadSomewhere(t *testing.T) {
	u := newUser(t)
	u.run("query resource environment=prod"+shop, 0).says("--environment")
	u.run("query scorecard --search cart -o table"+shop, exit.Failure).says(`{"entity":{"contains"`)
	u.run("query scorecard --order-by env"+shop, exit.Failure).omits("did_you_mean")
}

func TestGetPods(t *testing.T) {
	u := newUser(t)
	var dump strings.Builder
	for i, labels := range []string{"app: a, track: canary", "app: a", "app: b"} {
		fmt.Fprintf(&dump, "---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d, namespace: n%[1]d, labels: {%s}}, spec: {nodeName: node-1}, status: {phase: Running}}\n", i, labels)
	}
	u.write("pods.yaml", dump.String())
	const pods = " --dump eu=~/pods.yaml --dump us=~/pods.yaml"
	for flags, want := range map[string]string{
		"pods --cluster eu":                         "p0 p1 p2",
		"po -n n1":                                  "p1 p1",
		"pods -n n1 -A --cluster us":                "p0 p1 p2",
		"pod/p2":                                    "p2 p2",
		"pods p0 --cluster eu p2":                   "p0 p2",
		"pods --cluster eu -l app=a":                "p0 p1",
		"pods --cluster eu -l !track":               "p1 p2",
		"pods --cluster eu -l track!=canary,app!=b": "p1",
		"pods --cluster eu -l 'app in (b,c)'":       "p2",
	} {
		var reply struct{ Rows []podRow }
		err := json.Unmarshal([]byte(u.run("get "+flags+pods, 0).stdout), &reply)
		var names []string
		for _, pod := range reply.Rows {
			names = append(names, pod.Name)
		}
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("get %s: %q, %v; want %q", flags, got, err, want)
		}
	}
	u.run("get pods -o table"+pods, 0).says("CLUSTER NAMESPACE NAME READY STATUS RESTARTS eu n0 p0").omits("node-1")
	u.run("get pods -o wide"+pods, 0).says("node-1")
	u.run("get pods p9"+pods, exit.Failure).says("not_found")
	u.run("get pods -l a==="+pods, exit.Usage)
}

func TestGetTakesKubectlsSpellings(t *testing.T) {
	u := newUser(t)
	u.write("objects.yaml", `---
{apiVersion: v1, kind: Service, metadata: {name: cart, namespace: shop, labels: {tier: web}}}
---
{apiVersion: v1, kind: Service, metadata: {name: till, namespace: shop}}
---
{apiVersion: v1, kind: Node, metadata: {name: node-1}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: cart-v2, namespace: shop, labels: {rollcall/service: cart}}}`)
	const objects = " -o table --dump eu=~/objects.yaml"
	u.run("get svc -l tier=web"+objects, 0).says("CLUSTER NAMESPACE NAME STATUS eu shop cart Healthy").omits("till", "Hint")
	u.run("get deployments.apps/cart-v2"+objects, 0).says("eu shop cart-v2")
	u.run("get deploy -o table"+shop, 0).says("NAME STATUS READY eu shop cart Healthy 2/2")
	u.run("get nodes -n shop"+objects, 0).says("eu node-1")
	u.run("get services til"+objects, exit.Failure).says("Did you mean till?")
	u.run("get services -n other"+objects, 0).says("No rows.")
	u.run("get servces"+objects, exit.Failure).says("unknown_root")
}

func TestAtTakesATimeAgoAndAGapIsNoSuccess(t *testing.T) {
	u := newUser(t)
	u.run("query resource --at now"+shop, exit.OK).says("deployment/cart")
	u.run("query resource --at -2h --exit-code"+shop, exit.Failure).says("its history starts at").omits("deployment/cart")
	u.run("fetch resource cart --at -2h"+shop, exit.Failure).says("not_found", "its history starts at")
}
