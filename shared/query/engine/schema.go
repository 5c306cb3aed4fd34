// Package engine checks a query against a root's schema and runs it over columns.
// It knows nothing of Kubernetes, storage or callers: the rows it is given are all that exist.
package engine

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Rows is a table of columns, one for each facet of a schema.
type Rows interface {
	Len() int
	Column(facet string) *column.Column
}

// Sparse is Rows that can give some facets a cell at a time, which spares a page the building of whole columns.
type Sparse interface {
	// Cells is nil where that would save nothing.
	Cells(facet string) func(row uint32) column.Cell
}

// Schema declares a root. Validation, evaluation, describe_schema and the reference page all read it.
type Schema struct {
	Name    string
	Purpose string
	Facets  []Facet
	// Default is the projection, to which select adds.
	Default []string
	// Order is the default order, as order_by spells it. Key follows it, and must make it total.
	Order []string
	Key   []string
	// Merged makes one row of the instances that share an id, and lists them in it.
	Merged bool
	// CountsIDs makes the aggregates of a merged root take each id once in a group, and not each instance.
	CountsIDs bool
	// Split, if set, keeps a sum by a list facet from counting a row whole under each of its items.
	Split *Split
	// Search names the facets that search reads, the most relevant first.
	Search []string
	// Required facets must be given one value by every query, and take no other comparison.
	Required []string
	Expands  []Option
	Details  []Option
	Examples []string
}

// Option is an expand or a detail level.
type Option struct {
	Name string
	Doc  string
}

// The facets that the engine knows by name.
const (
	// ID is unique within a cluster and namespace, or is what instances merge on.
	ID = "id"
	// Labels is a hidden list of "key=value", which label.<key> reads.
	Labels = "labels"
	// PodLabels is another, which pod_label.<key> reads.
	PodLabels = "pod_labels"
	// AllInstances is the expand that lifts a merged row's limit of ten instances.
	AllInstances = "instances"

	labelPrefix      = "label."
	statusFacet      = "status"
	clusterFacet     = "cluster"
	environmentFacet = "environment"
)

// Find returns a declared facet, hidden or not, or nil.
func (s *Schema) Find(name string) *Facet {
	for i := range s.Facets {
		if s.Facets[i].Name == name {
			return &s.Facets[i]
		}
	}
	return nil
}

// Public lists the facets that callers may name.
func (s *Schema) Public() []*Facet {
	var public []*Facet
	for i := range s.Facets {
		if !s.Facets[i].Hidden {
			public = append(public, &s.Facets[i])
		}
	}
	return public
}

// facet resolves a name that a caller wrote. For one that is wrong, it suggests only facets that are usable there.
func (s *Schema) facet(name string, usable func(*Facet) bool) (*Facet, error) {
	if facet := s.Find(name); facet != nil && !facet.Hidden {
		return facet, nil
	}
	if prefix, key, _ := strings.Cut(name, "."); (prefix+"s" == Labels || prefix+"s" == PodLabels) && s.Find(prefix+"s") != nil && key != "" && len(key) <= maxLabelKeyBytes {
		return &Facet{Name: name, Type: String, Optional: true, label: key, labelsIn: prefix + "s"}, nil
	}
	hasLabels := s.Find(Labels) != nil && usable(&Facet{Type: String})
	err := query.Errorf(query.UnknownField, name, "%s has no facet %s; describe_schema lists its facets", s.Name, query.Quote(name))
	word, direction, hasSpace := strings.Cut(strings.TrimSpace(name), " ")
	if hasSpace && slices.Contains([]string{"asc", "desc"}, strings.ToLower(direction)) {
		err.Message = "a direction belongs in order_by; here, name the facet alone"
	}
	if key, isLabel := strings.CutPrefix(strings.TrimPrefix(word, "metadata."), Labels); isLabel && hasLabels {
		if key = strings.TrimPrefix(key, "."); key == "" {
			key = "<key>"
		}
		return nil, err.Suggesting([]string{query.Clip(labelPrefix + key)})
	}
	var names []string
	for _, facet := range s.Public() {
		if !usable(facet) {
			continue
		}
		if slices.Contains(facet.Synonyms, strings.ToLower(word)) {
			return nil, err.Suggesting([]string{facet.Name})
		}
		names = append(names, facet.Name)
	}
	if slices.Contains(optionNames(s.Expands), word) {
		err.Message = word + " is not a facet: ask for it in expand"
	}
	return nil, err.Suggesting(query.Nearest(word, names))
}

// maxLabelKeyBytes is Kubernetes' own limit: a prefix of 253, a slash and a name of 63.
const maxLabelKeyBytes = 317

func anyFacet(*Facet) bool { return true }

func (s *Schema) facets(names []string, usable func(*Facet) bool) ([]*Facet, error) {
	facets := make([]*Facet, len(names))
	for i, name := range names {
		var err error
		if facets[i], err = s.facet(name, usable); err != nil {
			return nil, err
		}
	}
	return facets, nil
}

func optionNames(options []Option) []string {
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = option.Name
	}
	return names
}

// CheckOption refuses a name that is not one of a root's expands or detail levels.
func (s *Schema) CheckOption(field, name string, options []Option) error {
	names := optionNames(options)
	switch {
	case slices.Contains(names, name):
		return nil
	case len(names) == 0:
		return query.Errorf(query.InvalidValue, field, "%s takes no %s", s.Name, field).Lacking(field, name)
	}
	return query.Errorf(query.InvalidValue, field, "%s of %s is one of %s", field, s.Name, query.Join(names)).
		Suggesting(query.Nearest(name, names)).Lacking(field, name)
}

// table reads each column of a query once, and makes the columns of labels.
type table struct {
	Rows
	read   map[string]*column.Column
	sparse map[string]func(uint32) column.Cell
}

func newTable(rows Rows) *table { return &table{Rows: rows, read: map[string]*column.Column{}} }

func (t *table) Column(name string) *column.Column {
	if t.read[name] == nil {
		t.read[name] = t.Rows.Column(name)
	}
	return t.read[name]
}

func (t *table) of(facet *Facet) *column.Column {
	if facet.label != "" && t.read[facet.Name] == nil {
		t.read[facet.Name] = t.Column(facet.labelsIn).Map(func(labels column.Cell) column.Cell { return Label(labels, facet.label) })
	}
	return t.Column(facet.Name)
}

// cells is nil unless a facet is cheaper to read for a few rows than whole.
func (t *table) cells(facet *Facet) func(uint32) column.Cell {
	rows, isSparse := t.Rows.(Sparse)
	if !isSparse || t.read[facet.Name] != nil {
		return nil
	}
	if t.sparse == nil {
		t.sparse = map[string]func(uint32) column.Cell{}
	}
	if t.sparse[facet.Name] == nil {
		t.sparse[facet.Name] = rows.Cells(facet.Name)
	}
	return t.sparse[facet.Name]
}

func (t *table) at(facet *Facet, row uint32) column.Cell {
	if values := t.read[facet.Name]; values != nil {
		return values.At(int(row))
	}
	if cell := t.cells(facet); cell != nil {
		return cell(row)
	}
	return t.of(facet).At(int(row))
}

// Label is one label's value in a cell of the Labels facet.
func Label(labels column.Cell, key string) column.Cell {
	for pair := range labels.Items() {
		if name, value, _ := strings.Cut(pair, "="); name == key {
			return column.String(value)
		}
	}
	return column.Null
}
