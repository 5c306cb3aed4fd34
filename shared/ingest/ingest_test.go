package ingest_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

var collector = auth.Caller{Tenant: tenantID, Scopes: []auth.Scope{auth.IngestWrite}, Source: prod.String()}

func (h *harness) pieces(snap snapshot.Snapshot) [][]byte {
	h.Helper()
	pieces, err := push.Encode(&snap)
	h.must(err)
	return pieces
}

func (h *harness) whole(at time.Time, workloads ...snapshot.Workload) []byte {
	return h.pieces(snapshot.Snapshot{Source: prod, ObservedAt: at, Workloads: workloads})[0]
}

func (h *harness) deliver(piece []byte) push.Code {
	_, err := h.service.Local(tenantID).Push(h.Context(), piece)
	return codeOf(err)
}

func (h *harness) expectImage(want string) {
	h.Helper()
	if got := h.workloads()[0].Template.Containers[0].Image; got != want {
		h.Fatalf("the image is %s, want %s", got, want)
	}
}

func TestARefusedPushIsNamedAndChangesNothing(t *testing.T) {
	h := newHarness(t)
	h.sendWorkloads(deployment("web", "web:1"))
	good := h.whole(h.now(), deployment("web", "web:2"))
	badUsage := []snapshot.Usage{{Workload: snapshot.WorkloadRef{Name: "web"}, Containers: []snapshot.ContainerUsage{{CPU: snapshot.Series{Sketch: []byte{9}}}}}}
	other, reader := collector, collector
	other.Source, reader.Scopes = "cluster/staging", []auth.Scope{auth.OperationsRead, auth.AdminWrite}
	for _, c := range []struct {
		caller      auth.Caller
		contentType string
		body        []byte
		status      int
		code        push.Code
	}{
		{auth.Caller{}, push.ContentType, good, 401, push.Unauthorized},
		{reader, push.ContentType, good, 403, push.Forbidden},
		{other, push.ContentType, good, 403, push.WrongSource},
		{collector, "application/json", good, 415, push.MediaType},
		{collector, push.ContentType, good[:len(good)-1], 400, push.Truncated},
		{collector, push.ContentType, make([]byte, 2*push.MaxPieceBytes), 413, push.Oversized},
		{collector, push.ContentType, bytes.Replace(good, []byte(`"format":1`), []byte(`"format":2`), 1), 400, push.NewerFormat},
		{collector, push.ContentType, h.whole(time.Time{}), 400, push.Malformed},
		{collector, push.ContentType, h.pieces(snapshot.Snapshot{Source: prod, ObservedAt: h.now(), Usage: badUsage})[0], 400, push.InvalidRecord},
		{collector, push.ContentType, h.whole(start), 409, push.OutOfOrder},
	} {
		request := httptest.NewRequestWithContext(auth.WithCaller(t.Context(), c.caller), http.MethodPost, push.Path, bytes.NewReader(c.body))
		request.Header.Set("Content-Type", c.contentType)
		response := httptest.NewRecorder()
		h.meter.Reset()
		h.service.Handler().ServeHTTP(response, request)
		var reply push.ErrorReply
		h.must(json.Unmarshal(response.Body.Bytes(), &reply))
		if units := h.meter.Reset().WriteUnits; response.Code != c.status || reply.Error.Code != c.code || units > 0 {
			t.Errorf("want %d %s, got %d %s and %d write units", c.status, c.code, response.Code, response.Body, units)
		}
	}
	h.expectImage("web:1")
}

