package column

import "strings"

// Column is one facet of many rows. Dict[0] is always Null, and no other cell is in Dict twice.
// Code 0 is the only one that rows have for Null: a Splicer leaves others vacant.
// A column is never changed once it is built.
type Column struct {
	Dict  []Cell
	Codes []uint32
}

// Nulls is a column that knows nothing of any row.
func Nulls(rows int) *Column { return &Column{Dict: []Cell{Null}, Codes: make([]uint32, rows)} }

// At is the cell of a row.
func (c *Column) At(row int) Cell { return c.Dict[c.Codes[row]] }

// Map builds a column of f's results, calling f once for each distinct cell.
func (c *Column) Map(f func(Cell) Cell) *Column {
	b := NewBuilder(len(c.Codes))
	recoded := make([]uint32, len(c.Dict))
	for code, cell := range c.Dict {
		recoded[code] = b.Code(f(cell))
	}
	for _, code := range c.Codes {
		b.AppendCode(recoded[code])
	}
	return b.Column()
}

// Texts lists the known cells of a text column.
func (c *Column) Texts() (texts []string) {
	for _, cell := range c.Dict {
		if cell != Null {
			texts = append(texts, cell.Text())
		}
	}
	return texts
}

// Counts is how many rows have each code.
func (c *Column) Counts() []int {
	counts := make([]int, len(c.Dict))
	for _, code := range c.Codes {
		counts[code]++
	}
	return counts
}

// Tally is a column of how many rows have each row's cell.
func (c *Column) Tally() *Column {
	counts := c.Counts()
	tallies := Build(len(counts), func(code int) Cell { return Number(counts[code]) })
	codes := make([]uint32, len(c.Codes))
	for row, code := range c.Codes {
		codes[row] = tallies.Codes[code]
	}
	return &Column{Dict: tallies.Dict, Codes: codes}
}

// Detach copies cells, in place, into memory of their own. A cell that is cut from a stored block would keep all of that alive.
func Detach(cells []Cell) []Cell {
	var all strings.Builder
	all.Grow(cellBytes(cells))
	for i, cell := range cells {
		all.WriteString(string(cell))
		cells[i] = Cell(all.String()[all.Len()-len(cell):])
	}
	return cells
}

func cellBytes(cells []Cell) (bytes int) {
	for _, cell := range cells {
		bytes += len(cell)
	}
	return bytes
}

// Bytes is about what the column takes in memory.
func (c *Column) Bytes() int64 { return int64(4*len(c.Codes) + 16*cap(c.Dict) + cellBytes(c.Dict)) }

// Build makes a column of n rows from a function.
func Build(n int, cell func(row int) Cell) *Column {
	b := NewBuilder(n)
	for row := range n {
		b.Append(cell(row))
	}
	return b.Column()
}

// Builder makes a Column row by row.
type Builder struct {
	column Column
	codes  map[Cell]uint32
}

// NewBuilder expects about the given number of rows.
func NewBuilder(rows int) *Builder {
	return &Builder{
		column: Column{Dict: []Cell{Null}, Codes: make([]uint32, 0, rows)},
		codes:  map[Cell]uint32{Null: 0},
	}
}

// Code puts cell in the dictionary if it is new, and returns its code.
func (b *Builder) Code(cell Cell) uint32 {
	code, ok := b.codes[cell]
	if !ok {
		code = uint32(len(b.column.Dict))
		b.codes[cell] = code
		b.column.Dict = append(b.column.Dict, cell)
	}
	return code
}

// AppendCode adds a row whose code came from Code.
func (b *Builder) AppendCode(code uint32) { b.column.Codes = append(b.column.Codes, code) }

// Append adds a row.
func (b *Builder) Append(cell Cell) { b.AppendCode(b.Code(cell)) }

// Column ends the building.
func (b *Builder) Column() *Column {
	column := b.column
	return &column
}
