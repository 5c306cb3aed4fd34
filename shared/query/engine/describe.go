package engine

import (
	"encoding/json"
	"slices"

	"github.com/rollcall/rollcall/shared/query"
)

// A domain is listed only while that is about as cheap as the query that would return it.
const (
	maxListedValues = 16
	maxListedBytes  = 120
)

// Description is what describe_schema says of one root.
type Description struct {
	Root       string              `json:"root"`
	Purpose    string              `json:"purpose"`
	Facets     []FacetDescription  `json:"facets"`
	Operators  map[Type][]query.Op `json:"operators"`
	Default    []string            `json:"default_projection"`
	Required   []string            `json:"required,omitempty"`
	Aggregates []query.Fold        `json:"aggregates"`
	Expands    []string            `json:"expands,omitempty"`
	Details    []string            `json:"details"`
	Limits     Limits              `json:"limits"`
	Grammar    string              `json:"grammar"`
	Examples   []json.RawMessage   `json:"examples"`
}

// FacetDescription has, for text, either all the values in use or the query that returns them.
type FacetDescription struct {
	Name        string       `json:"name"`
	Type        Type         `json:"type"`
	Note        string       `json:"note,omitempty"`
	Values      []string     `json:"values,omitzero"`
	ValuesQuery *valuesQuery `json:"values_query,omitempty"`
}

type valuesQuery struct {
	From      string          `json:"from"`
	Where     json.RawMessage `json:"where,omitempty"`
	Aggregate struct {
		GroupBy []string `json:"group_by"`
	} `json:"aggregate"`
}

// Limits are those that a caller meets in ordinary use.
type Limits struct {
	MaxLimit   int `json:"max_limit"`
	ReplyBytes int `json:"reply_bytes"`
}

// Describe describes the root as it is in rows.
func (s *Schema) Describe(rows Rows) Description {
	d := Description{
		Root: s.Name, Purpose: s.Purpose, Operators: map[Type][]query.Op{}, Default: s.Default, Required: s.Required,
		Aggregates: query.Folds, Expands: optionNames(s.Expands), Details: optionNames(s.Details),
		Limits:  Limits{MaxLimit: query.MaxLimit, ReplyBytes: query.ReplyBytes},
		Grammar: "where: scalar equals, list is one of, object holds operators; any_of:[where] is OR. Read values before filtering.",
	}
	if s.Find(Labels) != nil {
		d.Grammar += " label.<key> reads a label."
	}
	if s.Find(PodLabels) != nil {
		d.Grammar += " pod_label.<key> reads its pods'."
	}
	if len(s.Search) > 0 {
		d.Grammar += " search takes words."
	}
	for _, example := range s.Examples {
		d.Examples = append(d.Examples, json.RawMessage(example))
	}
	for _, facet := range s.Public() {
		d.Facets = append(d.Facets, s.describeFacet(facet, rows))
		d.Operators[facet.Type] = facet.Type.Ops()
	}
	return d
}

func (s *Schema) describeFacet(facet *Facet, rows Rows) FacetDescription {
	d := FacetDescription{Name: facet.Name, Type: facet.Type, Note: facet.Note}
	if facet.Versioned && d.Note == "" {
		d.Note = "also gt, lt"
	}
	if !facet.Type.isText() {
		return d
	}
	// Foreign text is never listed: here it would stand outside any mark that it is untrusted.
	if !facet.Untrusted {
		domain := append([]string{}, distinctItems(rows.Column(facet.Name))...)
		if len(domain) <= maxListedValues && len(query.Join(domain)) <= maxListedBytes || slices.Contains(s.Required, facet.Name) {
			d.Values = domain
			return d
		}
	}
	d.ValuesQuery = &valuesQuery{From: s.Name}
	d.ValuesQuery.Aggregate.GroupBy = []string{facet.Name}
	if len(s.Required) > 0 {
		// Such a root's first example gives just the facets that every query must.
		var example valuesQuery
		_ = json.Unmarshal([]byte(s.Examples[0]), &example)
		d.ValuesQuery.Where = example.Where
	}
	return d
}
