package collector_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

var (
	web   = sample.Deployment(sample.Containers)
	ready = sample.Running(true, "state: {running: {}}")
)

func read(t *testing.T, documents ...string) *snapshot.Snapshot {
	t.Helper()
	return sample.Snapshot(t, collector.Options{Cluster: "hub"}, documents...)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// marked adds metadata to the first object named web.
func marked(object, metadata string) string {
	return strings.Replace(object, "name: web}", "name: web, "+metadata+"}", 1)
}

func keys(snap *snapshot.Snapshot) (list []string) {
	for _, w := range snap.Workloads {
		list = append(list, fmt.Sprintf("%s %d", w.Key(), w.PodCount))
	}
	return list
}

func TestPodsAreNamedForTheOwnerThatTheyHave(t *testing.T) {
	pod := func(name, owner string) string { return sample.Pod(name, owner, sample.Containers, ready) }
	equal(t, keys(read(t, web,
		sample.Object("ReplicaSet", "other, "+sample.OwnedBy("Deployment/web"), ""), pod("a", "ReplicaSet/other"), pod("b", "ReplicaSet/web-5d9f7"),
		pod("db-1", "Cluster/db"), pod("db-2", "Cluster/db"), pod("debug", ""), pod("etcd-n1", "Node/n1"),
		sample.Object("Job", "scan-1, "+sample.OwnedBy("ScaledJob/scan"), ""), pod("c", "Job/scan-1"),
	)), []string{"shop/Cluster/db 2", "shop/Deployment/web 2", "shop/Pod/debug 1", "shop/Pod/etcd-n1 1", "shop/ScaledJob/scan 1"})
}

func TestIdentityComesFromTheWorkloadThenItsNamespaceThenTheCluster(t *testing.T) {
	namespace := sample.Object("Namespace", "shop, labels: {env: staging, team: shoppers}, annotations: {rollcall/mute: migrating, other: x}", "")
	for want, documents := range map[string][]string{
		"web prod  ":                     {web},
		"web staging shoppers migrating": {web, namespace},
		"store qa web ":                  {marked(web, "labels: {environment: qa, team: web, part: store}, annotations: {rollcall/mute: false}"), namespace},
		"front prod  ":                   {marked(web, "labels: {part: store}, annotations: {rollcall/service: front}")},
	} {
		w := sample.Snapshot(t, collector.Options{Environment: "prod", ServiceLabel: "part"}, documents...).Workloads[0]
		equal(t, strings.Join([]string{w.Service, w.Environment, w.Team, w.Muted}, " "), want)
	}
}

func TestANamespacesOwnerDoesNotOutrankAWorkloadsTeam(t *testing.T) {
	w := read(t, marked(web, "labels: {team: web}"), sample.Object("Namespace", "shop, annotations: {rollcall/owner: shoppers, other: x}", "")).Workloads[0]
	equal(t, []any{w.Team, len(w.Annotations), w.NamespaceAnnotations}, []any{"web", 0, map[string]string{"rollcall/owner": "shoppers"}})
}

func TestRequestsAreCountedAsTheSchedulerDoes(t *testing.T) {
	container := func(name, cpu, more string) string {
		return "{name: " + name + ", resources: {requests: {cpu: " + cpu + "}}, " + more + "}"
	}
	app, proxy := "containers: ["+container("app", "100m", "")+"]", container("proxy", "50m", "restartPolicy: Always")
	for name, c := range map[string]struct {
		template, pod string
		want          int64
	}{
		"a sidecar adds":           {app + ", initContainers: [" + proxy + "]", "", 150},
		"a small init does not":    {app + ", initContainers: [" + container("init", "20m", "") + "]", "", 100},
		"an init beside a sidecar": {app + ", initContainers: [" + proxy + ", " + container("init", "0.5", "") + "]", "", 550},
		"on the pod":               {"resources: {requests: {cpu: 2}}, containers: [{name: app}]", "", 2000},
		"a limit alone":            {"containers: [{name: app, resources: {limits: {cpu: 1}}}]", "", 1000},
		"injected, with overhead":  {app, app + ", overhead: {cpu: 5m}, initContainers: [" + proxy + "]", 155},
		"a LimitRange's default":   {"containers: [{name: app}]", app, 100},
		"a pod that was resized":   {"containers: [" + container("app", "300m", "") + "]", app, 100},
		"a pod that is behind":     {"containers: [" + container("app", "300m", "") + "]", app, 300},
	} {
		deployment := sample.Deployment(c.template)
		if name == "a pod that is behind" {
			deployment = strings.Replace(deployment, "updatedReplicas: 3", "updatedReplicas: 0", 1)
		}
		w := read(t, deployment, sample.Pod("p", "ReplicaSet/web-5d9f7", c.pod, ready)).Workloads[0]
		if got := w.Template.Resources.CPURequest; got != c.want {
			t.Errorf("%s: got %dm, want %dm", name, got, c.want)
		}
	}
}

func TestATemplateNamesItsVolumesAndProbes(t *testing.T) {
	template := read(t, sample.Deployment("containers: [{name: app, livenessProbe: {httpGet: {path: /up, port: 80}, failureThreshold: 5}}], "+
		"volumes: [{name: a, hostPath: {path: /x}}, {name: b, secret: {secretName: s}}]")).Workloads[0].Template
	equal(t, template.Volumes, []snapshot.Volume{{Name: "a", Type: "hostPath"}, {Name: "b", Type: "secret", Source: "Secret/s"}})
	equal(t, template.Containers[0].Liveness, "httpGet /up:80 every 10s, 5 failures")
}

func TestLongListsAreCutWithTheTroubleKept(t *testing.T) {
	documents := []string{web, sample.Pod("z", "ReplicaSet/web-5d9f7", sample.Containers, sample.Running(false, "state: {waiting: {reason: ErrImagePull}}"))}
	for i := range 30 {
		documents = append(documents, sample.Pod(fmt.Sprint("p", i), "ReplicaSet/web-5d9f7", sample.Containers, ready))
	}
	w := read(t, documents...).Workloads[0]
	equal(t, []any{w.PodCount, len(w.Pods), w.Pods[0].Reason}, []any{31, 30, "ErrImagePull"})
}

func TestABindingIsLinkedThroughItsServiceAccount(t *testing.T) {
	w := read(t, sample.Deployment(sample.Containers+", serviceAccountName: web"), sample.Object("ServiceAccount", "web", ""),
		sample.Object("ClusterRoleBinding", "bot", "subjects: [{kind: ServiceAccount, namespace: shop, name: web}]"),
		sample.Object("RoleBinding", "person", "subjects: [{kind: User, name: web}]")).Workloads[0]
	equal(t, w.Links, []snapshot.Link{
		{Kind: "ClusterRoleBinding", Name: "bot", Status: snapshot.Healthy}, {Kind: "ServiceAccount", Name: "web", Status: snapshot.Healthy},
	})
}

func TestARecoveredKillStillTells(t *testing.T) {
	status := sample.Running(true, "restartCount: 1, imageID: 'web@sha256:aa', lastState: {terminated: {reason: OOMKilled, finishedAt: <-3h>}}")
	w := read(t, web, sample.Pod("p", "ReplicaSet/web-5d9f7", sample.Containers, status)).Workloads[0]
	equal(t, []any{w.Status, *w.OOMKilled, *w.Restarts, w.LastOOMAt, w.Issues[0].Active, w.Issues[0].MemoryLimit, w.RunningDigests["web:1"]},
		[]any{snapshot.Healthy, true, 1, sample.Now.Add(-3 * time.Hour), false, int64(128 << 20), []string{"sha256:aa"}})
}

func TestWhatWasNotReadIsNull(t *testing.T) {
	snap := read(t, web)
	w := snap.Workloads[0]
	if w.Restarts != nil || w.OOMKilled != nil || w.HasPDB != nil || w.ScalesOnCPU != nil || w.Network.Selected != nil {
		t.Errorf("%+v", w)
	}
	equal(t, len(snap.About.Gaps), 4)
}

func TestNetworkPolicies(t *testing.T) {
	policy := func(spec string) string { return sample.Object("NetworkPolicy", "p", "spec: {"+spec+"}") }
	cilium := func(kind, spec string) string { return sample.Object(kind, "p", "specs: [{"+spec+"}]") }
	calico := func(kind, selector string) string {
		return sample.Object(kind, "p", `apiVersion: projectcalico.org/v3, spec: {selector: "`+selector+`"}`)
	}
	for document, want := range map[string]string{
		policy("podSelector: {}"):                                                                                                       "true true false",
		policy("podSelector: {}, egress: [{}]"):                                                                                         "true true true",
		policy("podSelector: {matchLabels: {app: web}}, policyTypes: [Egress]"):                                                         "true false true",
		policy("podSelector: {matchLabels: {app: web, tier: x}}"):                                                                       "false false false",
		policy("podSelector: {matchExpressions: [{key: app, operator: In, values: [a, web]}]}"):                                         "true true false",
		policy("podSelector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}"):                                         "false false false",
		policy("podSelector: [odd]"):                                                                                                    "null null null",
		strings.Replace(policy("podSelector: {}"), "shop", "other", 1):                                                                  "false false false",
		cilium("CiliumNetworkPolicy", "endpointSelector: {matchLabels: {'k8s:app': web}}, egress: [{}]"):                                "true false true",
		cilium("CiliumClusterwideNetworkPolicy", "endpointSelector: {matchLabels: {io.kubernetes.pod.namespace: shop}}, ingress: [{}]"): "true true false",
		cilium("CiliumClusterwideNetworkPolicy", "nodeSelector: {}, ingress: [{}]"):                                                     "false false false",
		calico("NetworkPolicy", "app in {'a', 'web'} && !has(x)"):                                                                       "true true false",
		calico("GlobalNetworkPolicy", "app != 'web'"):                                                                                   "false false false",
		calico("GlobalNetworkPolicy", "app == 'a' || app == 'web'"):                                                                     "null null null",
	} {
		snap := read(t, web, sample.None("NetworkPolicy"), document)
		var got []string
		for n, fact := snap.Workloads[0].Network, 0; fact < 3; fact++ {
			if value := []*bool{n.Selected, n.IngressIsolated, n.EgressIsolated}[fact]; value == nil {
				got = append(got, "null")
			} else {
				got = append(got, fmt.Sprint(*value))
			}
		}
		hasGap := strings.Contains(fmt.Sprint(snap.About.Gaps), "NetworkPolicy")
		if strings.Join(got, " ") != want || hasGap != (got[0] == "null") {
			t.Errorf("%s: got %v and gaps %v, want %s", document, got, snap.About.Gaps, want)
		}
	}
}

func TestEventsOfEitherAPIAreFoldedOverPods(t *testing.T) {
	snap := read(t, web,
		sample.Event("Pod/web-5d9f7-aaaaa", "BackOff", "restarting pod web-5d9f7-aaaaa at 10.0.0.1", "count: 4, firstTimestamp: <-50m>"),
		sample.Object("Event", "e2", "apiVersion: events.k8s.io/v1, regarding: {kind: Pod, name: web-5d9f7-bbbbb}, type: Warning, reason: BackOff, "+
			"note: restarting pod web-5d9f7-bbbbb at 10.0.0.2, eventTime: <-2h>, series: {count: 7, lastObservedTime: <-10s>}"),
		sample.Object("Event", "e3", "involvedObject: {kind: Pod, name: web-db-0}, reason: Scheduled, lastTimestamp: null, eventTime: <-24h>"),
		sample.Object("Event", "e4", "involvedObject: {kind: Pod, name: old}, reason: Scheduled, eventTime: <-24h1s>"),
	)
	got := map[string]string{}
	for _, e := range snap.Events {
		got[e.Name] = fmt.Sprint(e.Workload != nil, e.Count, sample.Now.Sub(e.First), sample.Now.Sub(e.Last))
	}
	equal(t, got, map[string]string{"web-5d9f7-bbbbb": "true 11 2h0m0s 10s", "web-db-0": "false 1 24h0m0s 24h0m0s"})
}

func TestScansFindImagesHoweverTheyAreSpelled(t *testing.T) {
	report := func(name, server, artifact, summary string) string {
		return sample.Object("VulnerabilityReport", name, "report: {registry: {server: '"+server+"'}, artifact: {"+artifact+"}, "+summary+"}")
	}
	snap := read(t, sample.Deployment("containers: [{image: nginx}, {image: 'host:5000/web'}, {image: 'host:5000/web:2'}, {image: 'redis:7'}]"),
		report("a", "index.docker.io", "repository: library/nginx, tag: latest", "summary: {criticalCount: 2}"),
		report("b", "host:5000", "repository: web, tag: 2", "summary: {criticalCount: 0}"),
		report("c", "index.docker.io", "repository: library/redis, tag: 7", ""))
	got := map[string]int{}
	for _, scan := range snap.Scans {
		got[scan.Image] = scan.Critical
	}
	equal(t, got, map[string]int{"nginx": 2, "host:5000/web:2": 0})
}

func TestImagesThatOnlyThePodsName(t *testing.T) {
	pod := func(name, containers, status string) string {
		return sample.Pod(name, "ReplicaSet/web-5d9f7", "containers: ["+containers+"]", status)
	}
	snap := read(t, web, pod("new", "{name: app, image: 'web:1'}, {name: proxy, image: 'envoy:1'}", ready),
		pod("old", "{name: app, image: 'web:0'}", ready), pod("ended", "{name: app, image: 'web:00'}", "phase: Failed"))
	equal(t, snap.Workloads[0].OtherImages, []string{"envoy:1", "web:0"})
}

func TestWhatCannotBeReadIsNotTakenForNone(t *testing.T) {
	oddPod := sample.Pod("a", "ReplicaSet/web-5d9f7", sample.Containers, sample.Running(true, "restartCount: many"))
	equal(t, read(t, web, oddPod).Workloads[0].OOMKilled, nil)
	equal(t, read(t, sample.Deployment("containers: [{name: app, resources: {requests: {cpu: lots}}}]")).Workloads[0].Template.QOSClass, "")
}
