package ledger

import (
	"errors"
	"fmt"
	"maps"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

// situations lead up to each kind of write, and give the state before it.
var situations = map[string]func(h *harness) state{
	"the first write": func(*harness) state { return state{} },
	"a delta":         func(h *harness) state { return h.epochs(1, 1) },
	"a fold": func(h *harness) state {
		s := h.epochs(1, 1)
		return h.apply(s, state{{snapshot.EventTable, "key-0"}: "", {snapshot.EventTable, "key-1"}: "", {snapshot.EventTable, "key-2"}: ""})
	},
	"a delta over an old one": func(h *harness) state { return h.epochs(3, 1) },
	"a compaction into a new bank": func(h *harness) state {
		defer h.wait(compactEvery)
		return h.epochs(1, 2)
	},
	"a compaction into the spare bank": func(h *harness) state {
		defer h.wait(compactEvery)
		return h.epochs(3, 2)
	},
}

func (h *harness) apply(s, edits state) state {
	h.Helper()
	h.must(h.write(prod, edits))
	return s.with(edits)
}

// epochs makes each epoch shorter than the last, which leaves slots to sweep.
func (h *harness) epochs(n, lastWrites int) state {
	s := state{}
	for epoch := range n {
		h.wait(compactEvery)
		for range lastWrites + 2*(n-1-epoch) {
			s = h.apply(s, h.everything())
		}
	}
	return s
}

func (h *harness) everything() state {
	edits := state{}
	for i := range 3 * len(someTables) {
		edits[recordID{someTables[i/3], fmt.Sprint("key-", i%3)}] = h.noise(20)
	}
	return edits
}

// settle writes as ingest does, trying again after a conflict.
func (h *harness) settle(edits state) {
	h.Helper()
	err := h.write(prod, edits)
	if errors.Is(err, store.ErrConflict) {
		err = h.write(prod, edits)
	}
	h.must(err)
}

func TestAWriteCutOffAnywhereLeavesAWholeGenerationAndHeals(t *testing.T) {
	for name, situation := range situations {
		for _, replyLost := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " reply lost ", replyLost), func(t *testing.T) {
				for cut := int64(1); ; cut++ {
					h := newHarness(t)
					before, edits := situation(h), h.everything()
					var writes atomic.Int64
					fault := func(call storetest.Call) error {
						if call.Writes() && writes.Add(1) >= cut {
							return errors.New("cut off")
						}
						return nil
					}
					if replyLost {
						h.meter.FailAfter(fault)
					} else {
						h.meter.FailBefore(fault)
					}
					err := h.write(prod, edits)
					h.meter.FailBefore(nil)
					h.meter.FailAfter(nil)
					if err == nil {
						if cut < 3 || writes.Load() >= cut {
							t.Fatalf("a write with a fault at %d of %d succeeded", cut, writes.Load())
						}
						return
					}
					if got, err := h.read(h.open(h.reader)); err != nil || !maps.Equal(got, before) && !maps.Equal(got, edits) {
						t.Fatalf("cut at write %d: %v, %v", cut, got, err)
					}
					next := h.everything()
					h.settle(next)
					h.wait(2 * supersededLife)
					h.expect(h.open(h.reader), next)
					h.expect(h.open(NewReader(0)), next)
				}
			})
		}
	}
}

// A writer is held up before each of its calls while another commits, once or for several epochs.
func TestAWriterThatIsOvertakenHarmsNothing(t *testing.T) {
	for name, situation := range situations {
		for _, epochs := range []int{0, 2, 3} {
			t.Run(fmt.Sprint(name, " by epochs ", epochs), func(t *testing.T) {
				for pause := int64(1); ; pause++ {
					h := newHarness(t)
					situation(h)
					slow, want := h.everything(), state(nil)
					var calls atomic.Int64
					overtaken := make(chan struct{})
					held := storetest.NewMeter(h.meter)
					held.FailBefore(func(storetest.Call) error {
						if n := calls.Add(1); n > pause {
							<-overtaken
						} else if n == pause {
							defer close(overtaken)
							for epoch := range 2 * (epochs + 1) {
								if epoch > 0 && epoch%2 == 0 {
									h.wait(compactEvery)
								}
								want = h.everything()
								// The slow writer's calls that are under way may each cost a try.
								for try := 0; h.write(prod, want) != nil && try < 20; {
									try++
								}
							}
						}
						return nil
					})
					slowStore, _ := store.Bind(held, "acme")
					d, err := NewWriter(prefixIndexer{"prefix"}, 0).Begin(t.Context(), slowStore, prod, h.now())
					h.must(err)
					for id, record := range slow {
						d.Put(id.Table, id.Key, []byte(record))
					}
					err = h.commit(d)
					if want == nil {
						h.must(err)
						return
					}
					if pause == 1 {
						// It had not read the head yet, so it simply comes last.
						want = slow
					} else if err != nil && !errors.Is(err, store.ErrConflict) && !errors.Is(err, ErrDamaged) {
						t.Fatal(err)
					}
					h.wait(3 * time.Hour)
					h.expect(h.open(NewReader(0)), want)
				}
			})
		}
	}
}
