package ledger

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
)

func TestEveryGenerationReadsBackWarmColdAndAnHourLate(t *testing.T) {
	for _, keys := range []int{2, 200} {
		h := newHarness(t)
		type pinned struct {
			fleet *Fleet
			want  state
			since time.Time
		}
		var old []pinned
		want := state{}
		for step := range 300 {
			edits := h.edits(h.random.IntN(8), keys, 20)
			switch step % 70 {
			case 0:
				edits = h.edits(400, keys, 20)
			case 40:
				edits = h.edits(12, keys, 20_000)
			}
			h.wait(time.Duration(h.random.IntN(30)) * time.Minute)
			h.about.Static = step/10 == 20
			if len(old) > 0 {
				old[len(old)-1].since = h.now()
			}
			h.must(h.write(prod, edits))
			want = want.with(edits)
			h.expect(h.open(h.reader), want)

			// These have read nothing but their heads, and so meet the store as it is now.
			for ; len(old) > 0 && (len(old) > 2 || h.now().Sub(old[0].since) >= supersededLife); old = old[1:] {
				if h.now().Sub(old[0].since) < supersededLife {
					h.expect(old[0].fleet, old[0].want)
				}
			}
			old = append(old, pinned{fleet: h.open(NewReader(0)), want: want})
		}
	}
}

func TestAPartLargerThanAnItem(t *testing.T) {
	h := newHarness(t)
	want := state{}
	for range 3 {
		edits := h.edits(4, 2, 3*store.MaxValueBytes)
		h.must(h.write(prod, edits))
		want = want.with(edits)
		h.expect(h.open(NewReader(0)), want)
	}
}

func TestAHeartbeatWritesOnlyHeadsAndKeepsTheVersion(t *testing.T) {
	h := newHarness(t)
	h.retention = day
	edits := h.edits(50, 50, 20)
	h.must(h.write(prod, edits))
	before := h.open(h.reader).Sources[0].Changed()
	h.wait(time.Minute)
	h.meter.Reset()
	h.must(h.write(prod, edits))
	units := h.meter.Reset().WriteUnits
	after := h.open(h.reader)
	// One each for the head, the log, the feed and its counter.
	if s := after.Sources[0]; units != 4 || s.Changed() != before || s.Generation != 1 || !s.HeardAt.Equal(h.now()) {
		t.Errorf("%d units; changed at %d and %d; %+v", units, before, s.Changed(), s)
	}
	h.wait(compactEvery)
	h.must(h.write(prod, nil))
	if h.open(h.reader).Sources[0].Changed() == before {
		t.Error("a compaction, which moves rows, kept the version")
	}
}

func TestWhatAReadCosts(t *testing.T) {
	h := newHarness(t)
	for i := range 30 {
		h.must(h.write(snapshot.Source{Kind: snapshot.ClusterSource, Name: fmt.Sprint(i)}, h.edits(100, 100, 20)))
	}
	h.must(h.write(prod, h.edits(100, 100, 20)))
	load := func(want int) *Source {
		t.Helper()
		h.meter.Reset()
		fleet := h.open(h.reader)
		h.must(fleet.LoadLean(t.Context(), fleet.Sources, someTables...))
		if got := h.meter.Reset().Requests; got != want {
			t.Fatalf("%d requests, want %d", got, want)
		}
		return fleet.Sources[30]
	}
	load(2)
	nodes := load(1).Index(snapshot.NodeTable)
	for range 2 * foldEvery {
		h.must(h.write(prod, state{{snapshot.WorkloadTable, "web"}: h.noise(20)}))
		if s := load(2); s.Index(snapshot.NodeTable) != nodes || len(s.head.Tables[snapshot.WorkloadTable].Deltas) >= foldEvery {
			t.Fatal("an unchanged table was read again, or deltas were not folded")
		}
	}
}

