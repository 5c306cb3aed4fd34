// Package codec turns the ledger's heads and parts into bytes and back. Each names its format, and has a checksum.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Format is the version of the stored layout. A new field or table does not change it.
const Format = 2

var (
	// ErrDamaged is a stored value that is gone or cannot be read.
	ErrDamaged = errors.New("its stored data is damaged")
	// ErrNewerFormat is data that a later release wrote. It comes with ErrDamaged.
	ErrNewerFormat = errors.New("its stored data is in a later release's format")
)

// EncodeHead compresses a head's JSON.
func EncodeHead(data []byte) []byte { return column.Compress([]byte{Format}, data) }

// DecodeHead reads what EncodeHead wrote, in this format or an earlier one.
func DecodeHead(value []byte) ([]byte, error) {
	frame, err := checkFormat(value)
	if err != nil {
		return nil, err
	}
	return decompress(frame)
}

// checkFormat takes the format byte off a stored value.
func checkFormat(value []byte) ([]byte, error) {
	if len(value) == 0 {
		return nil, ErrDamaged
	}
	if value[0] > Format {
		return nil, fmt.Errorf("%w, or %w: it has format %d, and this build reads up to %d", ErrDamaged, ErrNewerFormat, value[0], Format)
	}
	return value[1:], nil
}

func decompress(frame []byte) ([]byte, error) {
	data, err := column.Decompress(frame)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return data, nil
}

// Layer is one step of a table's index: rows to add, and earlier rows to hide.
type Layer struct {
	// Deleted are ascending positions in the earlier layers laid end to end.
	Deleted []uint32
	Block   *column.Block
	Bytes   int
	// Lean is true while the block lacks its bulky columns.
	Lean bool
}

// AppendLayer adds a layer to a part's index. Only a base names its columns.
func AppendLayer(index []byte, table snapshot.Table, l Layer, isBase bool, wanted func(column string) bool) []byte {
	var names, deleted []byte
	if isBase {
		names = []byte(strings.Join(l.Block.Schema().Names(), "\x00"))
	}
	var previous uint32
	for _, position := range l.Deleted {
		deleted = binary.AppendUvarint(deleted, uint64(position-previous))
		previous = position
	}
	return appendFields(index, []byte(table), names, deleted, l.Block.AppendSome(nil, wanted))
}

const (
	fieldsPerLayer = 4
	// layerBytes is about what a layer weighs beside its columns.
	layerBytes = 200
)

// ParseLayer finds a table's layer in a part. A base is read with a nil schema.
func ParseLayer(part []byte, table snapshot.Table, schema *column.Schema) (Layer, error) {
	index, _, err := splitPart(part)
	if err == nil {
		index, err = decompress(index)
	}
	if err != nil {
		return Layer{}, err
	}
	fields, err := splitFields(index)
	if err != nil {
		return Layer{}, err
	}
	for ; len(fields) >= fieldsPerLayer; fields = fields[fieldsPerLayer:] {
		if string(fields[0]) != string(table) {
			continue
		}
		if schema == nil {
			schema = column.NewSchema(strings.Split(string(fields[1]), "\x00")...)
		}
		l := Layer{Bytes: len(fields[3]) + 4*len(fields[2]) + 16*len(schema.Names()) + layerBytes}
		var position uint32
		for deleted := fields[2]; len(deleted) > 0; {
			step, n := binary.Uvarint(deleted)
			if n <= 0 {
				return Layer{}, ErrDamaged
			}
			position += uint32(step)
			l.Deleted, deleted = append(l.Deleted, position), deleted[n:]
		}
		if l.Block, err = column.ParseBlock(schema, string(fields[3])); err != nil {
			return Layer{}, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		return l, nil
	}
	return Layer{}, ErrDamaged
}

// ParseRecords gives a part's records.
func ParseRecords(part []byte) ([][]byte, error) {
	_, frame, err := splitPart(part)
	if err != nil {
		return nil, err
	}
	data, err := decompress(frame)
	if err != nil {
		return nil, err
	}
	return splitFields(data)
}

// EncodePart compresses index and records apart, so that a filter never inflates records.
func EncodePart(index []byte, records [][]byte) []byte {
	part := appendFields([]byte{Format}, column.Compress(nil, index))
	return column.Compress(part, appendFields(nil, records...))
}

func splitPart(part []byte) (index, records []byte, err error) {
	if part, err = checkFormat(part); err != nil {
		return nil, nil, err
	}
	return cutField(part)
}

func appendFields(data []byte, fields ...[]byte) []byte {
	for _, field := range fields {
		data = append(binary.AppendUvarint(data, uint64(len(field))), field...)
	}
	return data
}

func cutField(data []byte) (field, rest []byte, err error) {
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data)-n) {
		return nil, nil, ErrDamaged
	}
	end := n + int(length)
	return data[n:end:end], data[end:], nil
}

func splitFields(data []byte) (fields [][]byte, err error) {
	for err == nil && len(data) > 0 {
		var field []byte
		field, data, err = cutField(data)
		fields = append(fields, field)
	}
	return fields, err
}

// Stack reads layers as one table.
func Stack(layers []Layer) *column.Stack {
	blocks, hidden := make([]*column.Block, len(layers)), []uint32(nil)
	for i, l := range layers {
		blocks[i], hidden = l.Block, append(hidden, l.Deleted...)
	}
	return column.NewStack(blocks, hidden)
}
