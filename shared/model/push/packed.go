package push

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const blockBytes = 64 << 10

// packedStrings is a list of byte strings, compressed in blocks. The zero value is empty.
type packedStrings struct {
	blocks [][]byte
	open   []byte
}

func (p *packedStrings) add(parts ...[]byte) {
	for _, part := range parts {
		p.open = append(binary.AppendUvarint(p.open, uint64(len(part))), part...)
	}
	if len(p.open) >= blockBytes {
		p.blocks, p.open = append(p.blocks, slices.Clone(s2.Encode(nil, p.open))), p.open[:0]
	}
}

// all yields strings that are valid until the next.
func (p *packedStrings) all(yield func([]byte) bool) {
	var buffer []byte
	for i := range len(p.blocks) + 1 {
		block := p.open
		if i < len(p.blocks) {
			buffer, _ = s2.Decode(buffer[:cap(buffer)], p.blocks[i]) // add made it
			block = buffer
		}
		for len(block) > 0 {
			length, size := binary.Uvarint(block)
			if block = block[size:]; !yield(block[:length]) {
				return
			}
			block = block[length:]
		}
	}
}

// Packed holds records as they will be sent, in a small part of the memory that their structs take.
// The zero value is empty.
type Packed struct {
	pairs packedStrings
	// unsendable are kept whole, for the gap that each of them becomes.
	unsendable []snapshot.Record
}

// packedRecord is only ever encoded.
type packedRecord struct {
	snapshot.Place
	key  string
	data []byte
}

func (r packedRecord) Key() string { return r.key }

// Add takes a record that has been masked.
func (p *Packed) Add(record snapshot.Record) {
	if data, problem := marshal(record); problem != "" {
		p.unsendable = append(p.unsendable, record)
	} else {
		p.pairs.add([]byte(record.Key()), data)
	}
}

// Records is for Snapshot.Packed. Only a Sender can read them.
func (p *Packed) Records() iter.Seq[snapshot.Record] {
	return func(yield func(snapshot.Record) bool) {
		var key string // never empty in a record that can be sent
		for part := range p.pairs.all {
			if key == "" {
				key = string(part)
				continue
			}
			if !yield(packedRecord{key: key, data: part}) {
				return
			}
			key = ""
		}
		slices.Values(p.unsendable)(yield)
	}
}
