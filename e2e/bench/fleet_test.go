package bench

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/e2e/internal/synthetic"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

// size is a fleet's clusters, and the workloads in each.
type size struct{ Clusters, Workloads int }

var (
	large         = size{100, 1000}
	tenthWorkload = size{100, 100}
	tenthClusters = size{10, 1000}
)

const (
	// requestTime stands for a round trip to DynamoDB.
	requestTime = 8 * time.Millisecond
	// cycleMinutes is about how long an index takes to go from one base, through deltas and overlays, to the next.
	cycleMinutes = 48
)

// image is a stored fleet, as it is kept in a file for other processes.
type image struct {
	Size  size
	Now   time.Time
	Items []store.Item
}

// minutes is how long a cluster has been reporting. The clusters are spread over the whole cycle.
func (image) minutes(n int) int { return 1 + n*29%cycleMinutes }

// cluster makes the nth cluster again, as it is stored.
func (im image) cluster(n int) *synthetic.Cluster {
	c := synthetic.NewCluster(n, im.Size.Workloads, im.Now.Add(-time.Duration(im.minutes(n))*time.Minute))
	for left := im.minutes(n) - 1; left >= 0; left-- {
		c.Step(im.Now.Add(-time.Duration(left) * time.Minute))
	}
	return c
}

// imagePath builds the fleet unless the folder has it.
func imagePath(b *testing.B, s size) string {
	b.Helper()
	path := filepath.Join(imageDir, fmt.Sprintf("fleet-%dx%d.gob", s.Clusters, s.Workloads))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	im := image{Size: s, Now: time.Now().UTC().Truncate(time.Second)}
	var mu sync.Mutex
	var clusters errgroup.Group
	clusters.SetLimit(runtime.GOMAXPROCS(0))
	for n := range s.Clusters {
		clusters.Go(func() error {
			items, err := im.ingest(b.Context(), n)
			mu.Lock()
			defer mu.Unlock()
			im.Items = append(im.Items, items...)
			return err
		})
	}
	check(clusters.Wait())
	file := must(os.Create(path))
	check(gob.NewEncoder(file).Encode(im))
	check(file.Close())
	return path
}

// ingest takes one cluster through its minutes, and gives all that is then stored.
func (im image) ingest(ctx context.Context, n int) ([]store.Item, error) {
	now := im.Now.Add(-time.Duration(im.minutes(n)) * time.Minute)
	clock := func() time.Time { return now }
	open := store.Shared(memory.NewWithClock(clock))
	feed := synthetic.Feed{Cluster: synthetic.NewCluster(n, im.Size.Workloads, now), Transport: newIngest(open, clock).Local(tenant.DefaultID), WithUsage: true}
	err := feed.Start(ctx)
	for feed.WithUsage = false; err == nil && now.Before(im.Now); err = feed.Minute(ctx, now) {
		now = now.Add(time.Minute)
	}
	return storedItems(ctx, must(open(ctx, tenant.DefaultID))), err
}

func storedItems(ctx context.Context, st *store.Store) []store.Item {
	items := must(st.Query(ctx, store.Range{Partition: st.Partition(store.Catalog, "")}))
	for _, source := range must(ledger.NewReader(0).Open(ctx, st)).Sources {
		for _, partition := range ledger.Partitions(st, source.Source) {
			items = append(items, must(st.Query(ctx, store.Range{Partition: partition}))...)
		}
	}
	return items
}

func newIngest(open store.Opener, now func() time.Time) *ingest.Service {
	return ingest.New(ingest.Options{Open: open, Indexer: roots.Indexer(), Now: now})
}

// storedFleet is an image in a table that counts requests, with a clock that stands still.
type storedFleet struct {
	image
	table store.Table
	meter *storetest.Meter
}

func readFleet(path string) *storedFleet {
	file := must(os.Open(path))
	defer file.Close()
	f := &storedFleet{}
	check(gob.NewDecoder(file).Decode(&f.image))
	f.table = memory.NewWithClock(f.now)
	check(f.table.Put(context.Background(), f.Items...))
	f.Items, f.meter = nil, storetest.NewMeter(f.table)
	return f
}

func loadFleet(b *testing.B, s size) *storedFleet { return readFleet(imagePath(b, s)) }

func (f *storedFleet) now() time.Time { return f.Now }

// newCatalog has the settings of the MCP function.
func (f *storedFleet) newCatalog() *catalog.Catalog {
	return catalog.New(catalog.Options{Open: store.Shared(f.meter), Now: f.now, Audit: true, RatePerMinute: 1 << 30})
}

// resume gives a feed of the nth cluster that has pushed its whole state. Its requests are not counted.
func (f *storedFleet) resume(n int) *synthetic.Feed {
	feed := &synthetic.Feed{Cluster: f.cluster(n), Transport: newIngest(store.Shared(f.table), f.now).Local(tenant.DefaultID)}
	check(feed.Start(context.Background()))
	return feed
}

// heartbeat moves the clock, and has every cluster report that nothing changed.
func (f *storedFleet) heartbeat(ctx context.Context, now time.Time) {
	f.Now = now
	st, writer := must(store.Bind(f.table, tenant.DefaultID)), ledger.NewWriter(roots.Indexer(), 0)
	for _, source := range must(ledger.NewReader(0).Open(ctx, st)).Sources {
		must(must(writer.Begin(ctx, st, source.Source, now)).Commit(ctx, ledger.Stamp{About: source.About, ObservedAt: now}))
	}
}

// question is the arguments of query, or else of fetch.
type question struct {
	query string
	fetch query.Fetch
}

var (
	filter  = question{query: `{"from":"resource","where":{"status":"Degraded","environment":"prod","no_network_policy":true}}`}
	groupBy = question{query: `{"from":"resource","aggregate":{"op":"count","group_by":["cluster"]}}`}
	bundle  = question{fetch: query.Fetch{Root: "resource", ID: synthetic.Checkout, Detail: "health"}}
)

func (q question) ask(c *catalog.Catalog) json.RawMessage {
	caller := auth.Operator(tenant.DefaultID)
	if q.query == "" {
		return must(c.Fetch(context.Background(), caller, q.fetch))
	}
	return must(c.Query(context.Background(), caller, json.RawMessage(q.query)))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
