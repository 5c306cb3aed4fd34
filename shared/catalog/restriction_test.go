package catalog_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/collector/demo"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// restriction is a token's narrowing or a tenant's policy, and the same said plainly.
type restriction struct {
	narrow auth.Narrowing
	forbid string
	sees   func(cluster string, p snapshot.Place) bool
	// reaches is whether a cluster is known of even with no visible row.
	reaches func(s *snapshot.Snapshot) bool
}

// restrictions has one of each kind, about a place that the fleet has.
func restrictions(r *rand.Rand, fleet []*snapshot.Snapshot) []restriction {
	s := pick(r, slices.DeleteFunc(slices.Clone(fleet), func(s *snapshot.Snapshot) bool { return len(s.Workloads) == 0 })...)
	name, p := s.Source.Name, pick(r, s.Workloads...).Place
	all := func(*snapshot.Snapshot) bool { return true }
	when := func(attribute, value string) string {
		return `forbid (principal, action, resource) when { resource.` + attribute + ` == "` + value + `" };`
	}
	return []restriction{
		{
			narrow:  auth.Narrowing{Clusters: []string{name}},
			sees:    func(cluster string, _ snapshot.Place) bool { return cluster == name },
			reaches: func(s *snapshot.Snapshot) bool { return s.Source.Name == name },
		},
		{
			narrow: auth.Narrowing{Namespaces: []string{p.Namespace}},
			sees:   func(_ string, at snapshot.Place) bool { return at.Namespace == p.Namespace }, reaches: all,
		},
		{
			forbid:  when("cluster", name),
			sees:    func(cluster string, _ snapshot.Place) bool { return cluster != name && cluster != "" },
			reaches: func(s *snapshot.Snapshot) bool { return s.Source.Name != name },
		},
		{
			forbid:  when("environment", "prod"),
			sees:    func(_ string, at snapshot.Place) bool { return at.Environment != "prod" && at.Environment != "" },
			reaches: func(s *snapshot.Snapshot) bool { return s.About.Environment != "prod" && s.About.Environment != "" },
		},
		{
			forbid: when("team", p.Team),
			sees:   func(_ string, at snapshot.Place) bool { return at.Team != p.Team && at.Team != "" }, reaches: all,
		},
		{
			forbid: when("namespace", p.Namespace),
			sees:   func(_ string, at snapshot.Place) bool { return at.Namespace != p.Namespace && at.Namespace != "" }, reaches: all,
		},
	}
}

func visible[R snapshot.Record](x restriction, cluster string, records []R) []R {
	return slices.DeleteFunc(slices.Clone(records), func(r R) bool { return !x.sees(cluster, r.Placement()) })
}

// share is the fleet that holds only what the restriction leaves.
func (x restriction) share(fleet []*snapshot.Snapshot) (kept []*snapshot.Snapshot) {
	for _, whole := range fleet {
		s, name := *whole, whole.Source.Name
		if s.Source.Kind == snapshot.RepositorySource {
			name = ""
		}
		s.Workloads, s.Nodes, s.Events = visible(x, name, s.Workloads), visible(x, name, s.Nodes), visible(x, name, s.Events)
		s.GitOps, s.HelmReleases, s.Connected = visible(x, name, s.GitOps), visible(x, name, s.HelmReleases), visible(x, name, s.Connected)
		s.Scans, s.Manifests, s.Changes, s.Usage = visible(x, name, s.Scans), visible(x, name, s.Manifests), visible(x, name, s.Changes), visible(x, name, s.Usage)
		s.Repositories, s.Entities, s.Docs = visible(x, name, s.Repositories), visible(x, name, s.Entities), visible(x, name, s.Docs)
		s.About.Gaps = slices.DeleteFunc(slices.Clone(s.About.Gaps), func(gap snapshot.Gap) bool {
			return gap.Namespace != "" && !x.sees(name, snapshot.Place{Environment: s.About.Environment, Namespace: gap.Namespace, Team: "any"})
		})
		if name != "" && x.reaches(&s) || len(s.Workloads)+len(s.Events)+len(s.GitOps)+len(s.Repositories)+len(s.Entities)+len(s.Docs) > 0 {
			kept = append(kept, &s)
		}
	}
	return kept
}

