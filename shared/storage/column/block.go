package column

import (
	"slices"
	"sync/atomic"
)

// Schema names the columns of a block. Blocks of one table share it.
type Schema struct {
	names     []string
	positions map[string]int
}

// NewSchema lists columns in the order that rows hold them.
func NewSchema(names ...string) *Schema {
	s := &Schema{names: names, positions: make(map[string]int, len(names))}
	for position, name := range names {
		s.positions[name] = position
	}
	return s
}

// Names lists the columns. The caller must not change the slice.
func (s *Schema) Names() []string { return s.names }

// Block is some rows of a table, held as columns that are built on first use.
// It never changes, and is safe for concurrent use.
type Block struct {
	schema *Schema
	rows   int
	build  func(position int) *Column
	// leftOut is nil for a block that has every column.
	leftOut []bool
	// built has one more place than the schema has columns, for the column of Nulls.
	built []atomic.Pointer[Column]
	bytes atomic.Int64
}

func newBlock(schema *Schema, rows int, build func(position int) *Column) *Block {
	return &Block{schema: schema, rows: rows, build: build, built: make([]atomic.Pointer[Column], len(schema.names)+1)}
}

// NewBlock holds rows, each with one cell for each of the schema's columns.
func NewBlock(schema *Schema, rows [][]Cell) *Block {
	return newBlock(schema, len(rows), func(position int) *Column {
		return sorted(Build(len(rows), func(row int) Cell { return rows[row][position] }))
	})
}

// Rows is the length of every column.
func (b *Block) Rows() int { return b.rows }

// Schema names the block's columns.
func (b *Block) Schema() *Schema { return b.schema }

// Has is false for a column that was left out when the block was encoded. Such a column must not be read.
func (b *Block) Has(name string) bool {
	position, ok := b.schema.positions[name]
	return !ok || b.hasAt(position)
}

func (b *Block) hasAt(position int) bool { return b.leftOut == nil || !b.leftOut[position] }

func (b *Block) leaveOut(position int) {
	if b.leftOut == nil {
		b.leftOut = make([]bool, len(b.schema.names))
	}
	b.leftOut[position] = true
}

// Join makes one block of two that hold different columns of the same rows.
func Join(a, b *Block) *Block {
	return newBlock(a.schema, a.rows, func(position int) *Column {
		if a.hasAt(position) {
			return a.peek(position)
		}
		return b.peek(position)
	})
}

// Scratch is the same rows, in a block that keeps the columns it builds to itself.
func (b *Block) Scratch() *Block {
	scratch := newBlock(b.schema, b.rows, b.peek)
	scratch.leftOut = b.leftOut
	return scratch
}

// BuiltBytes is about how much memory the columns that were used so far take.
func (b *Block) BuiltBytes() int64 { return b.bytes.Load() }

// Column returns the same column each time. Its Dict is sorted and, Null aside, holds only cells
// that some row has. A column that the schema lacks is all Null.
func (b *Block) Column(name string) *Column {
	position, ok := b.schema.positions[name]
	if !ok {
		position = len(b.schema.names)
	}
	if column := b.built[position].Load(); column != nil {
		return column
	}
	var column *Column
	if ok {
		column = b.peek(position)
	} else {
		column = Nulls(b.rows)
	}
	if b.built[position].CompareAndSwap(nil, column) {
		b.bytes.Add(column.Bytes())
	}
	return b.built[position].Load()
}

// peek gives a column without keeping it, for work that passes over it once.
func (b *Block) peek(position int) *Column {
	if column := b.built[position].Load(); column != nil {
		return column
	}
	if !b.hasAt(position) {
		panic("the column " + b.schema.names[position] + " is not loaded")
	}
	return b.build(position)
}

// Nulls is a column that knows nothing of any row.
func Nulls(rows int) *Column { return &Column{Dict: []Cell{Null}, Codes: make([]uint32, rows)} }

// sorted recodes, in place, a column that nobody else has seen yet.
func sorted(column *Column) *Column {
	dict := slices.Clone(column.Dict)
	slices.Sort(dict)
	recoded := make([]uint32, len(dict))
	for code, cell := range column.Dict {
		position, _ := slices.BinarySearch(dict, cell)
		recoded[code] = uint32(position)
	}
	for row, code := range column.Codes {
		column.Codes[row] = recoded[code]
	}
	column.Dict = dict
	return column
}
