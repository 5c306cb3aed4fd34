package collector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// How much of a workload is listed. Counts and verdicts are over all of it.
const (
	maxPods        = 30
	maxOwners      = 10
	maxNodes       = 1000
	maxOtherImages = 20
)

// describe fills in what a workload's own objects say.
func (s *survey) describe(w *workload) {
	s.chooseTemplate(w)
	s.identify(w)
	r := &w.record
	assessment := s.evidence.Assess(w.Workload)
	r.Verdict, r.Issues, r.Rollout = assessment.Verdict, assessment.Issues, health.Rollout(w.Workload, assessment.Verdict)
	r.LastRestartAt, r.LastOOMAt = assessment.LastRestartAt, assessment.LastOOMAt
	if s.wasRead("Pod", r.Namespace) && (len(w.Pods) > 0 || w.Controller == nil || w.Controller.Ready() == 0) {
		r.Restarts, r.OOMKilled = &assessment.Restarts, known(assessment.OOMKilled, !slices.ContainsFunc(w.Pods, unreadable))
	}
	w.countReplicas()
	w.listOwners()
	s.listPods(w, assessment.PodReasons)
}

func unreadable(pod *object.Pod) bool { return pod.Odd != "" }

func (s *survey) chooseTemplate(w *workload) {
	switch c := w.Controller; {
	case c != nil:
		w.meta, w.template, w.record.Schedule = &c.Meta, c.Template, c.Spec.Schedule
		if w.Source = find[*object.Controller](s, c.Spec.WorkloadRef.Kind, c.Namespace, c.Spec.WorkloadRef.Name); w.Source != nil {
			w.template = w.Source.Template
		}
	case len(w.Children) > 0:
		w.meta, w.template = &w.Children[0].Meta, w.Children[0].Template
	default:
		w.meta, w.template = &w.Pods[0].Meta, w.Pods[0].Template
	}
	if len(w.template.Containers) == 0 && len(w.Pods) > 0 {
		w.template = w.Pods[0].Template
	}
	w.record.Template, w.podLabels = w.template.PodTemplate, w.template.Labels
	if i := slices.IndexFunc(w.Pods, w.runsTemplate); i >= 0 {
		w.record.Template = w.template.AsAdmitted(w.Pods[i].Template)
		w.podLabels = overlay(w.Pods[i].Labels, w.template.Labels)
	}
	if strings.Contains(w.meta.Odd, "resources") {
		w.record.Template.Resources, w.record.Template.QOSClass = snapshot.Resources{}, ""
	}
	w.record.Template.Labels, w.record.Template.NodeSelector = publish(w.template.Labels), publish(w.template.NodeSelector)
}

func (w *workload) runsTemplate(pod *object.Pod) bool {
	differs := func(c snapshot.Container) bool { return pod.Template.Container(c.Name).Name == "" }
	return pod.Active() && pod.Odd == "" && !slices.ContainsFunc(w.template.Containers, differs)
}

// identify says whose the workload is. A label that it lacks may be on its pod template.
func (s *survey) identify(w *workload) {
	r, namespace := &w.record, s.namespace(w.record.Namespace)
	marks := object.Meta{Namespace: r.Namespace, Labels: publish(overlay(w.template.Labels, w.meta.Labels)), Annotations: w.meta.Annotations}
	r.Place = s.place(&marks, nil)
	r.Service = cmp.Or(marks.Labels[serviceMark], marks.Annotations[serviceMark], marks.Labels[s.options.ServiceLabel], r.Name)
	r.Labels, r.NamespaceLabels, r.Muted = marks.Labels, publish(namespace.Labels), s.muted(w.meta)
	if w.meta.Kind == r.Kind {
		r.Created = w.meta.Created
	}
	r.Annotations, r.NamespaceAnnotations = publishAnnotations(w.meta), publishAnnotations(namespace)
	r.Manager, r.Helm = manager(w), helmRef(w)
}

