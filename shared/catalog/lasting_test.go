package catalog_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector/demo"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// varied is a source with some of its records gone, and now and then with another place in the fleet.
func varied(r *rand.Rand, whole *snapshot.Snapshot) *snapshot.Snapshot {
	s := *whole
	s.Workloads, s.GitOps, s.Objects, s.Edges = someOf(r, s.Workloads), someOf(r, s.GitOps), someOf(r, s.Objects), someOf(r, s.Edges)
	s.Connected, s.Entities = someOf(r, s.Connected), someOf(r, s.Entities)
	for i := range s.Workloads {
		if w := &s.Workloads[i]; r.IntN(4) == 0 {
			w.Status, w.Team = pick(r, snapshot.Statuses...), pick(r, "red", "blue")
		}
	}
	if s.Source.Kind == snapshot.ClusterSource && r.IntN(2) == 0 {
		s.About.Environment, s.About.Aliases = pick(r, "prod", "dev"), someOf(r, s.About.Aliases)
	}
	return &s
}

func someOf[T any](r *rand.Rand, all []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(T) bool { return r.IntN(4) == 0 })
}

func TestALongLivedCatalogAnswersAsAFreshOneDoes(t *testing.T) {
	demoFleet, err := demo.Snapshots(catalogtest.Start)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 16))
		fleet := demoFleet
		if seed > 0 {
			fleet = randomFleet(r)
		}
		lasting := catalogtest.New(t)
		if seed == 3 {
			// So small a cache drops some of what the rest was made from.
			lasting.Restart(catalog.Options{Manifests: true, CacheBytes: 1 << 20})
		}
		sources, questions := newCollectors(lasting), slices.DeleteFunc(everyQuestion(r, fleet), func(func(*catalogtest.Fleet) string) bool { return r.IntN(2) == 0 })
		// The first source comes late, which moves all the others.
		for _, s := range fleet[1:] {
			sources.mustSend(t, new(*s))
		}
		if seed > 1 {
			lasting.Configure(tenant.Settings{Policies: restrictions(r, fleet)[1+seed].forbid})
		}
		for step, n := range append(r.Perm(len(fleet)), 0, 1) {
			fresh := *lasting
			fresh.Restart(catalog.Options{Manifests: true})
			for _, question := range questions {
				if got, want := question(lasting), question(&fresh); got != want {
					t.Fatalf("seed %d, after %d pushes:\n got %s\nwant %s", seed, step, got, want)
				}
			}
			lasting.Now = lasting.Now.Add(pick(r, time.Second, time.Second, 3*time.Minute))
			sources.mustSend(t, varied(r, fleet[n]))
		}
	}
}
