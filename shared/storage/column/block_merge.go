package column

import (
	"cmp"
	"slices"
)

// Merge lays blocks of one schema end to end and keeps the rows at the given positions, in that order.
// It is quickest when the first block is the largest.
func Merge(blocks []*Block, keep []uint32) *Block {
	merged := newBlock(blocks[0].schema, len(keep), func(position int) *Column {
		columns := make([]*Column, len(blocks))
		for i, block := range blocks {
			columns[i] = block.peek(position)
		}
		return mergeColumns(columns, keep)
	})
	for _, block := range blocks {
		for position, leftOut := range block.leftOut {
			if leftOut {
				merged.leaveOut(position)
			}
		}
	}
	return merged
}

func mergeColumns(columns []*Column, keep []uint32) *Column {
	if !slices.ContainsFunc(columns, func(c *Column) bool { return len(c.Dict) > 1 }) {
		return Nulls(len(keep))
	}
	cells, codes := concatenate(columns)
	merged := &Column{Codes: make([]uint32, len(keep))}
	recoded := make([]uint32, len(cells))
	used := 0
	for row, position := range keep {
		code := codes[position]
		merged.Codes[row] = code
		used += int(1 - recoded[code])
		recoded[code] = 1
	}

	// The first dictionary is sorted already, so only the others' cells need sorting.
	first := len(columns[0].Dict)
	var later []uint32
	for code := first; code < len(cells); code++ {
		if recoded[code] == 1 {
			later = append(later, uint32(code))
		}
	}
	slices.SortFunc(later, func(a, b uint32) int { return cmp.Compare(cells[a], cells[b]) })

	merged.Dict = make([]Cell, 1, used+1)
	place := func(code uint32) {
		if cells[code] != merged.Dict[len(merged.Dict)-1] {
			merged.Dict = append(merged.Dict, cells[code])
		}
		recoded[code] = uint32(len(merged.Dict) - 1)
	}
	for code := range uint32(first) {
		if recoded[code] == 0 {
			continue
		}
		for ; len(later) > 0 && cells[later[0]] < cells[code]; later = later[1:] {
			place(later[0])
		}
		place(code)
	}
	for _, code := range later {
		place(code)
	}
	for row, code := range merged.Codes {
		merged.Codes[row] = recoded[code]
	}
	return merged
}

// concatenate joins the columns' dictionaries, repeats and all, and their rows as codes into that.
func concatenate(columns []*Column) ([]Cell, []uint32) {
	var cellCount, rowCount int
	for _, column := range columns {
		cellCount += len(column.Dict)
		rowCount += len(column.Codes)
	}
	cells, codes := make([]Cell, 0, cellCount), make([]uint32, 0, rowCount)
	for _, column := range columns {
		offset := uint32(len(cells))
		cells = append(cells, column.Dict...)
		for _, code := range column.Codes {
			codes = append(codes, code+offset)
		}
	}
	return cells, codes
}
