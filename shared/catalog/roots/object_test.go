package roots_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/catalog/roots/topology"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
)

func TestGapsOfManyKindsFoldIntoGroups(t *testing.T) {
	s := clusterRunning("eu", "prod")
	s.About.Gaps = []snapshot.Gap{{Kind: "Secret", Cause: "forbidden"}, {Kind: "Widget.a.example.com", Cause: "forbidden"}}
	replyHas(t, catalogtest.New(t, s).Ask(`{"from":"object"}`), `"kinds":["Secret","Widget.a.example.com"]`)
	for i := range 40 {
		s.About.Gaps = append(s.About.Gaps, snapshot.Gap{Kind: snapshot.GroupGap(fmt.Sprintf("g%02d.example.com", i)), Count: 5, Cause: "forbidden"})
	}
	f := catalogtest.New(t, s)
	replyHas(t, f.Ask(`{"from":"object"}`), `"Secret","1 kind of a.example.com","5 kinds of g00.example.com"`, `"180 kinds of 36 other groups"]`)
	replyHas(t, f.Ask(`{"from":"widgets"}`), `"total":0`, `"kinds":["Widget.a.example.com"]`)
	replyHas(t, f.Ask(`{"from":"gadgets"}`), "unknown_root", "may not have been read", "g00.example.com")
}

func TestAnObjectShowsNoPlaceThatEveryOlderRootHides(t *testing.T) {
	f := catalogtest.New(t, collected(t, "eu", "prod", app{name: "a"}), collected(t, "vault", "prod", app{name: "b"}))
	replyHas(t, f.Ask(`{"from":"object"}`), "vault", `"clusters":2`)
	f.Configure(tenant.Settings{Policies: strings.Replace(forbidRoots("resource", "node", "gitops", "helm_release", "connected"), "] }", `] && resource.cluster == "vault" }`, 1)})
	replyHas(t, f.Ask(`{"from":"object"}`), "!vault", `"clusters":1`, `"name":"a"`)

	for roots, kinds := range map[string]string{"object": "", "object resource": "Deployment", "object node": "Node", "object connected": "ConfigMap Secret Service"} {
		f.Caller.Narrow.Roots = strings.Fields(roots)
		var got []string
		for _, row := range decoded[struct{ Rows []struct{ Kind string } }](t, f.Ask(`{"from":"object","aggregate":{"group_by":"kind"},"order_by":"kind"}`)).Rows {
			got = append(got, row.Kind)
		}
		if strings.Join(got, " ") != kinds {
			t.Errorf("a token for %s sees %q", roots, got)
		}
	}
	f.Caller.Narrow.Roots = []string{"resource", "connected"}
	replyHas(t, f.Ask(`{"from":"object"}`)+f.Ask(`{"from":"svc"}`), "unknown_root", "!rows")
}

func TestALargeSpecIsCutToFit(t *testing.T) {
	s := clusterRunning("eu", "prod")
	rules := strings.Repeat(`{"host":"a-long-name.example.com"},`, 2000)
	s.Objects = []snapshot.Object{{Kind: "Widget", Group: "example.com", Name: "w", Spec: json.RawMessage(`{"size":9007199254740993,"spec":{"rules":[` + rules + `{}]}}`)}}
	replyHas(t, catalogtest.New(t, s).Get("object", "w", "spec"), `"spec":{"rules":[{"host"`, `"size":9007199254740993`, `"spec_omitted":`)
}

func TestTheObjectsOfAnOldCollectorAreAGap(t *testing.T) {
	data, err := os.ReadFile("../../ingest/testdata/format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	f := catalogtest.New(t)
	items := decoded[struct{ Items []store.Item }](t, string(data)).Items
	f.Caller.Tenant, _, _ = strings.Cut(items[0].Partition, "#")
	stored, err := f.Open(t.Context(), f.Caller.Tenant)
	if err == nil {
		err = stored.Put(t.Context(), items...)
	}
	if err != nil {
		t.Fatal(err)
	}
	const gap = "too old to send objects"
	replyHas(t, f.Ask(`{"from":"object"}`), `"total":0`, gap)
	replyHas(t, f.Ask(`{"from":"problem"}`), gap)
	replyHas(t, f.Ask(`{"from":"certificates"}`), "may not have been read", gap)
	replyHas(t, f.Ask(`{"from":"node","limit":1}`), `"total":100`, "!"+gap)
}

func TestAnEdgeIsVisibleOnlyIfBothEndsAre(t *testing.T) {
	s := clusterRunning("eu", "prod")
	add := func(kind, namespace, name, team string) snapshot.Ref {
		o := snapshot.Object{Place: snapshot.Place{Environment: "prod", Namespace: namespace, Team: team}, Kind: kind, Name: name, ClusterScoped: kind == "Namespace"}
		s.Objects = append(s.Objects, o)
		return o.Ref()
	}
	add("Namespace", "ours", "ours", "red")
	add("Namespace", "theirs", "theirs", "blue")
	from, own, other := add("Service", "shop", "from", "red"), add("Secret", "shop", "own", "red"), add("Secret", "shop", "other", "blue")
	secret := snapshot.GroupKind{Kind: "Secret"}
	for _, to := range []snapshot.Ref{own, other, secret.Ref("shop", "absent-here"), secret.Ref("ours", "absent-in-ours"), secret.Ref("theirs", "absent-in-theirs"), {Kind: "Node", Name: "gone"}} {
		s.Edges = append(s.Edges, snapshot.Edge{Place: s.Objects[2].Place, Type: snapshot.Uses, From: from, To: to})
	}
	s.Edges[0].Fault, s.Edges[2].Fault = &snapshot.Fault{By: []snapshot.Ref{other}}, &snapshot.Fault{By: []snapshot.Ref{other, own}}
	f := catalogtest.New(t, s)
	for policy, want := range map[string]string{
		"":                  "absent-here by other by own, absent-in-ours, absent-in-theirs, gone, other, own by other",
		forbidRoots("node"): "absent-here by other by own, absent-in-ours, absent-in-theirs, other, own by other",
		`forbid (principal, action, resource) unless { resource.team == "red" };`: "absent-here by own, absent-in-ours, own",
		forbidRoots("connected"): "",
	} {
		f.Configure(tenant.Settings{Policies: policy})
		v, err := view.NewOpener(roots.Registry(), f.Open, f.Open, 1<<20).Open(t.Context(), view.Call{Caller: f.Caller, Now: f.Now})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, edge := range topology.Of(v, "eu").From(from, snapshot.Uses) {
			words := edge.To.Name
			for _, by := range cmp.Or(edge.Fault, &snapshot.Fault{}).By {
				words += " by " + by.Name
			}
			got = append(got, words)
		}
		if slices.Sort(got); strings.Join(got, ", ") != want || v.Outcome(nil) != nil {
			t.Errorf("%s leaves %q (%v)", policy, got, v.Outcome(nil))
		}
	}
}
