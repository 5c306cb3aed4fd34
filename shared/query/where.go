package query

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// DecodeWhere reads a condition: a where object, or a filter string.
func DecodeWhere(raw json.RawMessage) (Where, error) {
	value := argument(bytes.TrimSpace(raw))
	if value.isAbsent() {
		return Where{}, nil
	}
	if !json.Valid(value) {
		return Where{}, Errorf(InvalidQuery, "where", "the condition is not valid JSON")
	}
	where, err := decodeWhere(value.unwrapped(), 0)
	if err != nil {
		return Where{}, err
	}
	return where.And(Where{}), where.withinLimits()
}

func decodeWhere(value argument, depth int) (Where, error) {
	if depth > MaxNesting {
		return Where{}, Errorf(LimitExceeded, "any_of", "any_of nests at most %d deep", MaxNesting)
	}
	if value.startsWith('"') {
		text, _ := value.text("filter")
		return ParseFilter(text)
	}
	if !value.isObject() {
		return Where{}, Errorf(InvalidQuery, "where", `where is an object such as {"status":"Degraded"}; filter is a string such as "status=Degraded"`)
	}
	var where Where
	for _, m := range value.members() {
		if m.name == "any_of" {
			branches, err := decodeBranches(m.value, depth+1)
			if err != nil {
				return Where{}, err
			}
			where.AnyOf = append(where.AnyOf, branches)
			continue
		}
		terms, err := decodeTerms(m.name, m.value)
		if err != nil {
			return Where{}, err
		}
		where.Terms = append(where.Terms, terms...)
	}
	return where, nil
}

func decodeBranches(value argument, depth int) ([]Where, error) {
	items := value.items()
	switch {
	case !value.isList() || len(items) == 0:
		return nil, Errorf(InvalidQuery, "any_of", "any_of is a list of one or more where objects")
	case len(items) > MaxTerms:
		return nil, errTooManyTerms()
	}
	branches := make([]Where, len(items))
	for i, item := range items {
		var err error
		if branches[i], err = decodeWhere(item, depth); err != nil {
			return nil, err
		}
		if len(branches[i].Terms)+len(branches[i].AnyOf) == 0 {
			return nil, Errorf(InvalidQuery, "any_of", "a branch of any_of is empty, so it would match every row")
		}
	}
	return branches, nil
}

func decodeTerms(field string, value argument) ([]Term, error) {
	comparisons := []member{{string(Eq), value}}
	if value.isObject() {
		comparisons = value.members()
	}
	var terms []Term
	for _, comparison := range comparisons {
		op := Op(strings.ToLower(comparison.name))
		if !slices.Contains(Ops, op) {
			return nil, Errorf(InvalidOperator, field, "%s is not an operator; these are: %s", Quote(comparison.name), Join(Ops)).
				Suggesting(nearestOps(comparison.name)).Lacking("operator", comparison.name)
		}
		if comparison.value.isList() {
			switch op {
			case Eq, In:
				op = In
			case Ne, NotIn:
				op = NotIn
			default:
				return nil, Errorf(InvalidValue, field, "%s takes one value; for several, use any_of", op)
			}
		}
		term := Term{Field: field, Op: op}
		for _, item := range comparison.value.items() {
			text, err := item.text(field)
			if err != nil {
				return nil, err
			}
			term.Values = append(term.Values, text)
		}
		terms = append(terms, term)
	}
	return terms, nil
}

func nearestOps(name string) []string {
	if op, ok := filterOps[strings.ToLower(name)]; ok {
		return []string{string(op)}
	}
	switch name = strings.ToLower(strings.TrimPrefix(name, "$")); name {
	case "like", "regex", "match", "matches", "includes":
		return []string{string(Contains)}
	case "starts_with", "startswith":
		return []string{string(Prefix)}
	case "nin":
		return []string{string(NotIn)}
	case "not":
		return []string{string(Ne)}
	}
	return Nearest(name, Ops)
}

func (w Where) withinLimits() error {
	terms, values := w.AllTerms(), 0
	if len(terms) > MaxTerms {
		return errTooManyTerms()
	}
	for _, term := range terms {
		if values += len(term.Values); values > MaxValues {
			return Errorf(LimitExceeded, term.Field, "a query holds at most %d values", MaxValues)
		}
	}
	return nil
}

func errTooManyTerms() error {
	return Errorf(LimitExceeded, "where", "a query holds at most %d terms", MaxTerms)
}
