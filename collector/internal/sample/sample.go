// Package sample writes small Kubernetes objects as YAML, for the collector's tests.
//
// Objects are in the namespace shop. A time is written as an age, such as <-5m>.
package sample

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/dump"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Now is the moment that samples are judged at.
var Now = time.Date(2026, 5, 4, 12, 0, 0, 0, time.UTC)

var age = regexp.MustCompile(`<-\w+>`)

// Dated replaces each age with its time.
func Dated(text string) string {
	return age.ReplaceAllStringFunc(text, func(match string) string {
		offset, err := time.ParseDuration(strings.Trim(match, "<>"))
		if err != nil {
			panic(err)
		}
		return Now.Add(offset).Format(time.RFC3339)
	})
}

// Snapshot reads documents as a dump that was taken at Now.
func Snapshot(t testing.TB, options collector.Options, documents ...string) *snapshot.Snapshot {
	t.Helper()
	clock := "{kind: ServiceAccount, metadata: {name: default, namespace: clock, creationTimestamp: <-0s>}}\n---\n"
	snap, _, err := dump.Parse("sample.yaml", []byte(Dated(clock+strings.Join(documents, "\n---\n"))), options)
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

// Object is any object. Its metadata begins with its name, and its fields follow the metadata.
func Object(kind, metadata, fields string) string {
	return fmt.Sprintf("{kind: %s, metadata: {namespace: shop, name: %s}, %s}", kind, metadata, fields)
}

// None is an empty list, which says that a kind was read.
func None(kind string) string { return "{kind: " + kind + "List, items: []}" }

// Containers is the plainest pod spec's one field.
const Containers = "containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]"

// Template is a pod template with the label app: web.
func Template(podSpec string) string {
	return "template: {metadata: {labels: {app: web}}, spec: {" + podSpec + "}}"
}

// Controller is a workload named web, with the plainest template.
func Controller(kind, spec, status string) string {
	return Object(kind, "web", "spec: {"+Template(Containers)+", "+spec+"}, status: {"+status+"}")
}

// AllReady is the status of a controller whose three replicas are all well.
const AllReady = "observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3"

// Deployment is a healthy Deployment named web.
func Deployment(podSpec string) string {
	return Object("Deployment", "web", "spec: {replicas: 3, "+Template(podSpec)+"}, status: {"+AllReady+"}")
}

// OwnedBy is the metadata that names an owner, given as Kind/name.
func OwnedBy(owner string) string {
	kind, name, _ := strings.Cut(owner, "/")
	return fmt.Sprintf("ownerReferences: [{kind: %s, name: %s, controller: true}]", kind, name)
}

// Pod is a pod with the label app: web that was made a day ago. Its owner may be empty.
func Pod(name, owner, spec, status string) string {
	return Object("Pod", name+", creationTimestamp: <-24h>, labels: {app: web}, "+OwnedBy(owner), "spec: {"+spec+"}, status: {"+status+"}")
}

// Running is the status of a running pod whose container app has the given status.
func Running(ready bool, container string) string {
	return fmt.Sprintf("phase: Running, conditions: [{type: Ready, status: %t, lastTransitionTime: <-30m>}], "+
		"containerStatuses: [{name: app, ready: %[1]t, %s}]", ready, container)
}

// Event is a warning about an object, given as Kind/name.
func Event(about, reason, message, fields string) string {
	kind, name, _ := strings.Cut(about, "/")
	return Object("Event", name+"."+reason,
		fmt.Sprintf("involvedObject: {kind: %s, name: %s}, type: Warning, reason: %s, message: %q, lastTimestamp: <-1m>, %s", kind, name, reason, message, fields))
}
