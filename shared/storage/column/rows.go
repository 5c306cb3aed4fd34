package column

import "slices"

// Take makes a column with a row for each pick, which is one of its rows. Values that no pick names are left out of it.
func (c *Column) Take(picks []uint32) *Column {
	b := NewBuilder(len(picks))
	// known holds each new code plus one, so that zero is a value not yet seen.
	known := make([]uint32, len(c.Dict))
	for _, pick := range picks {
		code := uint32(0)
		if pick != NoRow {
			code = c.Codes[pick]
		}
		if known[code] == 0 {
			known[code] = b.Code(c.Dict[code]) + 1
		}
		b.AppendCode(known[code] - 1)
	}
	return b.Column()
}

// NoRow stands in a join for a row that has no partner. Take makes it a null.
const NoRow = ^uint32(0)

// KeepRows narrows rows, where nil is all, and asks keep once for each value in use. It never returns nil.
func (c *Column) KeepRows(rows []uint32, keep func(Cell) bool) []uint32 {
	asked, kept := make([]bool, len(c.Dict)), make([]bool, len(c.Dict))
	chosen := []uint32{}
	count := len(rows)
	if rows == nil {
		count = len(c.Codes)
	}
	for i := range count {
		row := uint32(i)
		if rows != nil {
			row = rows[i]
		}
		code := c.Codes[row]
		if !asked[code] {
			asked[code], kept[code] = true, keep(c.Dict[code])
		}
		if kept[code] {
			chosen = append(chosen, row)
		}
	}
	return chosen
}

// Union lists, in order, the rows that are in either list.
func Union(a, b []uint32) []uint32 {
	rows := slices.Concat(a, b)
	slices.Sort(rows)
	return slices.Compact(rows)
}

// HasAnyItem tests a list for any of some items.
func HasAnyItem(wanted map[string]bool) func(Cell) bool {
	return func(cell Cell) bool {
		for item := range cell.Items() {
			if wanted[item] {
				return true
			}
		}
		return false
	}
}

// HasItem reports whether a cell is, or lists, a value.
func HasItem(cell Cell, wanted string) bool {
	for item := range cell.Items() {
		if item == wanted {
			return true
		}
	}
	return false
}