func TestTheHeadStaysWithinOneUnit(t *testing.T) {
	h := newHarness(t)
	for step := range 120 {
		edits := state{}
		for _, table := range snapshot.Tables[:10] {
			for range 1 + h.random.IntN(2) + 200*(1-min(step, 1)) {
				if h.random.IntN(3) > 0 {
					edits[recordID{table, fmt.Sprint(h.random.IntN(200))}] = h.noise(10)
				}
			}
		}
		if step%20 == 0 {
			h.about = snapshot.About{Version: h.noise(step % 60 * 60)}
		}
		h.wait(15 * time.Minute)
		h.must(h.write(prod, edits))
		if item := h.headItem(prod); len(item.Value) > maxHeadBytes {
			t.Fatalf("step %d: the head takes %d bytes", step, len(item.Value))
		}
		if diff := cmp.Diff(h.about, h.open(h.reader).Sources[0].About); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestNewColumnsAreFilledAtTheNextHeartbeat(t *testing.T) {
	h := newHarness(t)
	h.must(h.write(prod, state{{snapshot.NodeTable, "a"}: "record"}))
	cell := func() string {
		fleet := h.open(h.reader)
		h.must(fleet.Load(t.Context(), fleet.Sources, snapshot.NodeTable))
		return fleet.Sources[0].Index(snapshot.NodeTable).Column("added").At(0).Text()
	}
	before := cell()
	h.writer = NewWriter(prefixIndexer{"added", "prefix"}, 0)
	h.must(h.write(prod, nil))
	if after := cell(); before != "" || after != "record" {
		t.Errorf("the new column held %q and then %q", before, after)
	}
}

func TestTenantsShareABoundedCacheAndNothingElse(t *testing.T) {
	h := newHarness(t)
	const bound = 100_000
	h.reader = NewReader(bound)
	states := map[*store.Store]state{}
	for i := range 12 {
		h.store, _ = store.Bind(h.meter, fmt.Sprint("tenant", i))
		states[h.store] = state{}.with(h.edits(60, 20, 400))
		h.must(h.write(prod, states[h.store]))
	}
	for range 3 {
		for h.store = range states {
			h.expect(h.open(h.reader), states[h.store])
			if bytes, _ := h.reader.cache.Size(); bytes > bound || bytes == 0 {
				t.Fatalf("the cache holds %d bytes", bytes)
			}
		}
	}
}

func TestAMonthOfChurnStaysBounded(t *testing.T) {
	h := newHarness(t)
	h.retention = 7 * day
	h.must(h.write(prod, h.edits(600, 100, 100)))
	var weekly [4]int
	for hour := range 28 * 24 {
		for range 3 {
			h.wait(20 * time.Minute)
			h.must(h.write(prod, h.edits(5, 100, 100)))
		}
		if hour%6 == 0 {
			weekly[hour/(7*24)] = max(weekly[hour/(7*24)], h.storedBytes())
		}
	}
	if weekly[3] > weekly[1]*11/10 {
		t.Errorf("the most bytes stored, by week: %v", weekly)
	}
}

func TestWhatADumpReplacesIsGoneAfterTheRetention(t *testing.T) {
	h := newHarness(t)
	h.about.Static, h.retention = true, day
	id := recordID{snapshot.NodeTable, "a"}
	h.must(h.write(prod, state{id: h.noise(50_000)}))
	h.wait(48 * time.Hour)
	h.must(h.write(prod, state{id: "small"}))
	h.wait(day + supersededLife)
	if bytes := h.storedBytes(); bytes > 1000 {
		t.Errorf("%d bytes are stored", bytes)
	}
	h.wait(1000 * time.Hour)
	h.expect(h.open(h.reader), state{id: "small"})
}

func TestExpectAndRemove(t *testing.T) {
	h := newHarness(t)
	h.must(Expect(t.Context(), h.store, prod, h.now()))
	if s := h.open(h.reader).Sources[0]; s.Generation != 0 || s.Source != prod || !s.HeardAt.IsZero() {
		t.Fatalf("an expected source is %+v", s)
	}
	for range 2 {
		want := state{}.with(h.edits(20, 5, 20))
		h.must(h.write(prod, want))
		h.must(Expect(t.Context(), h.store, prod, h.now()))
		h.expect(h.open(h.reader), want)
		h.must(RemoveAll(t.Context(), h.store, h.now()))
		if h.storedBytes() > 0 || len(h.open(NewReader(0)).Sources) > 0 {
			t.Fatal("something is left")
		}
	}
	if err := Remove(t.Context(), h.store, prod, h.now()); !errors.Is(err, ErrNoSource) {
		t.Errorf("removing it again gave %v", err)
	}
}

func TestANewerOrDamagedItemIsAnErrorAndNeverLessData(t *testing.T) {
	h := newHarness(t)
	want := state{}
	for _, edits := range []state{h.edits(30, 10, 20), h.edits(6, 10, 20)} {
		h.must(h.write(prod, edits))
		want = want.with(edits)
	}
	read := func() (state, error) {
		fleet, err := NewReader(0).Open(t.Context(), h.store)
		if err != nil {
			return nil, err
		}
		if cause := fleet.Sources[0].About.Failure; cause != "" {
			return nil, fmt.Errorf("%w: %s", ErrDamaged, cause)
		}
		return h.read(fleet)
	}
	for _, item := range append(h.items(partsPartition(h.store, prod)), h.headItem(prod)) {
		for at := range item.Value {
			damaged := item
			damaged.Value = []byte(string(item.Value))
			damaged.Value[at] += 2
			h.must(h.store.Put(t.Context(), damaged))
			got, err := read()
			if at == 0 && (!errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "later release")) {
				t.Fatalf("%s in a newer format gave %v", item.Sort, err)
			}
			if at > 0 && !errors.Is(err, ErrDamaged) && !maps.Equal(got, want) {
				t.Fatalf("%s, damaged at byte %d, gave other records and %v", item.Sort, at, err)
			}
		}
		h.must(h.store.Put(t.Context(), item))
	}
}

func TestAVeryLargeLoadTakesSeveralRounds(t *testing.T) {
	h := newHarness(t)
	records := state{{snapshot.WorkloadTable, "a"}: "record"}
	// A base has an item for its lean columns, and one for its bulky ones.
	for i := range basesPerRound/2 + 1 {
		h.must(h.write(snapshot.Source{Kind: snapshot.ClusterSource, Name: fmt.Sprint(i)}, records))
	}
	fleet := h.open(h.reader)
	h.meter.Reset()
	h.must(fleet.Load(t.Context(), fleet.Sources, snapshot.WorkloadTable))
	if calls := h.meter.Reset().Calls; calls != 2 {
		t.Errorf("%d rounds, want 2", calls)
	}
	for _, source := range fleet.Sources {
		if rows := source.Index(snapshot.WorkloadTable).Rows(); rows != len(records) {
			t.Errorf("%s has %d rows", source.Source, rows)
		}
	}
}
