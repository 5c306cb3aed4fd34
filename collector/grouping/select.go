package grouping

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/kinds"
)

// label is a label within a namespace. With no key it stands for all of the namespace.
type label struct{ namespace, key, value string }

// labelIndex keeps each selector from being tried on every pod of a namespace.
type labelIndex map[label][]*kinds.Workload

func (index labelIndex) add(w *kinds.Workload) {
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
func labelSets(w *kinds.Workload) []labels.Set {
	sets := []labels.Set{w.PodLabels}
	for _, pod := range w.Pods {
		if !pod.Finished() {
			sets = append(sets, pod.Template.Labels)
		}
	}
	return sets
}

// Select implements kinds.Cluster. Every workload must have its PodLabels by the first call.
func (s *Set) Select(namespace string, selector labels.Selector) []*kinds.Workload {
	if s.labelled == nil {
		s.labelled = labelIndex{}
		for _, w := range s.workloads {
			s.labelled.add(w)
		}
	}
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
	var selected []*kinds.Workload
	for _, w := range candidates {
		if slices.ContainsFunc(labelSets(w), func(set labels.Set) bool { return selector.Matches(set) }) {
			selected = append(selected, w)
		}
	}
	return selected
}