func TestOverHTTPAnOutageIsTemporaryAndTellsNothingOfTheStore(t *testing.T) {
	h := newHarness(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.service.Handler().ServeHTTP(w, r.WithContext(auth.WithCaller(r.Context(), collector)))
	}))
	defer server.Close()
	h.sender = push.NewSender(push.HTTP(server.URL, "token", nil))
	h.sendWorkloads(deployment("web", "web:1"))

	h.meter.FailBefore(func(storetest.Call) error { return errors.New("table arn:aws:dynamodb") })
	_, err := h.sender.Send(t.Context(), &snapshot.Snapshot{Source: prod, ObservedAt: h.now()})
	if refusal, ok := errors.AsType[*push.Error](err); !ok || !refusal.Temporary() || strings.Contains(err.Error(), "arn") {
		t.Fatalf("got %v", err)
	}
	h.meter.FailBefore(nil)
	if receipt := h.send(snapshot.Snapshot{Workloads: []snapshot.Workload{deployment("web", "web:2")}}); receipt.Whole {
		t.Error("the next push was not a delta")
	}
	h.expectImage("web:2")
}

func TestAPushInPiecesAppliesOnlyWhenWhole(t *testing.T) {
	h := newHarness(t)
	h.sendWorkloads(deployment("web", "web:1"))
	big := func(seed byte) snapshot.Snapshot {
		snap := snapshot.Snapshot{Source: prod, ObservedAt: h.now(), Workloads: []snapshot.Workload{deployment("web", fmt.Sprint("web:", seed))}}
		noise, random := make([]byte, 1_000_000), rand.NewChaCha8([32]byte{seed})
		for i := range 7 {
			_, _ = random.Read(noise)
			snap.Nodes = append(snap.Nodes, snapshot.Node{Name: fmt.Sprint(i), Muted: base64.StdEncoding.EncodeToString(noise)})
		}
		return snap
	}
	snap := big(2)
	pieces, rival := h.pieces(snap), h.pieces(big(3))
	last := len(pieces) - 1
	deliver := func(pieces ...[]byte) (code push.Code) {
		for _, piece := range pieces {
			code = h.deliver(piece)
		}
		return code
	}
	alone := deliver(pieces[last])
	deliver(pieces[:last]...)
	mixed := deliver(rival[0], pieces[last])
	deliver(pieces[:last]...)
	h.wait(time.Hour)
	if late := deliver(pieces[last]); last == 0 || alone != push.MissingPiece || mixed != push.MissingPiece || late != push.MissingPiece {
		t.Fatalf("of %d pieces, the last gave %q alone, %q after another push's, %q late", len(pieces), alone, mixed, late)
	}
	h.expectImage("web:1")
	if code := deliver(pieces...); code != "" || !cmp.Equal(snap.Nodes, stored[snapshot.Node](h, snapshot.NodeTable)) {
		t.Fatalf("the whole push gave %q, or other nodes", code)
	}
	h.must(h.service.Remove(t.Context(), tenantID, prod))
	if left, err := h.store.Query(t.Context(), store.Range{Partition: ledger.StagingPartition(h.store, prod)}); err != nil || len(left) > 0 {
		t.Errorf("%d pieces outlive their source, %v", len(left), err)
	}
}

// tap keeps the pieces that pass through it.
type tap struct {
	push.Transport
	pieces [][]byte
}

func (t *tap) Push(ctx context.Context, piece []byte) (push.Reply, error) {
	t.pieces = append(t.pieces, piece)
	return t.Transport.Push(ctx, piece)
}

func TestPushesRepeatedInAnyOrderChangeNothing(t *testing.T) {
	h := newHarness(t)
	seen := &tap{Transport: h.service.Local(tenantID)}
	h.sender = push.NewSender(seen)
	for _, image := range []string{"web:1", "web:2", "web:2", "web:3", "web:3", "web:3"} {
		h.sendWorkloads(deployment("web", image))
	}
	before := h.source()
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(3 * len(seen.pieces)) {
		h.deliver(seen.pieces[i%len(seen.pieces)])
		if now := h.source(); now.Generation != before.Generation || !now.ObservedAt.Equal(before.ObservedAt) {
			t.Fatalf("push %d again gave generation %d as of %s", i%len(seen.pieces), now.Generation, now.ObservedAt)
		}
	}
	h.expectChanges("web image app web:1>web:2", "web image app web:2>web:3")
}

