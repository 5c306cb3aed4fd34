package catalog_test

import (
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

func readsPartsOf(call storetest.Call, cluster string) bool {
	return call.Op == storetest.Get && slices.ContainsFunc(call.Keys, func(key store.Key) bool { return strings.HasSuffix(key.Partition, "/"+cluster) })
}

func TestAProblemCallThatIsCutOffLeavesLessToTheNext(t *testing.T) {
	var clusters []*snapshot.Snapshot
	for n := range 120 {
		clusters = append(clusters, cluster(fmt.Sprintf("c%03d", n), "prod", deployment("shop", fmt.Sprint("web-", n), snapshot.Degraded)))
	}
	f := catalogtest.New(t, clusters...)
	const problems = `{"from":"problem","aggregate":{"op":"count"}}`
	want := f.Ask(problems)

	// So small a cache keeps the findings, and few of the indexes that they were made from.
	f.Restart(catalog.Options{CacheBytes: 2 << 20, Logger: slog.New(slog.DiscardHandler)})
	f.Meter.FailBefore(func(call storetest.Call) error {
		if readsPartsOf(call, "c119") {
			return store.ErrUnavailable
		}
		return nil
	})
	if got := f.Ask(problems); !strings.Contains(got, "unavailable") {
		t.Fatalf("a call that could not read a cluster answered %s", got)
	}
	f.Meter.FailBefore(nil)
	f.Meter.Reset()
	got, resumed := f.Ask(problems), f.Meter.Reset().BytesRead
	f.Restart(catalog.Options{})
	f.Ask(problems)
	if cold := f.Meter.Reset().BytesRead; got != want || resumed > cold/2 {
		t.Errorf("the next call read %d bytes, and a cold one %d; it answered\n%s\nwant\n%s", resumed, cold, got, want)
	}
}

func TestOnlyAFewOfATenantsCallsRunAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, most := catalogtest.New(t, cluster("eu", "prod", deployment("shop", "web", snapshot.Healthy))), 2*runtime.GOMAXPROCS(0)
		var begun atomic.Int32
		proceed := make(chan struct{})
		// A small fleet's heads are listed once by each call.
		f.Ask(`{"from":"resource"}`)
		f.Meter.FailBefore(func(call storetest.Call) error {
			if call.Op == storetest.Query {
				begun.Add(1)
				<-proceed
			}
			return nil
		})
		var calls sync.WaitGroup
		for range most + 3 {
			calls.Go(func() {
				if got := f.Ask(`{"from":"resource"}`); !strings.Contains(got, "web") {
					t.Errorf("a call answered %s", got)
				}
			})
		}
		if synctest.Wait(); int(begun.Load()) != most {
			t.Errorf("%d calls run at once, want %d", begun.Load(), most)
		}
		close(proceed)
		calls.Wait()
	})
}
