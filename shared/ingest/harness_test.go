package ingest_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

const tenantID = "acme"

var (
	start = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	prod  = snapshot.Source{Kind: snapshot.ClusterSource, Name: "prod"}
)

// sizeIndexer keeps these tests apart from the catalog's facets.
type sizeIndexer struct{}

func (sizeIndexer) Bulky(snapshot.Table) []string { return nil }

func (sizeIndexer) Columns(snapshot.Table) []string { return []string{"size"} }

func (sizeIndexer) Row(_ snapshot.Table, record []byte) ([]column.Cell, error) {
	return []column.Cell{column.Number(len(record))}, nil
}

type harness struct {
	testing.TB
	elapsed atomic.Int64
	meter   *storetest.Meter
	store   *store.Store
	service *ingest.Service
	sender  *push.Sender
	reader  *ledger.Reader
}

func newHarness(tb testing.TB) *harness { return newHarnessWith(tb, sizeIndexer{}) }

func newHarnessWith(tb testing.TB, indexer ledger.Indexer) *harness {
	h := &harness{TB: tb, reader: ledger.NewReader(0)}
	h.meter = storetest.NewMeter(memory.NewWithClock(h.now))
	h.store, _ = store.Bind(h.meter, tenantID)
	h.service = ingest.New(ingest.Options{Open: store.Shared(h.meter), Indexer: indexer, Now: h.now})
	h.restart()
	return h
}

func (h *harness) now() time.Time       { return start.Add(time.Duration(h.elapsed.Load())) }
func (h *harness) wait(d time.Duration) { h.elapsed.Add(int64(d)) }

// restart makes the collector forget what it has sent.
func (h *harness) restart() { h.sender = push.NewSender(h.service.Local(tenantID)) }

func (h *harness) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// send pushes a snapshot a minute later, as of then unless it has a time.
func (h *harness) send(snap snapshot.Snapshot) push.Receipt {
	h.Helper()
	h.wait(time.Minute)
	snap.Source, snap.ObservedAt = cmp.Or(snap.Source, prod), cmp.Or(snap.ObservedAt, h.now())
	receipt, err := h.sender.Send(h.Context(), &snap)
	h.must(err)
	return receipt
}

func (h *harness) sendWorkloads(workloads ...snapshot.Workload) {
	h.Helper()
	h.send(snapshot.Snapshot{Workloads: workloads})
}

func (h *harness) source() *ledger.Source {
	h.Helper()
	fleet, err := h.reader.Open(h.Context(), h.store)
	h.must(err)
	return fleet.Sources[0]
}

// readTable gives the records of the tenant's first source, in key order.
func readTable[R snapshot.Record](ctx context.Context, reader *ledger.Reader, st *store.Store, table snapshot.Table) ([]R, error) {
	fleet, err := reader.Open(ctx, st)
	if err != nil || len(fleet.Sources) == 0 {
		return nil, err
	}
	segments, err := fleet.Segments(ctx, fleet.Sources[:1], table, time.Time{})
	if err != nil {
		return nil, err
	}
	sources := fleet.Sources[:1:1]
	for _, segment := range segments[0] {
		sources = append(sources, fleet.Segment(sources[0], segment))
	}
	if err := fleet.Load(ctx, sources, table); err != nil {
		return nil, err
	}
	var refs []ledger.Ref
	for _, source := range sources {
		for row := range source.Count(table) {
			refs = append(refs, ledger.Ref{Source: source, Table: table, Row: row})
		}
	}
	data, err := fleet.Records(ctx, refs)
	records := make([]R, len(data))
	for i := range data {
		err = errors.Join(err, json.Unmarshal(data[i], &records[i]))
	}
	slices.SortFunc(records, func(a, b R) int { return strings.Compare(a.Key(), b.Key()) })
	return records, err
}

func stored[R snapshot.Record](h *harness, table snapshot.Table) []R {
	h.Helper()
	records, err := readTable[R](h.Context(), h.reader, h.store, table)
	h.must(err)
	return records
}

func (h *harness) workloads() []snapshot.Workload {
	h.Helper()
	return stored[snapshot.Workload](h, snapshot.WorkloadTable)
}

// expectChanges takes each change as "name field subject from>to", in any order.
func (h *harness) expectChanges(want ...string) {
	h.Helper()
	var got []string
	for _, c := range stored[snapshot.Change](h, snapshot.ChangeTable) {
		got = append(got, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s>%s", c.Name, c.Field, c.Subject, c.From, c.To)), " "))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		h.Fatalf("the changes are\n%q, want\n%q", got, want)
	}
}

func deployment(name, image string) snapshot.Workload {
	return snapshot.Workload{
		Place: snapshot.Place{Namespace: "shop"}, Verdict: snapshot.Verdict{Status: snapshot.Healthy},
		Kind: "Deployment", Name: name, Service: name, Replicas: new(2), Restarts: new(0), OOMKilled: new(false),
		Template: snapshot.PodTemplate{Containers: []snapshot.Container{{Name: "app", Image: image}}},
	}
}

func codeOf(err error) push.Code {
	if refusal, ok := errors.AsType[*push.Error](err); ok {
		return refusal.Code
	}
	if err != nil {
		return push.Code(err.Error())
	}
	return ""
}
