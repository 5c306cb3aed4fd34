package column

import "slices"

// Lineage says where some rows of a stack lie, and keeps none of its blocks alive.
// It tells which rows of a later stack are the same ones.
type Lineage struct {
	blocks         []uint64
	starts, hidden []uint32
	rows           []uint32
}

// Lineage is that of some rows, which are in order, or of all if those are nil.
func (s *Stack) Lineage(rows []uint32) *Lineage {
	l := &Lineage{starts: s.starts, hidden: s.hidden, rows: rows}
	for _, block := range s.blocks {
		l.blocks = append(l.blocks, block.id)
	}
	return l
}

func (l *Lineage) positions() []uint32 {
	end, hidden := l.starts[len(l.blocks)], l.hidden
	all := make([]uint32, 0, int(end)-len(hidden))
	for position := range end {
		if len(hidden) > 0 && hidden[0] == position {
			hidden = hidden[1:]
		} else {
			all = append(all, position)
		}
	}
	if l.rows == nil {
		return all
	}
	for i, row := range l.rows {
		all[i] = all[row]
	}
	return all[:len(l.rows)]
}

// within gives, for each of its rows, its place among those of an earlier lineage, or NoRow.
func (l *Lineage) within(earlier *Lineage) []uint32 {
	shared := 0
	for shared < min(len(l.blocks), len(earlier.blocks)) && l.blocks[shared] == earlier.blocks[shared] {
		shared++
	}
	now, before := l.positions(), earlier.positions()
	places, next := slices.Repeat([]uint32{NoRow}, len(now)), 0
	for i, position := range now {
		for next < len(before) && before[next] < position {
			next++
		}
		if position < l.starts[shared] && next < len(before) && before[next] == position {
			places[i] = uint32(next)
		}
	}
	return places
}
