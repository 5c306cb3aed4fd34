package column

import (
	"encoding/binary"
	"math/bits"
	"sort"
	"strings"
)

// appendColumn writes the cells' lengths, the cells, and the codes one byte plane at a time,
// which puts like bytes together for the compressor. A column of Nulls takes no bytes.
func appendColumn(data []byte, column *Column) []byte {
	cells := column.Dict[1:]
	if len(cells) == 0 {
		return data
	}
	data = binary.AppendUvarint(data, uint64(len(cells)))
	for _, cell := range cells {
		data = binary.AppendUvarint(data, uint64(len(cell)))
	}
	for _, cell := range cells {
		data = append(data, cell...)
	}
	for plane := range planes(len(cells)) {
		for _, code := range column.Codes {
			data = append(data, byte(code>>(8*plane)))
		}
	}
	return data
}

func planes(highestCode int) int { return (bits.Len(uint(highestCode)) + 7) / 8 }

// packed reads what appendColumn wrote, where it lies. Its cells are sorted.
type packed struct {
	cells string
	// ends has where the cell of each code ends, from Null's on.
	ends   []uint32
	planes string
	rows   int
}

var packedNulls = &packed{ends: []uint32{0}}

// parsePacked gives Nulls for data that is malformed.
func parsePacked(data string, rows int) *packed {
	count, data, ok := cutLength(data)
	if !ok || count > len(data) {
		return packedNulls
	}
	ends, end := make([]uint32, count+1), 0
	for code := range count {
		var length int
		if length, data, ok = cutLength(data); !ok || end+length > len(data) {
			return packedNulls
		}
		end += length
		ends[code+1] = uint32(end)
	}
	if len(data)-end != rows*planes(count) {
		return packedNulls
	}
	return &packed{cells: data[:end], ends: ends, planes: data[end:], rows: rows}
}

// code is Null's for a row whose own is out of range.
func (p *packed) code(row int) uint32 {
	var code uint32
	for at, shift := row, 0; at < len(p.planes); at, shift = at+p.rows, shift+8 {
		code |= uint32(p.planes[at]) << shift
	}
	if int(code) >= len(p.ends) {
		return 0
	}
	return code
}

func (p *packed) cell(code uint32) Cell {
	if code == 0 {
		return Null
	}
	return Cell(p.cells[p.ends[code-1]:p.ends[code]])
}

// find appends the rows that have a cell other than Null, each plus an offset.
func (p *packed) find(rows []uint32, cell Cell, offset uint32) []uint32 {
	code := sort.Search(len(p.ends), func(code int) bool { return p.cell(uint32(code)) >= cell })
	if code == 0 || code == len(p.ends) || p.cell(uint32(code)) != cell {
		return rows
	}
	for row := 0; ; row++ {
		skipped := strings.IndexByte(p.planes[row:p.rows], byte(code))
		if skipped < 0 {
			return rows
		}
		if row += skipped; p.code(row) == uint32(code) {
			rows = append(rows, offset+uint32(row))
		}
	}
}

// cutLength reads a uvarint of at most four bytes.
func cutLength(data string) (length int, rest string, ok bool) {
	for i := range min(len(data), 4) {
		length |= int(data[i]&0x7f) << (7 * i)
		if data[i] < 0x80 {
			return length, data[i+1:], true
		}
	}
	return 0, "", false
}
