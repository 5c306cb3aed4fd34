package usage

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

var (
	start = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	web   = snapshot.WorkloadRef{Namespace: "shop", Kind: "Deployment", Name: "web", Service: "web"}
)

func batchOf(at time.Time, container string, values ...int64) snapshot.Usage {
	s := NewSampler()
	for _, value := range values {
		s.Observe(at, snapshot.Place{}, web, container, value, value)
	}
	return s.Flush(at)[0]
}

func TestMergedBatchesGiveTheTruePercentileWithinFourPercent(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var stored snapshot.Usage
		var all []int64
		scale := r.Float64() * 30
		for hour := range 1 + r.IntN(5) {
			values := make([]int64, 1+r.IntN(100))
			for i := range values {
				values[i] = int64(math.Exp(r.Float64()*scale)) - 1
			}
			all = append(all, values...)
			stored = Merge(stored, batchOf(start.Add(time.Duration(hour)*time.Hour), "app", values...))
		}
		slices.Sort(all)
		got, p95 := stored.Containers[0].Memory, all[(95*len(all)+99)/100-1]
		if got.Samples != len(all) || got.Peak != slices.Max(all) || got.P95 < p95 || float64(got.P95) > float64(p95)*growth*1.000001 || Validate(stored) != nil {
			t.Fatalf("got %+v of %d samples with p95 %d", got, len(all), p95)
		}
	}
}

func TestARepeatedBatchCountsOnce(t *testing.T) {
	second := batchOf(start.Add(time.Hour), "app", 7)
	once := Merge(batchOf(start, "app", 5), second)
	if diff := cmp.Diff(once, Merge(once, second)); diff != "" || once.Containers[0].CPU.Samples != 2 {
		t.Errorf("%d samples; %s", once.Containers[0].CPU.Samples, diff)
	}
}

func TestAPeakLastsOneToTwoWeeks(t *testing.T) {
	stored := Merge(batchOf(start, "removed", 1), batchOf(start.Add(time.Minute), "app", 9000))
	for day := 1; day <= 30; day++ {
		stored = Merge(stored, batchOf(start.AddDate(0, 0, day), "app", 100))
		peak, window := stored.Containers[0].Memory.Peak, stored.To.Sub(stored.From)
		if day <= 7 && peak != 9000 || day > 15 && (peak != 100 || len(stored.Containers) != 1) {
			t.Errorf("day %d: peak %d, %d containers", day, peak, len(stored.Containers))
		}
		if day > 7 && (window < Period || window > 2*Period+24*time.Hour) {
			t.Errorf("day %d: the window is %s", day, window)
		}
	}
}

func TestTheFirstSamplesAreDueAtOnceAndLaterOnesHourly(t *testing.T) {
	s := NewSampler()
	var minutes []int
	for minute := range 240 {
		now := start.Add(time.Duration(minute) * time.Minute)
		s.Observe(now, snapshot.Place{}, web, "app", 1, 1)
		if s.Due(now) != nil {
			minutes = append(minutes, minute)
			s.Acknowledge()
		}
	}
	if want := []int{0, 15, 45, 105, 165, 225}; !slices.Equal(minutes, want) {
		t.Errorf("flushed at %v, want %v", minutes, want)
	}
}

func TestABatchStaysTheSameUntilAcknowledgedAndNoSampleIsLost(t *testing.T) {
	s := NewSampler()
	s.Observe(start, snapshot.Place{}, web, "app", 50, 50)
	first := s.Due(start)
	later := start.Add(2 * time.Hour)
	s.Observe(later, snapshot.Place{}, web, "app", 30, 30)
	s.Observe(later, snapshot.Place{}, web, "app", 20, 20)
	if diff := cmp.Diff(first, s.Due(later)); diff != "" {
		t.Error(diff)
	}
	if got := s.Flush(later)[0].Containers[0].CPU; got.Samples != 3 || got.Peak != 50 || got.Latest != 30 {
		t.Errorf("the last flush has %+v", got)
	}
}

func TestContainersAreBounded(t *testing.T) {
	s := NewSampler()
	for i := range MaxContainers + 1 {
		s.Observe(start, snapshot.Place{}, web, strconv.Itoa(i), math.MaxInt64, -1)
	}
	u := s.Flush(start)[0]
	if err := Validate(u); err != nil || len(u.Containers) != MaxContainers {
		t.Fatalf("%d containers, %v", len(u.Containers), err)
	}
	if u.Containers = append(u.Containers, u.Containers[0]); Validate(u) == nil {
		t.Error("one container more passed")
	}
}

func FuzzSketch(f *testing.F) {
	f.Add(batchOf(start, "app", 0, 5, 5, 1<<40).Containers[0].CPU.Sketch)
	f.Add([]byte{sketchFormat, 1, 200, 1, 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := decode(data)
		if err != nil {
			return
		}
		again, err := decode(s.encode())
		if figures := s.figures(0); err != nil || !slices.Equal(again.bins, s.bins) || len(s.bins) > 900 || figures.P95 > figures.Peak || figures.Samples < 0 {
			t.Fatalf("%v gave %+v, %v", data, s, err)
		}
	})
}
