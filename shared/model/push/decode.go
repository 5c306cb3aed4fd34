package push

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// windowBytes is the compression window. It bounds the memory that inflating takes.
const windowBytes = 1 << 20

// After its preamble, each line of a push is a verb, a table, a space, and JSON: a record or a key.
const (
	putVerb    = '+'
	deleteVerb = '-'
)

// maxLineBytes leaves room for a verb and a table before the largest record.
const maxLineBytes = MaxRecordBytes + 64

// Preamble is the first line of an inflated push.
type Preamble struct {
	// Base is what ingest answered to the push that this one builds on. It is 0 for the whole state.
	Base       int64          `json:"base,omitempty"`
	ObservedAt time.Time      `json:"observed_at"`
	About      snapshot.About `json:"about"`
}

// Push is a whole state, or what changed since its base.
type Push struct {
	Source snapshot.Source
	Preamble
	// Edits maps a key to its record as JSON, or to nil if it is deleted.
	Edits map[snapshot.Table]map[string][]byte
}

// Decode inflates and checks the body that a header's pieces make up. Its error is an *Error.
func Decode(header Header, body []byte) (*Push, error) {
	if !header.Matches(body) {
		return nil, Refuse(Malformed, "the push does not match its checksum")
	}
	if header.RawBytes > maxInflated(len(body)) {
		return nil, Refuse(OverCompressed, "%d bytes inflate to %d, and the limit is %d times", len(body), header.RawBytes, MaxRatio)
	}
	inflater, err := zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8*windowBytes))
	if err != nil {
		return nil, unreadable(err)
	}
	defer inflater.Close()
	raw := &io.LimitedReader{R: inflater, N: int64(header.RawBytes) + 1}
	lines := bufio.NewScanner(raw)
	lines.Buffer(nil, maxLineBytes)

	p := &Push{Source: header.Source, Edits: map[snapshot.Table]map[string][]byte{}}
	var refusal error
	for count := 0; refusal == nil && lines.Scan(); count++ {
		switch {
		case count == 0:
			refusal = p.readPreamble(lines.Bytes())
		case count > MaxRecords:
			refusal = Refuse(Oversized, "the push has more than %d records", MaxRecords)
		default:
			refusal = p.readEdit(lines.Bytes())
		}
	}
	// A stream that ends badly also cuts its last line short, so that comes first.
	switch {
	case raw.N == 0:
		return nil, Refuse(OverCompressed, "the push inflates to more than the %d bytes it declares", header.RawBytes)
	case lines.Err() != nil:
		return nil, unreadable(lines.Err())
	case refusal != nil:
		return nil, refusal
	case raw.N > 1:
		return nil, Refuse(Truncated, "the push inflates to less than the %d bytes it declares", header.RawBytes)
	}
	return p, nil
}

func maxInflated(compressed int) int { return MaxRecordBytes + MaxRatio*compressed }

func unreadable(err error) *Error {
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return recordTooLarge()
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Refuse(Truncated, "the compressed stream ends early")
	}
	return Refuse(Malformed, "the push cannot be inflated: %v", err)
}

func recordTooLarge() *Error {
	return Refuse(Oversized, "a record takes at most %d bytes", MaxRecordBytes)
}

func (p *Push) readPreamble(line []byte) error {
	if err := json.Unmarshal(line, &p.Preamble); err != nil {
		return Refuse(Malformed, "the push's preamble: %v", err)
	}
	p.About.UnknownTables = nil
	for _, table := range p.About.Tables {
		if !table.Known() {
			if err := p.skip(table); err != nil {
				return err
			}
		}
	}
	return nil
}

var tableName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

// skip notes a table of a later release, whose records are left out.
func (p *Push) skip(table snapshot.Table) error {
	switch {
	case slices.Contains(p.About.UnknownTables, table):
	case !tableName.MatchString(string(table)):
		return Refuse(InvalidRecord, "%.40q is not the name of a table", table)
	case len(p.About.UnknownTables) == MaxUnknownTables:
		return Refuse(Oversized, "the push has more than %d tables that this server does not know: upgrade the server", MaxUnknownTables)
	default:
		p.About.UnknownTables = append(p.About.UnknownTables, table)
	}
	return nil
}

func (p *Push) readEdit(line []byte) error {
	name, data, _ := bytes.Cut(line, []byte{' '})
	if len(name) == 0 || name[0] != putVerb && name[0] != deleteVerb || !utf8.Valid(line) {
		return Refuse(Malformed, "a line of the push is neither a record nor a deletion")
	}
	if len(data) > MaxRecordBytes {
		return recordTooLarge()
	}
	table := snapshot.Table(name[1:])
	if !table.Known() {
		return p.skip(table)
	}
	if table.SourceKind() != p.Source.Kind {
		return Refuse(InvalidRecord, "a %s has no table %.40q", p.Source.Kind, table)
	}
	var key string
	var stored []byte
	if name[0] == deleteVerb {
		if err := json.Unmarshal(data, &key); err != nil {
			return Refuse(InvalidRecord, "a deleted %s key: %v", table, err)
		}
	} else {
		record, err := table.Decode(data)
		if err != nil {
			return Refuse(InvalidRecord, "a %s record: %.200v", table, err)
		}
		key, stored = record.Key(), bytes.Clone(data)
		if !bytes.HasPrefix(data, []byte{'{'}) || !isNamed(record) {
			return Refuse(InvalidRecord, "a %s record has no name", table)
		}
	}
	if len(key) > MaxKeyBytes {
		return Refuse(Oversized, "the %s key %.60q… is longer than %d bytes", table, key, MaxKeyBytes)
	}
	if _, repeated := p.Edits[table][key]; repeated {
		return Refuse(InvalidRecord, "the %s %q is in the push twice", table, key)
	}
	if p.Edits[table] == nil {
		p.Edits[table] = map[string][]byte{}
	}
	p.Edits[table][key] = stored
	return nil
}

// isNamed is false for a key made of nothing but its separators.
func isNamed(record snapshot.Record) bool { return len(bytes.Trim([]byte(record.Key()), "/#")) > 0 }
