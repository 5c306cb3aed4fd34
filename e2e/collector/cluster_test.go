// Package collector_test runs the collector and its chart against a real API server.
package collector_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const patience = time.Minute

// TestOnAnAPIServer shares one server, which is slow to start. Each case has a namespace of its own.
func TestOnAnAPIServer(t *testing.T) {
	t.Parallel()
	c := kube.Start(t, "test")[0]
	for _, test := range []struct {
		name string
		run  func(*testing.T, *kube.Cluster)
	}{
		{"the chart's account is refused every write", testChartRefusesWrites},
		{"the chart's pod passes the restricted standard", testChartPodIsRestricted},
		{"changes are followed", testChanges},
		{"a custom resource comes and goes", testCustomResource},
		{"an unknown kind is found, judged and forbidden", testUnknownKind},
		{"a wildcard opens no logs, and no Secrets where they are turned off", testWildcard},
		{"a permission is taken away", testPermissionTakenAway},
		{"limited to namespaces", testNamespaces},
		{"a developer's login", testConfinedLogin},
		{"logs", testLogs},
		{"usage", testUsage},
		{"node totals agree with kubectl", testNodeTotalsAgreeWithKubectl},
		{"pod security agrees with admission", testPodSecurityAgreesWithAdmission},
		{"the server restarts, and watches expire", testRestart},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, c) })
	}
}

func options(kubeconfig string, namespaces ...string) live.Options {
	return live.Options{
		Options:    collector.Options{Cluster: "test", Environment: "prod", Namespaces: namespaces},
		Kubeconfig: kubeconfig, Pace: 50 * time.Millisecond,
	}
}

func watch(t *testing.T, options live.Options) *live.Watcher {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	w := live.Watch(ctx, options)
	t.Cleanup(func() { cancel(); <-w.Done() })
	<-w.Ready()
	return w
}

// createService makes a namespace with a healthy Deployment of one pod, called "web-1-a".
func createService(t *testing.T, c *kube.Cluster, namespace string) {
	t.Helper()
	c.Create(t, strings.ReplaceAll(`
{apiVersion: v1, kind: Namespace, metadata: {name: NS, labels: {environment: staging}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: NS}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: NS, uid: NS-deployment}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "web:1"}]}}
status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  {name: web-1, namespace: NS, uid: NS-replicaset, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: NS-deployment, controller: true}]}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "web:1"}]}}
status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  {name: web-1-a, namespace: NS, labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, uid: NS-replicaset, controller: true}]}
spec: {nodeName: NS-node, containers: [{name: app, image: "web:1"}]}
status:
  phase: Running
  conditions: [{type: Ready, status: "True"}]
  containerStatuses: [{name: app, image: "web:1", imageID: "", ready: true, restartCount: 0, state: {running: {}}}]
`, "NS", namespace))
}

func runOutOfMemory(t *testing.T, c *kube.Cluster, namespace string) {
	t.Helper()
	c.Patch(t, kube.Path("v1", "Pod", namespace, "web-1-a")+"/status", fmt.Sprintf(`{"status":{
		"conditions":[{"type":"Ready","status":"False"}],
		"containerStatuses":[{"name":"app","image":"web:1","imageID":"","ready":false,"restartCount":4,
			"state":{"waiting":{"reason":"CrashLoopBackOff"}},
			"lastState":{"terminated":{"reason":"OOMKilled","exitCode":137,"finishedAt":%q}}}]}}`, time.Now().UTC().Format(time.RFC3339)))
	c.Patch(t, kube.Path("apps/v1", "Deployment", namespace, "web")+"/status", `{"status":{"readyReplicas":0,"availableReplicas":0}}`)
}

func deleteService(t *testing.T, c *kube.Cluster, namespace string) {
	t.Helper()
	c.Delete(t, kube.Path("v1", "Pod", namespace, "web-1-a"))
	c.Delete(t, kube.Path("apps/v1", "ReplicaSet", namespace, "web-1"))
	c.Delete(t, kube.Path("apps/v1", "Deployment", namespace, "web"))
}

// describe sums up what a snapshot says of one namespace, and its gaps.
func describe(snap *snapshot.Snapshot, namespace string) string {
	if snap.About.Failure != "" {
		cause, _, _ := strings.Cut(snap.About.Failure, ":")
		return cause
	}
	var facts []string
	for _, workload := range snap.Workloads {
		if workload.Namespace == namespace {
			facts = append(facts, strings.TrimSpace(fmt.Sprint(workload.Name, " ", workload.Status, " ", workload.Reason)))
		}
	}
	for _, application := range snap.GitOps {
		if application.Namespace == namespace {
			facts = append(facts, application.Kind+" "+application.Name)
		}
	}
	for _, gap := range snap.About.Gaps {
		if len(gap.Except) > 0 {
			facts = append(facts, "only "+strings.Join(gap.Except, "+"))
		} else {
			facts = append(facts, "no "+gap.Kind)
		}
	}
	slices.Sort(facts)
	return strings.Join(facts, ", ")
}

func await(t *testing.T, w *live.Watcher, namespace, want string) {
	t.Helper()
	rig.Eventually(t, patience, func() error {
		if got := describe(w.Snapshot(time.Now()), namespace); got != want {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return nil
	})
}

// failures are what Check finds wrong.
func failures(t *testing.T, options live.Options) string {
	t.Helper()
	var details []string
	for _, finding := range live.Check(t.Context(), options) {
		if !finding.OK {
			details = append(details, finding.Detail)
		}
	}
	return strings.Join(details, "; ")
}
