package collector

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// The labels and annotations that people set for Rollcall.
const (
	serviceMark = "rollcall/service"
	ownerMark   = "rollcall/owner"
	muteMark    = "rollcall/mute"
)

const (
	maxLabels     = 64
	maxLabelValue = 128
)

func environmentLabel(labels object.Pairs) string {
	return cmp.Or(labels.Get("environment"), labels.Get("env"))
}

func teamOf(meta *object.Meta) string {
	return cmp.Or(meta.Annotations.Get(ownerMark), meta.Labels.Get("team"), meta.Labels.Get("owner"))
}

// namespace returns a namespace's metadata, which is empty if it was not read.
func (s *survey) namespace(namespace string) *object.Meta {
	if found := s.Get(kinds.Namespace.Ref("", namespace)); found != nil {
		return found.Metadata()
	}
	return &object.Meta{}
}

// environmentOfCluster is the one given, or else the one that all labelled namespaces agree on,
// if those are most of the namespaces.
func (s *survey) environmentOfCluster() string {
	if s.options.Environment != "" {
		return s.options.Environment
	}
	var labels []string
	for _, namespace := range s.List(kinds.Namespace) {
		if environment := environmentLabel(namespace.Metadata().Labels); environment != "" {
			labels = append(labels, environment)
		}
	}
	if mostly := 2*len(labels) > len(s.objects[kinds.Namespace]); mostly && len(set(labels)) == 1 {
		return labels[0]
	}
	return ""
}

// place takes the object's own labels, then what the workloads that it serves agree on, then its
// namespace's labels.
func (s *survey) place(meta *object.Meta, served []*workload) snapshot.Place {
	var environments, teams []string
	for _, w := range served {
		environments, teams = append(environments, w.Record.Environment), append(teams, w.Record.Team)
	}
	namespace := s.namespace(meta.Namespace)
	return snapshot.Place{
		Namespace:   meta.Namespace,
		Environment: cmp.Or(environmentLabel(meta.Labels), only(environments), environmentLabel(namespace.Labels), s.options.Environment),
		Team:        cmp.Or(teamOf(meta), only(teams), teamOf(namespace)),
	}
}

func only(values []string) string {
	if values = slices.Compact(values); len(values) == 1 {
		return values[0]
	}
	return ""
}

// muted returns why an object's problems are known: its own annotation, or else its namespace's.
func (s *survey) muted(meta *object.Meta) string {
	reason, marked := meta.Annotations.Lookup(muteMark)
	if !marked {
		reason, marked = s.namespace(meta.Namespace).Annotations.Lookup(muteMark)
	}
	if !marked || strings.EqualFold(reason, "false") {
		return ""
	}
	return cmp.Or(reason, "true")
}

// publish returns labels bounded. Most are so already, and are not copied.
func publish(labels map[string]string) map[string]string {
	if len(labels) == 0 {
		return nil
	}
	clean := len(labels) <= maxLabels
	for _, value := range labels {
		clean = clean && len(value) <= maxLabelValue
	}
	if clean {
		return labels
	}
	published := make(map[string]string, min(len(labels), maxLabels))
	for _, key := range atMost(maxLabels, slices.Sorted(maps.Keys(labels))) {
		published[key] = redact.Label(key, labels[key], maxLabelValue)
	}
	return published
}

// publishNamespace gives all the workloads of a namespace one copy of its labels.
func (s *survey) publishNamespace(namespace *object.Meta) map[string]string {
	if s.namespaceLabels[namespace.Name] == nil {
		s.namespaceLabels[namespace.Name] = publish(namespace.Labels.Map())
	}
	return s.namespaceLabels[namespace.Name]
}

func publishAnnotations(meta *object.Meta) map[string]string {
	var published map[string]string
	for _, a := range meta.Annotations {
		if object.Published(a.Name) && len(published) < maxLabels {
			published = overlay(published, map[string]string{a.Name: a.Value})
		}
	}
	return published
}

// overlay merges maps. Later ones win. The result may be one of them, and must not be changed.
func overlay(layers ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	for _, layer := range layers {
		if layer != nil && maps.Equal(layer, merged) {
			return layer
		}
	}
	return merged
}

// allMuted returns the first workload's reason, if every one of them is muted.
func allMuted(workloads []*workload) string {
	if len(workloads) == 0 || slices.ContainsFunc(workloads, func(w *workload) bool { return w.Record.Muted == "" }) {
		return ""
	}
	return workloads[0].Record.Muted
}

// NamespaceLabels implements kinds.Cluster.
func (s *survey) NamespaceLabels(namespace string) labels.Set {
	all := s.namespace(namespace).Labels.Map()
	all[object.NameLabel] = namespace
	return all
}

// Namespaces implements kinds.Cluster.
func (s *survey) Namespaces() []string {
	var names []string
	for n := range s.objects[kinds.Namespace] {
		names = append(names, n.name)
	}
	for _, w := range s.workloads {
		names = append(names, w.Ref.Namespace)
	}
	return set(names)
}
