package diagnosis

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/managedfields/managedfieldstest"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// The story of every incident. Its edits are a minute apart.
var (
	installed   = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)
	firstDump   = time.Date(2026, 3, 1, 11, 30, 0, 0, time.UTC)
	firstEdit   = firstDump.Add(10 * time.Minute)
	troubleFrom = firstDump.Add(15 * time.Minute)
	harmlessAt  = firstDump.Add(22 * time.Minute)
	secondDump  = firstDump.Add(30 * time.Minute)
)

// simulation stands in for the controllers, where real ones would take too long. Field ownership is the API server's own code.
type simulation struct {
	objects map[string]*unstructured.Unstructured
	// revisions has each Deployment as it has been, and when its template became so.
	revisions map[string][]revision
	faults    []podFault
}

type revision struct {
	template corev1.PodTemplateSpec
	at       time.Time
	recreate bool
}

// play returns the --dump arguments of the cluster before and after the incident.
func (i incident) play(t *testing.T) (before, after string) {
	s := simulation{objects: map[string]*unstructured.Unstructured{}, revisions: map[string][]revision{}}
	for _, object := range soundCluster(t) {
		s.apply(edit{By: "installer", Create: object}, installed)
	}
	for _, e := range i.Given {
		s.apply(e, installed)
	}
	before = "c=" + rig.File(t, "before.json", s.dump(firstDump))
	for n, e := range i.Edits {
		s.apply(e, firstEdit.Add(time.Duration(n)*time.Minute))
	}
	for _, e := range readYAML[[]edit](t, "testdata/harmless.yaml") {
		s.apply(e, harmlessAt)
	}
	s.faults = i.Pods
	return before, "c=" + rig.File(t, "after.json", s.dump(secondDump))
}

var builtinTypes = applyconfigurations.NewTypeConverter(scheme.Scheme)

func (s *simulation) apply(e edit, at time.Time) {
	if e.Delete {
		delete(s.objects, e.Object)
		return
	}
	old, next := s.objects[e.Object], e.Create
	if next != nil {
		next = next.DeepCopy()
		next.SetCreationTimestamp(metav1.NewTime(at))
		old = &unstructured.Unstructured{}
		old.SetGroupVersionKind(next.GroupVersionKind())
	}
	typed, unknown := scheme.Scheme.New(old.GroupVersionKind())
	converter := builtinTypes
	if unknown != nil {
		converter = managedfields.NewDeducedTypeConverter()
	}
	if next == nil {
		next = old.DeepCopy()
		if unknown != nil {
			maps.Copy(next.Object, decode[map[string]any](string(e.Patch)))
		} else if err := next.UnmarshalJSON(must(strategicpatch.StrategicMergePatch(must(old.MarshalJSON()), e.Patch, typed))); err != nil {
			panic(err)
		}
	}
	if e.By != "" {
		owners := must(managedfieldstest.NewFakeFieldManager(converter, old.GroupVersionKind()).Update(old, next, e.By)).(*unstructured.Unstructured).GetManagedFields()
		for n := range owners {
			if owners[n].Manager == e.By && owners[n].Time.After(secondDump) {
				owners[n].Time = new(metav1.NewTime(at))
			}
		}
		next.SetManagedFields(owners)
	}
	name := nameOf(next)
	if s.objects[name] = next; next.GetKind() == "Deployment" {
		template, earlier := asDeployment(next).Spec.Template, s.revisions[name]
		if len(earlier) == 0 || template.String() != earlier[len(earlier)-1].template.String() {
			s.revisions[name] = append(earlier, revision{template, at, e.Recreate})
		}
	}
}

func asDeployment(object *unstructured.Unstructured) *appsv1.Deployment {
	d := new(appsv1.Deployment)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, d); err != nil {
		panic(err)
	}
	return d
}

