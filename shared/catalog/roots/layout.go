package roots

import (
	"slices"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// lookup is the visible rows of a stored root whose indexed text facet has one of the values. It costs
// little however large the fleet is, and reads only the named clusters, or all if none is named.
// Joins on such a frame see its rows alone.
func (v *View) lookup(root string, clusters []string, facet string, values ...string) Frame {
	return v.narrowed(root, clusters, func(block sourceIndex) []uint32 {
		stored := block.Column(facet)
		var rows []uint32
		for _, value := range values {
			if code, found := slices.BinarySearch(stored.Dict, column.Text(value)); found {
				rows = appendRowsWith(rows, stored.Codes, uint32(code))
			}
		}
		slices.Sort(rows)
		return slices.Compact(rows)
	})
}

func appendRowsWith(rows, codes []uint32, wanted uint32) []uint32 {
	for row, code := range codes {
		if code == wanted {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

// scan is lookup by a test, which is put to every distinct value of the facet.
func (v *View) scan(root string, clusters []string, facet string, keep func(column.Cell) bool) Frame {
	return v.narrowed(root, clusters, func(block sourceIndex) []uint32 {
		return keepRows(block.Column(facet), nil, keep)
	})
}

func (v *View) narrowed(root string, clusters []string, pick func(sourceIndex) []uint32) Frame {
	c := v.layout(registry[root], clusters, pick)
	c.narrowed = true
	return Frame{v, c}
}

// layout chooses the rows of a stored frame. This is the one place where stored rows meet policy.
func (v *View) layout(root *Root, clusters []string, pick func(sourceIndex) []uint32) *contents {
	c := &contents{root: root}
	if !v.may(root.Name) {
		return c
	}
	var positions []int
	var sources []*ledger.Source
	for i, source := range v.fleet.Sources {
		if source.Count(root.table) > 0 && v.couldReport(source, clusters) {
			positions, sources = append(positions, i), append(sources, source)
		}
	}
	if !v.load(sources, root.table) {
		return c
	}
	guard := root.guard().Name
	seesAll, peers := v.seesAll(guard), func() []*ledger.Source { return sources }
	for i, source := range sources {
		block := sourceIndex{v, root.table, source, peers}
		var rows []uint32
		if pick != nil {
			if rows = pick(block); len(rows) == 0 {
				continue
			}
		}
		if !seesAll || len(clusters) > 0 {
			rows = keepRows(block.Column(placeColumn), rows, func(place column.Cell) bool {
				at := v.locate(source, place)
				return auth.Admits(clusters, at.cluster) && v.maySee(guard, at.cluster, at.Place)
			})
		}
		if root.admits != nil {
			rows = keepRows(block.Column(root.admits.facet), rows, func(cell column.Cell) bool { return root.admits.allows(v, cell) })
		}
		s := span{source: positions[i], start: c.rows, count: len(rows), rows: rows}
		if rows == nil {
			s.count = block.Rows()
		}
		if s.count > 0 {
			c.spans, c.rows = append(c.spans, s), c.rows+s.count
		}
	}
	return c
}

// keepRows narrows rows, where nil is all, and asks keep once for each value in use. It never returns nil.
func keepRows(values *column.Column, rows []uint32, keep func(column.Cell) bool) []uint32 {
	asked, kept := make([]bool, len(values.Dict)), make([]bool, len(values.Dict))
	chosen := []uint32{}
	all := span{rows: rows, count: len(rows)}
	if rows == nil {
		all.count = len(values.Codes)
	}
	for i := range all.count {
		code := values.Codes[all.row(i)]
		if !asked[code] {
			asked[code], kept[code] = true, keep(values.Dict[code])
		}
		if kept[code] {
			chosen = append(chosen, uint32(all.row(i)))
		}
	}
	return chosen
}
