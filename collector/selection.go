package collector

import (
	"cmp"
	"strings"

	"github.com/rollcall/rollcall/collector/object"
)

// label is a label within a namespace. With no key it stands for all of the namespace, and with
// no namespace either for all of the cluster.
type label struct{ namespace, key, value string }

// labelled is one set of labels that a workload's pods have, or will have.
type labelled struct {
	workload *workload
	labels   map[string]string
	// typical is true for the set that stands for the workload, and false for a single pod's.
	typical bool
}

// labelIndex keeps selectors from being tried on every pod of a namespace.
type labelIndex map[label][]*labelled

func (index labelIndex) add(w *workload) {
	namespace := w.record.Namespace
	typical := &labelled{workload: w, labels: w.podLabels, typical: true}
	sets := []*labelled{typical}
	for _, pod := range w.Pods {
		if !pod.Finished() {
			sets = append(sets, &labelled{workload: w, labels: pod.Labels})
		}
	}
	for _, entry := range sets {
		for key, value := range entry.labels {
			index[label{namespace, key, value}] = append(index[label{namespace, key, value}], entry)
		}
	}
	index[label{namespace: namespace}] = append(index[label{namespace: namespace}], typical)
	index[label{}] = append(index[label{}], typical)
}

// candidates returns the fewest label sets among which all of the matches are.
func (index labelIndex) candidates(namespace string, terms []object.Requirement) []*labelled {
	fewest, narrowed := index[label{namespace: namespace}], false
	for _, term := range terms {
		if namespace == "" || term.Operator != object.In || strings.HasPrefix(term.Key, ":") {
			continue
		}
		var found []*labelled
		for i, value := range term.Values {
			if posting := index[label{namespace, term.Key, value}]; i == 0 {
				found = posting[:len(posting):len(posting)]
			} else {
				found = append(found, posting...)
			}
		}
		if !narrowed || len(found) < len(fewest) {
			fewest, narrowed = found, true
		}
	}
	return fewest
}

// selected returns the workloads that terms select in a namespace or, with "", in any. With
// anyPod, one pod that matches is enough, as it is for a Service.
func (s *survey) selected(namespace string, terms []object.Requirement, anyPod bool) []*workload {
	var found []*workload
	for _, candidate := range s.labelled.candidates(namespace, terms) {
		if (anyPod || candidate.typical) && s.matches(candidate, terms) {
			found = append(found, candidate.workload)
		}
	}
	return distinct(found)
}

func (s *survey) matches(candidate *labelled, terms []object.Requirement) bool {
	for _, term := range terms {
		if !term.Holds(s.labelValue(candidate, term.Key)) {
			return false
		}
	}
	return true
}

func (s *survey) labelValue(candidate *labelled, key string) (value string, present bool) {
	w := candidate.workload
	namespaceLabel, ofNamespace := strings.CutPrefix(key, object.NamespaceLabelKeys)
	switch {
	case key == object.NamespaceKey, ofNamespace && namespaceLabel == "kubernetes.io/metadata.name":
		return w.record.Namespace, true
	case key == object.ServiceAccountKey:
		return cmp.Or(w.template.ServiceAccount, "default"), true
	case ofNamespace:
		value, present = s.namespace(w.record.Namespace).Labels[namespaceLabel]
	default:
		value, present = candidate.labels[key]
	}
	return value, present
}