// everyQuestion reads each facet of each root in every way, and fetches each workload of the whole fleet.
func everyQuestion(r *rand.Rand, fleet []*snapshot.Snapshot) (questions []func(*catalogtest.Fleet) string) {
	ask := func(request map[string]any) {
		text := string(query.Marshal(request))
		questions = append(questions, func(f *catalogtest.Fleet) string { return text + " " + f.Ask(text) })
	}
	for _, root := range roots.All() {
		questions = append(questions, func(f *catalogtest.Fleet) string {
			return catalogtest.Wire(f.Describe(context.Background(), f.Caller, root.Name))
		})
		var names, expands []string
		for _, facet := range root.Public() {
			names = append(names, facet.Name)
			ask(map[string]any{"from": root.Name, "aggregate": map[string]any{"group_by": facet.Name}})
		}
		for _, expand := range root.Expands {
			expands = append(expands, expand.Name)
		}
		ask(map[string]any{"from": root.Name, "select": names, "limit": 500})
		ask(map[string]any{"from": root.Name, "expand": expands, "limit": 5})
		ask(map[string]any{"from": root.Name, "search": "checkout"})
		ask(map[string]any{"from": root.Name, "filter": "cluster in (e,prod),environment=production"})
	}
	for range 30 {
		where, _ := randomWhere(r, 0)
		ask(map[string]any{"from": "resource", "where": where, "limit": 3})
	}
	seen := map[string]bool{}
	for _, s := range fleet {
		for _, w := range s.Workloads {
			if seen[w.Kind+w.Service] {
				continue
			}
			seen[w.Kind+w.Service] = true
			for _, root := range roots.All() {
				if root.Name != "resource" && r.IntN(4) > 0 {
					continue
				}
				for _, detail := range root.Details {
					for _, id := range []string{w.Service, strings.ToLower(w.Kind) + "/" + w.Service, w.Service + "x"} {
						questions = append(questions, func(f *catalogtest.Fleet) string {
							return root.Name + " " + id + " " + detail.Name + " " + f.Get(root.Name, id, detail.Name)
						})
					}
				}
			}
		}
	}
	return questions
}

func TestARestrictedCallerGetsTheRepliesOfACatalogThatHoldsOnlyItsShare(t *testing.T) {
	demoFleet, err := demo.Snapshots(catalogtest.Start)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 2))
		fleet := demoFleet
		if seed%2 == 0 {
			fleet = randomFleet(r)
		}
		x := restrictions(r, fleet)[seed/2]
		whole, share := catalogtest.New(t, fleet...), catalogtest.New(t, x.share(fleet)...)
		const everything = `{"from":"resource","aggregate":{"group_by":"id,cluster,namespace"},"limit":500}`
		// An unrestricted caller goes first, so that the cache is warm with what must not be seen.
		before, left := read(t, whole.Ask(everything)), read(t, share.Ask(everything))
		for _, f := range []*catalogtest.Fleet{whole, share} {
			f.Configure(tenant.Settings{Policies: x.forbid})
			f.Caller.Narrow = x.narrow
		}
		if got := read(t, whole.Ask(everything)).Total; got != left.Total || got >= before.Total {
			t.Fatalf("seed %d: %s%v leaves %d of %d instances, want %d", seed, x.forbid, x.narrow, got, before.Total, left.Total)
		}
		for _, question := range everyQuestion(r, fleet) {
			if got, want := question(whole), question(share); got != want {
				from := 0
				for from < min(len(got), len(want)) && got[from] == want[from] {
					from++
				}
				from = max(from-150, 0)
				t.Fatalf("seed %d: %s%v\n%.200s\n got …%.500s\nwant …%.500s", seed, x.forbid, x.narrow, got, got[from:], want[from:])
			}
		}
	}
}

func TestTenantsWithTheSameNamesSeeNothingOfEachOther(t *testing.T) {
	ours, theirs := randomFleet(rand.New(rand.NewPCG(1, 3))), randomFleet(rand.New(rand.NewPCG(2, 3)))
	alone, shared := catalogtest.New(t, ours...), catalogtest.New(t, ours...)
	us, them := shared.Caller, auth.Operator("other")
	shared.Caller = them
	shared.Push(theirs...)
	differences := 0
	for _, question := range everyQuestion(rand.New(rand.NewPCG(3, 3)), theirs) {
		shared.Caller = them
		other := question(shared)
		shared.Caller = us
		got, want := question(shared), question(alone)
		if got != want {
			t.Fatalf("\n got %.600s\nwant %.600s", got, want)
		}
		if got != other {
			differences++
		}
	}
	if differences < 100 {
		t.Errorf("the tenants' replies differed only %d times, which proves little", differences)
	}
}

func TestADeniedRootAnswersAsAnUnknownOne(t *testing.T) {
	f := catalogtest.New(t, randomFleet(rand.New(rand.NewPCG(1, 4)))...)
	f.Caller.Narrow.Roots = []string{"resource", "node"}
	for _, call := range []func(root string) string{
		func(root string) string { return f.Ask(`{"from":"` + root + `"}`) },
		func(root string) string { return f.Get(root, "web", "") },
		func(root string) string { return catalogtest.Wire(f.Describe(context.Background(), f.Caller, root)) },
	} {
		if denied, unknown := call("gitops"), call("zzzzzz"); denied != strings.ReplaceAll(unknown, "zzzzzz", "gitops") || !strings.Contains(denied, "unknown_root") {
			t.Errorf("denied:  %s\nunknown: %s", denied, unknown)
		}
	}
	if got := f.Ask(`{"from":"resource","aggregate":{"group_by":"sync_status"}}`); strings.Contains(got, "Sync") {
		t.Errorf("a facet of a denied root showed: %s", got)
	}
	if got := f.Ask(`{"from":"resource","expand":"events,connected"}`); strings.Contains(got, "BackOff\",\"count") || strings.Contains(got, "ConfigMap") {
		t.Errorf("an expand of a denied root showed: %s", got)
	}
	f.Configure(tenant.Settings{Policies: "forbid (principal, action, resource);"})
	has(t, f.Ask(`{"from":"resource"}`), "unknown_root", "leave it none")
}
