package catalog_test

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"reflect"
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
	// root, if set, is the only one that the policy is about.
	root string
	// deniesRoot is true where the caller lacks that root altogether.
	deniesRoot bool
	sees       func(cluster string, p snapshot.Place) bool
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

// ofOneRoot has policies and a token, such as were written before there were objects, that each hold back one root.
func ofOneRoot(r *rand.Rand, fleet []*snapshot.Snapshot, root string) []restriction {
	x := pick(r, restrictions(r, fleet)[2:]...)
	x.forbid = strings.Replace(x.forbid, "resource) when", `resource in Root::"`+root+`") when`, 1)
	x.root, x.reaches = root, func(*snapshot.Snapshot) bool { return true }
	whole := restriction{root: root, deniesRoot: true, reaches: x.reaches, sees: func(string, snapshot.Place) bool { return false }}
	whole.forbid = `forbid (principal, action, resource in Root::"` + root + `");`
	return []restriction{x, whole}
}

// rootOf is the root that an object's facts come from.
func rootOf(ref snapshot.Ref, service string) string {
	switch {
	case service != "":
		return "resource"
	case ref.Kind == "Node":
		return "node"
	case ref.Kind == "Application" || strings.HasSuffix(ref.Group, "fluxcd.io"):
		return "gitops"
	}
	return "connected"
}

// oracle says plainly which records a restriction leaves.
type oracle struct {
	restriction
	fleet []*snapshot.Snapshot
}

func (o oracle) allows(root, cluster string, p snapshot.Place) bool {
	return o.root != "" && o.root != root || o.sees(cluster, p)
}

// at is the cluster that a record speaks of, and its place there.
func (o oracle) at(s *snapshot.Snapshot, destination string, p snapshot.Place) (*snapshot.Snapshot, snapshot.Place) {
	if destination != "" {
		s = o.fleet[slices.IndexFunc(o.fleet, func(s *snapshot.Snapshot) bool { return s.Source.Name == destination })]
		p.Environment = s.About.Environment
	}
	return s, p
}

// seesObject leaves what is absent to the catalog.
func (o oracle) seesObject(s *snapshot.Snapshot, ref snapshot.Ref) bool {
	for _, app := range s.GitOps {
		if app.Namespace == ref.Namespace && app.Kind == ref.Kind && app.Name == ref.Name && !o.keeps(s, app) {
			return false
		}
	}
	return !slices.ContainsFunc(s.Objects, func(object snapshot.Object) bool {
		return object.Ref() == ref && !o.allows(rootOf(ref, object.Service), s.Source.Name, object.Place)
	})
}

// keeps goes by a record's own place, unless its type is one that speaks of other things.
func (o oracle) keeps(s *snapshot.Snapshot, record snapshot.Record) bool {
	root, place := "", record.Placement()
	switch record := record.(type) {
	case snapshot.Workload, snapshot.Usage:
		root = "resource"
	case snapshot.Node:
		root = "node"
	case snapshot.Connected:
		root = "connected"
	case snapshot.GitOps:
		root = "gitops"
		s, place = o.at(s, record.Destination, place)
	case snapshot.Manifest:
		s, place = o.at(s, record.Destination, place)
	case snapshot.Object:
		return o.seesObject(s, record.Ref())
	case snapshot.Edge:
		return o.seesObject(s, record.From) && o.seesObject(s, record.To)
	case snapshot.Change:
		if record.Field == snapshot.SpecField && !o.seesObject(s, snapshot.Ref{Group: record.Group, Kind: record.Kind, Namespace: record.Namespace, Name: record.Name}) {
			return false
		}
		s, place = o.at(s, record.Destination, place)
		for _, w := range s.Workloads {
			if strings.HasSuffix(string(record.Field), "_revision") && w.Key() == snapshot.WorkloadKey(record.Namespace, record.Kind, record.Name) {
				place = w.Place
			}
		}
	}
	if s.Source.Kind == snapshot.RepositorySource {
		return o.allows(root, "", place)
	}
	return o.allows(root, s.Source.Name, place)
}

