package collector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/delivery"
	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// How much of a workload is listed. Counts and verdicts are over all of it.
const (
	maxPods        = 30
	maxOwners      = 10
	maxNodes       = 1000
	maxOtherImages = 20
	maxConfigKeys  = 500
)

// describe fills in what a workload's own objects say.
func (s *survey) describe(w *workload) {
	s.chooseTemplate(w)
	s.identify(w)
	r := &w.Record
	assessment := s.evidence.Assess(w.Workload)
	r.Verdict, r.Issues, r.Rollout = assessment.Verdict, assessment.Issues, health.Rollout(w.Workload, assessment.Verdict)
	s.qualifyVerdict(w)
	r.LastRestartAt, r.LastOOMAt = assessment.LastRestartAt, assessment.LastOOMAt
	if s.WasRead(kinds.Pod, r.Namespace) && (len(w.Pods) > 0 || w.Controller == nil || w.Controller.Ready() == 0) {
		r.Restarts, r.OOMKilled = &assessment.Restarts, known(assessment.OOMKilled, !slices.ContainsFunc(w.Pods, unreadable))
	}
	countReplicas(w)
	listOwners(w)
	s.listPods(w, assessment.PodReasons)
}

// qualifyVerdict adds what the workload's own object, or the lack of it, says.
func (s *survey) qualifyVerdict(w *workload) {
	r, own := &w.Record, s.Get(w.Ref)
	switch {
	case own != nil && r.Status != snapshot.Degraded:
		if stuck, found := s.evidence.StuckTerminating(own.Metadata()); found {
			r.Verdict = stuck
		}
	case own == nil && w.Owner == nil && r.Group != "" && r.Group != object.VirtualGroup && r.Status == snapshot.Healthy && r.Reason == "":
		r.Reason, r.Message = reasons.OwnerNotRead, "its pods are ready, and the "+w.Ref.Kind+" that controls them was not read"
	}
}

// noteStandIns says of a workload that Flagger has scaled to zero how the copy that serves in its place is doing.
func (s *survey) noteStandIns() {
	for _, w := range s.workloads {
		primary := s.Workload(w.Ref.GroupKind().Ref(w.Ref.Namespace, w.Ref.Name+"-primary"))
		if primary == nil || w.Record.Status != snapshot.Suspended {
			continue
		}
		if owner, _ := primary.Meta.Owner(); strings.HasPrefix(owner.APIVersion, "flagger.app/") {
			state := strings.TrimSpace(string(primary.Record.Status) + " " + primary.Record.Reason)
			w.Record.Message = primary.Ref.Name + " serves in its place, and is " + state
		}
	}
}

// describeScaling says whether a budget covers the workload, and whether its CPU request steers an autoscaler.
func (s *survey) describeScaling(w *workload) {
	var budgeted, onCPU bool
	for _, edge := range s.EdgesTo(w.Ref) {
		scaler := kinds.Get[*kinds.Autoscaler](s, edge.From)
		budgeted, onCPU = budgeted || edge.From.GroupKind() == kinds.PodDisruptionBudget, onCPU || scaler != nil && scaler.ScalesOnCPU()
	}
	w.Record.HasPDB = known(budgeted, s.WasRead(kinds.PodDisruptionBudget, w.Ref.Namespace))
	w.Record.ScalesOnCPU = known(onCPU, s.WasRead(kinds.HorizontalPodAutoscaler, w.Ref.Namespace))
}

func unreadable(pod *object.Pod) bool { return pod.Malformed != "" }

