package engine

import (
	"slices"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const untrustedKey = "untrusted_content"

// Projection is the facets that a row shows, in order.
type Projection []shown

type shown struct {
	*Facet
	// asked facets are written even when null, so that unknown cannot be taken for overlooked.
	asked  bool
	sameAs *Facet
}

// Project makes a projection of declared facets. It panics on any other name.
func (s *Schema) Project(names ...string) Projection {
	projection := make(Projection, len(names))
	for i, name := range names {
		facet := s.Find(name)
		if facet == nil {
			panic(s.Name + " declares no facet " + name)
		}
		projection[i] = shown{Facet: facet, sameAs: s.Find(facet.SameAs)}
	}
	return projection
}

// Select makes a projection as a query's select does: of labels too, and with nulls written. It passes over unknown names.
func (s *Schema) Select(names ...string) Projection {
	var projection Projection
	for _, name := range names {
		if facet, err := s.facet(name, anyFacet); err == nil {
			projection.add(true, facet)
		}
	}
	return projection
}

func (p *Projection) add(asked bool, facets ...*Facet) {
	for _, facet := range facets {
		if i := slices.IndexFunc(*p, func(s shown) bool { return s.Name == facet.Name }); i >= 0 {
			(*p)[i].asked = (*p)[i].asked || asked
		} else {
			*p = append(*p, shown{Facet: facet, asked: asked})
		}
	}
}

func (p Projection) facets() []*Facet {
	facets := make([]*Facet, len(p))
	for i, s := range p {
		facets[i] = s.Facet
	}
	return facets
}

// Object is one row's facets, with at most the given number of items in each list.
func (p Projection) Object(rows Rows, row uint32, most int) query.Object {
	var object query.Object
	p.write(&object, newTable(rows), row, most)
	return object
}

func (p Projection) write(object *query.Object, t *table, row uint32, most int) {
	untrusted := false
	for _, s := range p {
		cell := t.at(s.Facet, row)
		if !s.asked && (cell == column.Null || cell == emptyList || s.OmitFalse && cell == column.False ||
			s.sameAs != nil && cell == t.at(s.sameAs, row)) {
			continue
		}
		if s.Untrusted && cell != column.Null && !untrusted {
			untrusted = true
			object.Set(untrustedKey, true)
		}
		if text := cell.Text(); text != "" && (s.Type == String || s.Type == Enum) {
			object.SetText(s.Name, text)
			continue
		}
		value := s.value(cell)
		if items, isList := value.([]string); isList && len(items) > most {
			object.Set(s.Name, items[:most])
			object.Set(s.Name+"_omitted", len(items)-most)
			continue
		}
		object.Set(s.Name, value)
	}
}

var emptyList = column.List()
