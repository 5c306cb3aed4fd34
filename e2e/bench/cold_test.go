package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/api/memlimit"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

var (
	coldQuestion  = flag.String("cold", "", "answer this one question from the stored fleet on standard input, and print what it took")
	coldQuestions = map[string]question{"filter": filter, "bundle": bundle}
)

// coldCost is what a new process spent on its first answer.
type coldCost struct {
	Time                           time.Duration
	Requests, BytesRead, HeapBytes int
}

// coldFleet is all of a stored fleet that one question reads. The rest would only give the
// garbage collector work, which a function does not have, since its table is elsewhere.
type coldFleet struct {
	Now   time.Time
	Items []store.Item
}

func (f *storedFleet) readBy(ctx context.Context, q question) coldFleet {
	var mu sync.Mutex
	keys := map[store.Key]bool{}
	f.meter.FailBefore(func(call storetest.Call) error {
		mu.Lock()
		defer mu.Unlock()
		for _, key := range call.Keys {
			keys[key] = keys[key] || call.Op == storetest.Get
		}
		return nil
	})
	q.ask(f.newCatalog())
	maps.DeleteFunc(keys, func(_ store.Key, read bool) bool { return !read })
	heads := store.Range{Partition: must(store.Bind(f.table, tenant.DefaultID)).Partition(store.Catalog, "")}
	return coldFleet{f.Now, append(must(f.table.Query(ctx, heads)), must(f.table.Get(ctx, slices.Collect(maps.Keys(keys))...))...)}
}

// answerCold is the whole life of a child process.
func answerCold(name string) {
	var stored coldFleet
	check(gob.NewDecoder(os.Stdin).Decode(&stored))
	f := &storedFleet{image: image{Now: stored.Now}}
	f.table = memory.NewWithClock(f.now)
	check(f.table.Put(context.Background(), stored.Items...))
	f.meter, stored.Items = storetest.NewMeter(f.table), nil
	memlimit.Set(functionBytes)
	debug.FreeOSMemory()
	before, c := liveHeap(), f.newCatalog()
	spent, read := f.withRequests(func() { coldQuestions[name].ask(c) })
	cost := coldCost{Time: spent, Requests: read.Requests, BytesRead: read.BytesRead}
	cost.HeapBytes = liveHeap() - before
	runtime.KeepAlive(c)
	check(json.NewEncoder(os.Stdout).Encode(cost))
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// askCold is the median of several processes. Each has one core, as the baseline does.
func askCold(b *testing.B, name string, s size) coldCost {
	var stored bytes.Buffer
	check(gob.NewEncoder(&stored).Encode(loadFleet(b, s).readBy(b.Context(), coldQuestions[name])))
	costs := make([]coldCost, 5)
	for i := range costs {
		cmd := exec.Command(must(os.Executable()), "-cold", name)
		cmd.Stdin, cmd.Env = bytes.NewReader(stored.Bytes()), rig.Env(b, "GOMAXPROCS=1")
		check(json.Unmarshal([]byte(rig.Run(b, cmd)), &costs[i]))
	}
	slices.SortFunc(costs, func(a, b coldCost) int { return cmp.Compare(a.Time, b.Time) })
	return costs[len(costs)/2]
}

// decodeAll times encoding/json over every cluster's snapshot. It waits for no request, inflates
// nothing, keeps nothing, and is spared the usage records, all of which is in its favour.
func decodeAll(im image) (spent time.Duration, bytes int) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for n := range im.Size.Clusters {
		data := must(json.Marshal(im.cluster(n).Snapshot()))
		runtime.GC()
		spent += timed(func() { check(json.Unmarshal(data, new(snapshot.Snapshot))) })
		bytes += len(data)
	}
	return spent, bytes
}

func BenchmarkCold(b *testing.B) {
	baseline, bytes := decodeAll(buildImage(b, large))
	for _, name := range []string{"filter", "bundle"} {
		cost := askCold(b, name, large)
		share := figures.Ratio(baseline, cost.Time)
		figures.Report(b, figures.Row{
			Measure:  "First " + name + " of a new process",
			Rollcall: fmt.Sprintf("%s (1/%.0f), %s in %d requests", figures.Time(cost.Time), share, figures.Bytes(cost.BytesRead), cost.Requests),
			Baseline: fmt.Sprintf("%s to decode %s of JSON", figures.Time(baseline), figures.Bytes(bytes)),
			Target:   "≤ 1/20, ≤ 15 MB", Met: share >= 20 && cost.BytesRead <= 15e6,
		})
	}
}
