package collector_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

type rawObject struct {
	kind *kinds.Kind
	json []byte
}

func kind(name string) *kinds.Kind {
	found := kinds.Find("", name)
	return found
}

func parse(t testing.TB, documents ...string) []rawObject {
	t.Helper()
	var objects []rawObject
	for _, document := range documents {
		raw, err := yaml.YAMLToJSON([]byte(sample.Dated(document)))
		if err != nil {
			t.Fatal(err)
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(document, "{kind: "), ",")
		objects = append(objects, rawObject{kind(name), raw})
	}
	return objects
}

// watched is the inventory of a live cluster in which every kind has been listed.
func watched(t testing.TB, options collector.Options, objects []rawObject) *collector.Inventory {
	t.Helper()
	options.Now = func() time.Time { return sample.Now }
	inv := collector.NewInventory(options)
	for _, kind := range kinds.All {
		inv.Replace(kind, "").Commit()
	}
	for _, o := range objects {
		if err := inv.Put(o.kind, o.json); err != nil {
			t.Fatal(err)
		}
	}
	return inv
}

// service is one of nearly everything, joined up.
func service(t testing.TB) []rawObject {
	spec := "nodeName: n1, serviceAccountName: web, containers: [{name: app, image: 'web:1', envFrom: [{configMapRef: {name: web}}], env: [{name: A, value: b}]}]"
	crashing := sample.Running(false, "restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, finishedAt: <-1m>}}")
	return parse(t, marked(sample.Deployment(spec), "annotations: {meta.helm.sh/release-name: web}"),
		sample.Object("ReplicaSet", "web-5d9f7, "+sample.OwnedBy("Deployment/web"), "spec: {"+sample.Template(spec)+"}"),
		sample.Pod("web-a", "ReplicaSet/web-5d9f7", spec, ready), sample.Pod("web-b", "ReplicaSet/web-5d9f7", spec, crashing),
		sample.Pod("web-c", "ReplicaSet/web-5d9f7", spec, crashing), sample.Event("Pod/web-b", "BackOff", "x", ""), sample.Event("Pod/web-c", "BackOff", "x", ""),
		sample.Object("CronJob", "web", "spec: {jobTemplate: {spec: {"+sample.Template(spec)+"}}}, status: {lastScheduleTime: <-1h>}"),
		sample.Object("Job", "web-1, "+sample.OwnedBy("CronJob/web"), "status: {conditions: [{type: Failed, status: 'True'}]}"),
		sample.Pod("web-once", "", spec, "phase: Failed"),
		sample.Object("Node", "n1", "status: {conditions: [{type: Ready, status: 'True'}]}"),
		sample.Object("ConfigMap", "web", "data: {a: b, c: d}"), sample.Object("ServiceAccount", "web", ""),
		sample.Object("RoleBinding", "web", "subjects: [{kind: ServiceAccount, name: web}]"),
		sample.Object("Service", "web", "spec: {selector: {app: web}, ports: [{port: 80}]}"),
		sample.Object("Ingress", "web", "spec: {defaultBackend: {service: {name: web}}, tls: [{secretName: web}]}"),
		sample.Object("NetworkPolicy", "web", "spec: {podSelector: {matchLabels: {app: web}}}"),
		sample.Object("PodDisruptionBudget", "web", "spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}"),
		sample.Object("HorizontalPodAutoscaler", "web", "spec: {scaleTargetRef: {kind: Deployment, name: web}}"),
		sample.Object("Kustomization", "web", "status: {inventory: {entries: [{id: shop_web_batch_CronJob}]}}"),
		application("sources: [{repoURL: a}]", "sync: {revisions: [a]}, history: [{revision: a, deployedAt: <-1h>}], resources: [{kind: Deployment, namespace: shop, name: web}]"),
		helmRevision(2, "deployed", "<-1h>"))
}

