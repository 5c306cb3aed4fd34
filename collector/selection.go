package collector

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
)

// label is a label within a namespace. With no key it stands for all of the namespace.
type label struct{ namespace, key, value string }

// labelIndex keeps each selector from being tried on every pod of a namespace.
type labelIndex map[label][]*workload

func (index labelIndex) add(w *workload) {
	post := func(at label) {
		if posted := index[at]; len(posted) == 0 || posted[len(posted)-1] != w {
			index[at] = append(posted, w)
		}
	}
	post(label{namespace: w.Ref.Namespace})
	for _, set := range labelSets(w) {
		for key, value := range set {
			post(label{w.Ref.Namespace, key, value})
		}
	}
}

// labelSets are those that a workload's pods have, or will have.
func labelSets(w *workload) []labels.Set {
	sets := []labels.Set{w.PodLabels}
	for _, pod := range w.Pods {
		if !pod.Finished() {
			sets = append(sets, pod.Labels)
		}
	}
	return sets
}

// Select implements kinds.Cluster.
func (s *survey) Select(namespace string, selector labels.Selector) []*workload {
	candidates := s.workloads
	if namespace != "" {
		candidates = s.labelled[label{namespace: namespace}]
		requirements, _ := selector.Requirements()
		for _, requirement := range requirements {
			value, exact := selector.RequiresExactMatch(requirement.Key())
			if posted := s.labelled[label{namespace, requirement.Key(), value}]; exact && len(posted) < len(candidates) {
				candidates = posted
			}
		}
	}
	var selected []*workload
	for _, w := range candidates {
		if slices.ContainsFunc(labelSets(w), func(set labels.Set) bool { return selector.Matches(set) }) {
			selected = append(selected, w)
		}
	}
	return selected
}

// NamespaceLabels implements kinds.Cluster.
func (s *survey) NamespaceLabels(namespace string) labels.Set {
	return overlay(s.namespace(namespace).Labels, map[string]string{object.NameLabel: namespace})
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
