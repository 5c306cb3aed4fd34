package ledger

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

func numbered(n int) snapshot.Source {
	return snapshot.Source{Kind: snapshot.ClusterSource, Name: fmt.Sprintf("cluster-%04d", n)}
}

func newFleetHarness(t *testing.T, clusters int) *harness {
	h := newHarness(t)
	for n := range clusters {
		h.must(h.write(numbered(n), h.edits(6, 3, 20)))
	}
	return h
}

func (h *harness) follow() *Fleet {
	h.Helper()
	fleet, err := h.reader.Follow(h.Context(), h.store, h.now())
	h.must(err)
	return fleet
}

func (h *harness) expectFollowed() {
	h.Helper()
	followed, listed := h.follow(), h.open(NewReader(0))
	if len(followed.Sources) != len(listed.Sources) {
		h.Fatalf("the feed gives %d sources, and a listing %d", len(followed.Sources), len(listed.Sources))
	}
	for i, s := range listed.Sources {
		if f := followed.Sources[i]; f.Changed() != s.Changed() || !f.HeardAt.Equal(s.HeardAt) {
			h.Fatalf("the feed missed a push or a heartbeat of %s", s.Source)
		}
	}
}

func TestAWarmCallReadsOnlyWhatMoved(t *testing.T) {
	h := newFleetHarness(t, 1000)
	h.follow()
	for _, pushes := range []int{0, 17, 17} {
		h.wait(time.Second)
		for range pushes {
			h.must(h.write(numbered(h.random.IntN(1000)), h.edits(3, 3, 20)))
		}
		h.meter.Reset()
		h.follow()
		if cost := h.meter.Reset(); cost.Requests != 1 || cost.ReadUnits > 5 {
			t.Errorf("after %d pushes: %+v", pushes, cost)
		}
		h.expectFollowed()
	}
}

func TestTheFeedShowsEveryAcknowledgedWrite(t *testing.T) {
	const clusters = 2 * smallFleet
	h := newFleetHarness(t, clusters)
	for range 400 {
		h.wait(time.Duration(h.random.IntN(3)) * time.Second)
		switch source := numbered(h.random.IntN(clusters + 5)); h.random.IntN(20) {
		case 0:
			if err := Remove(t.Context(), h.store, source, h.now()); !errors.Is(err, ErrNoSource) {
				h.must(err)
			}
		case 1:
			h.must(Expect(t.Context(), h.store, source, h.now()))
		case 2:
			// A writer takes a number and dies.
			_, err := h.store.Add(t.Context(), h.store.Key(store.Catalog, feedCounter), 1, time.Time{})
			h.must(err)
		case 3:
			h.wait(2 * feedLife)
		default:
			h.must(h.write(source, h.edits(h.random.IntN(3), 3, 20)))
		}
		if h.random.IntN(3) == 0 {
			h.expectFollowed()
		}
	}
}

func TestAHeadWhoseWriterDiedBeforeTheFeedIsSeenWithinAMinute(t *testing.T) {
	h := newFleetHarness(t, 2*smallFleet)
	h.follow()
	h.meter.FailBefore(func(call storetest.Call) error {
		if call.Op == storetest.Add {
			return errors.New("cut off")
		}
		return nil
	})
	if h.write(numbered(0), h.everything()) == nil {
		t.Fatal("the write was acknowledged")
	}
	h.wait(relistEvery)
	h.expectFollowed()
}

func TestConcurrentCallersShareOneLoad(t *testing.T) {
	h := newFleetHarness(t, 2*smallFleet)
	h.meter.SetDelay(time.Millisecond)
	bytesRead := func(callers int) int {
		reader := NewReader(0)
		h.meter.Reset()
		var calls sync.WaitGroup
		for range callers {
			calls.Go(func() {
				fleet, err := reader.Follow(t.Context(), h.store, h.now())
				if err == nil {
					err = fleet.Load(t.Context(), fleet.Sources, someTables...)
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		return h.meter.Reset().BytesRead
	}
	if one, many := bytesRead(1), bytesRead(32); many != one {
		t.Errorf("one caller reads %d bytes, and 32 read %d", one, many)
	}
}