func (s *survey) chooseTemplate(w *workload) {
	switch c := w.Controller; {
	case c != nil:
		w.Meta, w.Template, w.Record.Schedule = &c.Meta, c.Template, c.Spec.Schedule
		if w.Source = kinds.Get[*object.Controller](s, kinds.Resolve(c.Spec.WorkloadRef, c.Namespace)); w.Source != nil {
			w.Template = w.Source.Template
		}
	case w.Template != nil:
		w.Meta = w.Owner.Meta
	case w.Batch() || len(w.Children) > 0 && !w.Children[0].Batch():
		w.Meta, w.Template = &w.Children[0].Meta, w.Children[0].Template
	default:
		w.Meta, w.Template = &w.Pods[0].Meta, w.Pods[0].Template
	}
	if len(w.Template.Containers) == 0 && len(w.Pods) > 0 {
		w.Template = w.Pods[0].Template
	}
	w.Record.Template, w.PodLabels = w.Template.PodTemplate, w.Template.Labels
	if i := slices.IndexFunc(w.Pods, func(pod *object.Pod) bool { return runsTemplate(w, pod) }); i >= 0 {
		rollout := health.Rollout(w.Workload, snapshot.Verdict{})
		w.Record.Template = w.Template.AsAdmitted(w.Pods[i].Template, rollout != nil && rollout.Complete)
		w.PodLabels = overlay(w.Pods[i].Template.Labels, w.Template.Labels)
	}
	if strings.Contains(w.Meta.Malformed, "resources") {
		w.Record.Template.Resources, w.Record.Template.QOSClass = snapshot.Resources{}, ""
	}
	w.Record.Template.Labels, w.Record.Template.NodeSelector = publish(w.Template.Labels), publish(w.Template.NodeSelector)
}

func runsTemplate(w *workload, pod *object.Pod) bool {
	differs := func(c snapshot.Container) bool { return pod.Template.Container(c.Name).Name == "" }
	return pod.Active() && pod.Malformed == "" && !slices.ContainsFunc(w.Template.Containers, differs)
}

// identify says whose the workload is. A label that it lacks may be on its pod template.
func (s *survey) identify(w *workload) {
	r, namespace := &w.Record, s.namespace(w.Record.Namespace)
	r.Labels = publish(overlay(w.Template.Labels, w.Meta.Labels.Map()))
	marks := object.Meta{Namespace: r.Namespace, Labels: object.PairsOf(r.Labels), Annotations: w.Meta.Annotations}
	r.Place = s.place(&marks, nil)
	r.Service = cmp.Or(marks.Labels.Get(serviceMark), marks.Annotations.Get(serviceMark), marks.Labels.Get(s.options.ServiceLabel), r.Name)
	r.NamespaceLabels, r.Muted = s.publishNamespace(namespace), s.muted(w.Meta)
	if own := s.Get(w.Ref); own != nil {
		r.Created, r.Muted = own.Metadata().Created, cmp.Or(s.muted(own.Metadata()), r.Muted)
	}
	r.Annotations, r.NamespaceAnnotations = publishAnnotations(w.Meta), publishAnnotations(namespace)
	r.Manager, r.Helm = delivery.ManagerOf(w.Meta), delivery.ReleaseOf(w.Meta)
}

func countReplicas(w *workload) {
	r, c := &w.Record, w.Controller
	switch {
	case c == nil && !w.Batch():
		var running, ready int
		for _, pod := range w.Pods {
			if pod.Active() {
				running++
				if pod.Ready() {
					ready++
				}
			}
		}
		if wanted := w.Owner.Wanted(); wanted != nil && len(w.Pods) == 0 && !w.PodsRead {
			r.Replicas, r.Ready = wanted, w.Owner.Rule.Ready
		} else if wanted != nil {
			r.Replicas, r.Ready = wanted, &ready
		} else if running > 0 {
			r.Replicas, r.Ready = &running, &ready
		}
	case c == nil || c.Batch() || strings.HasPrefix(c.Malformed, "spec.replicas"):
	case c.Reported() && c.Malformed == "":
		r.Replicas, r.Ready = new(c.Wanted()), new(c.Ready())
	case c.Kind != "DaemonSet":
		r.Replicas = new(c.Wanted())
	}
}

// listOwners lists the newest ReplicaSets or Jobs, and any older one that still has pods.
func listOwners(w *workload) {
	children := slices.Clone(w.Children)
	slices.SortStableFunc(children, func(a, b *object.Controller) int { return trueFirst(a.Existing() > 0, b.Existing() > 0) })
	for _, child := range atMost(maxOwners, children) {
		owner := snapshot.Owner{Kind: child.Kind, Name: child.Name, Revision: child.Revision(), Created: child.Created}
		if child.Batch() {
			owner.Status = health.JobStatus(child)
		} else {
			owner.Replicas, owner.Ready = child.Wanted(), child.Ready()
		}
		w.Record.Owners = append(w.Record.Owners, owner)
	}
}

