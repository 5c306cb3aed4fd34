package column

import (
	"hash/maphash"
	"slices"
)

// Regrouper keeps a column whose cells are each made from some inputs of all the rows that share a key.
// Its zero value is empty, and it is not safe for concurrent use.
type Regrouper struct {
	runs   []Run
	inputs []*Column
	codes  []uint32
	// cells only grows, so it may hold some that no row has.
	cells *Builder
}

// Update makes the column of some runs. The first input is the key, and no two rows are alike in all of them.
// Build is asked for the cells of the rows whose key has a row that has come, gone or changed.
func (g *Regrouper) Update(runs []Run, inputs []*Column, build func(rows []uint32) *Column) *Column {
	if g.cells != nil && slices.Equal(runs, g.runs) {
		return &Column{Dict: slices.Clip(g.cells.column.Dict), Codes: g.codes}
	}
	keys := inputs[0]
	codes, changed := make([]uint32, len(keys.Codes)), map[Cell]bool{}
	if g.cells == nil {
		g.cells = NewBuilder(0)
		for _, key := range keys.Dict {
			changed[key] = true
		}
	} else {
		g.carryOver(runs, inputs, codes, changed)
	}
	if len(changed) > 0 {
		rows := keys.KeepRows(nil, func(key Cell) bool { return changed[key] })
		built := build(rows)
		for i, row := range rows {
			codes[row] = g.cells.Code(built.At(i))
		}
	}
	g.runs, g.inputs, g.codes = runs, inputs, codes
	return &Column{Dict: slices.Clip(g.cells.column.Dict), Codes: codes}
}

// Bytes is about what it takes in memory, with the inputs that it holds.
func (g *Regrouper) Bytes() int64 {
	bytes := int64(4 * len(g.codes))
	for _, input := range g.inputs {
		bytes += int64(4*len(input.Codes) + 16*len(input.Dict))
	}
	return bytes
}

// carryOver gives each row that is as it was the code that it had, and notes the keys of the others.
func (g *Regrouper) carryOver(runs []Run, inputs []*Column, codes []uint32, changed map[Cell]bool) {
	before, now := startsOf(g.runs), startsOf(runs)
	gone := map[uint64]int{}
	for _, run := range g.runs {
		if _, stays := now[run.Version]; !stays {
			for row := before[run.Version]; row < before[run.Version]+run.Rows; row++ {
				gone[hashOfRow(g.inputs, row)] = row
			}
		}
	}
	for _, run := range runs {
		start := now[run.Version]
		if earlier, stays := before[run.Version]; stays {
			copy(codes[start:], g.codes[earlier:][:run.Rows])
			continue
		}
		for row := start; row < start+run.Rows; row++ {
			hash := hashOfRow(inputs, row)
			if earlier, same := gone[hash]; same {
				codes[row] = g.codes[earlier]
				delete(gone, hash)
			} else {
				changed[inputs[0].At(row)] = true
			}
		}
	}
	for _, row := range gone {
		changed[g.inputs[0].At(row)] = true
	}
}

func startsOf(runs []Run) map[uint64]int {
	starts, start := make(map[uint64]int, len(runs)), 0
	for _, run := range runs {
		starts[run.Version], start = start, start+run.Rows
	}
	return starts
}

var rowSeed = maphash.MakeSeed()

func hashOfRow(columns []*Column, row int) (hash uint64) {
	for _, values := range columns {
		hash = maphash.Comparable(rowSeed, [2]uint64{hash, maphash.String(rowSeed, string(values.At(row)))})
	}
	return hash
}
