package push

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// digests is all that a sender keeps of a snapshot.
type digests map[snapshot.Table]tableDigests

type tableDigests struct {
	// records are in the order of their keys' hashes. A map would take twice the room.
	records []recordDigest
	// keys are needed only to delete by.
	keys packedStrings
}

// recordDigest has the hashes of a record's key and of its JSON.
type recordDigest struct{ key, data uint64 }

func (r recordDigest) compare(other recordDigest) int { return cmp.Compare(r.key, other.key) }

func (d tableDigests) has(record recordDigest) bool {
	i, found := slices.BinarySearchFunc(d.records, record, recordDigest.compare)
	return found && d.records[i] == record
}

// keysNotIn returns the keys whose hashes a later state lacks, in order.
func (d tableDigests) keysNotIn(later map[uint64]uint64) (gone []string) {
	for key := range d.keys.all {
		if _, kept := later[maphash.Bytes(digestSeed, key)]; !kept {
			gone = append(gone, string(key))
		}
	}
	slices.Sort(gone)
	return gone
}

var digestSeed = maphash.MakeSeed()

// encoded is a push ready to send.
type encoded struct {
	pieces  [][]byte
	records int
	digests digests
}

// Encode makes the pieces of a snapshot's whole state.
func Encode(snap *snapshot.Snapshot) ([][]byte, error) {
	e, err := encode(snap, 0, nil)
	return e.pieces, err
}

// encode leaves out the records that sent has. With a Failure it leaves out all.
func encode(snap *snapshot.Snapshot, base int64, sent digests) (encoded, error) {
	if err := snap.Source.Validate(); err != nil {
		return encoded{}, Refuse(Malformed, "%v", err)
	}
	preamble := Preamble{Base: base, ObservedAt: snap.ObservedAt, About: snap.About}
	preamble.About.Gaps, preamble.About.Tables = slices.Clip(snap.About.Gaps), snap.Source.Kind.Tables()
	e := encoded{digests: digests{}}
	var edits lineWriter
	for _, table := range preamble.About.Tables {
		if snap.About.Failure != "" {
			break
		}
		var now tableDigests
		byKey := make(map[uint64]uint64, len(sent[table].records))
		for record := range snap.Records(table) {
			key := []byte(record.Key())
			keyHash := maphash.Bytes(digestSeed, key)
			if _, repeated := byKey[keyHash]; repeated {
				continue
			}
			data, problem := marshal(record)
			if problem != "" {
				// One bad object must not stop the rest, nor look deleted.
				gap := gapFor(table, record, problem)
				if !slices.ContainsFunc(preamble.About.Gaps, func(other snapshot.Gap) bool { return reflect.DeepEqual(gap, other) }) {
					preamble.About.Gaps = append(preamble.About.Gaps, gap)
				}
				continue
			}
			if byKey[keyHash] = maphash.Bytes(digestSeed, data); !table.Accumulates() {
				now.keys.add(key)
			}
			if !sent[table].has(recordDigest{keyHash, byKey[keyHash]}) {
				edits.edit(putVerb, table, data)
			}
		}
		for _, key := range sent[table].keysNotIn(byKey) {
			quoted, _ := json.Marshal(key) // A string always encodes.
			edits.edit(deleteVerb, table, quoted)
		}
		now.records = make([]recordDigest, 0, len(byKey))
		for key, data := range byKey {
			now.records = append(now.records, recordDigest{key, data})
		}
		slices.SortFunc(now.records, recordDigest.compare)
		e.digests[table] = now
	}

	line, err := json.Marshal(preamble)
	if err != nil {
		return encoded{}, Refuse(Malformed, "encode the snapshot of %s: %v", snap.Source, err)
	}
	// The preamble is known last, so it is a frame of its own. Frames inflate as one stream.
	var first lineWriter
	first.line(line)
	body, rawBytes := append(first.close(), edits.close()...), first.rawBytes+edits.rawBytes
	if rawBytes > MaxRawBytes {
		return encoded{}, Refuse(Oversized, "the snapshot of %s takes %d bytes, and the limit is %d", snap.Source, rawBytes, MaxRawBytes)
	}
	e.pieces, e.records = Cut(snap.Source, body, rawBytes), edits.lines
	return e, nil
}

func marshal(record snapshot.Record) (data []byte, problem string) {
	if packed, ok := record.(packedRecord); ok {
		return packed.data, ""
	}
	data, err := json.Marshal(record)
	switch {
	case err != nil || !isNamed(record):
		return nil, "is not valid"
	case len(data) > MaxRecordBytes || len(record.Key()) > MaxKeyBytes:
		return nil, "is too large to send"
	}
	return data, ""
}

// gapFor does not name the object, since a gap is shown to callers who may not see it.
func gapFor(table snapshot.Table, record snapshot.Record, problem string) snapshot.Gap {
	gap := snapshot.Gap{Namespace: record.Placement().Namespace, Cause: fmt.Sprintf("a %s record %s", table, problem)}
	if workload, ok := record.(snapshot.Workload); ok {
		gap.Kind = workload.Kind
	}
	return gap
}

// lineWriter compresses as it goes, so a snapshot is never in memory as JSON. Writing to a buffer cannot fail.
type lineWriter struct {
	body     bytes.Buffer
	deflater *zstd.Encoder
	rawBytes int
	lines    int
}

func (w *lineWriter) edit(verb byte, table snapshot.Table, data []byte) {
	w.line([]byte{verb}, []byte(table), []byte{' '}, data)
}

func (w *lineWriter) line(parts ...[]byte) {
	if w.deflater == nil {
		w.deflater, _ = zstd.NewWriter(&w.body, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithWindowSize(windowBytes), zstd.WithLowerEncoderMem(true))
	}
	for _, part := range append(parts, []byte{'\n'}) {
		n, _ := w.deflater.Write(part)
		w.rawBytes += n
	}
	w.lines++
}

func (w *lineWriter) close() []byte {
	if w.deflater != nil {
		_ = w.deflater.Close()
	}
	return w.body.Bytes()
}
