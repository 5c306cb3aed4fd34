package column

import (
	"slices"
	"sort"
	"sync/atomic"
)

// Stack is blocks of one schema laid end to end, less the rows that are hidden. A position counts those too, and a row does not.
// Nothing is merged or decoded to make one, so another block on top costs only its own rows. It is safe for concurrent use.
type Stack struct {
	blocks []*Block
	// starts has each block's first position, and then the end of the last.
	starts []uint32
	hidden []uint32
	// lean are the blocks that lack some columns.
	lean    []*Block
	columns weakCache[Stored]
}

// NewStack takes the hidden positions in any order, and keeps the slice.
func NewStack(blocks []*Block, hidden []uint32) *Stack {
	s := &Stack{blocks: blocks, starts: make([]uint32, len(blocks)+1)}
	for i, block := range blocks {
		if s.starts[i+1] = s.starts[i] + uint32(block.rows); block.lean {
			s.lean = append(s.lean, block)
		}
	}
	slices.Sort(hidden)
	inRange, _ := slices.BinarySearch(hidden, s.starts[len(blocks)])
	s.hidden = slices.Compact(hidden[:inRange])
	return s
}

// Rows is the length of every column.
func (s *Stack) Rows() int { return int(s.starts[len(s.blocks)]) - len(s.hidden) }

// Hidden lists the hidden positions in order. The caller must not change the slice.
func (s *Stack) Hidden() []uint32 { return s.hidden }

// Position says where a row lies.
func (s *Stack) Position(row int) uint32 {
	return uint32(row + sort.Search(len(s.hidden), func(i int) bool { return int(s.hidden[i])-i > row }))
}

func (s *Stack) blockOf(position uint32) int {
	if position < s.starts[1] {
		return 0
	}
	return sort.Search(len(s.blocks), func(i int) bool { return s.starts[i+1] > position })
}

// Has is false for a column that was left out when a block was encoded. Such a column must not be read.
func (s *Stack) Has(name string) bool {
	position, declared := s.blocks[0].schema.positions[name]
	return !declared || !slices.ContainsFunc(s.lean, func(b *Block) bool { return b.encoded[position] == leftOutForm })
}

// Column is all Null for a name that the schema lacks.
func (s *Stack) Column(name string) *Stored {
	position, declared := s.blocks[0].schema.positions[name]
	if !declared {
		return StoredNulls(s.Rows())
	}
	return s.columns.get(s.blocks[0].schema, position, func() *Stored {
		return &Stored{stack: s, position: position, opened: make([]atomic.Pointer[packed], len(s.blocks))}
	})
}

// Block makes one block of some rows, in their order.
func (s *Stack) Block(rows []uint32) *Block {
	schema := s.blocks[0].schema
	return encodeBlock(schema, len(rows), func(position int) *Column {
		b := NewBuilder(len(rows))
		s.Column(schema.names[position]).Each(rows, b.Code, func(_, code uint32) { b.AppendCode(code) })
		return b.Column()
	})
}

// Stored reads one column of a stack, and is safe for concurrent use. Its cells keep alive all that they are cut from: see Detach.
type Stored struct {
	stack    *Stack
	position int
	opened   []atomic.Pointer[packed]
}

// StoredNulls is a column that knows nothing of any row.
func StoredNulls(rows int) *Stored {
	return &Stored{stack: NewStack([]*Block{{rows: rows, encoded: []string{""}}}, nil), opened: make([]atomic.Pointer[packed], 1)}
}

func (c *Stored) open(block int) *packed {
	p := c.opened[block].Load()
	if p == nil {
		p = c.stack.blocks[block].open(c.position)
		c.opened[block].Store(p)
	}
	return p
}

// At is the cell of a row.
func (c *Stored) At(row int) Cell {
	position := c.stack.Position(row)
	block := c.stack.blockOf(position)
	p := c.open(block)
	return p.cell(p.code(int(position - c.stack.starts[block])))
}

// Find lists, in order, the rows that have one of some texts. An empty text matches none.
func (c *Stored) Find(texts ...string) []uint32 {
	var positions []uint32
	for _, text := range texts {
		cell := Text(text)
		for block := range c.opened {
			positions = c.open(block).find(positions, cell, c.stack.starts[block])
		}
	}
	slices.Sort(positions)
	rows := positions[:0]
	for _, position := range slices.Compact(positions) {
		if before, hidden := slices.BinarySearch(c.stack.hidden, position); !hidden {
			rows = append(rows, position-uint32(before))
		}
	}
	return rows
}

// sparseShare is how many times larger a dictionary must be than the rows that are read of it, for a table of its codes not to pay.
const sparseShare = 50

// Each visits some rows, where nil is all, with the code that recode gives their cell. It asks about once for each cell in use.
func (c *Stored) Each(rows []uint32, recode func(Cell) uint32, visit func(row, code uint32)) {
	s, count := c.stack, len(rows)
	if rows == nil {
		count = s.Rows()
	}
	if count == 1 && rows != nil {
		visit(rows[0], recode(c.At(int(rows[0]))))
		return
	}
	// known holds, for each block, its recoded codes plus one, so that zero is a cell not yet seen.
	known := make([][]uint32, len(s.blocks))
	var p *packed
	var recoded []uint32
	// The rows from first up to end lie side by side in p, each at its number plus shift.
	var first, end, shift int
	for i := range count {
		row := i
		if rows != nil {
			row = int(rows[i])
		}
		if row < first || row >= end {
			position := s.Position(row)
			block, before := s.blockOf(position), int(position)-row
			limit := s.starts[block+1]
			if before < len(s.hidden) {
				limit = min(limit, s.hidden[before])
			}
			p, first, end, shift = c.open(block), row, int(limit)-before, before-int(s.starts[block])
			if known[block] == nil && count*sparseShare >= len(p.ends) {
				known[block] = make([]uint32, len(p.ends))
			}
			recoded = known[block]
		}
		code := p.code(row + shift)
		if recoded == nil {
			visit(uint32(row), recode(p.cell(code)))
			continue
		}
		if recoded[code] == 0 {
			recoded[code] = recode(p.cell(code)) + 1
		}
		visit(uint32(row), recoded[code]-1)
	}
}

// KeepRows narrows rows, where nil is all, and asks keep about once for each cell in use. It never returns nil.
func (c *Stored) KeepRows(rows []uint32, keep func(Cell) bool) []uint32 {
	chosen := []uint32{}
	c.Each(rows, func(cell Cell) uint32 {
		if keep(cell) {
			return 1
		}
		return 0
	}, func(row, kept uint32) {
		if kept == 1 {
			chosen = append(chosen, row)
		}
	})
	return chosen
}
