package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Plan is a request that has been checked against a schema.
type Plan struct {
	schema      *Schema
	request     query.Request
	condition   *Condition
	projection  Projection
	order       []ordering
	aggregate   *aggregate
	fingerprint []byte
	after       []column.Cell
}

// Plan checks a request. Times such as -2h count back from now.
func (s *Schema) Plan(request query.Request, now time.Time) (*Plan, error) {
	p := &Plan{schema: s, request: request, fingerprint: fingerprint(request)}
	var err error
	if p.condition, err = s.Condition(request.Where, now); err != nil {
		return nil, err
	}
	if err := p.checkRequired(); err != nil {
		return nil, err
	}
	if request.Search != "" && len(s.Search) == 0 {
		return nil, query.Errorf(query.InvalidQuery, "search", `%s holds no text to search: filter it, as in {%q:{"contains":"pay"}}`, s.Name, s.nameFacet())
	}
	if request.Aggregate != nil {
		err = p.planAggregate()
	} else {
		err = p.planListing()
	}
	if err == nil && request.Cursor != "" {
		p.after, err = decodeCursor(request.Cursor, p.fingerprint, len(p.order))
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// nameFacet is the facet that a search was most likely meant for.
func (s *Schema) nameFacet() string {
	for _, name := range slices.Concat([]string{"name", "subject", "workload"}, s.Default) {
		if facet := s.Find(name); facet != nil && !facet.Hidden && facet.Type == String && !slices.Contains(s.Required, name) {
			return name
		}
	}
	return ID
}

// CountsBack reports whether the request has a time such as -2h or +14d.
func (p *Plan) CountsBack() bool {
	return slices.ContainsFunc(p.condition.comparisons(), func(c *comparison) bool {
		return c.facet.Type == Time && c.Op != query.Exists && slices.ContainsFunc(c.Values, isRelativeTime)
	})
}

func (p *Plan) checkRequired() error {
	for _, name := range p.schema.Required {
		for _, c := range p.condition.comparisons() {
			if c.Field == name && (c.Op != query.Eq || len(c.Values) != 1) {
				return query.Errorf(query.InvalidOperator, name, "%s of %s takes equality only", name, p.schema.Name)
			}
		}
	}
	for _, name := range p.schema.Required {
		if !p.condition.pins(name) {
			return query.Errorf(query.InvalidQuery, name, "a query of %s must give %s, each with one value",
				p.schema.Name, strings.Join(p.schema.Required, " and "))
		}
	}
	return nil
}

func (p *Plan) planListing() error {
	for _, name := range p.request.Expand {
		if err := p.schema.CheckOption("expand", name, p.schema.Expands); err != nil {
			return err
		}
	}
	selected, err := p.schema.facets(p.request.Select, anyFacet)
	if err != nil {
		return err
	}
	p.projection = p.schema.Project(p.schema.Default...)
	p.projection.add(true, selected...)
	// A row shows the facts that it was chosen or ranked by, unless the query already says what they are.
	for _, c := range p.condition.comparisons() {
		if (!p.condition.pins(c.Field) || c.facet.Type == List || c.facet.Type == Version) && !c.facet.Untrusted {
			p.projection.add(false, c.facet)
		}
		p.projection.add(false, p.schema.Project(c.facet.AlsoShow...).facets()...)
	}
	for _, order := range p.request.OrderBy {
		facet, err := p.schema.facet(order.Field, (*Facet).canOrder)
		if err != nil {
			return err
		}
		if !facet.canOrder() {
			return query.Errorf(query.InvalidQuery, facet.Name, "rows cannot be ordered by %s, which is not a single short value", facet.Name)
		}
		p.projection.add(true, facet)
		p.orderBy(facet, order.Descending)
	}
	if p.request.Search != "" {
		p.orderBy(scoreFacet, true)
	}
	defaults, err := query.ParseOrder(slices.Concat(p.schema.Order, p.schema.Key)...)
	for _, order := range defaults {
		p.orderBy(p.schema.Find(order.Field), order.Descending)
	}
	return err
}

func (p *Plan) orderBy(facet *Facet, descending bool) {
	if !slices.ContainsFunc(p.order, func(o ordering) bool { return o.facet.Name == facet.Name }) {
		p.order = append(p.order, ordering{facet, descending})
	}
}
