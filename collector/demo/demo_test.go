package demo

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

var now = time.Date(2026, 3, 9, 14, 30, 0, 0, time.UTC)

func snapshots(t *testing.T) []*snapshot.Snapshot {
	t.Helper()
	snaps, err := Snapshots(now)
	if err != nil {
		t.Fatal(err)
	}
	return snaps
}

func TestTheCollectorFindsTheStoryAndNothingElse(t *testing.T) {
	var got []string
	for _, snap := range snapshots(t) {
		note := func(kind, name string, v snapshot.Verdict) {
			if v.Status != snapshot.Healthy {
				got = append(got, fmt.Sprintf("%s %s/%s %s %s", snap.Source.Name, kind, name, v.Status, v.Reason))
			}
		}
		for _, w := range snap.Workloads {
			note(w.Kind, w.Name, w.Verdict)
		}
		for _, c := range snap.Connected {
			note(c.Kind, c.Name, c.Verdict)
		}
		for _, n := range snap.Nodes {
			note("Node", n.Name, n.Verdict)
		}
	}
	want := []string{
		"prod-eu CronJob/invoices Degraded BackoffLimitExceeded",
		"prod-eu Deployment/checkout Degraded OOMKilled",
		"prod-eu PodDisruptionBudget/checkout Progressing PodsUnhealthy",
		"prod-eu Service/cart Degraded TargetPortMissing",
		"prod-us Deployment/search Degraded ImagePullBackOff",
		"prod-us DaemonSet/log-agent Degraded NodeNotReady",
		"prod-us HorizontalPodAutoscaler/storefront Degraded AtMaxReplicas",
		"prod-us Node/prod-us-node-5 Degraded NodeNotReady",
		"staging Deployment/recommendations Suspended ScaledToZero",
		"staging Deployment/notifications Degraded CreateContainerConfigError",
		"staging Service/recommendations Suspended ScaledToZero",
		"staging Secret/notifications Degraded MissingKey",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryTableHasRows(t *testing.T) {
	snaps := snapshots(t)
	eu, repo := snaps[0], snaps[len(snaps)-1]
	for table, rows := range map[string]int{
		"events": len(eu.Events), "gitops": len(eu.GitOps), "helm": len(eu.HelmReleases), "scans": len(eu.Scans),
		"changes": len(eu.Changes), "usage": len(eu.Usage), "entities": len(repo.Entities), "docs": len(repo.Docs),
	} {
		if rows == 0 {
			t.Errorf("no %s", table)
		}
	}
	for _, snap := range snaps {
		if snap.Source.Name == "" || len(snap.About.Gaps) > 0 || !snap.About.Static || !snap.ObservedAt.Equal(now) {
			t.Errorf("%s: observed at %s, about %+v", snap.Source, snap.ObservedAt, snap.About)
		}
	}
	if encoded, _ := json.Marshal(snaps); strings.Contains(string(encoded), "stays-in-the-cluster") {
		t.Error("a Secret's value left the cluster")
	}
}
