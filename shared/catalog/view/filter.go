package view

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// Lookup is the visible rows of a stored root whose indexed text facet has one of the values. It costs
// little however large the fleet is, and reads only the named clusters, or all if none is named.
// Joins on such a frame see its rows alone.
func (v *View) Lookup(root string, clusters []string, field facet.Handle, values ...string) Frame {
	return v.Select(root, clusters, func(block Index) []uint32 { return block.Column(field).Find(values...) })
}

// Scan is Lookup by a test, which is put to every distinct value of the facet.
func (v *View) Scan(root string, clusters []string, field facet.Handle, keep func(column.Cell) bool) Frame {
	return v.Select(root, clusters, func(block Index) []uint32 { return block.Column(field).KeepRows(nil, keep) })
}

// Select is Lookup by any choice of rows from each source's index. Policy then takes out those that are hidden.
func (v *View) Select(root string, clusters []string, pick func(Index) []uint32) Frame {
	c := v.filterRows(v.Root(root), clusters, pick)
	c.partial = true
	return Frame{v.Since(time.Time{}), c}
}

// filterRows chooses the rows of a stored frame.
func (v *View) filterRows(root *Root, clusters []string, pick func(Index) []uint32) *contents {
	c := &contents{Root: root}
	if !v.May(root.Name) {
		return c
	}
	among := v.among(clusters)
	parts, sources := v.parts(root, among)
	if !v.load(sources, root.table) {
		return c
	}
	seesAll, peers := v.SeesAll(root.Name), func() []*ledger.Source { return sources }
	for i, source := range sources {
		block := Index{v, root.table, source, peers}
		var rows []uint32
		if pick != nil {
			if rows = pick(block); len(rows) == 0 {
				continue
			}
		}
		parts[i].show(block, block.visible(root, seesAll, among, rows))
		c.add(parts[i])
	}
	return c
}

// visible narrows rows, where nil is all, to those in the clusters that policy allows. This is the one place where stored rows meet policy.
func (i Index) visible(root *Root, seesAll bool, among clusterSet, rows []uint32) []uint32 {
	v := i.view
	if !seesAll || among != nil {
		rows = i.column(placeColumn).KeepRows(rows, func(place column.Cell) bool {
			at := i.locate(place)
			return among.has(at.Cluster) && (seesAll || v.MaySee(root.Name, at.Cluster, at.Place) && i.seesOrigin(at))
		})
	}
	if !seesAll && len(root.Ends) > 0 {
		places, ends := i.column(placeColumn), make([]*column.Stored, len(root.Ends))
		for at, end := range root.Ends {
			ends[at] = i.Column(end)
		}
		rows = slices.DeleteFunc(rows, func(row uint32) bool { return !i.seesEnds(ends, places, int(row)) })
	}
	if root.Filter != nil {
		rows = i.Column(root.Filter.Facet).KeepRows(rows, func(cell column.Cell) bool { return root.Filter.Allows(v, cell) })
	}
	if v.present != nil && !seesAll {
		rows = v.allowedToday(root, i, rows)
	}
	return rows
}
