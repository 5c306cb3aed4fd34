package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/sqlite"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

// collectors push as live ones do: each snapshot as a delta, and as of the fleet's time.
type collectors struct {
	fleet   *catalogtest.Fleet
	service *ingest.Service
	sender  *push.Sender
}

func newCollectors(f *catalogtest.Fleet) *collectors {
	service := ingest.New(ingest.Options{Open: f.Open, Indexer: roots.Indexer(), Now: func() time.Time { return f.Now }})
	return &collectors{f, service, push.NewSender(service.Local(f.Caller.Tenant))}
}

func (c *collectors) send(s *snapshot.Snapshot) error {
	s.ObservedAt = c.fleet.Now
	_, err := c.sender.Send(context.Background(), s)
	return err
}

func (c *collectors) mustSend(t *testing.T, snapshots ...*snapshot.Snapshot) {
	t.Helper()
	for _, s := range snapshots {
		if err := c.send(s); err != nil {
			t.Fatal(err)
		}
	}
}

// manyChanges are enough to be sealed once they are an hour old.
func manyChanges(s *snapshot.Snapshot, at time.Time) {
	for i := range 300 {
		s.Changes = append(s.Changes, s.Workloads[0].Change(at, snapshot.ImageField, fmt.Sprint("c", i), "", at.Format(time.RFC3339)))
	}
}

// askAll asks every root that comes from a source, and fetches from some.
func askAll(f *catalogtest.Fleet, at string) (replies []string) {
	for _, root := range roots.All() {
		if root.Name != "audit" && root.Name != "proposal" {
			replies = append(replies, f.Ask(fmt.Sprintf(`{"from":%q,"limit":20,"at":%q}`, root.Name, at)))
		}
	}
	replies = append(replies, f.Ask(fmt.Sprintf(`{"from":"change","where":{"time":{"gt":"-3h"}},"aggregate":{"group_by":"cluster"},"at":%q}`, at)))
	for _, detail := range []string{"summary", "health", "spec"} {
		replies = append(replies, catalogtest.Wire(f.Fetch(context.Background(), f.Caller, query.Fetch{Root: "resource", ID: "deployment/web", Detail: detail, At: at})))
	}
	return replies
}

func onSQLite(t *testing.T, f *catalogtest.Fleet) {
	table, err := sqlite.OpenWithClock(t.Context(), t.TempDir(), func() time.Time { return f.Now })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = table.Close() })
	f.Meter = storetest.NewMeter(table)
	f.Open = store.Shared(f.Meter)
	f.Restart(catalog.Options{Manifests: true})
}

func TestTheReplyWithAtIsTheOneThatWasGivenThen(t *testing.T) {
	const retention = 2 * 24 * time.Hour
	for seed := range uint64(3) {
		r, f := rand.New(rand.NewPCG(seed, 13)), catalogtest.New(t)
		if seed == 0 {
			onSQLite(t, f)
		}
		f.Configure(tenant.Settings{Retention: tenant.Retention{ChangeDays: 2}})
		c, fleet := newCollectors(f), randomFleet(r)[:2]
		c.mustSend(t, fleet...)
		type answered struct {
			at      time.Time
			replies []string
		}
		var past []answered
		for step := range 50 {
			f.Now = f.Now.Add(pick(r, time.Second, time.Minute, 4*time.Minute, 2*time.Hour, 7*time.Hour))
			i := r.IntN(len(fleet))
			next := *fleet[i]
			switch r.IntN(8) {
			case 0:
				next = *randomFleet(r)[i]
			case 1:
				manyChanges(&next, f.Now)
			case 2:
				c = newCollectors(f)
			case 3:
				next.About.Static = !next.About.Static
			default:
				next.Workloads = slices.Clone(next.Workloads)
				next.Workloads[r.IntN(len(next.Workloads))].Status = pick(r, snapshot.Statuses...)
			}
			fleet[i] = &next
			if r.IntN(10) == 0 {
				next = snapshot.Snapshot{Source: next.Source, About: snapshot.About{Failure: "no route"}}
				fleet[i] = randomFleet(r)[i]
			}
			var writes atomic.Int64
			cut := pick(r, 1+r.Int64N(12), 1<<30)
			crash := pick(r, f.Meter.FailBefore, f.Meter.FailAfter)
			crash(func(call storetest.Call) error {
				if call.Writes() && writes.Add(1) >= cut {
					return errors.New("cut off")
				}
				return nil
			})
			if err := c.send(&next); err != nil && writes.Load() < cut {
				t.Fatal(err)
			}
			crash(nil)
			f.Now = f.Now.Add(pick(r, 0, time.Second, 6*time.Minute))
			past = append(past, answered{f.Now, askAll(f, "")})

			past = slices.DeleteFunc(past, func(a answered) bool { return f.Now.Sub(a.at) > retention })
			if r.IntN(4) == 0 {
				f.Restart(catalog.Options{Manifests: true})
			}
			then := pick(r, past[0], pick(r, past...))
			for i, got := range askAll(f, then.at.Format(time.RFC3339)) {
				if got != then.replies[i] {
					t.Fatalf("seed %d, step %d, %s ago:\nthen %s\nnow  %s", seed, step, f.Now.Sub(then.at), then.replies[i], got)
				}
			}
		}
	}
}

