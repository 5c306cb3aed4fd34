package bench

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

var (
	coldQuestion  = flag.String("cold", "", "answer this one question from the stored fleet that is named, and print what it took")
	coldQuestions = map[string]question{"filter": filter, "bundle": bundle}
)

// coldCost is what a new process spent on its first answer.
type coldCost struct {
	Time                           time.Duration
	Requests, BytesRead, HeapBytes int
}

// answerCold is the whole life of a child process.
func answerCold(name, described string) {
	var im image
	check(json.Unmarshal([]byte(described), &im))
	f := readFleet(im)
	// The table is on this heap too, and would otherwise spare the answer every garbage collection.
	debug.SetGCPercent(max(1, min(10, 400/im.Size.Clusters)))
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
	costs := make([]coldCost, 3)
	for i := range costs {
		cmd := exec.Command(must(os.Executable()), "-cold", name, string(must(json.Marshal(buildImage(b, s)))))
		cmd.Env = rig.Env(b, "GOMAXPROCS=1")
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
