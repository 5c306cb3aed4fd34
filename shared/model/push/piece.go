// Package push is how a snapshot travels to ingest: the wire format, its limits, and the Sender that
// turns successive snapshots into deltas.
//
// A push is zstd-compressed lines, cut into pieces. Each piece is one request: a line of JSON, then its bytes.
package push

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Format is the version of the wire format. A new field or table does not change it.
const Format = 1

// The limits of a push.
const (
	// MaxPieceBytes fits Lambda's 6 MB request once API Gateway has put it in base64.
	MaxPieceBytes = 4_000_000
	// MaxPieces is more than MaxRawBytes of real records compress to.
	MaxPieces = 32
	// MaxRawBytes is the size of a push once inflated: about 80,000 workloads.
	MaxRawBytes = 256 << 20
	// MaxRatio is how many times a push may inflate, beyond its first MaxRecordBytes.
	MaxRatio = 1000
	// MaxRecordBytes bounds one record, and what a source says of itself.
	MaxRecordBytes = 2 << 20
	// MaxKeyBytes bounds a record's key.
	MaxKeyBytes = 2048
	// MaxRecords bounds the lines of a push, and the records that a source holds.
	MaxRecords = 1_000_000
	// MaxUnknownTables bounds the tables of later releases in one push.
	MaxUnknownTables = 32

	maxHeaderBytes  = 4000
	maxPayloadBytes = MaxPieceBytes - maxHeaderBytes
)

// Header is a piece's first line.
type Header struct {
	Format int             `json:"format"`
	Source snapshot.Source `json:"source"`
	// Piece counts from 0. The last piece makes ingest apply the push.
	Piece  int `json:"piece"`
	Pieces int `json:"pieces"`
	// Bytes is the length of this piece after its first line.
	Bytes int `json:"bytes"`
	// SHA256 is of all the pieces' bytes, and RawBytes is what they inflate to.
	SHA256   string `json:"sha256"`
	RawBytes int    `json:"raw_bytes"`
}

// Piece is one request of a push.
type Piece struct {
	Header
	Payload []byte
}

// IsLast reports whether the piece completes its push.
func (h Header) IsLast() bool { return h.Piece == h.Pieces-1 }

// Matches reports whether body is all the pieces of the header's push.
func (h Header) Matches(body []byte) bool { return digest(body) == h.SHA256 }

func digest(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

// Cut makes the requests that carry a compressed body.
func Cut(source snapshot.Source, body []byte, rawBytes int) [][]byte {
	payloads := slices.Collect(slices.Chunk(body, maxPayloadBytes))
	header := Header{Format: Format, Source: source, Pieces: len(payloads), SHA256: digest(body), RawBytes: rawBytes}
	pieces := make([][]byte, len(payloads))
	for i, payload := range payloads {
		header.Piece, header.Bytes = i, len(payload)
		line, _ := json.Marshal(header) // Strings and integers always encode.
		pieces[i] = slices.Concat(line, []byte{'\n'}, payload)
	}
	return pieces
}

// ParsePiece checks all that can be checked without inflating anything. Its error is an *Error.
func ParsePiece(data []byte) (Piece, error) {
	if len(data) > MaxPieceBytes {
		return Piece{}, Refuse(Oversized, "a piece of a push takes at most %d bytes", MaxPieceBytes)
	}
	end := bytes.IndexByte(data[:min(len(data), maxHeaderBytes)], '\n')
	if end < 0 && len(data) < maxHeaderBytes && (len(data) == 0 || data[0] == '{') {
		return Piece{}, Refuse(Truncated, "the push ends within its first line")
	}
	// A newer format may have changed every other field.
	var version struct {
		Format int `json:"format"`
	}
	if end < 0 || json.Unmarshal(data[:end], &version) != nil || version.Format < 1 {
		return Piece{}, Refuse(Malformed, "the body is not a Rollcall push")
	}
	if version.Format > Format {
		return Piece{}, Refuse(NewerFormat, "the push has format %d and this server reads up to %d: upgrade the server", version.Format, Format)
	}
	piece := Piece{Payload: data[end+1:]}
	if err := json.Unmarshal(data[:end], &piece.Header); err != nil {
		return Piece{}, Refuse(Malformed, "the push's first line: %v", err)
	}
	return piece, piece.validate()
}

func (p Piece) validate() error {
	if err := p.Source.Validate(); err != nil {
		return Refuse(Malformed, "%v", err)
	}
	switch {
	case p.Pieces > MaxPieces:
		return Refuse(Oversized, "the push has %d pieces, and the limit is %d", p.Pieces, MaxPieces)
	case p.RawBytes > MaxRawBytes:
		return Refuse(Oversized, "the push inflates to %d bytes, and the limit is %d", p.RawBytes, MaxRawBytes)
	case p.Piece < 0 || p.Piece >= p.Pieces || p.RawBytes < 1:
		return Refuse(Malformed, "there is no piece %d of %d, of a push of %d bytes", p.Piece, p.Pieces, p.RawBytes)
	case len(p.Payload) < p.Bytes:
		return Refuse(Truncated, "%d of the piece's %d bytes arrived", len(p.Payload), p.Bytes)
	case len(p.Payload) > p.Bytes:
		return Refuse(Malformed, "the piece has %d bytes, not %d: a gateway may have treated it as text", len(p.Payload), p.Bytes)
	}
	return nil
}
