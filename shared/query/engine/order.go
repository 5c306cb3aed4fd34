package engine

import (
	"container/heap"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// ordering is one checked key of order_by.
type ordering struct {
	facet      *Facet
	descending bool
}

// sortKey gives each unit, which is a row or a group, a cell whose bytes sort in its facet's order.
type sortKey struct {
	dict       []column.Cell
	codes      []uint32
	descending bool
	// cell stands in for dict and codes in a key that only breaks ties.
	cell func(unit uint32) column.Cell
}

// listKeyBytes is how much of a list decides its order, since a cursor holds the key.
const listKeyBytes = 500

func keyOf(o ordering, values *column.Column) sortKey {
	dict := o.facet.sortable(values.Dict)
	if o.facet.Type == List {
		dict = slices.Clone(dict)
		for i, cell := range dict {
			if cell.IsList() {
				dict[i] = cell[:min(len(cell), listKeyBytes)]
			}
		}
	}
	return sortKey{dict: dict, codes: values.Codes, descending: o.descending}
}

func (k *sortKey) at(unit uint32) column.Cell {
	if k.cell != nil {
		return k.cell(unit)
	}
	return k.dict[k.codes[unit]]
}

// compare puts Null last in either direction: what is unknown is neither the most nor the least.
func (k *sortKey) compare(a, b column.Cell) int {
	order := strings.Compare(string(a), string(b))
	if k.descending || a == column.Null || b == column.Null {
		return -order
	}
	return order
}

type sortKeys []sortKey

func (keys sortKeys) compare(a, b uint32) int {
	for i := range keys {
		if key := &keys[i]; key.cell != nil || key.codes[a] != key.codes[b] {
			if order := key.compare(key.at(a), key.at(b)); order != 0 {
				return order
			}
		}
	}
	return 0
}

// queue hands out units in order. A heap costs little for those that no page reaches.
type queue struct {
	keys  sortKeys
	units []uint32
}

func newQueue(keys sortKeys, units []uint32, after []column.Cell) *queue {
	q := &queue{keys: keys, units: slices.Clone(units)}
	if after != nil {
		q.units = slices.DeleteFunc(q.units, func(unit uint32) bool {
			for i, key := range keys {
				if order := key.compare(key.at(unit), after[i]); order != 0 {
					return order < 0
				}
			}
			return true
		})
	}
	heap.Init(q)
	return q
}

func (q *queue) Len() int           { return len(q.units) }
func (q *queue) Less(i, j int) bool { return q.keys.compare(q.units[i], q.units[j]) < 0 }
func (q *queue) Swap(i, j int)      { q.units[i], q.units[j] = q.units[j], q.units[i] }
func (q *queue) Push(unit any)      { q.units = append(q.units, unit.(uint32)) }

func (q *queue) Pop() any {
	last := q.units[len(q.units)-1]
	q.units = q.units[:len(q.units)-1]
	return last
}

func (q *queue) take(n int) []uint32 {
	units := make([]uint32, min(n, q.Len()))
	for i := range units {
		units[i] = heap.Pop(q).(uint32)
	}
	return units
}

// A cursor is a version, a fingerprint of its query, and the sort key of the last row shown.
// It names no position, so it survives a push, and it holds nothing that its reader was not shown.
const (
	cursorVersion    = 1
	fingerprintBytes = 4
)

func fingerprint(r query.Request) []byte {
	sum := sha256.Sum256(query.Marshal(query.Request{From: r.From, Where: r.Where, Search: r.Search, Aggregate: r.Aggregate, OrderBy: r.OrderBy}))
	return append([]byte{cursorVersion}, sum[:fingerprintBytes]...)
}

// cursorBytes is the length of what encodeCursor gives.
func cursorBytes(prefix []byte, keys sortKeys, unit uint32) int {
	bytes := len(prefix)
	var length [binary.MaxVarintLen64]byte
	for i := range keys {
		cell := keys[i].at(unit)
		bytes += binary.PutUvarint(length[:], uint64(len(cell))) + len(cell)
	}
	return base64.RawURLEncoding.EncodedLen(bytes)
}

func encodeCursor(prefix []byte, keys sortKeys, unit uint32) string {
	cursor := append(make([]byte, 0, 128), prefix...)
	for i := range keys {
		key := &keys[i]
		cursor = append(binary.AppendUvarint(cursor, uint64(len(key.at(unit)))), key.at(unit)...)
	}
	return base64.RawURLEncoding.EncodeToString(cursor)
}

func decodeCursor(text string, prefix []byte, keys int) ([]column.Cell, error) {
	invalid := query.Errorf(query.InvalidValue, "cursor", "the cursor is damaged, or belongs to another query: send next_cursor with the query that gave it")
	raw, err := base64.RawURLEncoding.DecodeString(text)
	rest, isOurs := strings.CutPrefix(string(raw), string(prefix))
	if err != nil || !isOurs {
		return nil, invalid
	}
	cells := make([]column.Cell, keys)
	for i := range cells {
		length, read := binary.Uvarint([]byte(rest[:min(len(rest), binary.MaxVarintLen64)]))
		if read <= 0 || length > uint64(len(rest)-read) {
			return nil, invalid
		}
		end := read + int(length)
		cells[i], rest = column.Cell(rest[read:end]), rest[end:]
	}
	if rest != "" {
		return nil, invalid
	}
	return cells, nil
}
