package engine

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// truth has a third value, so that a reply can count the rows it left out for want of a fact.
// AND is the least of its sides, and OR the greatest.
type truth uint8

const (
	no truth = iota
	unknown
	yes
)

// comparison is a term that has been checked against its facet.
type comparison struct {
	query.Term
	facet *Facet
	// holds is never asked about Null.
	holds  func(column.Cell) bool
	ofNull truth
}

func (c *comparison) of(cell column.Cell) truth {
	switch {
	case cell == column.Null:
		return c.ofNull
	case c.holds(cell):
		return yes
	}
	return no
}

func (s *Schema) compare(term query.Term, now time.Time) (*comparison, error) {
	facet, err := s.facet(term.Field, func(f *Facet) bool { return slices.Contains(f.ops(), term.Op) })
	if err != nil {
		return nil, err
	}
	if term.Bare && facet.Type == Boolean {
		term.Op = query.Eq
	}
	if ops := facet.ops(); !slices.Contains(ops, term.Op) {
		return nil, query.Errorf(query.InvalidOperator, facet.Name, "%s is of type %s, which takes %s", facet.Name, facet.Type, query.Join(ops))
	}
	c := &comparison{Term: term, facet: facet, ofNull: unknown}
	if facet.Optional {
		c.ofNull = no
	}
	if term.Op == query.Exists {
		return c, c.asExists()
	}
	if facet.Normalize != nil && c.isEquality() {
		c.Values = make([]string, len(term.Values))
		for i, value := range term.Values {
			c.Values[i] = facet.Normalize(value)
		}
	}
	switch {
	case (facet.Type == Version || facet.Versioned && !c.isEquality()) && term.Op != query.Contains && term.Op != query.Prefix:
		err = c.asVersion()
	case facet.Type.isText():
		c.asText()
	default:
		err = c.asOrdered(now)
	}
	if positive := c.holds; term.Op == query.Ne || term.Op == query.NotIn {
		c.holds = func(cell column.Cell) bool { return !positive(cell) }
	}
	return c, err
}

func (c *comparison) asExists() error {
	cell, err := (&Facet{Name: c.Field, Type: Boolean}).parse(c.Values[0], time.Time{})
	wanted := cell == column.True
	c.holds = func(cell column.Cell) bool { return (cell != emptyList) == wanted }
	if c.ofNull = no; !wanted {
		c.ofNull = yes
	}
	return err
}

func (c *comparison) asText() {
	fold := func(text string) string { return text }
	if c.facet.Type == Enum || c.Op == query.Contains {
		fold = strings.ToLower
	}
	wanted := make([]string, len(c.Values))
	for i, value := range c.Values {
		wanted[i] = fold(value)
	}
	slices.Sort(wanted)
	matches := func(text string) bool {
		_, found := slices.BinarySearch(wanted, fold(text))
		return found
	}
	switch {
	case c.Op == query.Contains:
		matches = func(text string) bool { return strings.Contains(fold(text), wanted[0]) }
	case c.Op == query.Prefix && c.facet.Type == Version:
		matches = func(text string) bool {
			return strings.HasPrefix(strings.TrimPrefix(text, "v"), strings.TrimPrefix(wanted[0], "v"))
		}
	case c.Op == query.Prefix:
		matches = func(text string) bool { return strings.HasPrefix(fold(text), wanted[0]) }
	}
	c.holds = anyItem(matches)
}

func (c *comparison) asOrdered(now time.Time) error {
	wanted := make([]column.Cell, len(c.Values))
	for i, value := range c.Values {
		var err error
		if wanted[i], err = c.facet.parse(value, now); err != nil {
			return err
		}
	}
	c.holds = func(cell column.Cell) bool {
		return slices.ContainsFunc(wanted, func(want column.Cell) bool {
			return satisfies(c.Op, strings.Compare(string(cell), string(want)))
		})
	}
	return nil
}

// asVersion compares as far as the caller wrote, so that v1.30.2 equals 1.30 and is not above it.
func (c *comparison) asVersion() error {
	type version struct {
		parts  []int
		suffix string
	}
	wanted := make([]version, len(c.Values))
	for i, value := range c.Values {
		if wanted[i].parts, wanted[i].suffix = versionParts(strings.TrimSpace(value)); wanted[i].parts == nil {
			return query.Errorf(query.InvalidValue, c.Field, "%s is not a version such as 1.30 or v1.30.2", query.Quote(value))
		}
	}
	matches := func(text string) bool {
		parts, suffix := versionParts(text)
		return parts != nil && slices.ContainsFunc(wanted, func(want version) bool {
			order := slices.Compare(parts[:min(len(parts), len(want.parts))], want.parts)
			// Kubernetes' own suffixes name a vendor's build, but a tag's names what comes before the release.
			if order == 0 && (want.suffix != "" || c.facet.Versioned && len(parts) == len(want.parts) && preRelease.MatchString(suffix)) {
				order = strings.Compare(suffixKey(suffix), suffixKey(want.suffix))
			}
			return satisfies(c.Op, order)
		})
	}
	c.holds = anyItem(matches)
	return nil
}

var preRelease = regexp.MustCompile(`(?i)^-(alpha|beta|rc|pre|dev|snapshot)`)

func anyItem(matches func(string) bool) func(column.Cell) bool {
	return func(cell column.Cell) bool {
		for item := range cell.Items() {
			if matches(item) {
				return true
			}
		}
		return false
	}
}

// satisfies treats ne and not_in as equality, which the caller negates over all the values.
func satisfies(op query.Op, order int) bool {
	switch op {
	case query.Gt:
		return order > 0
	case query.Gte:
		return order >= 0
	case query.Lt:
		return order < 0
	case query.Lte:
		return order <= 0
	}
	return order == 0
}

func (c *comparison) isEquality() bool {
	return c.Op == query.Eq || c.Op == query.In || c.Op == query.Ne || c.Op == query.NotIn
}

// pinsOneValue is true when every matching row has the value that the caller wrote.
func (c *comparison) pinsOneValue() bool {
	return (c.Op == query.Eq || c.Op == query.In) && len(c.Values) == 1
}
