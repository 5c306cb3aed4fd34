package catalog_test

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// damages each change an item, or give nil to delete it.
var damages = []func(r *rand.Rand, value []byte) []byte{
	func(r *rand.Rand, value []byte) []byte { value[r.IntN(len(value))] ^= 1 << r.IntN(8); return value },
	func(r *rand.Rand, value []byte) []byte { return value[:r.IntN(len(value))] },
	func(_ *rand.Rand, value []byte) []byte { value[0] = ledger.Format + 1; return value },
	func(*rand.Rand, []byte) []byte { return nil },
}

func TestDamageToAnyOneItemStaysWithItsClusterAndAWholePushHealsIt(t *testing.T) {
	r, f := rand.New(rand.NewPCG(15, 15)), catalogtest.New(t)
	c, fleet := newCollectors(f), randomFleet(r)[:2]
	victim := fleet[0]
	for i := range 200 {
		victim.About.Aliases = append(victim.About.Aliases, fmt.Sprint("https://api-", i, ".example.com"))
	}
	manyChanges(victim, f.Now.Add(-2*time.Hour))
	for _, pause := range []time.Duration{0, time.Minute, 13 * time.Hour, time.Minute, time.Minute} {
		f.Now = f.Now.Add(pause)
		victim.Workloads[r.IntN(len(victim.Workloads))].Replicas = new(3 + r.IntN(100))
		c.mustSend(t, fleet...)
	}
	st := must(f.Open(t.Context(), f.Caller.Tenant))
	var items []store.Item
	for _, partition := range slices.Concat([]string{st.Partition(store.Catalog, "")}, ledger.Partitions(st, victim.Source), ledger.Partitions(st, fleet[1].Source)) {
		items = append(items, must(st.Query(t.Context(), store.Range{Partition: partition}))...)
	}

	// rows gives the rows of one cluster, or false if the reply admits that it lacks them.
	rows := func(cluster, question string) (string, bool) {
		got := read(t, f.Ask(fmt.Sprintf(`{"where":{"cluster":%q},"limit":30,%s}`, cluster, question)))
		if got.Error.Code != "" {
			t.Fatalf("%s: %+v", question, got.Error)
		}
		for _, row := range got.Rows {
			delete(row, "instance_count") // It counts over the fleet.
		}
		lacks := func(s query.Shortfall) bool { return s.Cluster == cluster && s.Cause != "" && s.Kinds == nil }
		return fmt.Sprint(got.Total, got.Rows), !slices.ContainsFunc(slices.Concat(got.Coverage.Missing, got.Coverage.Gaps), lacks)
	}
	current := []string{`"from":"resource","expand":["pods"],"select":["images"]`, `"from":"node"`, `"from":"gitops"`}
	questions := append(slices.Clone(current), `"from":"change"`, `"from":"event"`, `"from":"resource","at":"-90s"`, `"from":"resource","at":"-13h"`)
	want := map[[2]string]string{}
	for _, s := range fleet {
		for _, question := range questions {
			want[[2]string{s.Source.Name, question}], _ = rows(s.Source.Name, question)
		}
	}

	noticed, now := 0, f.Now
	for _, item := range items {
		isHead := item.Sort == victim.Source.String()
		if !isHead && !strings.HasSuffix(item.Partition, victim.Source.String()) || len(item.Value) == 0 {
			continue
		}
		for kind, damage := range damages {
			if isHead && kind == len(damages)-1 || !isHead && r.IntN(2) == 0 {
				continue // A cluster with no head is one that was removed.
			}
			f.Now = now
			f.Meter = storetest.NewMeter(memory.NewWithClock(func() time.Time { return f.Now }))
			f.Open = store.Shared(f.Meter)
			f.Restart(catalog.Options{Logger: slog.New(slog.DiscardHandler)})
			damaged := item
			damaged.Value = damage(r, slices.Clone(item.Value))
			err := f.Meter.Put(t.Context(), append(slices.Clone(items), damaged)...)
			if damaged.Value == nil && err == nil {
				err = f.Meter.Delete(t.Context(), item.Key)
			}
			if err != nil {
				t.Fatal(err)
			}
			for _, s := range fleet {
				for _, question := range questions {
					got, covered := rows(s.Source.Name, question)
					if !covered && s == victim {
						noticed++
					} else if !covered || got != want[[2]string{s.Source.Name, question}] {
						t.Fatalf("damage %d to %s: %s of %s gives\n%s, want\n%s", kind, item.Sort, question, s.Source.Name, got, want[[2]string{s.Source.Name, question}])
					}
				}
			}
			f.Now = now.Add(time.Second)
			newCollectors(f).mustSend(t, &snapshot.Snapshot{Source: victim.Source, About: victim.About, Workloads: victim.Workloads, Nodes: victim.Nodes, GitOps: victim.GitOps, Connected: victim.Connected, HelmReleases: victim.HelmReleases, Objects: victim.Objects})
			for _, question := range current {
				if got, covered := rows(victim.Source.Name, question); !covered || got != want[[2]string{victim.Source.Name, question}] {
					t.Fatalf("after damage %d to %s and a whole push, %s gives %s", kind, item.Sort, question, got)
				}
			}
			// A lost head costs no change, since the next push is compared with the head before.
			total, _, _ := strings.Cut(want[[2]string{victim.Source.Name, `"from":"change"`}], " ")
			if got, covered := rows(victim.Source.Name, `"from":"change"`); !covered || isHead && !strings.HasPrefix(got, total+" ") {
				t.Fatalf("after damage %d to %s and a whole push, the changes are %s", kind, item.Sort, got)
			}
		}
	}
	if noticed == 0 {
		t.Error("no damage was noticed")
	}
}

