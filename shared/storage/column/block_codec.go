package column

import (
	"encoding/binary"
	"errors"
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

// AppendTo encodes a block that was not parsed, without its schema: the number of rows, then each column behind its length.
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
		} else if encoded = append(encoded[:0], b.encoded[position]...); len(encoded) >= largeBytes {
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
	return &Block{id: blockIDs.Add(1), schema: schema, rows: rows, encoded: encoded, lean: slices.Contains(encoded, leftOutForm)}, nil
}

// inflate gives nothing for a frame that is malformed.
func inflate(frame string) string {
	data, _ := Decompress([]byte(frame))
	return string(data)
}