// share is the fleet that holds only what the restriction leaves, of every table that a snapshot has.
func (x restriction) share(t *testing.T, fleet []*snapshot.Snapshot) (kept []*snapshot.Snapshot) {
	o, spokenOf := oracle{x, fleet}, map[string]bool{}
	for _, whole := range fleet {
		s := *whole
		for _, table := range reflect.ValueOf(&s).Elem().Fields() {
			if table.Kind() != reflect.Slice || !table.Type().Elem().Implements(reflect.TypeFor[snapshot.Record]()) {
				continue
			}
			left := reflect.Zero(table.Type())
			for _, row := range table.Seq2() {
				if o.keeps(whole, row.Interface().(snapshot.Record)) {
					left, spokenOf[s.Source.Name] = reflect.Append(left, row), true
					if destination := row.FieldByName("Destination"); destination.IsValid() {
						spokenOf[destination.String()] = true
					}
				}
			}
			table.Set(left)
		}
		for i, edge := range s.Edges {
			if edge.Fault != nil {
				fault := *edge.Fault
				fault.By = slices.DeleteFunc(slices.Clone(fault.By), func(by snapshot.Ref) bool { return !o.seesObject(whole, by) })
				if s.Edges[i].Fault = &fault; len(fault.By) == 0 {
					s.Edges[i].Fault = nil
				}
			}
		}
		for i, manifest := range s.Manifests {
			var listed applicationManifest
			if err := json.Unmarshal(manifest.Object, &listed); err != nil {
				t.Fatal(err)
			}
			spoke, _ := o.at(whole, manifest.Destination, manifest.Place)
			if strings.HasPrefix(manifest.Name, "shared-") {
				listed.Status.Resources = slices.DeleteFunc(slices.Clone(listed.Status.Resources), func(ref snapshot.Ref) bool { return !o.seesObject(spoke, ref) })
				s.Manifests[i].Object = query.Marshal(listed)
			}
		}
		for i, event := range s.Events {
			// An application's event may name any workload. A caller who lacks resource hears of workloads by the right to gitops.
			if event.Kind == "Application" && (x.root == "" || x.root == "resource" && !x.deniesRoot) {
				s.Events[i].Message = ""
			}
		}
		s.About.Gaps = slices.DeleteFunc(slices.Clone(s.About.Gaps), func(gap snapshot.Gap) bool {
			return gap.Namespace != "" && !o.allows("", s.Source.Name, snapshot.Place{Environment: s.About.Environment, Namespace: gap.Namespace, Team: "any"})
		})
		kept = append(kept, &s)
	}
	return slices.DeleteFunc(kept, func(s *snapshot.Snapshot) bool {
		return !spokenOf[s.Source.Name] && (s.Source.Kind == snapshot.RepositorySource || !x.reaches(s))
	})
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
		for _, example := range root.Examples {
			questions = append(questions, func(f *catalogtest.Fleet) string { return example + " " + f.Ask(example) })
		}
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
	ask(map[string]any{"from": "manifest", "filter": "group=argoproj.io,kind=Application", "expand": "object", "limit": 50})
	for _, kind := range []string{"widgets", "widget.b", "deploy", "pods", "apps"} {
		ask(map[string]any{"from": kind})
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
					for _, id := range []string{w.Service, strings.ToLower(w.Kind) + "/" + w.Service, w.Service + "x", w.Service + ".example.com"} {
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
		whole, share := catalogtest.New(t, fleet...), catalogtest.New(t, x.share(t, fleet)...)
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
		sameReplies(t, x, whole, share, everyQuestion(r, fleet))
	}
}

func TestAPolicyOnOneRootHoldsWhereverItsFactsAreRepeated(t *testing.T) {
	for seed, root := range []string{"resource", "node", "gitops", "connected"} {
		r := rand.New(rand.NewPCG(uint64(seed), 5))
		fleet := randomFleet(r)
		for _, s := range fleet {
			// The row of a revision has its workload's team only while the workload is there, which it is not in the share.
			s.Changes = slices.DeleteFunc(s.Changes, func(c snapshot.Change) bool { return root == "resource" && c.Field == snapshot.GitOpsRevisionField })
		}
		for _, x := range ofOneRoot(r, fleet, root) {
			whole, share := catalogtest.New(t, fleet...), catalogtest.New(t, x.share(t, fleet)...)
			before := read(t, whole.Ask(`{"from":"object"}`)).Total
			whole.Configure(tenant.Settings{Policies: x.forbid})
			share.Configure(tenant.Settings{Policies: x.forbid})
			if after := read(t, whole.Ask(`{"from":"object"}`)).Total; after == 0 || after >= before {
				t.Fatalf("%s leaves %d of %d objects", x.forbid, after, before)
			}
			sameReplies(t, x, whole, share, everyQuestion(r, fleet))
		}
	}
}

func sameReplies(t *testing.T, x restriction, whole, share *catalogtest.Fleet, questions []func(*catalogtest.Fleet) string) {
	t.Helper()
	for _, question := range questions {
		if got, want := question(whole), question(share); got != want {
			from := 0
			for from < min(len(got), len(want)) && got[from] == want[from] {
				from++
			}
			from = max(from-150, 0)
			t.Fatalf("%s%v\n%.200s\n got …%.500s\nwant …%.500s", x.forbid, x.narrow, got, got[from:], want[from:])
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
