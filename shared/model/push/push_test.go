package push

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

var prod = snapshot.Source{Kind: snapshot.ClusterSource, Name: "prod"}

const preambleLine = `{"observed_at":"2026-03-02T09:00:00Z","about":{}}` + "\n"

var testEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))

func pieceOf(raw string) []byte {
	return Cut(prod, testEncoder.EncodeAll([]byte(raw), nil), len(raw))[0]
}

func withHeader(data []byte, change func(*Header)) []byte {
	piece, _ := ParsePiece(data)
	change(&piece.Header)
	line, _ := json.Marshal(piece.Header)
	return slices.Concat(line, []byte("\n"), piece.Payload)
}

func read(data []byte) (*Push, error) {
	piece, err := ParsePiece(data)
	if err != nil {
		return nil, err
	}
	return Decode(piece.Header, piece.Payload)
}

func codeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	if err != nil {
		return Code(err.Error())
	}
	return ""
}

func noise(n int) string {
	r, letters := rand.New(rand.NewPCG(1, 1)), make([]byte, n)
	for i := range letters {
		letters[i] = byte('a' + r.IntN(26))
	}
	return string(letters)
}

func nodeOfSize(n int) string {
	const empty = `{"name":"a","message":""}`
	return `+node {"name":"a","message":"` + noise(n-len(empty)) + "\"}\n"
}

