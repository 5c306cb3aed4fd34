package local

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// freshness is the promise for a change in a live cluster.
const freshness = 10 * time.Second

func checkCurrentContext(t *testing.T, l laptop, truth fleet.Truth) {
	reply := rig.Decode[listing[struct{ Count int }]](t, rig.Run(t, l.command("query", "resource", "--aggregate", "count")))
	if reply.Coverage.Clusters != 1 || reply.Rows[0].Count != truth.Workloads[fleet.EU] {
		t.Errorf("with no source the answer is %+v, want the %d workloads of %s", reply, truth.Workloads[fleet.EU], fleet.EU)
	}
	if report := rig.Run(t, l.command("doctor")); !rig.Decode[struct{ OK bool }](t, report).OK {
		t.Errorf("doctor finds fault with an administrator's context: %s", report)
	}
}

func checkClusterDown(t *testing.T, l laptop, down *kube.Cluster) {
	down.Stop()
	reply := rig.Decode[listing[struct{}]](t, rig.Run(t, l.command("query", "resource", "--context", fleet.Staging, "--context", down.Name)))
	if missing := reply.Coverage.Missing; reply.Total == 0 || len(missing) != 1 || missing[0].Cluster != down.Name || missing[0].Cause == "" {
		t.Errorf("the answer has %d rows and the coverage %+v, want %s missing with a cause", reply.Total, reply.Coverage, down.Name)
	}
	for _, command := range []string{"query resource", "doctor"} {
		result := rig.Try(t, l.command(append(strings.Fields(command), "--context", down.Name, "-o", "table")...))
		if result.Code != 1 || !strings.Contains(result.Stdout, down.Name) {
			t.Errorf("%s with only a cluster that is down gives %+v", command, result)
		}
	}
}

const (
	goodImage = "registry.example.com/shop/gift-cards:1.0.0"
	badImage  = "registry.example.com/shop/gift-cards:1.1.0"

	giftCards = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: gift-cards, namespace: shop, uid: deployment}
spec:
  replicas: 1
  selector: {matchLabels: {app: gift-cards}}
  template:
    metadata: {labels: {app: gift-cards}}
    spec: {containers: [{name: app, image: "` + goodImage + `"}]}
status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: gift-cards-7d9c
  namespace: shop
  uid: replicaset
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: gift-cards, uid: deployment, controller: true}]
spec:
  selector: {matchLabels: {app: gift-cards}}
  template:
    metadata: {labels: {app: gift-cards}}
    spec: {containers: [{name: app, image: "` + goodImage + `"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: gift-cards-7d9c-x2x2x
  namespace: shop
  labels: {app: gift-cards}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: gift-cards-7d9c, uid: replicaset, controller: true}]
spec: {containers: [{name: app, image: "` + goodImage + `"}]}
status:
  phase: Running
  conditions: [{type: Ready, status: "True"}]
  containerStatuses: [{name: app, image: "` + goodImage + `", imageID: "", ready: true, restartCount: 0, state: {running: {}}}]
`
	newImage = `{"containers":[{"name":"app","image":"` + badImage + `"}]}`
	crashing = `{"status":{"conditions":[{"type":"Ready","status":"False","lastTransitionTime":%[1]q}],"containerStatuses":[{
		"name":"app","image":"` + badImage + `","imageID":"","ready":false,"restartCount":4,
		"state":{"waiting":{"reason":"CrashLoopBackOff"}},"lastState":{"terminated":{"exitCode":1,"reason":"Error","finishedAt":%[1]q}}}]}}`
)

// checkBadRelease follows a workload from its creation, through an image that crashes, to its deletion.
func checkBadRelease(t *testing.T, s served, cluster *kube.Cluster) {
	shows := func(want int, filter string) {
		t.Helper()
		rig.Eventually(t, freshness, func() error {
			reply := s.query(t, `{"from":"resource","filter":"name=gift-cards,`+filter+`"}`)
			if rig.Decode[listing[struct{}]](t, reply).Total != want {
				return fmt.Errorf("%q gives %s", filter, reply)
			}
			return nil
		})
	}
	deployment, pod := kube.Path("apps/v1", "Deployment", "shop", "gift-cards"), kube.Path("v1", "Pod", "shop", "gift-cards-7d9c-x2x2x")

	cluster.Create(t, giftCards)
	shows(1, "status=Healthy")

	cluster.Patch(t, deployment, `{"spec":{"template":{"spec":`+newImage+`}}}`)
	shows(1, "image_tag=1.1.0")

	cluster.Patch(t, pod+"/status", fmt.Sprintf(crashing, time.Now().UTC().Format(time.RFC3339)))
	cluster.Patch(t, deployment+"/status", `{"status":{"observedGeneration":2,"readyReplicas":0,"availableReplicas":0}}`)
	shows(1, "status=Degraded")

	text := answers(t, s.mcp(), healthCall("gift-cards"))[0]
	bundle := rig.Decode[struct {
		Summary string
		Changes json.RawMessage
	}](t, text)
	if !strings.Contains(bundle.Summary, "CrashLoopBackOff") || !strings.Contains(string(bundle.Changes), "1.0.0") || !strings.Contains(string(bundle.Changes), "1.1.0") {
		t.Errorf("the bundle lacks the failure or the change before it: %s", text)
	}

	cluster.Delete(t, pod)
	cluster.Delete(t, kube.Path("apps/v1", "ReplicaSet", "shop", "gift-cards-7d9c"))
	cluster.Delete(t, deployment)
	shows(0, "")
}
