package column

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"strings"
)

// ErrMalformed is data that AppendTo did not write for the schema.
var ErrMalformed = errors.New("malformed column block")

// A plain column starts with its number of cells, which is never zero, so a zero starts the other forms.
const (
	compressedForm = "\x00z"
	// repeatedForm is followed by the position of an earlier column with the same cells.
	repeatedForm = "\x00="
	leftOutForm  = "\x00-"
	// A column of largeBytes is compressed by itself, so that it is inflated only if it is used.
	// Smaller ones gain more from being compressed together.
	largeBytes = 6 << 10
)

// AppendTo encodes the block without its schema: the number of rows, then each column behind its length.
func (b *Block) AppendTo(data []byte) []byte {
	return b.AppendSome(data, func(string) bool { return true })
}

// AppendSome is AppendTo for the columns that are wanted. A block that is parsed from it lacks the others.
func (b *Block) AppendSome(data []byte, wanted func(name string) bool) []byte {
	data = binary.AppendUvarint(data, uint64(b.rows))
	var encoded []byte
	large := map[string]int{}
	for position, name := range b.schema.names {
		if !wanted(name) {
			encoded = append(encoded[:0], leftOutForm...)
		} else if encoded = appendColumn(encoded[:0], b.peek(position)); len(encoded) >= largeBytes {
			if earlier, repeated := large[string(encoded)]; repeated {
				encoded = binary.AppendUvarint([]byte(repeatedForm), uint64(earlier))
			} else {
				large[string(encoded)] = position
				encoded = Compress([]byte(compressedForm), encoded)
			}
		}
		data = append(binary.AppendUvarint(data, uint64(len(encoded))), encoded...)
	}
	return data
}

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

// ParseBlock reads what AppendTo wrote. Its cells share data's memory. A column's inside is not looked
// at until it is used, and reads as Null if it is malformed, so data should come with a checksum.
func ParseBlock(schema *Schema, data string) (*Block, error) {
	rows, data, ok := cutLength(data)
	if !ok {
		return nil, ErrMalformed
	}
	encoded := make([]string, len(schema.names))
	for position := range encoded {
		var length int
		if length, data, ok = cutLength(data); !ok || length > len(data) {
			return nil, ErrMalformed
		}
		encoded[position], data = data[:length], data[length:]
		if reference, repeated := strings.CutPrefix(encoded[position], repeatedForm); repeated {
			earlier, _, ok := cutLength(reference)
			if !ok || earlier >= position {
				return nil, ErrMalformed
			}
			encoded[position] = encoded[earlier]
		}
	}
	if data != "" {
		return nil, ErrMalformed
	}
	block := newBlock(schema, rows, func(position int) *Column {
		if column, ok := parseColumn(encoded[position], rows); ok {
			return column
		}
		return Nulls(rows)
	})
	for position := range encoded {
		if encoded[position] == leftOutForm {
			block.leaveOut(position)
		}
	}
	return block, nil
}

func parseColumn(data string, rows int) (*Column, bool) {
	if frame, compressed := strings.CutPrefix(data, compressedForm); compressed {
		inflated, err := Decompress([]byte(frame))
		if err != nil {
			return nil, false
		}
		data = string(inflated)
	}
	count, lengths, ok := cutLength(data)
	if !ok || count > len(lengths) {
		return nil, false
	}
	data = lengths
	for range count {
		if _, data, ok = cutLength(data); !ok {
			return nil, false
		}
	}
	dict := make([]Cell, count+1)
	for code := 1; code <= count; code++ {
		var length int
		if length, lengths, _ = cutLength(lengths); length > len(data) {
			return nil, false
		}
		dict[code], data = Cell(data[:length]), data[length:]
	}
	if len(data) != rows*planes(count) {
		return nil, false
	}
	codes := make([]uint32, rows)
	for plane := range planes(count) {
		for row, part := range []byte(data[plane*rows:][:rows]) {
			codes[row] |= uint32(part) << (8 * plane)
		}
	}
	if rows > 0 && slices.Max(codes) > uint32(count) {
		return nil, false
	}
	return &Column{Dict: dict, Codes: codes}, true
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
