package column

import (
	"slices"
	"strings"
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

// Block is some rows of a table, held in their stored encoding. A Stack reads them.
// It never changes, and is safe for concurrent use.
type Block struct {
	// id is the same only for blocks of the same rows.
	id      uint64
	schema  *Schema
	rows    int
	encoded []string
	// lean is true if any column was left out.
	lean     bool
	inflated weakCache[packed]
}

var blockIDs atomic.Uint64

// NewBlock holds rows, each with one cell for each of the schema's columns.
func NewBlock(schema *Schema, rows [][]Cell) *Block {
	return encodeBlock(schema, len(rows), func(position int) *Column {
		return Build(len(rows), func(row int) Cell { return rows[row][position] })
	})
}

func encodeBlock(schema *Schema, rows int, column func(position int) *Column) *Block {
	b := &Block{id: blockIDs.Add(1), schema: schema, rows: rows, encoded: make([]string, len(schema.names))}
	var data []byte
	for position := range b.encoded {
		data = appendColumn(data[:0], sorted(column(position)))
		b.encoded[position] = string(data)
	}
	return b
}

// Rows is the length of every column.
func (b *Block) Rows() int { return b.rows }

// Schema names the block's columns.
func (b *Block) Schema() *Schema { return b.schema }

// Join makes one block of two that hold different columns of the same rows.
func Join(a, b *Block) *Block {
	joined := &Block{id: a.id, schema: a.schema, rows: a.rows, encoded: slices.Clone(a.encoded)}
	for position, encoded := range a.encoded {
		if encoded == leftOutForm {
			joined.encoded[position] = b.encoded[position]
		}
	}
	joined.lean = slices.Contains(joined.encoded, leftOutForm)
	return joined
}

func (b *Block) open(position int) *packed {
	encoded := b.encoded[position]
	if encoded == leftOutForm {
		panic("the column " + b.schema.names[position] + " is not loaded")
	}
	frame, compressed := strings.CutPrefix(encoded, compressedForm)
	if !compressed {
		return parsePacked(encoded, b.rows)
	}
	return b.inflated.get(b.schema, position, func() *packed { return parsePacked(inflate(frame), b.rows) })
}

// sorted recodes, in place, a column that nobody else has seen yet.
func sorted(column *Column) *Column {
	if slices.IsSorted(column.Dict) {
		return column
	}
	order := make([]uint32, len(column.Dict))
	for code := range order {
		order[code] = uint32(code)
	}
	slices.SortFunc(order, func(a, b uint32) int { return strings.Compare(string(column.Dict[a]), string(column.Dict[b])) })
	dict, recoded := make([]Cell, len(order)), make([]uint32, len(order))
	for position, code := range order {
		dict[position], recoded[code] = column.Dict[code], uint32(position)
	}
	for row, code := range column.Codes {
		column.Codes[row] = recoded[code]
	}
	column.Dict = dict
	return column
}
