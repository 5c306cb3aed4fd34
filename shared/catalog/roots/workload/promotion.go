package workload

import (
	"slices"

	"github.com/rollcall/rollcall/shared/analysis/drift"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// stage is the instances of one id in one environment and one namespace, or with namespace 0, in any.
// Its fields are codes of those columns.
type stage struct{ id, environment, namespace uint32 }

// aheadOf compares the instances of each id. The frame must hold every visible instance of the ids that it has.
func aheadOf(f view.Frame) *column.Column {
	ids, environments, namespaces, images := f.Column(facet.ID), f.Column(facet.Environment), f.Column(facet.Namespace), f.Column(facet.Images)
	running, environmentsOf := map[stage][]uint32{}, make([][]uint32, len(ids.Dict))
	for row, id := range ids.Codes {
		environment := environments.Codes[row]
		environmentsOf[id] = withCode(environmentsOf[id], environment)
		for _, at := range []stage{{id, environment, namespaces.Codes[row]}, {id, environment, 0}} {
			running[at] = withCode(running[at], images.Codes[row])
		}
	}
	type answer struct{ ahead, known bool }
	compared := map[[2]uint32]answer{}
	compare := func(own, other uint32) answer {
		a, done := compared[[2]uint32{own, other}]
		if !done {
			a.ahead, a.known = drift.TagsOf(slices.Collect(images.Dict[own].Items())).Ahead(drift.TagsOf(slices.Collect(images.Dict[other].Items())))
			compared[[2]uint32{own, other}] = a
		}
		return a
	}
	return column.Build(f.Len(), func(row int) column.Cell {
		id, own := ids.Codes[row], images.Codes[row]
		if environments.Codes[row] == 0 {
			return column.Null
		}
		var behind []string
		known := compare(own, own).known
		for _, environment := range environmentsOf[id] {
			if environment == 0 || environment == environments.Codes[row] {
				continue
			}
			// Namesakes in other namespaces may be other services, and count only where this namespace has none.
			others := running[stage{id, environment, namespaces.Codes[row]}]
			if others == nil {
				others = running[stage{id, environment, 0}]
			}
			for _, other := range others {
				a := compare(own, other)
				if known = known && a.known; a.ahead {
					behind = append(behind, environments.Dict[environment].Text())
				}
			}
		}
		if !known && behind == nil {
			return column.Null
		}
		slices.Sort(behind)
		return column.List(slices.Compact(behind)...)
	})
}

func withCode(codes []uint32, code uint32) []uint32 {
	if slices.Contains(codes, code) {
		return codes
	}
	return append(codes, code)
}
