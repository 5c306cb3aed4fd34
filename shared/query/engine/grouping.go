package engine

import (
	"slices"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// MaxGroupedRows bounds grouping by lists, where a row counts once for each combination of its items.
const MaxGroupedRows = 2_000_000

// grouping assigns rows to groups, some of which may be empty.
type grouping struct {
	rows []uint32
	// groups has the group of each entry of rows. It is nil while there is only one.
	groups []uint32
	count  int
	// keys has a column for each facet so far, with a row for each group.
	keys []*column.Column
}

func (g *grouping) of(i int) uint32 {
	if g.groups == nil {
		return 0
	}
	return g.groups[i]
}

// split divides each group by one more facet.
func (g *grouping) split(values *column.Column, isList bool) error {
	codes, dict := values.Codes, values.Dict
	switch {
	case isList:
		var err error
		if codes, dict, err = g.explode(values); err != nil {
			return err
		}
	case len(g.rows) != len(codes) || g.groups != nil:
		codes = make([]uint32, len(g.rows))
		for i, row := range g.rows {
			codes[i] = values.Codes[row]
		}
	}
	if len(g.keys) == 0 {
		// The first facet's codes are the groups, as they stand.
		g.groups, g.count = codes, len(dict)
		g.keys = []*column.Column{{Dict: dict, Codes: everyRow(len(dict))}}
		return nil
	}
	keys := make([]*column.Column, len(g.keys)+1)
	for i, key := range g.keys {
		keys[i] = &column.Column{Dict: key.Dict}
	}
	last := &column.Column{Dict: dict}
	keys[len(g.keys)] = last
	numbered := map[uint64]uint32{}
	for i, code := range codes {
		pair := uint64(g.groups[i])<<32 | uint64(code)
		group, seen := numbered[pair]
		if !seen {
			group = uint32(len(numbered))
			numbered[pair] = group
			for k, key := range g.keys {
				keys[k].Codes = append(keys[k].Codes, key.Codes[g.groups[i]])
			}
			last.Codes = append(last.Codes, code)
		}
		codes[i] = group
	}
	g.groups, g.count, g.keys = codes, len(numbered), keys
	return nil
}

// explode repeats each row once for each distinct item of its list, and returns the items' codes.
func (g *grouping) explode(lists *column.Column) (codes []uint32, dict []column.Cell, err error) {
	items := column.NewBuilder(0)
	itemsOf := make([][]uint32, len(lists.Dict))
	for code, cell := range lists.Dict {
		for item := range cell.Items() {
			itemsOf[code] = append(itemsOf[code], items.Code(column.String(item)))
		}
		slices.Sort(itemsOf[code])
		if itemsOf[code] = slices.Compact(itemsOf[code]); itemsOf[code] == nil {
			itemsOf[code] = []uint32{0}
		}
	}
	total := 0
	for _, row := range g.rows {
		total += len(itemsOf[lists.Codes[row]])
	}
	if total > MaxGroupedRows {
		return nil, nil, query.Errorf(query.LimitExceeded, "group_by", "grouping by these lists makes over %d combinations: filter first, or group by fewer", MaxGroupedRows)
	}
	rows, groups := make([]uint32, 0, total), make([]uint32, 0, total)
	codes = make([]uint32, 0, total)
	for i, row := range g.rows {
		for _, code := range itemsOf[lists.Codes[row]] {
			rows, groups, codes = append(rows, row), append(groups, g.of(i)), append(codes, code)
		}
	}
	g.rows, g.groups = rows, groups
	return codes, items.Column().Dict, nil
}

func (g *grouping) sizes() []int {
	sizes := make([]int, g.count)
	if g.groups == nil {
		sizes[0] = len(g.rows)
	}
	// Rows come cluster by cluster, and adding a run at once does not wait on one counter for each.
	for start := 0; start < len(g.groups); {
		group, end := g.groups[start], start+1
		for end < len(g.groups) && g.groups[end] == group {
			end++
		}
		sizes[group] += end - start
		start = end
	}
	return sizes
}

// sum counts and adds up the known values of each group.
func (g *grouping) sum(values *column.Column) (counts []int, sums []float64) {
	numbers := make([]float64, len(values.Dict))
	for code, cell := range values.Dict {
		numbers[code] = cell.Number()
	}
	counts, sums = make([]int, g.count), make([]float64, g.count)
	for i, row := range g.rows {
		if code := values.Codes[row]; code != 0 {
			counts[g.of(i)]++
			sums[g.of(i)] += numbers[code]
		}
	}
	return counts, sums
}

// distinct counts the different known values, or list items, of each group.
func (g *grouping) distinct(values *column.Column, isList bool) ([]int, error) {
	finer := *g
	finer.keys = []*column.Column{{Codes: everyRow(g.count)}}
	if finer.groups == nil {
		finer.groups = make([]uint32, len(g.rows))
	}
	if err := finer.split(values, isList); err != nil {
		return nil, err
	}
	counts := make([]int, g.count)
	for i, group := range finer.keys[0].Codes {
		if finer.keys[1].Codes[i] != 0 {
			counts[group]++
		}
	}
	return counts, nil
}