func (s *simulation) dump(now time.Time) string {
	items := []any{&corev1.Event{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Event"}, ObjectMeta: metav1.ObjectMeta{Name: "clock", Namespace: "default"},
		InvolvedObject: corev1.ObjectReference{Kind: "Node", Name: "node-0"}, Type: "Normal", Reason: "ImageGCDone", LastTimestamp: metav1.NewTime(now),
	}}
	for _, name := range slices.Sorted(maps.Keys(s.objects)) {
		if object := s.objects[name]; object.GetKind() == "Deployment" {
			items = append(items, s.rollOut(asDeployment(object), now)...)
		} else {
			items = append(items, object)
		}
	}
	return string(must(json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": items})))
}

// rollOut gives a Deployment its ReplicaSets, pods and status. A new template that fails leaves the old pods running.
func (s *simulation) rollOut(d *appsv1.Deployment, now time.Time) []any {
	var fault podFault
	if at := slices.IndexFunc(s.faults, func(f podFault) bool { return f.Workload == d.Namespace+"/"+d.Name }); at >= 0 {
		fault = s.faults[at]
	}
	revisions := s.revisions["Deployment/"+d.Namespace+"/"+d.Name]
	newest := len(revisions) - 1
	stuck := fault.State != "" && newest > 0 && !revisions[newest].recreate
	items := []any{d}
	for n, r := range revisions {
		set := &appsv1.ReplicaSet{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "ReplicaSet"}, Spec: appsv1.ReplicaSetSpec{Template: r.template, Replicas: new(int32)}}
		set.ObjectMeta = childOf(d.TypeMeta, d.ObjectMeta, fmt.Sprintf("%x", sha256.Sum256([]byte(r.template.String())))[:9], r.at)
		set.Annotations = map[string]string{"deployment.kubernetes.io/revision": fmt.Sprint(n + 1)}
		own := podFault{}
		switch {
		case n == newest && stuck:
			*set.Spec.Replicas, own = 1, fault
		case n == newest:
			*set.Spec.Replicas, own = *d.Spec.Replicas, fault
		case n == newest-1 && stuck:
			*set.Spec.Replicas = *d.Spec.Replicas
		}
		items, d.Annotations, d.Status.UpdatedReplicas = append(items, set), set.Annotations, 0
		if own.State == "refused" {
			d.Status.Conditions = []appsv1.DeploymentCondition{{
				Type: appsv1.DeploymentReplicaFailure, Status: "True", Reason: "FailedCreate", Message: own.Message, LastTransitionTime: metav1.NewTime(troubleFrom),
			}}
			continue
		}
		for i := range *set.Spec.Replicas {
			pod := podOf(set, i, own, now)
			items = append(items, pod)
			set.Status.Replicas, d.Status.Replicas, d.Status.UpdatedReplicas = i+1, d.Status.Replicas+1, i+1
			if own.State == "" {
				set.Status.ReadyReplicas, d.Status.ReadyReplicas, d.Status.AvailableReplicas = i+1, d.Status.ReadyReplicas+1, d.Status.ReadyReplicas+1
			}
		}
	}
	d.Status.ObservedGeneration = 1
	return items
}

func childOf(kind metav1.TypeMeta, owner metav1.ObjectMeta, suffix string, at time.Time) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: owner.Name + "-" + suffix, Namespace: owner.Namespace, CreationTimestamp: metav1.NewTime(at),
		OwnerReferences: []metav1.OwnerReference{{APIVersion: kind.APIVersion, Kind: kind.Kind, Name: owner.Name, Controller: new(true)}},
	}
}

func podOf(set *appsv1.ReplicaSet, i int32, fault podFault, now time.Time) *corev1.Pod {
	pod := &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, Spec: *set.Spec.Template.Spec.DeepCopy()}
	pod.ObjectMeta = childOf(set.TypeMeta, set.ObjectMeta, strings.Repeat(string('b'+i), 5), set.CreationTimestamp.Time)
	pod.Labels, pod.Spec.NodeName = set.Spec.Template.Labels, fmt.Sprint("node-", i)
	if pod.Spec.NodeSelector["pool"] == "graphics" {
		pod.Spec.NodeName = "node-3"
	}
	if pod.Status = fault.status(pod, troubleFrom, now); fault.State == "unschedulable" {
		pod.Spec.NodeName = ""
	}
	return pod
}

// status is what a kubelet would say of a pod that has had the fault from a time on.
func (f podFault) status(pod *corev1.Pod, from, now time.Time) corev1.PodStatus {
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: "False", LastTransitionTime: metav1.NewTime(from)}
	container := corev1.ContainerStatus{Name: "main", Image: pod.Spec.Containers[0].Image}
	phase := corev1.PodRunning
	wait := func(reason, message string) {
		container.State.Waiting = &corev1.ContainerStateWaiting{Reason: reason, Message: message}
	}
	switch f.State {
	case "unschedulable":
		ready.Type, ready.Reason, ready.Message = corev1.PodScheduled, "Unschedulable", f.Message
		return corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{ready}}
	case "crash", "oom":
		wait("CrashLoopBackOff", "")
		ended := &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1, Message: f.Message, FinishedAt: metav1.NewTime(now)}
		if container.RestartCount, container.LastTerminationState.Terminated = 6, ended; f.State == "oom" {
			ended.Reason, ended.ExitCode = "OOMKilled", 137
		}
	case "pull":
		phase = corev1.PodPending
		wait("ImagePullBackOff", "Back-off pulling image")
	case "config":
		phase = corev1.PodPending
		wait("CreateContainerConfigError", f.Message)
	case "":
		ready.Status, ready.LastTransitionTime, container.Ready = "True", pod.CreationTimestamp, true
		fallthrough
	default:
		container.State.Running = &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp}
	}
	return corev1.PodStatus{Phase: phase, Conditions: []corev1.PodCondition{ready}, ContainerStatuses: []corev1.ContainerStatus{container}}
}