func records(t *testing.T, snap *snapshot.Snapshot) string {
	t.Helper()
	snap.ObservedAt = time.Time{}
	encoded, err := json.MarshalIndent(snap, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestRecordsDependOnNeitherOrderNorTheMoment(t *testing.T) {
	objects, options := service(t), collector.Options{DigestKey: []byte("k"), Manifests: true}
	inv := watched(t, options, objects)
	want := records(t, inv.Snapshot(sample.Now))
	equal(t, records(t, inv.Snapshot(sample.Now.Add(7*time.Minute))), want)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
		equal(t, records(t, watched(t, options, objects).Snapshot(sample.Now)), want)
	}
}

// spoil calls visit with each of a JSON value's members in turn replaced.
func spoil(value any, with any, visit func()) {
	switch container := value.(type) {
	case map[string]any:
		for key, member := range container {
			container[key] = with
			visit()
			container[key] = member
			spoil(member, with, visit)
		}
	case []any:
		for i, member := range container {
			container[i] = with
			visit()
			container[i] = member
			spoil(member, with, visit)
		}
	}
}

func TestNoOddFieldStopsTheSnapshot(t *testing.T) {
	bystander := parse(t, strings.Replace(web, "shop", "zoo", 1))
	objects := service(t)
	inv := watched(t, collector.Options{Manifests: true}, slices.Concat(objects, bystander))
	for _, o := range objects {
		var tree any
		if err := json.Unmarshal(o.json, &tree); err != nil {
			t.Fatal(err)
		}
		for _, odd := range []any{nil, -1, []any{nil}, map[string]any{"a": nil}} {
			spoil(tree, odd, func() {
				raw, _ := json.Marshal(tree)
				listing := inv.Replace(o.kind, "shop")
				_ = listing.Put(raw) // an object with no name is refused
				listing.Commit()
				if workloads := inv.Snapshot(sample.Now).Workloads; workloads[len(workloads)-1].Status != snapshot.Healthy {
					t.Errorf("%s spoiled another workload", raw)
				}
			})
		}
		for _, again := range objects {
			_ = inv.Put(again.kind, again.json)
		}
	}
}

func TestADeletedWorkloadGoesBeforeItsPodsDo(t *testing.T) {
	foreign := strings.Replace(sample.Pod("train-0", "Job/train", sample.Containers, ready), "{kind: Job", "{apiVersion: batch.volcano.sh/v1alpha1, kind: Job", 1)
	inv := watched(t, collector.Options{}, append(service(t), parse(t, foreign)...))
	inv.Snapshot(sample.Now)
	ref, _, _ := inv.WorkloadOf("shop", "web-a")
	equal(t, ref.Key(), "shop/Deployment/web")
	before := inv.Revision()
	inv.Delete(kind("Deployment"), "shop", "web")
	equal(t, keys(inv.Snapshot(sample.Now)), []string{"shop/CronJob/web 0", "shop/Job/train 1", "shop/Pod/web-once 1"})
	equal(t, inv.Revision() > before, true)
}

func TestAGapLastsUntilTheNextListing(t *testing.T) {
	inv := watched(t, collector.Options{}, service(t))
	missing := func(snap *snapshot.Snapshot) *bool {
		return snap.Connected[slices.IndexFunc(snap.Connected, func(c snapshot.Connected) bool { return c.Kind == "Secret" })].Missing
	}
	inv.SetGap(kind("Secret"), "", "forbidden")
	listing := inv.Replace(kind("Secret"), "")
	snap := inv.Snapshot(sample.Now)
	equal(t, snap.About.Gaps, []snapshot.Gap{{Kind: snapshot.HelmStorageKind, Cause: "forbidden"}, {Kind: "Secret", Cause: "forbidden"}})
	equal(t, []any{missing(snap), len(snap.HelmReleases)}, []any{(*bool)(nil), 0})
	listing.Commit()
	snap = inv.Snapshot(sample.Now)
	equal(t, []any{*missing(snap), len(snap.About.Gaps)}, []any{true, 0})
}

func TestOtherNamespacesStayBehind(t *testing.T) {
	snap := watched(t, collector.Options{Namespaces: []string{"zoo"}}, service(t)).Snapshot(sample.Now)
	equal(t, []any{len(snap.Workloads), snap.Nodes[0].Pods, snap.About.Gaps[0].Except}, []any{0, (*int)(nil), []string{"zoo"}})
}

func TestAFloodOfEventsKeepsTheWarnings(t *testing.T) {
	inv := watched(t, collector.Options{}, parse(t, sample.Event("Pod/p", "BackOff", "x", "")))
	normal := func(from, to int) (count int) {
		for i := from; i < to; i++ {
			_ = inv.Put(kind("Event"), fmt.Appendf(nil, `{"metadata":{"name":"e%d"},"involvedObject":{"name":"p"},"lastTimestamp":%q}`, i, sample.Dated("<-0s>")))
		}
		events := inv.Snapshot(sample.Now).Events
		equal(t, len(events), 2)
		return events[0].Count + events[1].Count
	}
	equal(t, normal(1, collector.MaxEvents), collector.MaxEvents)
	equal(t, normal(0, 1), collector.MaxEvents*3/4)

	for i := range collector.MaxEventRecords {
		_ = inv.Put(kind("Event"), fmt.Appendf(nil, `{"metadata":{"name":"f%d"},"involvedObject":{"name":"p%[1]d"}}`, i))
	}
	events := inv.Snapshot(sample.Now).Events
	equal(t, []any{len(events), slices.ContainsFunc(events, func(e snapshot.Event) bool { return e.Type == "Warning" })}, []any{collector.MaxEventRecords, true})
}

// BenchmarkSnapshot puts every service in one namespace, which is the worst case for selectors.
func BenchmarkSnapshot(b *testing.B) {
	for _, services := range []int{100, 1000} {
		b.Run(fmt.Sprint(services), func(b *testing.B) {
			inv, one := watched(b, collector.Options{}, nil), service(b)
			for i := range services {
				for _, o := range one {
					_ = inv.Put(o.kind, []byte(strings.ReplaceAll(string(o.json), "web", fmt.Sprint("web", i))))
				}
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			for b.Loop() {
				inv.Snapshot(sample.Now)
			}
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "heap-MB")
		})
	}
}
