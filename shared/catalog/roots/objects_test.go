package roots_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/dump"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func ago(d time.Duration) string { return catalogtest.Start.Add(-d).Format(time.RFC3339) }

// app is a Deployment in namespace shop and its one pod. Its fields hold YAML in flow style.
type app struct {
	name, image, node, team string
	annotations, container  string
	// fault is a key of faults, and began how long ago it did.
	fault string
	began time.Duration
}

var faults = map[string]string{
	"oom":    `state: {waiting: {reason: CrashLoopBackOff}}, restartCount: 4, lastState: {terminated: {reason: OOMKilled, exitCode: 137}}`,
	"pull":   `state: {waiting: {reason: ImagePullBackOff, message: not found}}`,
	"pulled": `state: {waiting: {reason: ErrImagePull, message: not found}}`,
}

func (a app) String() string {
	container := fmt.Sprintf(`{name: app, image: %q, %s}`, cmp.Or(a.image, "r.example.com/"+a.name+":1"), a.container)
	since, ready, isReady := ago(cmp.Or(a.began, 20*time.Minute)), 0, "False"
	status := fmt.Sprintf(`phase: Running, containerStatuses: [{name: app, %s}]`, faults[a.fault])
	switch a.fault {
	case "":
		ready, isReady, status = 1, "True", `phase: Running, containerStatuses: [{name: app, ready: true, state: {running: {}}}]`
	}
	return a.deployment(container, ready) + a.pod(container, cmp.Or(a.node, "n1"),
		fmt.Sprintf(`%s, conditions: [{type: Ready, status: %q, lastTransitionTime: %q}]`, status, isReady, since))
}

func (a app) deployment(container string, ready int) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s, namespace: shop, uid: %[1]s, labels: {team: %[2]s}, annotations: {%[3]s}},
 spec: {replicas: 1, selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [%[4]s]}}},
 status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: %[5]d, availableReplicas: %[5]d}}
---
{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: %[1]s-7d9f8, namespace: shop, ownerReferences: [{kind: Deployment, name: %[1]s, controller: true}]}}
---
`, a.name, cmp.Or(a.team, "shop"), a.annotations, container, ready)
}

func (a app) pod(container, node, status string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %[1]s-7d9f8-x2x2x, namespace: shop, labels: {app: %[1]s}, creationTimestamp: %[2]q,
 ownerReferences: [{kind: ReplicaSet, name: %[1]s-7d9f8, controller: true}]}, spec: {nodeName: %[3]q, containers: [%[4]s]}, status: {%[5]s}}`,
		a.name, ago(24*time.Hour), node, container, status)
}

// object is of namespace shop.
func object(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: shop}, %s}`, apiVersion, kind, name, rest)
}

func node(name, ready string, since time.Duration) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s}, status: {conditions: [{type: Ready, status: %q, lastTransitionTime: %q}]}}`, name, ready, ago(since))
}

// collected puts objects through the collector, beside a node and one of each kind whose absence is to be noticed.
func collected(t *testing.T, cluster, environment string, objects ...any) *snapshot.Snapshot {
	t.Helper()
	documents := []string{
		node("n1", "True", 0), object("v1", "ConfigMap", "settings", `data: {LEVEL: info}`), object("v1", "Secret", "keys", `data: {a: YQ==}`),
		object("v1", "Service", "outside", `spec: {type: ExternalName, externalName: example.com}`),
	}
	for _, o := range objects {
		documents = append(documents, fmt.Sprint(o))
	}
	options := collector.Options{Cluster: cluster, Environment: environment, DigestKey: []byte("shared")}
	snap, _, err := dump.Parse(cluster+".yaml", []byte("---\n"+strings.Join(documents, "\n---\n")), options)
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

func decoded[T any](t testing.TB, reply string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(reply), &value); err != nil || strings.HasPrefix(reply, `{"error"`) {
		t.Fatalf("%v in %s", err, reply)
	}
	return value
}
