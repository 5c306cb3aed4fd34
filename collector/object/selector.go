package object

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// NameLabel is the label that holds a namespace's own name.
const NameLabel = "kubernetes.io/metadata.name"

// Selector is a label selector as it is written. The empty one selects everything.
type Selector struct {
	MatchLabels      map[string]string
	MatchExpressions []Requirement
}

// Requirement is one term of a selector.
type Requirement struct {
	Key      string
	Operator string
	Values   []string
}

var operators = map[string]selection.Operator{
	"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
}

func (s Selector) requirements() []Requirement {
	terms := slices.Clone(s.MatchExpressions)
	for key, value := range s.MatchLabels {
		terms = append(terms, Requirement{Key: key, Operator: "In", Values: []string{value}})
	}
	return terms
}

// Compile returns the selector in a form that can match. One that is not valid selects nothing.
func (s Selector) Compile() labels.Selector {
	compiled := labels.NewSelector()
	for _, term := range s.requirements() {
		requirement, err := labels.NewRequirement(term.Key, operators[term.Operator], term.Values)
		if err != nil {
			return labels.Nothing()
		}
		compiled = compiled.Add(*requirement)
	}
	return compiled
}
