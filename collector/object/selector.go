package object

import "slices"

// Selector is a label selector. The empty one selects everything.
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

// The operators of a Requirement.
const (
	In           = "In"
	NotIn        = "NotIn"
	Exists       = "Exists"
	DoesNotExist = "DoesNotExist"
)

// Requirements returns all of the selector's terms in one form.
func (s Selector) Requirements() []Requirement {
	terms := slices.Clone(s.MatchExpressions)
	for key, value := range s.MatchLabels {
		terms = append(terms, Requirement{Key: key, Operator: In, Values: []string{value}})
	}
	return terms
}

// Holds reports whether a label's value, or its absence, meets the requirement.
func (r Requirement) Holds(value string, present bool) bool {
	switch r.Operator {
	case In:
		return present && slices.Contains(r.Values, value)
	case NotIn:
		return !present || !slices.Contains(r.Values, value)
	case Exists:
		return present
	case DoesNotExist:
		return !present
	}
	return false
}