func TestATimeOutsideASourcesHistoryIsAGap(t *testing.T) {
	f := catalogtest.New(t)
	c, eu := newCollectors(f), cluster("eu", "prod", deployment("shop", "web", snapshot.Healthy))
	c.mustSend(t, eu)
	f.Now = f.Now.Add(time.Hour)
	c.mustSend(t, cluster("us", "prod", deployment("shop", "api", snapshot.Healthy)))
	expect := func(at, names string, gaps ...string) {
		t.Helper()
		r := read(t, f.Ask(`{"from":"resource","at":"`+at+`"}`))
		var got []string
		for _, gap := range r.Coverage.Gaps {
			got = append(got, gap.Cluster+": "+gap.Cause)
		}
		if r.columnOf("name") != names || !slices.Equal(got, gaps) || r.Coverage.Clusters != len(r.Rows) {
			t.Errorf("at %s: %s, with the gaps %q and %+v", at, r.columnOf("name"), got, r.Error)
		}
	}
	expect("now", "[api web]")
	expect("-30m", "[web]", "us: its history starts at 2026-03-01T13:00:00Z")
	expect("2h ago", "[]", "eu: its history starts at 2026-03-01T12:00:00Z", "us: its history starts at 2026-03-01T13:00:00Z")
	missed := read(t, catalogtest.Wire(f.Fetch(t.Context(), f.Caller, query.Fetch{Root: "resource", ID: "api", At: "-30m"})))
	if missed.Error.Code != query.NotFound || missed.Error.Coverage.GapsTotal != 1 {
		t.Errorf("a fetch from before its history gives %+v", missed.Error)
	}

	f.Now = f.Now.Add(time.Hour)
	if err := c.service.Remove(t.Context(), f.Caller.Tenant, eu.Source); err != nil {
		t.Fatal(err)
	}
	expect("-30m", "[api]")
	c.mustSend(t, eu)
	expect("-30m", "[api]", "eu: its history starts at 2026-03-01T14:00:00Z")
	f.Now = f.Now.AddDate(0, 0, 8)
	expect("-7d", "[api web]")
	expect("-7d1s", "[]", "eu: its history starts at 2026-03-02T14:00:00Z", "us: its history starts at 2026-03-02T14:00:00Z")

	for arguments, want := range map[string]query.Code{
		`{"from":"resource","at":"last night"}`: query.InvalidValue,
		`{"from":"resource","at":"+1h"}`:        query.InvalidValue,
		`{"from":"proposal","at":"-1h"}`:        query.InvalidQuery,
	} {
		if got := read(t, f.Ask(arguments)).Error; got.Code != want || got.Field != "at" {
			t.Errorf("%s gives %+v", arguments, got)
		}
	}
}

