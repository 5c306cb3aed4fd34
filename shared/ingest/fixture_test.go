package ingest_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
)

var addFixture = flag.Bool("add-fixture", false, "write this format's fixture to testdata, if there is none")

// fixture is what a release wrote and sent. It is never made again: every later release must take it as it is.
type fixture struct {
	Items []store.Item `json:"items"`
	// Push is the whole state that follows the stored one.
	Push []byte `json:"push"`
}

const fixturePushes = 20

// fixtureSnapshot leads to bases, an overlay, deltas, memory, usage, and an About that needs a part.
func fixtureSnapshot(n int) snapshot.Snapshot {
	snap := snapshot.Snapshot{Source: prod, ObservedAt: start.Add(time.Duration(n+1) * time.Minute)}
	for i := range 100 {
		snap.About.Aliases = append(snap.About.Aliases, fmt.Sprintf("https://api-%d.example.com", i))
		snap.Nodes = append(snap.Nodes, snapshot.Node{Name: fmt.Sprintf("node-%02d", i), Unschedulable: i == n})
	}
	web := withPods(snapshot.Pod{Name: fmt.Sprint("web-", n), Restarts: 1})
	web.Template.Containers[0].Image = fmt.Sprint("web:", n)
	sampler := usage.NewSampler()
	sampler.Observe(snap.ObservedAt, web.Place, snapshot.WorkloadRef{Namespace: "shop", Kind: "Deployment", Name: "web"}, "app", 10, int64(1000-n))
	snap.Workloads, snap.Usage = []snapshot.Workload{web}, sampler.Flush(snap.ObservedAt)
	return snap
}

const sealedChanges = 300

// sealedSnapshot leads to a segment and a manifest, which format 1 did not have.
func sealedSnapshot() snapshot.Snapshot {
	snap := snapshot.Snapshot{Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: "sealed"}}
	for i := range sealedChanges {
		snap.Changes = append(snap.Changes, deployment(fmt.Sprint("web-", i), "").Change(start.Add(-2*time.Hour), snapshot.ImageField, "app", "1", "2"))
	}
	return snap
}

// imageAt gives the image that prod ran at a time, or why that is not known.
func (h *harness) imageAt(at time.Time) string {
	h.Helper()
	fleet, err := h.reader.Open(h.Context(), h.store)
	h.must(err)
	fleet, err = fleet.At(h.Context(), at, time.Time{})
	h.must(err)
	if gap := fleet.Sources[0].PastGap; gap != "" {
		return gap
	}
	return readFirst[snapshot.Workload](h, fleet, fleet.Sources[0], snapshot.WorkloadTable).Template.Containers[0].Image
}

func readFirst[R any](h *harness, fleet *ledger.Fleet, source *ledger.Source, table snapshot.Table) (record R) {
	h.Helper()
	h.must(fleet.Load(h.Context(), []*ledger.Source{source}, table))
	records, err := fleet.Records(h.Context(), []ledger.Ref{{Source: source, Table: table}})
	h.must(err)
	h.must(json.Unmarshal(records[0], &record))
	return record
}

func (h *harness) expectSealedChanges() {
	h.Helper()
	fleet, err := h.reader.Open(h.Context(), h.store)
	h.must(err)
	segments, err := fleet.Segments(h.Context(), fleet.Sources[1:], snapshot.ChangeTable, time.Time{})
	h.must(err)
	segment := fleet.Segment(fleet.Sources[1], segments[0][0])
	if change := readFirst[snapshot.Change](h, fleet, segment, snapshot.ChangeTable); segment.Count(snapshot.ChangeTable) != sealedChanges || change.To != "2" {
		h.Errorf("the segment has %d rows, and the first is %+v", segment.Count(snapshot.ChangeTable), change)
	}
}

func writeFixture(h *harness) {
	var f fixture
	for n := range fixturePushes {
		h.send(fixtureSnapshot(n))
	}
	h.send(sealedSnapshot())
	partitions := slices.Concat(ledger.Partitions(h.store, prod), ledger.Partitions(h.store, sealedSnapshot().Source))
	for _, partition := range append(partitions, h.store.Partition(store.Catalog, "")) {
		items, err := h.store.Query(h.Context(), store.Range{Partition: partition})
		h.must(err)
		f.Items = append(f.Items, items...)
	}
	f.Push = h.pieces(fixtureSnapshot(fixturePushes))[0]
	file, err := os.OpenFile(fmt.Sprintf("testdata/format-%d.json", ledger.Format), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	h.must(err)
	h.must(json.NewEncoder(file).Encode(f))
	h.must(file.Close())
}

func TestEveryReleasedFormatOpensAndTakesItsCollectorsPush(t *testing.T) {
	if *addFixture {
		writeFixture(newHarness(t))
	}
	for format := 1; format <= ledger.Format; format++ {
		h := newHarness(t)
		data, err := os.ReadFile(filepath.Join("testdata", fmt.Sprintf("format-%d.json", format)))
		h.must(err)
		var f fixture
		h.must(json.Unmarshal(data, &f))
		h.must(h.store.Put(t.Context(), f.Items...))
		h.wait((fixturePushes + 1) * time.Minute)

		expect := func(n int) {
			t.Helper()
			h.expectImage(fmt.Sprint("web:", n))
			web, nodes := h.workloads()[0], stored[snapshot.Node](h, snapshot.NodeTable)
			memory := stored[snapshot.Usage](h, snapshot.UsageTable)[0].Containers[0].Memory
			if len(h.source().About.Aliases) != 100 || len(nodes) != 100 || !nodes[n].Unschedulable || nodes[n-1].Unschedulable ||
				*web.Restarts != n+1 || len(web.Memory.Pods) != n || memory.Samples != n+1 || memory.Peak != 1000 ||
				len(stored[snapshot.Change](h, snapshot.ChangeTable)) != n {
				t.Fatalf("format %d after push %d: %+v, %+v", format, n, web, memory)
			}
		}
		expect(fixturePushes - 1)
		if code := h.deliver(f.Push); code != push.Code("") {
			t.Fatalf("format %d: its push gave %s", format, code)
		}
		expect(fixturePushes)

		// The past of a format-1 store starts with the generation that it held.
		earlier := "its history starts at 2026-03-02T09:20:00Z"
		if format > 1 {
			earlier = "web:4"
			h.expectSealedChanges()
		}
		if last, fifth := h.imageAt(start.Add(fixturePushes*time.Minute)), h.imageAt(start.Add(5*time.Minute)); last != "web:19" || fifth != earlier {
			t.Errorf("format %d: at its last push it has %q, and at its fifth %q", format, last, fifth)
		}
	}
}
