package collector_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// TestRecordsAtTheirBounds holds the table in docs/redaction.md.
func TestRecordsAtTheirBounds(t *testing.T) {
	numbered := func(n int, format string) (items []string) {
		for i := range n {
			items = append(items, strings.ReplaceAll(format, "#", fmt.Sprint(i)))
		}
		return items
	}
	list := func(n int, format string) string { return strings.Join(numbered(n, format), ", ") }
	web := sample.Deployment(sample.Containers)
	reader := sample.Deployment("containers: [{name: app, envFrom: [{configMapRef: {name: c}}]}]")
	config := func(n int) []string {
		return []string{reader, sample.Object("ConfigMap", "c", "data: {"+list(n, "k#: v")+"}")}
	}
	for name, c := range map[string]struct {
		bound     int
		documents func(n int) []string
		count     func(*snapshot.Snapshot) int
	}{
		"pods": {30, func(n int) []string {
			return append(numbered(n, sample.Pod("p#", "Deployment/web", sample.Containers, "phase: Running")), web)
		}, func(s *snapshot.Snapshot) int { return len(s.Workloads[0].Pods) }},
		"ReplicaSets": {10, func(n int) []string {
			return append(numbered(n, sample.Object("ReplicaSet", "r#, "+sample.OwnedBy("Deployment/web"), "spec: {replicas: 1}")), web)
		}, func(s *snapshot.Snapshot) int { return len(s.Workloads[0].Owners) }},
		"container issues": {10, func(n int) []string {
			statuses := list(n, "{name: c#, state: {waiting: {reason: ErrImagePull}}}")
			return []string{web, sample.Pod("p", "Deployment/web", sample.Containers, "phase: Pending, containerStatuses: ["+statuses+"]")}
		}, func(s *snapshot.Snapshot) int { return len(s.Workloads[0].Issues) }},
		"readers of an object": {200, func(n int) []string {
			return append(numbered(n, strings.Replace(reader, "name: web", "name: web#", 1)), config(1)[1])
		}, func(s *snapshot.Snapshot) int { return len(s.Connected[0].UsedBy) }},
		"network policies": {10, func(n int) []string {
			return append(numbered(n, sample.Object("NetworkPolicy", "n#", "spec: {podSelector: {}}")), web)
		}, func(s *snapshot.Snapshot) int { return len(s.Workloads[0].Network.Policies) }},
		"connected objects": {100, func(n int) []string {
			return []string{sample.Deployment("containers: [{name: app, envFrom: [" + list(n, "{secretRef: {name: s#}}") + "]}]")}
		}, func(s *snapshot.Snapshot) int { return len(s.Workloads[0].Links) }},
		"configuration keys": {500, config, func(s *snapshot.Snapshot) int { return len(s.Workloads[0].Config) }},
		"key names":          {200, config, func(s *snapshot.Snapshot) int { return len(s.Connected[0].Keys) }},
		"labels": {64, func(n int) []string {
			return []string{sample.Object("Node", "n, labels: {"+list(n, "l#: v")+"}", "")}
		}, func(s *snapshot.Snapshot) int { return len(s.Nodes[0].Labels) }},
		"bytes of a message": {600, func(n int) []string {
			return []string{sample.Event("Pod/p", "Failed", strings.Repeat("x", n), "")}
		}, func(s *snapshot.Snapshot) int { return len(s.Events[0].Message) }},
	} {
		for _, n := range []int{c.bound, c.bound + 1} {
			if got := c.count(sample.Snapshot(t, collector.Options{}, c.documents(n)...)); got != c.bound {
				t.Errorf("of %d %s, %d are listed", n, name, got)
			}
		}
	}
}