func TestASecondClusterUnderOneNameIsRefusedWhileTheFirstIsFresh(t *testing.T) {
	f := catalogtest.New(t)
	first, second := newCollectors(f), newCollectors(f)
	as := func(uid, workload string) *snapshot.Snapshot {
		s := cluster("eu", "prod", deployment("shop", workload, snapshot.Healthy))
		s.About.ClusterUID = uid
		return s
	}
	expect := func(workloads string, contested bool) {
		t.Helper()
		cause := read(t, f.Ask(`{"from":"cluster"}`)).columnOf("cause")
		if got := read(t, f.Ask(`{"from":"resource"}`)).columnOf("name"); got != workloads || strings.Contains(cause, "another cluster") != contested {
			t.Fatalf("the workloads are %s, and the cause is %s", got, cause)
		}
	}
	first.mustSend(t, as("a", "web"))
	for _, uid := range []string{"a", "", "a"} {
		f.Now = f.Now.Add(4 * time.Minute)
		first.mustSend(t, as(uid, "web"))
		if err := second.send(as("b", "api")); err == nil || !strings.Contains(err.Error(), "other_cluster") {
			t.Fatalf("the second cluster's push gave %v", err)
		}
		expect("[web]", true)
	}
	f.Now = f.Now.Add(ledger.StaleAfter + time.Second)
	second.mustSend(t, as("b", "api"))
	expect("[api]", false)
	if changes := read(t, f.Ask(`{"from":"change"}`)); changes.Total > 0 {
		t.Errorf("taking over a stale name made changes: %v", changes.Rows)
	}
	dump := as("c", "db")
	dump.About.Static = true
	first.mustSend(t, dump)
	expect("[db]", false)
	first.mustSend(t, as("a", "web"))
	expect("[web]", false)
}

func TestReadsGoOnAndAreLimitedWhileTheStoreTakesNoWrites(t *testing.T) {
	f := catalogtest.New(t, cluster("eu", "prod", deployment("shop", "web", snapshot.Healthy)))
	f.Restart(catalog.Options{Audit: true, RatePerMinute: 2, Logger: slog.New(slog.DiscardHandler)})
	f.Meter.FailBefore(func(call storetest.Call) error {
		if call.Writes() {
			return errors.New("the disk is full")
		}
		return nil
	})
	plain, numbered := read(t, f.Ask(`{"from":"resource"}`)), read(t, f.Ask(`{"from":"resource","remember":true}`))
	if plain.Total != 1 || numbered.Total != 1 || len(numbered.Hints) != 1 || numbered.Hints[0].Code != "not_remembered" {
		t.Errorf("got %+v and %+v", plain, numbered)
	}
	if third := read(t, f.Ask(`{"from":"resource"}`)); third.Error.Code != query.RateLimited {
		t.Errorf("a call past the limit gives %+v", third)
	}
}
