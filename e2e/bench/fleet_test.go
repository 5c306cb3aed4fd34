package bench

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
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
	million       = size{1000, 1000}
)

const (
	// requestTime stands for a round trip to DynamoDB.
	requestTime = 8 * time.Millisecond
	// functionBytes is the memory of the MCP function, of which the runtime gets three quarters.
	functionBytes = wholeCoreMB << 20
	// cycleMinutes is about how long an index takes to go from one base, through deltas and overlays, to the next.
	cycleMinutes = 48
)

// image is a stored fleet, as it is kept between runs: a file for each cluster, which fleets of other counts share.
type image struct {
	Size size
	Now  time.Time
	Dir  string
}

func (im image) path(n int) string { return filepath.Join(im.Dir, fmt.Sprintf("%04d.gob", n)) }

// minutes is how long a cluster has been reporting. The clusters are spread over the whole cycle.
func (im image) minutes(n int) int { return 1 + n*29%cycleMinutes }

// cluster makes the nth cluster again, as it is stored.
func (im image) cluster(n int) *synthetic.Cluster {
	c := synthetic.NewCluster(n, im.Size.Workloads, im.Now.Add(-time.Duration(im.minutes(n))*time.Minute))
	for left := im.minutes(n) - 1; left >= 0; left-- {
		c.Step(im.Now.Add(-time.Duration(left) * time.Minute))
	}
	return c
}

// buildImage makes the clusters that the folder lacks.
func buildImage(b *testing.B, s size) image {
	b.Helper()
	im := image{Size: s, Dir: filepath.Join(imageDir, fmt.Sprint(s.Workloads))}
	check(os.MkdirAll(im.Dir, 0o750))
	clock := filepath.Join(im.Dir, "now")
	if _, err := os.Stat(clock); err != nil {
		check(os.WriteFile(clock, []byte(time.Now().UTC().Format(time.RFC3339)), 0o600))
	}
	check(im.Now.UnmarshalText(must(os.ReadFile(clock))))
	var clusters errgroup.Group
	clusters.SetLimit(runtime.GOMAXPROCS(0))
	for n := range s.Clusters {
		if _, err := os.Stat(im.path(n)); err == nil {
			continue
		}
		clusters.Go(func() error {
			var encoded bytes.Buffer
			check(gob.NewEncoder(&encoded).Encode(must(im.pushAll(b.Context(), n))))
			check(os.WriteFile(im.path(n)+".part", encoded.Bytes(), 0o600))
			return os.Rename(im.path(n)+".part", im.path(n))
		})
	}
	check(clusters.Wait())
	return im
}

// items reads what is stored of the nth cluster.
func (im image) items(n int) (items []store.Item) {
	check(gob.NewDecoder(bytes.NewReader(must(os.ReadFile(im.path(n))))).Decode(&items))
	return items
}

// pushAll takes one cluster through its minutes, and gives all that is then stored.
func (im image) pushAll(ctx context.Context, n int) ([]store.Item, error) {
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
	table  store.Table
	meter  *storetest.Meter
	ingest *ingest.Service
}

func readFleet(im image) *storedFleet {
	f := &storedFleet{image: im}
	f.table = memory.NewWithClock(f.now)
	for n := range im.Size.Clusters {
		check(f.table.Put(context.Background(), im.items(n)...))
	}
	f.meter = storetest.NewMeter(f.table)
	return f
}

func loadFleet(b *testing.B, s size) *storedFleet { return readFleet(buildImage(b, s)) }

func (f *storedFleet) now() time.Time { return f.Now }

// newCatalog has the settings of the MCP function.
func (f *storedFleet) newCatalog() *catalog.Catalog {
	return catalog.New(catalog.Options{Open: store.Shared(f.meter), Now: f.now, CacheBytes: catalog.CacheBytesWithin(functionBytes * 3 / 4), Audit: true, RatePerMinute: 1 << 30})
}

// resume gives a feed of the nth cluster, which carries on from what is stored. Its requests are not counted.
func (f *storedFleet) resume(n int) *synthetic.Feed {
	ctx, open := context.Background(), store.Shared(f.table)
	if f.ingest == nil {
		f.ingest = newIngest(open, f.now)
	}
	feed := &synthetic.Feed{Cluster: f.cluster(n), Transport: f.ingest.Local(tenant.DefaultID)}
	feed.Resume(must(ledger.NewWriter(roots.Indexer(), 0).Begin(ctx, must(open(ctx, tenant.DefaultID)), feed.Source(), f.Now)).Base())
	return feed
}

// push moves the clock, and has a cluster report a minute's changes.
func (f *storedFleet) push(feed *synthetic.Feed, after time.Duration) {
	f.Now = f.Now.Add(after)
	check(feed.Minute(context.Background(), f.Now))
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
	filter   = question{query: `{"from":"resource","where":{"status":"Degraded","environment":"prod","no_network_policy":true}}`}
	groupBy  = question{query: `{"from":"resource","aggregate":{"op":"count","group_by":["cluster"]}}`}
	bundle   = question{fetch: query.Fetch{Root: "resource", ID: synthetic.Checkout, Detail: "health"}}
	problems = question{query: `{"from":"problem"}`}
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
