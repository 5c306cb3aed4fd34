package collector_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func application(spec, status string) string {
	return strings.Replace(sample.Object("Application", "web", "spec: {"+spec+"}, status: {"+status+"}"), "shop", "argocd", 1)
}

func helmSecret(revision int, payload string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, sample.Dated(payload))
	w.Close()
	encode := base64.StdEncoding.EncodeToString
	return sample.Object("Secret", fmt.Sprintf("sh.helm.release.v1.web.v%d, labels: {owner: helm, name: web, version: %[1]d}", revision),
		"type: helm.sh/release.v1, data: {release: "+encode([]byte(encode(packed.Bytes())))+"}")
}

func helmRevision(revision int, status, deployed string) string {
	return helmSecret(revision, fmt.Sprintf(`{"info":{"status":%q,"last_deployed":%q},"chart":{"metadata":{"name":"site","version":"1.%d.0"}}}`, status, deployed, revision))
}

func TestAnApplicationHasOneRevisionForEachSource(t *testing.T) {
	g := read(t, application(
		"source: {repoURL: ignored}, sources: [{repoURL: charts, chart: c}, {repoURL: values}], syncPolicy: {automated: {enabled: false}}",
		"sync: {status: OutOfSync, revisions: [1.10, 1234e56]}, history: [{id: 10, revisions: [1.9, b]}, {id: 9, revisions: [1.8, a]}]")).GitOps[0]
	equal(t, g.Sources, []snapshot.GitOpsSource{
		{URL: "charts", Chart: "c", Revision: "1.10", DeployedRevision: "1.9"}, {URL: "values", Revision: "1234e56", DeployedRevision: "b"},
	})
	equal(t, g.AutoSync, false)
	equal(t, read(t, application("syncPolicy: {automated: {}}", "")).GitOps[0].AutoSync, true)
}

func TestAHubsApplicationLeavesItsNamesakeAlone(t *testing.T) {
	for destination, want := range map[string]string{
		"server: 'https://kubernetes.default.svc'": "", "name: in-cluster": "", "name: hub": "", "server: 'https://hub.test:443/'": "",
		"name: spoke": "spoke", "server: 'https://spoke.test'": "https://spoke.test",
	} {
		snap := sample.Snapshot(t, collector.Options{Cluster: "hub", Environment: "ops", Aliases: []string{"https://hub.test"}},
			web, application("destination: {"+destination+"}", "resources: [{kind: Deployment, namespace: shop, name: web}]"))
		g, local := snap.GitOps[0], want == ""
		equal(t, []any{g.Destination, snap.Workloads[0].Manager != nil, g.Environment == "ops", len(g.Workloads), len(snap.About.RemoteDestinations) == 0},
			[]any{want, local, local, 1, local})
	}
}

func TestMarksOfArgoCD(t *testing.T) {
	for metadata, want := range map[string]*snapshot.Manager{
		"annotations: {argocd.argoproj.io/tracking-id: 'team_app:apps/Deployment:shop/web'}":       {Tool: "argocd", Kind: "Application", Namespace: "team", Name: "app"},
		"annotations: {argocd.argoproj.io/tracking-id: 'app:apps/Deployment:shop/other'}":          nil,
		"labels: {app.kubernetes.io/instance: app}":                                                {Tool: "argocd", Kind: "Application", Name: "app", Weak: true},
		"labels: {app.kubernetes.io/instance: app}, annotations: {meta.helm.sh/release-name: app}": nil,
	} {
		equal(t, read(t, marked(web, metadata)).Workloads[0].Manager, want)
	}
}

func TestStuckSyncs(t *testing.T) {
	for status, want := range map[string]string{
		"sync: {status: OutOfSync}":                                  "",
		"sync: {status: OutOfSync}, operationState: {phase: Failed}": "SyncFailed",
		"sync: {status: Synced}, operationState: {phase: Failed}":    "",
		"operationState: {phase: Running, startedAt: <-14m>}":        "",
		"operationState: {phase: Running, startedAt: <-15m>}":        "SyncStuck",
		"conditions: [{type: ComparisonError}]":                      "ComparisonError",
		"conditions: [{type: OrphanedResourceWarning}]":              "",
	} {
		if g := read(t, application("", status)).GitOps[0]; g.Reason != want || g.Stuck != (want != "") {
			t.Errorf("%s: got %+v", status, g)
		}
	}
}

