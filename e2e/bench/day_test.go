package bench

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/rollcall/rollcall/e2e/internal/aws"
	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/synthetic"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/gate"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

const (
	minutesPerDay = 24 * 60
	daysPerMonth  = 30
)

// List prices in dollars, for us-east-1 and arm64.
const (
	perWriteUnit     = 0.625e-6
	perReadUnit      = 0.125e-6
	perAPIRequest    = 3.50e-6
	perInvocation    = 0.20e-6
	perGBSecond      = 0.0000133
	perStoredGBMonth = 0.25
)

var changeDays = flag.Int("change-days", 7, "the retention at which ADay measures; fewer days take less time")

// wholeCoreMB is the memory at which Lambda gives a function one whole core.
const wholeCoreMB = 1769

// hosted is the way of a push on AWS, with the time that the functions are billed for.
type hosted struct {
	authorize func()
	ingest    push.Transport
	meter     *storetest.Meter
	functions map[string]aws.FunctionProperties
	pieces    int
	gbSeconds float64
}

func (h *hosted) Push(ctx context.Context, piece []byte) (reply push.Reply, err error) {
	h.pieces++
	h.bill("AuthorizerFunction", h.authorize)
	h.bill("IngestFunction", func() { reply, err = h.ingest.Push(ctx, piece) })
	return reply, err
}

// bill counts the wait for every request in full, which overstates it: some go out together.
func (h *hosted) bill(function string, call func()) {
	megabytes, before := float64(h.functions[function].MemorySize), h.meter.Counts().Requests
	working := timed(call).Seconds() * max(1, wholeCoreMB/megabytes)
	waiting := float64(h.meter.Counts().Requests-before) * requestTime.Seconds()
	h.gbSeconds += (working + waiting) * megabytes / 1024
}

// BenchmarkADay measures one cluster's first day after its history is full, when old parts are being written over.
func BenchmarkADay(b *testing.B) {
	ctx, now := b.Context(), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	clock := func() time.Time { return now }
	table := memory.NewWithClock(clock)
	meter := storetest.NewMeter(table)
	open, unmetered := store.Shared(meter), must(store.Bind(table, tenant.DefaultID))
	cluster := synthetic.NewCluster(0, large.Workloads, now)
	retention := tenant.Retention{ChangeDays: tenant.Days(*changeDays)}
	registry := tenant.NewRegistry(open)
	must(registry.Apply(ctx, must(registry.Find(ctx, tenant.DefaultName)), tenant.Settings{Retention: retention}))
	spec := token.Spec{Scopes: []auth.Scope{auth.IngestWrite}, Source: cluster.Snapshot().Source.String()}
	header := http.Header{"Authorization": {"Bearer " + must(token.Mint(ctx, unmetered, spec, now)).Secret}}
	authorizer := must(gate.New(gate.Options{Open: open, Now: clock, Logger: slog.New(slog.DiscardHandler)}))
	host := &hosted{
		authorize: func() { must(authorizer.Check(ctx, http.MethodPost, "/v1/ingest/push", header)) },
		ingest:    newIngest(open, clock).Local(tenant.DefaultID), meter: meter, functions: aws.LoadTemplate(b, nil).Functions(),
	}
	feed := synthetic.Feed{Cluster: cluster, Transport: host, WithUsage: true}
	check(feed.Start(ctx))
	daysBefore := int(retention.Changes().Hours()/24) + 1
	for minute := range (daysBefore + 1) * minutesPerDay {
		if minute == daysBefore*minutesPerDay {
			meter.Reset()
			host.pieces, host.gbSeconds = 0, 0
		}
		now = now.Add(time.Minute)
		check(feed.Minute(ctx, now))
	}
	day := meter.Counts()

	whole, current := snapshotUnits(ctx, unmetered, cluster.Snapshot())
	perPush := figures.Ratio(day.WriteUnits, minutesPerDay)
	share := 100 * perPush / float64(whole)
	figures.Report(b, figures.Row{
		Measure: "Write units a minute over a day, compaction included", Rollcall: fmt.Sprintf("%.1f (%.1f%%)", perPush, share),
		Baseline: fmt.Sprintf("%d, the whole snapshot compressed (%d without timeline and usage)", whole, current), Target: "≤ 5%", Met: share <= 5,
	})

	stored := 0
	for _, item := range storedItems(ctx, unmetered) {
		stored += len(item.Value)
	}
	writes, reads := daysPerMonth*perWriteUnit*float64(day.WriteUnits), daysPerMonth*perReadUnit*float64(day.ReadUnits)
	gateway := daysPerMonth * perAPIRequest * float64(host.pieces)
	lambda := daysPerMonth * (2*perInvocation*float64(host.pieces) + perGBSecond*host.gbSeconds)
	storage := perStoredGBMonth * float64(stored) / 1e9
	bill := writes + reads + gateway + lambda + storage
	figures.Report(b, figures.Row{
		Measure: "AWS bill of one cluster for a month",
		Rollcall: fmt.Sprintf("$%.2f: writes %.2f, reads %.2f, gateway %.2f, Lambda %.2f, %s stored %.3f",
			bill, writes, reads, gateway, lambda, figures.Bytes(stored), storage),
		Target: "< $2", Met: bill < 2,
	})
}

// snapshotUnits is what one write of a compressed snapshot costs, with the stored timeline and usage and without.
func snapshotUnits(ctx context.Context, st *store.Store, snap *snapshot.Snapshot) (whole, current int) {
	units := func() int {
		return len(must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression))).EncodeAll(must(json.Marshal(snap)), nil))/1024 + 1
	}
	snap.Changes = nil
	current = units()
	snap.Changes, snap.Usage = storedRecords[snapshot.Change](ctx, st, snapshot.ChangeTable), storedRecords[snapshot.Usage](ctx, st, snapshot.UsageTable)
	return units(), current
}

func storedRecords[R any](ctx context.Context, st *store.Store, table snapshot.Table) []R {
	fleet := must(ledger.NewReader(0).Open(ctx, st))
	check(fleet.Load(ctx, fleet.Sources, table))
	refs := make([]ledger.Ref, fleet.Sources[0].Count(table))
	for row := range refs {
		refs[row] = ledger.Ref{Source: fleet.Sources[0], Table: table, Row: row}
	}
	records := make([]R, len(refs))
	for i, data := range must(fleet.Records(ctx, refs)) {
		check(json.Unmarshal(data, &records[i]))
	}
	return records
}
