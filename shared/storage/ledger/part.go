package ledger

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
)

func decompress(frame []byte) ([]byte, error) {
	data, err := column.Decompress(frame)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return data, nil
}

// layer is one step of a table's index: rows to add, and earlier rows to hide.
type layer struct {
	// deleted are ascending positions in the earlier layers laid end to end.
	deleted []uint32
	block   *column.Block
	bytes   int
	// lean is true while the block lacks its bulky columns.
	lean bool
}

// appendLayer adds a layer to a part's index. Only a base names its columns.
func appendLayer(index []byte, table snapshot.Table, l layer, isBase bool, wanted func(column string) bool) []byte {
	var names, deleted []byte
	if isBase {
		names = []byte(strings.Join(l.block.Schema().Names(), "\x00"))
	}
	var previous uint32
	for _, position := range l.deleted {
		deleted = binary.AppendUvarint(deleted, uint64(position-previous))
		previous = position
	}
	return appendFields(index, []byte(table), names, deleted, l.block.AppendSome(nil, wanted))
}

func everyColumn(string) bool { return true }

const fieldsPerLayer = 4

// parseLayer finds a table's layer in a part. A base is read with a nil schema.
func parseLayer(part []byte, table snapshot.Table, schema *column.Schema) (layer, error) {
	index, _, err := splitPart(part)
	if err == nil {
		index, err = decompress(index)
	}
	if err != nil {
		return layer{}, err
	}
	fields, err := splitFields(index)
	if err != nil {
		return layer{}, err
	}
	for ; len(fields) >= fieldsPerLayer; fields = fields[fieldsPerLayer:] {
		if string(fields[0]) != string(table) {
			continue
		}
		if schema == nil {
			schema = column.NewSchema(strings.Split(string(fields[1]), "\x00")...)
		}
		l := layer{bytes: len(fields[3]) + 32*len(schema.Names())}
		var position uint32
		for deleted := fields[2]; len(deleted) > 0; {
			step, n := binary.Uvarint(deleted)
			if n <= 0 {
				return layer{}, ErrDamaged
			}
			position += uint32(step)
			l.deleted, deleted = append(l.deleted, position), deleted[n:]
		}
		if l.block, err = column.ParseBlock(schema, string(fields[3])); err != nil {
			return layer{}, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		return l, nil
	}
	return layer{}, ErrDamaged
}

func parseRecords(part []byte) ([][]byte, error) {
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

// encodePart compresses index and records apart, so that a filter never inflates records.
func encodePart(index []byte, records [][]byte) []byte {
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