func TestAClockThatWasSetBackIsFollowedAfterAWhile(t *testing.T) {
	h := newHarness(t)
	h.send(snapshot.Snapshot{ObservedAt: start.AddDate(1, 0, 0), Workloads: []snapshot.Workload{deployment("web", "web:1")}})
	h.wait(3 * time.Minute)
	h.sendWorkloads(deployment("web", "web:2"))
	h.expectChanges("web image app web:1>web:2")
}

func TestAPushCutAtEachWriteIsHealedByTheNext(t *testing.T) {
	for _, replyLost := range []bool{false, true} {
		for _, pause := range []time.Duration{0, 13 * time.Hour} {
			for cut := int64(1); ; cut++ {
				h := newHarness(t)
				h.sendWorkloads(deployment("web", "web:1"))
				h.wait(pause + time.Minute)
				var writes atomic.Int64
				fail := map[bool]func(func(storetest.Call) error){false: h.meter.FailBefore, true: h.meter.FailAfter}[replyLost]
				fail(func(call storetest.Call) error {
					if call.Writes() && writes.Add(1) >= cut {
						return errors.New("cut off")
					}
					return nil
				})
				next := []snapshot.Workload{deployment("web", "web:2")}
				_, err := h.sender.Send(t.Context(), &snapshot.Snapshot{Source: prod, ObservedAt: h.now(), Workloads: next})
				fail(nil)
				if err == nil || h.source().Generation == 2 {
					h.expectChanges("web image app web:1>web:2")
					h.expectImage("web:2")
				} else {
					h.expectChanges()
					h.expectImage("web:1")
				}
				h.sendWorkloads(next...)
				h.expectChanges("web image app web:1>web:2")
				if writes.Load() < cut {
					break
				}
			}
		}
	}
}

func TestReadersSeeOnlyWholeGenerationsUnderLoad(t *testing.T) {
	h := newHarness(t)
	h.meter.SetDelay(50 * time.Microsecond)
	state := func(image string) (workloads []snapshot.Workload) {
		for i := range 5 {
			workloads = append(workloads, deployment(fmt.Sprint("web-", i), image))
		}
		return workloads
	}
	h.sendWorkloads(state("first")...)
	var collectors, readers sync.WaitGroup
	var done atomic.Bool
	for c := range 3 {
		collectors.Go(func() {
			sender := push.NewSender(h.service.Local(tenantID))
			for i := range 25 {
				_, err := sender.Send(t.Context(), &snapshot.Snapshot{Source: prod, ObservedAt: h.now(), Workloads: state(fmt.Sprint(c, ":", i))})
				if err != nil && !errors.Is(err, store.ErrConflict) {
					t.Error(err)
				}
			}
		})
		readers.Go(func() {
			for !done.Load() {
				got, err := readTable[snapshot.Workload](t.Context(), h.reader, h.store, snapshot.WorkloadTable)
				if err != nil || !cmp.Equal(got, state(got[0].Template.Containers[0].Image)) {
					t.Errorf("read %+v, %v", got, err)
					return
				}
			}
		})
	}
	collectors.Wait()
	done.Store(true)
	readers.Wait()
	if generation := h.source().Generation; generation < 25 {
		t.Errorf("only %d pushes got through", generation)
	}
	h.sendWorkloads(state("last")...)
	h.expectImage("last")
}

func TestAFailureKeepsTheRecordsAndDoesNotFreshenThem(t *testing.T) {
	h := newHarness(t)
	failure := snapshot.Snapshot{About: snapshot.About{Failure: "the login expired"}}
	if h.send(failure); h.source().Generation != 0 || h.source().About.Failure == "" {
		t.Fatalf("a source that was never read is %+v", h.source())
	}
	good := snapshot.Snapshot{About: snapshot.About{Environment: "prod"}, Workloads: []snapshot.Workload{deployment("web", "web:1")}}
	h.send(good)
	read := h.now()
	h.wait(24 * time.Hour)
	h.send(failure)
	if s := h.source(); s.About.Failure == "" || s.About.Environment != "prod" || !s.HeardAt.Equal(read) || !s.ObservedAt.Equal(read) {
		t.Errorf("after a failure it is %+v", s)
	}
	h.expectImage("web:1")
	if h.send(good); h.source().About.Failure != "" {
		t.Error("the failure outlived the next good push")
	}
	h.expectChanges()
}