func TestARepositoryKeepsNoPast(t *testing.T) {
	docs := func(title string) *snapshot.Snapshot {
		return &snapshot.Snapshot{
			Source: snapshot.Source{Kind: snapshot.RepositorySource, Name: "docs"}, About: snapshot.About{Static: true},
			Docs: []snapshot.Doc{{Path: title + ".md"}},
		}
	}
	f := catalogtest.New(t, docs("first"))
	f.Now = f.Now.Add(time.Hour)
	f.Push(docs("second"))
	if got := f.Ask(`{"from":"doc","at":"-30m"}`); strings.Contains(got, "first") || !strings.Contains(got, "second") || !strings.Contains(got, "keeps no past") {
		t.Error(got)
	}
}

func TestAPastRowMustBeAllowedInItsPastPlaceAndItsPresentOne(t *testing.T) {
	of := func(name, environment, team string) snapshot.Workload {
		w := deployment("shop", name, snapshot.Degraded)
		w.Environment, w.Team = environment, team
		return w
	}
	f := catalogtest.New(t,
		cluster("eu", "dev", of("stays", "dev", "red"), of("leaves", "dev", "red"), of("arrives", "dev", "blue"), of("deleted", "dev", "red")),
		cluster("promoted", "dev", of("retired", "dev", "red")))
	f.Now = f.Now.Add(time.Minute)
	f.Push(cluster("eu", "dev", of("stays", "dev", "red"), of("leaves", "dev", "blue"), of("arrives", "dev", "red")), cluster("promoted", "prod"))
	if got := read(t, f.Ask(`{"from":"resource","at":"-30s"}`)); got.Total != 5 {
		t.Fatalf("an operator sees %s", got.columnOf("name"))
	}
	f.Configure(tenant.Settings{Policies: `forbid (principal, action, resource) when { resource.team == "blue" || resource.environment == "prod" };`})
	f.Caller = auth.Caller{Tenant: f.Caller.Tenant, Subject: "dev", Roles: []auth.Role{auth.Viewer}, Scopes: []auth.Scope{auth.OperationsRead}}
	if got := read(t, f.Ask(`{"from":"resource","at":"-30s"}`)); got.columnOf("name") != "[deleted stays]" {
		t.Errorf("a restricted caller sees %s, %+v", got.columnOf("name"), got.Error)
	}
	for _, reply := range askAll(f, "-30s") {
		for _, hidden := range []string{"leaves", "arrives", "retired", "promoted"} {
			if strings.Contains(reply, hidden) {
				t.Errorf("%s is in %s", hidden, reply)
			}
		}
	}
}

func TestChangesAreReadAsFarBackAsAQueryAsks(t *testing.T) {
	f := catalogtest.New(t)
	c := newCollectors(f)
	const hours = 30
	for range hours {
		f.Now = f.Now.Add(time.Hour)
		s := cluster("eu", "prod", deployment("shop", "web", snapshot.Healthy))
		manyChanges(s, f.Now)
		c.mustSend(t, s)
	}
	bytesRead := map[string]int{}
	for ago, want := range map[string]int{"-59m": 300, "-5h30m": 6 * 300, "-7d": hours * 300} {
		f.Restart(catalog.Options{})
		f.Meter.Reset()
		if got := read(t, f.Ask(`{"from":"change","where":{"time":{"gt":"`+ago+`"}}}`)); got.Total != want {
			t.Errorf("%d changes since %s, want %d", got.Total, ago, want)
		}
		bytesRead[ago] = f.Meter.Reset().BytesRead
	}
	if bytesRead["-59m"] >= bytesRead["-5h30m"] || 2*bytesRead["-5h30m"] >= bytesRead["-7d"] {
		t.Errorf("bytes read: %v", bytesRead)
	}
	oldest := read(t, f.Ask(`{"from":"change","select":"id","order_by":"time","limit":1}`))
	if got := read(t, f.Get("change", fmt.Sprint(oldest.Rows[0]["id"]), "")); oldest.Total != hours*300 || got.ID != oldest.Rows[0]["id"] {
		t.Errorf("of %d changes, fetching the oldest gives %+v", oldest.Total, got)
	}
}
