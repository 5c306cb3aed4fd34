package engine

import (
	"encoding/json"
	"slices"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// DefaultInstances is how many instances a merged row lists unless it is expanded.
const DefaultInstances = 10

// merged lists one row for each id, made of its matching instances alone.
func (r *run) merged(matched []uint32) listing {
	ids := r.table.Column(ID)
	instancesOf, units := partition(matched, ids.Codes, len(ids.Dict))
	rowKeys := r.rowKeys()
	status := r.schema.Find(statusFacet)
	worstFirst := sortKeys{keyOf(ordering{facet: status}, r.table.of(status))}
	for _, name := range r.schema.Key {
		worstFirst = append(worstFirst, keyOf(ordering{facet: r.schema.Find(name)}, r.table.Column(name)))
	}
	most := DefaultInstances
	if slices.Contains(r.request.Expand, AllInstances) {
		most = query.MaxLimit
	}
	// The instances that earned the row its place come first.
	byRelevance := slices.Concat(rowKeys[:min(len(r.request.OrderBy), len(rowKeys))], worstFirst)
	chosen := map[uint32][]uint32{}
	choose := func(unit uint32) []uint32 {
		if rows := instancesOf(unit); len(rows) == 1 {
			return rows
		}
		if chosen[unit] == nil {
			chosen[unit] = newQueue(byRelevance, instancesOf(unit), nil).take(most)
		}
		return chosen[unit]
	}
	clusters := r.table.Column(clusterFacet)
	var shared, own Projection
	for _, s := range r.projection {
		if s.Shared {
			shared = append(shared, s)
		} else {
			own = append(own, s)
		}
	}
	return listing{
		units: units,
		keys:  r.mergedKeys(rowKeys, worstFirst[0], units, instancesOf, len(ids.Dict)),
		rows:  choose,
		write: func(unit uint32, most int, extend func(uint32, *query.Object)) json.RawMessage {
			all, rows := instancesOf(unit), choose(unit)
			rows = rows[:min(most, len(rows))]
			worst := slices.MinFunc(all, worstFirst[:1].compare)
			var object query.Object
			shared.write(&object, r.table, worst, most)
			if clusters.At(int(worst)) == column.Null {
				// The row only holds the place of something that has no instances, such as a team.
				return object.JSON()
			}
			object.Set(statusFacet, status.value(r.table.of(status).At(int(worst))))
			instances := make([]json.RawMessage, len(rows))
			for i, row := range rows {
				var instance query.Object
				own.write(&instance, r.table, row, max(most, DefaultInstances))
				extend(row, &instance)
				instances[i] = instance.JSON()
			}
			object.Set("instances", instances)
			if omitted := len(all) - len(rows); omitted > 0 {
				object.Set("instances_omitted", omitted)
			}
			return object.JSON()
		},
	}
}

// mergedKeys places a row by its foremost instance in each key, but for status, which is always its worst.
func (r *run) mergedKeys(rowKeys sortKeys, worst sortKey, units []uint32, instancesOf func(uint32) []uint32, ids int) sortKeys {
	keys := slices.Clone(rowKeys)
	settled, allEqual := false, make([]uint32, ids)
	for i, order := range r.order {
		if settled {
			keys[i].codes = allEqual
			// No two rows share an id, so later keys decide nothing, and would only lengthen the cursor.
			continue
		}
		settled, keys[i].codes = order.facet.Name == ID, make([]uint32, ids)
		by := rowKeys[i : i+1]
		if order.facet.Name == statusFacet {
			by = sortKeys{worst}
		}
		for _, unit := range units {
			rows := instancesOf(unit)
			if order.facet.Shared {
				rows = rows[:1]
			}
			keys[i].codes[unit] = rowKeys[i].codes[slices.MinFunc(rows, by.compare)]
		}
	}
	return keys
}

// partition sorts rows by their code, in linear time, and returns the codes that have any.
func partition(rows, codes []uint32, distinct int) (rowsOf func(code uint32) []uint32, used []uint32) {
	starts := make([]uint32, distinct+2)
	for _, row := range rows {
		starts[codes[row]+2]++
	}
	for code := range distinct {
		if starts[code+2] > 0 {
			used = append(used, uint32(code))
		}
		starts[code+2] += starts[code+1]
	}
	sorted := make([]uint32, len(rows))
	for _, row := range rows {
		next := &starts[codes[row]+1]
		sorted[*next] = row
		*next++
	}
	return func(code uint32) []uint32 { return sorted[starts[code]:starts[code+1]] }, used
}
