package engine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Split says how a row's amounts divide among the items of its lists, as a workload's requests do among its nodes.
type Split struct {
	// Parts is a hidden list facet whose items Part made. It is null where the division is not known.
	Parts string
	// Keys are the list facets, and Amounts the numeric ones, that each part has a value of.
	Keys, Amounts []string
}

const partSeparator = "\t"

// Part is one item of a Split's Parts. An empty key is null.
func Part(keys []string, amounts ...int64) string {
	for _, amount := range amounts {
		keys = append(slices.Clip(keys), strconv.FormatInt(amount, 10))
	}
	return strings.Join(keys, partSeparator)
}

// apportion turns the run's table into one of the rows' parts, if the sum is grouped or filtered by one of their keys.
func (r *run) apportion(rows []uint32) []uint32 {
	split, a := r.schema.Split, r.aggregate
	if split == nil || !slices.Contains(split.Amounts, a.field.Name) {
		return rows
	}
	onKeys := r.condition.only(func(c *comparison) bool { return c.Op != query.Exists && slices.Contains(split.Keys, c.Field) })
	if len(onKeys.comparisons()) == 0 && !slices.ContainsFunc(a.groupBy, func(f *Facet) bool { return slices.Contains(split.Keys, f.Name) }) {
		return rows
	}
	parts := r.table.Column(split.Parts)
	r.hintUnknownIn(parts, r.schema.Find(split.Keys[0]), rows)
	var whole []uint32
	var values [][]string
	for _, row := range rows {
		for part := range parts.At(int(row)).Items() {
			whole, values = append(whole, row), append(values, strings.Split(part, partSeparator))
		}
	}
	r.table = newTable(picked{r.table.Rows, whole})
	for i, key := range split.Keys {
		r.table.read[key] = column.Build(len(whole), func(part int) column.Cell { return column.Text(values[part][i]) })
	}
	at := len(split.Keys) + slices.Index(split.Amounts, a.field.Name)
	r.table.read[a.field.Name] = column.Build(len(whole), func(part int) column.Cell {
		amount, _ := strconv.ParseInt(values[part][at], 10, 64)
		return column.Number(amount)
	})
	matched, _ := onKeys.bind(r.table).match(len(whole))
	return matched
}

// only is the condition without its other terms. An any_of stays if it has no others.
func (c *Condition) only(keep func(*comparison) bool) *Condition {
	other := func(c *comparison) bool { return !keep(c) }
	return &Condition{
		all: slices.DeleteFunc(slices.Clone(c.all), other),
		anyOf: slices.DeleteFunc(slices.Clone(c.anyOf), func(branches []*Condition) bool {
			return slices.ContainsFunc((&Condition{anyOf: [][]*Condition{branches}}).comparisons(), other)
		}),
	}
}