func (w *workload) countReplicas() {
	r, c := &w.record, w.Controller
	switch {
	case c == nil && (len(w.Children) == 0 || !w.Children[0].Batch()):
		var running, ready int
		for _, pod := range w.Pods {
			if pod.Active() {
				running++
				if pod.Ready() {
					ready++
				}
			}
		}
		if running > 0 {
			r.Replicas, r.Ready = &running, &ready
		}
	case c == nil || c.Batch() || strings.HasPrefix(c.Odd, "spec.replicas"):
	case c.Reported() && c.Odd == "":
		r.Replicas, r.Ready = new(c.Wanted()), new(c.Ready())
	case c.Kind != "DaemonSet":
		r.Replicas = new(c.Wanted())
	}
}

// listOwners lists the newest ReplicaSets or Jobs, and any older one that still has pods.
func (w *workload) listOwners() {
	children := slices.Clone(w.Children)
	slices.SortStableFunc(children, func(a, b *object.Controller) int { return trueFirst(a.Existing() > 0, b.Existing() > 0) })
	for _, child := range atMost(maxOwners, children) {
		owner := snapshot.Owner{Kind: child.Kind, Name: child.Name, Revision: child.Revision(), Created: child.Created}
		if child.Batch() {
			owner.Status = health.JobStatus(child)
		} else {
			owner.Replicas, owner.Ready = child.Wanted(), child.Ready()
		}
		w.record.Owners = append(w.record.Owners, owner)
	}
}

func (s *survey) listPods(w *workload, reasons map[string]string) {
	r := &w.record
	for _, pod := range w.Pods {
		r.Pods = append(r.Pods, podRecord(pod, reasons[pod.Name]))
		if !pod.Finished() {
			r.Nodes = append(r.Nodes, pod.Node)
		}
		if pod.Active() {
			w.noteDigests(pod)
			w.noteOtherImages(pod)
		}
	}
	slices.SortStableFunc(r.Pods, func(a, b snapshot.Pod) int {
		ended := func(p snapshot.Pod) bool { return p.Phase == "Succeeded" || p.Phase == "Failed" }
		return cmp.Or(trueFirst(!ended(a), !ended(b)), trueFirst(a.Reason != "", b.Reason != ""), trueFirst(!a.Ready, !b.Ready), b.Restarts-a.Restarts)
	})
	r.OtherImages = atMost(maxOtherImages, set(r.OtherImages))
	r.PodCount, r.Pods, r.Nodes = len(r.Pods), slices.Clip(atMost(maxPods, r.Pods)), set(r.Nodes)
	for _, nodeName := range r.Nodes {
		if node := find[*object.Node](s, "Node", "", nodeName); node != nil {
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
	case pod.Odd != "":
		record.Reason = "Unreadable"
	case pod.Deleting() && reason == "":
		record.Reason = "Terminating"
	}
	for _, c := range pod.Status.Containers {
		record.Restarts += c.RestartCount
	}
	return record
}

// noteDigests records what a pod runs of the template's images. An image ID with no repository is
// the runtime's own, and cannot be compared between nodes.
func (w *workload) noteDigests(pod *object.Pod) {
	for _, c := range pod.Status.Containers {
		image := w.template.Container(c.Name).Image
		_, digest, pinned := strings.Cut(c.ImageID, "@")
		if !pinned || image == "" || image != pod.Template.Container(c.Name).Image {
			continue
		}
		if w.record.RunningDigests == nil {
			w.record.RunningDigests = map[string][]string{}
		}
		w.record.RunningDigests[image] = set(append(w.record.RunningDigests[image], digest))
	}
}

// noteOtherImages records what a pod runs that the template does not name.
func (w *workload) noteOtherImages(pod *object.Pod) {
	for _, c := range pod.Template.Containers {
		named := func(own snapshot.Container) bool { return own.Image == c.Image }
		if !slices.ContainsFunc(w.template.Containers, named) && !slices.Contains(w.record.OtherImages, c.Image) {
			w.record.OtherImages = append(w.record.OtherImages, c.Image)
		}
	}
}
