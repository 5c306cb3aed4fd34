package ledger

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func (h *harness) at(moment time.Time) *Fleet {
	h.Helper()
	fleet, err := h.open(h.reader).At(h.Context(), moment, time.Time{})
	h.must(err)
	return fleet
}

func TestEveryGenerationWithinTheRetentionIsKeptAndAnOlderOneIsRightOrAGap(t *testing.T) {
	h := newHarness(t)
	h.retention = day
	type moment struct {
		time time.Time
		want state
	}
	var past []moment
	want, gaps := state{}, 0
	for step := range 500 {
		h.about.Static = step/20%10 == 7
		want = h.apply(want, h.edits(h.random.IntN(6), 20, 20))
		past = append(past, moment{h.now(), want})
		h.wait(time.Duration(1+h.random.IntN(40)) * time.Minute)
		then := past[max(0, step-h.random.IntN(150))]
		fleet := h.at(then.time.Add(time.Duration(h.random.IntN(60)) * time.Second))
		if gap := fleet.Sources[0].PastGap; gap == "" {
			h.expect(fleet, then.want)
		} else if gaps++; h.now().Sub(then.time) <= h.retention {
			t.Fatalf("step %d, %s ago: %s", step, h.now().Sub(then.time), gap)
		}
	}
	if gaps == 0 {
		t.Error("no generation ever went")
	}
	h.wait(400 * day)
	h.expect(h.open(NewReader(0)), want)
}

func (h *harness) change(name string, ago time.Duration) state {
	change := snapshot.Change{Time: h.now().Add(-ago), Name: name, To: h.noise(10)}
	record, _ := json.Marshal(change)
	return state{{snapshot.ChangeTable, change.Key()}: string(record)}
}

// changesSince reads the recent rows, and the segments that the fleet lists.
func (h *harness) changesSince(fleet *Fleet, since time.Time) state {
	h.Helper()
	got, err := h.read(fleet)
	h.must(err)
	segments, err := fleet.Segments(h.Context(), fleet.Sources, snapshot.ChangeTable, since)
	h.must(err)
	for _, segment := range fleet.segmentSources(fleet.Sources[0], segments[0]) {
		rows, err := h.read(fleet.of([]*Source{segment}))
		h.must(err)
		before := len(got)
		if maps.Copy(got, rows); len(got) != before+len(rows) {
			h.Fatal("a row is stored twice")
		}
	}
	return got
}

func TestHistoryIsKeptForTheRetentionAndItsLastHourReadsNoSegment(t *testing.T) {
	h := newHarness(t)
	h.retention = 2 * day
	var pushes []state
	var stored []int
	const perDay = 48
	for step := range 10 * perDay {
		edits := state{}
		for i := range 40 {
			maps.Copy(edits, h.change(fmt.Sprint(step, "-", i), 0))
		}
		// A collector that restarts sends old rows again.
		if pushes = append(pushes, maps.Clone(edits)); step%7 == 0 {
			maps.Copy(edits, pushes[max(0, step-30)])
		}
		h.must(h.write(prod, edits))
		if step%perDay == 0 {
			stored = append(stored, h.storedBytes())
		}
		h.wait(day / perDay)
	}
	fleet := h.open(NewReader(0))
	all, source := h.changesSince(fleet, time.Time{}), fleet.Sources[0]
	for age, push := range slices.Backward(pushes) {
		age = len(pushes) - age
		for id, record := range push {
			if kept := all[id] == record; !kept && age <= 2*perDay || kept && age > 3*perDay {
				t.Fatalf("a row of %d pushes ago: kept is %v", age, kept)
			}
		}
	}
	if start := source.HistoryStart(); !start.Equal(source.ObservedAt.Add(-h.retention)) {
		t.Errorf("at %s, history starts at %s", h.now(), start)
	}
	if source.HasSegments(snapshot.ChangeTable, h.now().Add(-time.Hour)) || source.Count(snapshot.ChangeTable) > minSegmentRows+3*40 {
		t.Errorf("the last hour needs a segment, or its table has grown to %d rows", source.Count(snapshot.ChangeTable))
	}
	if recent := h.changesSince(fleet, h.now().Add(-day/2)); len(recent) < 40*perDay/2 || len(recent) > len(all)/2 {
		t.Errorf("half a day reads %d of %d rows", len(recent), len(all))
	}
	if then := h.changesSince(h.at(h.now().Add(-h.retention)), time.Time{}); len(then) < 40*2*perDay {
		t.Errorf("the oldest generation has %d rows", len(then))
	}
	if stored[9] > stored[6]*11/10 {
		t.Errorf("bytes stored, by day: %v", stored)
	}
}