func TestARemovedOrDamagedSourceComesBackWhole(t *testing.T) {
	for name, harm := range map[string]func(*harness){
		"removed": func(h *harness) { h.must(h.service.RemoveAll(h.Context(), tenantID)) },
		"damaged": func(h *harness) {
			parts, err := h.store.Query(h.Context(), store.Range{Partition: h.store.Partition(store.Catalog, "parts/"+prod.String())})
			h.must(err)
			h.must(h.store.Delete(h.Context(), parts[0].Key))
		},
	} {
		h := newHarness(t)
		h.sendWorkloads(deployment("api", "api:1"), deployment("web", "web:1"))
		harm(h)
		want := []snapshot.Workload{deployment("api", "api:1"), deployment("web", "web:2")}
		h.sendWorkloads(want...)
		if diff := cmp.Diff(want, h.workloads()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// raw makes a push from its lines, as another release's collector would.
func (h *harness) raw(base int64, about, lines string) []byte {
	body := fmt.Appendf(nil, `{"base":%d,"observed_at":%q,"about":%s}`+"\n%s", base, h.now().Format(time.RFC3339), about, lines)
	return push.Cut(prod, column.Compress(nil, body), len(body))[0]
}

func TestATableOfALaterReleaseIsAGapUntilAWholePushLacksIt(t *testing.T) {
	h := newHarness(t)
	reply, err := h.service.Local(tenantID).Push(t.Context(), h.raw(0, `{"tables":["node","widget"]}`, "+gadget {}\n+node {\"name\":\"a\"}\n"))
	h.must(err)
	code := h.deliver(h.raw(reply.Base, "{}", "+node {\"name\":\"b\"}\n"))
	if s := h.source(); code != "" || s.Count(snapshot.NodeTable) != 2 || len(s.About.Gaps) != 2 || s.About.Gaps[0].Kind != "gadget" || s.About.Gaps[1].Kind != "widget" {
		t.Fatalf("the delta gave %q, and the source is %+v", code, s)
	}
	if h.source().About.Sends(snapshot.ObjectTable) || !h.source().About.Sends(snapshot.NodeTable) {
		t.Error("a source that names no tables sends those of the first release, and no others")
	}
	if h.sendWorkloads(); len(h.source().About.Gaps) > 0 || !h.source().About.Sends(snapshot.ObjectTable) {
		t.Errorf("after a whole push of this release it is %+v", h.source().About)
	}
}

func TestAServerThatHasLearnedATableAsksForTheWholeState(t *testing.T) {
	h := newHarness(t)
	draft, err := ledger.NewWriter(sizeIndexer{}, 0).Begin(t.Context(), h.store, prod, h.now())
	h.must(err)
	edges := []snapshot.Table{snapshot.EdgeTable}
	earlier, err := draft.Commit(t.Context(), ledger.Stamp{About: snapshot.About{Tables: edges, UnknownTables: edges}, ObservedAt: h.now()})
	h.must(err)
	if code := h.deliver(h.raw(earlier.Base, `{"tables":["edge"]}`, "")); code != push.BaseMismatch || h.source().About.Sends(snapshot.EdgeTable) {
		t.Errorf("a delta gave %q", code)
	}
	if code := h.deliver(h.raw(0, `{"tables":["edge"]}`, "")); code != "" || !h.source().About.Sends(snapshot.EdgeTable) {
		t.Errorf("the whole state gave %q", code)
	}
}