func (s *survey) listPods(w *workload, podReasons map[string]string) {
	r := &w.Record
	for _, pod := range w.Pods {
		r.Pods = append(r.Pods, podRecord(pod, podReasons[pod.Name]))
		if !pod.Finished() {
			r.Nodes = append(r.Nodes, pod.Node)
		}
		if pod.Active() {
			noteDigests(w, pod)
			noteOtherImages(w, pod)
		}
	}
	slices.SortStableFunc(r.Pods, func(a, b snapshot.Pod) int {
		ended := func(p snapshot.Pod) bool { return p.Phase == "Succeeded" || p.Phase == "Failed" }
		return cmp.Or(trueFirst(!ended(a), !ended(b)), trueFirst(a.Reason != "", b.Reason != ""), trueFirst(!a.Ready, !b.Ready), b.Restarts-a.Restarts)
	})
	r.OtherImages = atMost(maxOtherImages, set(r.OtherImages))
	r.PodCount, r.Pods, r.Nodes = len(r.Pods), slices.Clip(atMost(maxPods, r.Pods)), set(r.Nodes)
	for _, nodeName := range r.Nodes {
		if node := kinds.Get[*object.Node](s, kinds.Node.Ref("", nodeName)); node != nil {
			r.Zones = append(r.Zones, zoneOf(node))
		}
	}
	r.Nodes, r.Zones = atMost(maxNodes, r.Nodes), set(r.Zones)
}

func podRecord(pod *object.Pod, reason string) snapshot.Pod {
	record := snapshot.Pod{
		Name: pod.Name, Node: pod.Node, Phase: string(pod.Status.Phase), Ready: !pod.Finished() && pod.Ready(), Reason: reason, Created: pod.Created,
	}
	if owner, owned := pod.Owner(); owned {
		record.Owner = owner.Kind + "/" + owner.Name
	}
	switch {
	case pod.Malformed != "":
		record.Reason = reasons.Unreadable
	case pod.Deleting() && reason == "":
		record.Reason = reasons.Terminating
	}
	for _, c := range pod.Status.Containers {
		if pod.Counts(c) {
			record.Restarts += c.RestartCount
		}
	}
	return record
}

// noteDigests records what a pod runs of the template's images. An image ID with no repository is
// the runtime's own, and cannot be compared between nodes.
func noteDigests(w *workload, pod *object.Pod) {
	for _, c := range pod.Status.Containers {
		image := w.Template.Container(c.Name).Image
		_, digest, pinned := strings.Cut(c.ImageID, "@")
		if !pinned || image == "" || image != pod.Template.Container(c.Name).Image {
			continue
		}
		if w.Record.RunningDigests == nil {
			w.Record.RunningDigests = map[string][]string{}
		}
		w.Record.RunningDigests[image] = set(append(w.Record.RunningDigests[image], digest))
	}
}

// noteOtherImages records what a pod runs that the template does not name.
func noteOtherImages(w *workload, pod *object.Pod) {
	for _, c := range pod.Template.Containers {
		named := func(own snapshot.Container) bool { return own.Image == c.Image }
		if !slices.ContainsFunc(w.Template.Containers, named) && !slices.Contains(w.Record.OtherImages, c.Image) {
			w.Record.OtherImages = append(w.Record.OtherImages, c.Image)
		}
	}
}

type workload = kinds.Workload

func refTo(w *workload) snapshot.WorkloadRef {
	return snapshot.WorkloadRef{Namespace: w.Record.Namespace, Kind: w.Record.Kind, Name: w.Record.Name, Service: w.Record.Service}
}

const maxRefs = 200

func refs(workloads []*workload) []snapshot.WorkloadRef {
	var list []snapshot.WorkloadRef
	for _, w := range atMost(maxRefs, workloads) {
		list = append(list, refTo(w))
	}
	return list
}