func TestFluxIsComparedWithItsSource(t *testing.T) {
	const isReady = "conditions: [{type: Ready, status: true}]"
	kustomization := sample.Object("Kustomization", "web", "spec: {sourceRef: {kind: GitRepository, name: git}}, status: {lastAppliedRevision: a, "+isReady+"}")
	release := func(spec string) string {
		return sample.Object("HelmRelease", "web", "spec: {"+spec+"}, status: {history: [{status: deployed, chartVersion: 1.0.0+aa, ociDigest: 'sha256:aa'}], "+isReady+"}")
	}
	source := func(kind, name, revision, conditions string) string {
		return sample.Object(kind, name, "status: {artifact: {revision: '"+revision+"'}, "+conditions+"}")
	}
	fromOCI := release("chartRef: {kind: OCIRepository, name: oci}")
	for _, c := range []struct {
		want      string
		documents []string
	}{
		{"Synced Healthy false", []string{kustomization}},
		{"Synced Healthy false", []string{kustomization, source("GitRepository", "git", "a", isReady)}},
		{"OutOfSync Healthy false", []string{kustomization, source("GitRepository", "git", "b", isReady)}},
		{"Synced Healthy true", []string{kustomization, source("GitRepository", "git", "a", "conditions: [{type: Ready, status: false}]")}},
		{"OutOfSync Healthy false", []string{release("chart: {spec: {chart: c}}"), source("HelmChart", "shop-web", "1.1.0", isReady)}},
		{"Synced Healthy false", []string{fromOCI, source("OCIRepository", "oci", "1.0.0@sha256:aa", isReady)}},
		{"OutOfSync Healthy false", []string{fromOCI, source("OCIRepository", "oci", "1.0.0@sha256:bb", isReady)}},
		{"Unknown Suspended false", []string{sample.Object("Kustomization", "web", "spec: {suspend: yes}")}},
		{"OutOfSync Degraded true", []string{sample.Object("Kustomization", "web", "status: {lastAttemptedRevision: a, conditions: [{type: Ready, status: false}]}")}},
	} {
		if g := read(t, c.documents...).GitOps[0]; fmt.Sprintf("%s %s %t", g.SyncStatus, g.HealthStatus, g.Stuck) != c.want {
			t.Errorf("%v: got %+v, want %s", c.documents, g, c.want)
		}
	}
}

func TestAFailedUpgradeLeavesTheOldChartRunning(t *testing.T) {
	snap := read(t, marked(web, "annotations: {meta.helm.sh/release-name: web}"), helmRevision(9, "deployed", "<-200h>"), helmRevision(10, "failed", "<-5m>"))
	h := snap.HelmReleases[0]
	equal(t, []any{h.Revision, h.Status, h.ChartVersion, h.DeployedRevision, snap.Workloads[0].Helm.ChartVersion, len(snap.Changes), len(snap.Connected)},
		[]any{10, "failed", "1.10.0", 9, "1.9.0", 1, 0})
}

func TestAReleasePastTheLimitIsKnownByItsLabels(t *testing.T) {
	const start, end = `{"chart":{"metadata":{"name":"site"}},"manifest":"`, `"}`
	for extra, want := range []string{"site", ""} {
		h := read(t, helmSecret(3, start+strings.Repeat("x", object.MaxRelease-len(start+end)+extra)+end)).HelmReleases[0]
		equal(t, []any{h.Name, h.Revision, h.ChartName}, []any{"web", 3, want})
	}
}

func TestChangesAreSeededFromReplicaSets(t *testing.T) {
	set := func(revision int, image, created string) string {
		return sample.Object("ReplicaSet",
			fmt.Sprintf("web-%d, creationTimestamp: %s, annotations: {deployment.kubernetes.io/revision: %[1]d}, %[3]s", revision, created, sample.OwnedBy("Deployment/web")),
			"spec: {"+sample.Template("containers: [{name: app, image: "+image+"}]")+"}")
	}
	changes := func(documents ...string) (list []string) {
		for _, c := range read(t, append(documents, web)...).Changes {
			list = append(list, fmt.Sprint(c.Field, " ", c.From, " ", c.To, " ", sample.Now.Sub(c.Time)))
		}
		return list
	}
	equal(t, changes(set(8, "a", "<-400h>"), set(9, "b", "<-169h>"), set(10, "c", "<-1h>")), []string{"image b c 1h0m0s"})
	rolledBack := sample.Pod("p", "ReplicaSet/web-3", sample.Containers, ready)
	equal(t, changes(set(2, "b", "<-30h>"), set(3, "a", "<-99h>"), rolledBack), []string{"image b a 24h0m0s"})
}

func TestAReleaseThatStaysPendingIsStuck(t *testing.T) {
	for started, want := range map[string]bool{"<-14m>": false, "<-15m>": true} {
		equal(t, read(t, helmRevision(2, "pending-upgrade", started)).HelmReleases[0].Stuck, want)
	}
}