func TestRefusalsAndTheEdgesOfLimits(t *testing.T) {
	good := pieceOf(preambleLine + "+node {\"name\":\"a\"}\n-node \"b\"\n")
	flipped := bytes.Clone(good)
	flipped[len(flipped)-6] ^= 1
	frame := testEncoder.EncodeAll([]byte(preambleLine+nodeOfSize(1000)), nil)
	named := func(n int) []byte { return pieceOf(preambleLine + `+node {"name":"` + noise(n) + "\"}\n") }
	for name, c := range map[string]struct {
		data []byte
		want Code
	}{
		"good":                 {good, ""},
		"JSON":                 {[]byte(`{"workloads":[]}` + "\n"), Malformed},
		"gzip":                 {[]byte("\x1f\x8b\x08"), Malformed},
		"a flipped bit":        {flipped, Malformed},
		"mangled as text":      {[]byte(string([]rune(string(good)))), Malformed},
		"newer":                {[]byte(`{"format":2,"source":7}` + "\n"), NewerFormat},
		"not zstd":             {Cut(prod, []byte(preambleLine), len(preambleLine))[0], Malformed},
		"a frame cut short":    {Cut(prod, frame[:len(frame)/2], 5000)[0], Truncated},
		"an unnamed source":    {withHeader(good, func(h *Header) { h.Source.Name = "" }), Malformed},
		"a piece past the end": {withHeader(good, func(h *Header) { h.Piece = 1 }), Malformed},
		"most pieces":          {withHeader(good, func(h *Header) { h.Pieces = MaxPieces }), ""},
		"too many pieces":      {withHeader(good, func(h *Header) { h.Pieces = MaxPieces + 1 }), Oversized},
		"too large a piece":    {make([]byte, MaxPieceBytes+1), Oversized},
		"most raw bytes":       {withHeader(pieceOf(preambleLine+nodeOfSize(1<<20)), func(h *Header) { h.RawBytes = MaxRawBytes }), Truncated},
		"too many raw bytes":   {withHeader(good, func(h *Header) { h.RawBytes = MaxRawBytes + 1 }), Oversized},
		"the highest ratio":    {withHeader(good, func(h *Header) { h.RawBytes = maxInflated(h.Bytes) }), Truncated},
		"too high a ratio":     {withHeader(good, func(h *Header) { h.RawBytes = maxInflated(h.Bytes) + 1 }), OverCompressed},
		"more than declared":   {withHeader(pieceOf(preambleLine+strings.Repeat("a", 16<<20)), func(h *Header) { h.RawBytes = 500 }), OverCompressed},
		"the largest record":   {pieceOf(preambleLine + nodeOfSize(MaxRecordBytes)), ""},
		"too large a record":   {pieceOf(preambleLine + nodeOfSize(MaxRecordBytes+1)), Oversized},
		"far too large":        {pieceOf(preambleLine + nodeOfSize(MaxRecordBytes+1<<20)), Oversized},
		"the longest key":      {named(MaxKeyBytes), ""},
		"too long a key":       {named(MaxKeyBytes + 1), Oversized},
		"no table's name":      {pieceOf(preambleLine + "+<pod> {}\n"), InvalidRecord},
		"a repository's table": {pieceOf(preambleLine + "+doc {\"path\":\"a\"}\n"), InvalidRecord},
		"a wrong type":         {pieceOf(preambleLine + "+node {\"name\":7}\n"), InvalidRecord},
		"a null record":        {pieceOf(preambleLine + "+change null\n"), InvalidRecord},
		"no name":              {pieceOf(preambleLine + "+workload {}\n"), InvalidRecord},
		"a key twice":          {pieceOf(preambleLine + "+node {\"name\":\"a\"}\n-node \"a\"\n"), InvalidRecord},
		"deep nesting":         {pieceOf(preambleLine + `+node {"x":` + strings.Repeat("[", 100_000) + "\n"), InvalidRecord},
		"a newer field":        {pieceOf(preambleLine + "+node {\"name\":\"a\",\"colour\":1}\n"), ""},
	} {
		if _, err := read(c.data); codeOf(err) != c.want {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
	for end := range len(good) {
		if _, err := read(good[:end]); codeOf(err) != Truncated {
			t.Errorf("the first %d bytes: %v", end, err)
		}
	}
}

func TestTheEdgeOfRecords(t *testing.T) {
	raw := []byte(preambleLine)
	for i := range MaxRecords {
		raw = fmt.Appendf(raw, "-node \"%d\"\n", i)
	}
	if _, err := read(pieceOf(string(raw))); err != nil {
		t.Error(err)
	}
	if _, err := read(pieceOf(string(raw) + "-node \"a\"\n")); codeOf(err) != Oversized {
		t.Errorf("one more gave %v", err)
	}
}

func TestTheLargestPieceFits(t *testing.T) {
	source := snapshot.Source{Kind: snapshot.RepositorySource, Name: strings.Repeat("<", snapshot.MaxSourceNameBytes)}
	for _, piece := range Cut(source, make([]byte, MaxPieceBytes), MaxRawBytes) {
		if _, err := ParsePiece(piece); err != nil {
			t.Error(err)
		}
	}
}

// recorder acknowledges pushes of one piece, after giving the errors that it is told to.
type recorder struct {
	pushes []*Push
	errors []error
}

func (r *recorder) Push(_ context.Context, piece []byte) (Reply, error) {
	p, err := read(piece)
	if r.pushes = append(r.pushes, p); len(r.errors) > 0 {
		err, r.errors = r.errors[0], r.errors[1:]
	}
	return Reply{Generation: 1, Base: int64(len(r.pushes))}, err
}

func TestSenderSendsOnlyWhatWasNotAcknowledged(t *testing.T) {
	to := &recorder{}
	sender := NewSender(to)
	send := func(want Receipt, wantErr Code, nodes ...string) {
		t.Helper()
		snap := &snapshot.Snapshot{Source: prod, ObservedAt: time.Now()}
		for _, name := range nodes {
			snap.Nodes = append(snap.Nodes, snapshot.Node{Name: name})
		}
		got, err := sender.Send(t.Context(), snap)
		if codeOf(err) != wantErr || got.Records != want.Records || got.Whole != want.Whole {
			t.Fatalf("got %+v, %v; want %+v, %q", got, err, want, wantErr)
		}
	}
	send(Receipt{Records: 2, Whole: true}, "", "a", "b", "b")
	send(Receipt{}, "", "a", "b")
	to.errors = []error{Refuse(Unavailable, "down")}
	send(Receipt{}, Unavailable, "a", "c")
	send(Receipt{Records: 2}, "", "a", "c")
	if last := to.pushes[3]; last.Base != 2 || last.Edits[snapshot.NodeTable]["b"] != nil || last.Edits[snapshot.NodeTable]["c"] == nil {
		t.Errorf("the delta is %+v", last)
	}
	to.errors = []error{Refuse(BaseMismatch, "no")}
	send(Receipt{Records: 2, Whole: true}, "", "a", "c")
}

func TestAnOddRecordBecomesAGap(t *testing.T) {
	place := snapshot.Place{Namespace: "shop"}
	pieces, err := Encode(&snapshot.Snapshot{Source: prod, Workloads: []snapshot.Workload{
		{Place: place, Kind: "Job", Name: "huge", Muted: noise(MaxRecordBytes)},
		{Place: place, Kind: "Pod", Name: "late", Created: time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)},
		{Place: place, Kind: "Deployment", Name: "web"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	p, err := read(pieces[0])
	if err != nil || len(p.Edits[snapshot.WorkloadTable]) != 1 || len(p.About.Gaps) != 2 || p.About.Gaps[0].Kind != "Job" || p.About.Gaps[1].Namespace != "shop" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestHTTPNamesAnswersThatAreNotRollcalls(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		temporary  bool
	}{
		{401, `{"message":"Unauthorized"}`, "revoked", false},
		{401, `{"error":{"code":"unauthorized","message":"this route needs a valid bearer token"}}`, "revoked", false},
		{403, `{"error":{"code":"wrong_source","message":"no"}}`, "wrong_source", false},
		{413, "<html>", "proxy", false},
		{307, "", "check the address", false},
		{429, "", "429", true},
		{502, "<html>", "502", true},
		{200, "<html>", "check the address", false},
		{200, "{}", "did not acknowledge", false},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/stage"+Path || r.Header.Get("Authorization") != "Bearer token" {
				t.Errorf("the request is for %s with %v", r.URL, r.Header)
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		_, err := NewSender(HTTP(server.URL+"/stage/", "token\n", nil)).Send(t.Context(), &snapshot.Snapshot{Source: prod})
		server.Close()
		refusal, refused := errors.AsType[*Error](err)
		if err == nil || !strings.Contains(err.Error(), c.want) || (refused && refusal.Temporary()) != c.temporary {
			t.Errorf("%d %s gave %v", c.status, c.body, err)
		}
	}
}

// FuzzPush tries its input as a request, and also as the lines inside a sound one.
func FuzzPush(f *testing.F) {
	raw := preambleLine + "+workload {\"kind\":\"Job\",\"name\":\"a\",\"pods\":[{}]}\n-event \"b\"\n"
	f.Add([]byte(raw))
	f.Add(pieceOf(raw))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, request := range [][]byte{data, pieceOf(string(data) + "\n")} {
			p, err := read(request)
			if _, refused := errors.AsType[*Error](err); refused {
				continue
			}
			if err != nil {
				t.Fatalf("%v is not a refusal by name", err)
			}
			for table, edits := range p.Edits {
				for key, data := range edits {
					if record, err := table.Decode(data); data != nil && (err != nil || record.Key() != key) {
						t.Fatalf("%s was accepted under %q", data, key)
					}
				}
			}
		}
	})
}
