package engine

import (
	"encoding/json"
	"slices"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

type aggregate struct {
	op      query.Fold
	field   *Facet
	groupBy []*Facet
	// result is the facet that the computed values are shown and sorted as.
	result *Facet
}

func (p *Plan) planAggregate() error {
	request := p.request.Aggregate
	if len(p.request.Expand) > 0 {
		return query.Errorf(query.InvalidQuery, "expand", "an aggregate has groups, not rows to expand")
	}
	a := &aggregate{op: request.Op, result: &Facet{Name: string(request.Op), Type: Number}}
	var err error
	if a.groupBy, err = p.schema.facets(request.GroupBy, (*Facet).canGroup); err != nil {
		return err
	}
	for _, facet := range a.groupBy {
		if !facet.canGroup() {
			return query.Errorf(query.InvalidQuery, facet.Name, "%s is an object, and cannot be grouped by", facet.Name)
		}
	}
	for _, name := range p.request.Select {
		if !slices.Contains(request.GroupBy, name) && name != a.result.Name && name != request.Field {
			if _, err := p.schema.facet(name, (*Facet).canGroup); err != nil {
				return err
			}
			return query.Errorf(query.InvalidQuery, "select", "an aggregate shows only its groups: put %s in group_by", query.Quote(name))
		}
	}
	if request.Field != "" && request.Field != "*" || a.op != query.Count {
		if err := a.over(p.schema, request.Field); err != nil {
			return err
		}
	}
	if slices.Contains(request.GroupBy, a.result.Name) {
		return query.Errorf(query.InvalidQuery, a.result.Name, "the facet %s and the op of that name cannot share a row", a.result.Name)
	}
	p.aggregate = a
	p.projection.add(true, a.groupBy...)
	p.projection.add(true, a.result)
	return p.orderGroups()
}

func (a *aggregate) over(schema *Schema, name string) (err error) {
	if a.field, err = schema.facet(name, func(f *Facet) bool { return f.canFold(a.op) }); err != nil {
		return err
	}
	if !a.field.canFold(a.op) {
		return query.Errorf(query.InvalidOperator, name, "%s cannot be taken of %s, which is of type %s", a.op, name, a.field.Type)
	}
	if a.op != query.Count && a.op != query.CountDistinct {
		a.result.Type, a.result.Values, a.result.Versioned = a.field.Type, a.field.Values, a.field.Versioned
	}
	return nil
}

// orderGroups puts the largest first unless told otherwise, so that a limit gives the top ones.
func (p *Plan) orderGroups() error {
	a, shown := p.aggregate, p.projection.facets()
	for _, order := range p.request.OrderBy {
		i := slices.IndexFunc(shown, func(f *Facet) bool { return f.Name == order.Field })
		if i < 0 && a.field != nil && order.Field == a.field.Name {
			i = len(shown) - 1
		}
		if i < 0 {
			names := append(slices.Clone(p.request.Aggregate.GroupBy), a.result.Name)
			return query.Errorf(query.UnknownField, order.Field, "these groups can be ordered by %s", query.Join(names)).
				Suggesting(query.Nearest(order.Field, names))
		}
		p.orderBy(shown[i], order.Descending)
	}
	p.orderBy(a.result, a.op != query.Min)
	for _, facet := range a.groupBy {
		p.orderBy(facet, false)
	}
	return nil
}

// groups folds the matching rows, and from then on the run's table is the table of groups.
func (r *run) groups(matched []uint32) (listing, error) {
	a := r.aggregate
	matched = r.distinctByID(matched, append(slices.Clone(a.groupBy), a.field)...)
	if a.op == query.Sum {
		matched = r.apportion(matched)
	}
	g := grouping{rows: matched, count: 1}
	for _, facet := range a.groupBy {
		if err := g.split(r.table.of(facet), facet.Type == List); err != nil {
			return listing{}, err
		}
	}
	if a.op == query.Sum && len(g.rows) > len(matched) {
		r.hints = append(r.hints, query.Hint{
			Code: "counted_in_each", Field: a.field.Name, Message: "a row with several items counts whole under each, so these sums overlap",
		})
	}
	var field *column.Column
	if a.field != nil {
		if field = r.table.of(a.field); !a.field.Optional {
			r.hintUnknown(a.field, matched)
		}
	}
	results, sizes, err := a.fold(g, field)
	if err != nil {
		return listing{}, err
	}
	var units []uint32
	for group, size := range sizes {
		if size > 0 || len(a.groupBy) == 0 {
			units = append(units, uint32(group))
		}
	}
	r.table = newTable(r.table.Rows)
	r.table.read[a.result.Name] = column.Build(g.count, func(group int) column.Cell { return results[group] })
	for i, facet := range a.groupBy {
		r.table.read[facet.Name] = g.keys[i]
	}
	return listing{
		units: units,
		keys:  r.rowKeys(),
		write: func(group uint32, most int, _ func(uint32, *query.Object)) json.RawMessage {
			var object query.Object
			r.projection.write(&object, r.table, group, most)
			return object.JSON()
		},
	}, nil
}

func (a *aggregate) fold(g grouping, field *column.Column) (results []column.Cell, sizes []int, err error) {
	results, sizes = make([]column.Cell, g.count), g.sizes()
	counts := sizes
	switch {
	case a.op == query.Min || a.op == query.Max:
		if a.field.Type == List {
			codes, dict, err := g.explode(field)
			if err != nil {
				return nil, nil, err
			}
			field, g.rows = &column.Column{Dict: dict, Codes: codes}, everyRow(len(codes))
		}
		key, best := keyOf(ordering{a.field, a.op == query.Max}, field), make([]uint32, g.count)
		for i, row := range g.rows {
			if group := g.of(i); key.compare(key.at(row), key.dict[best[group]]) < 0 {
				best[group] = field.Codes[row]
			}
		}
		for group, code := range best {
			results[group] = field.Dict[code]
		}
		return results, sizes, nil
	case a.op == query.CountDistinct:
		if counts, err = g.distinct(field, a.field.Type == List); err != nil {
			return nil, nil, err
		}
	case field != nil:
		var sums []float64
		if counts, sums = g.sum(field); a.op != query.Count {
			for group, count := range counts {
				if count > 0 && a.op == query.Avg {
					results[group] = column.Number(sums[group] / float64(count))
				} else if count > 0 {
					results[group] = column.Number(sums[group])
				}
			}
			return results, sizes, nil
		}
	}
	for group, count := range counts {
		results[group] = column.Number(count)
	}
	return results, sizes, nil
}

// distinctByID keeps, on a root that counts ids, one of the instances that agree in their id and these facets.
func (r *run) distinctByID(rows []uint32, facets ...*Facet) []uint32 {
	if !r.schema.CountsIDs {
		return rows
	}
	columns := []*column.Column{r.table.Column(ID)}
	for _, facet := range facets {
		if facet != nil && !facet.Shared {
			columns = append(columns, r.table.of(facet))
		}
	}
	// The id, each facet of a group, and the field.
	type key [query.MaxGroupBy + 2]uint32
	seen := map[key]bool{}
	var kept []uint32
	for _, row := range rows {
		var codes key
		for i, values := range columns {
			codes[i] = values.Codes[row]
		}
		if !seen[codes] {
			seen[codes], kept = true, append(kept, row)
		}
	}
	return kept
}
