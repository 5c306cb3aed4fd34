package ownership

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

type set = labels.Set

func workload(namespace, service string, own set) Workload {
	return Workload{Service: service, Namespace: namespace, Labels: own, NamespaceLabels: set{}, Annotations: set{}, NamespaceAnnotations: set{}, Instances: 1}
}

func described(ref string, e snapshot.Entity) *Descriptor {
	parsed, _ := backstage.ParseRef(ref, backstage.Component, backstage.DefaultNamespace)
	e.Ref = parsed.String()
	return &Descriptor{Entity: e, Source: "shop"}
}

func ownedBy(team string) snapshot.Fact {
	return snapshot.Fact{Value: "group:default/" + team, From: "spec.owner"}
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func problems(e *Entity) string {
	var reasons []string
	for _, problem := range e.Problems {
		reasons = append(reasons, problem.Reason)
	}
	return strings.Join(reasons, "; ")
}

func TestJoins(t *testing.T) {
	descriptors := []*Descriptor{
		described("by-id", snapshot.Entity{Annotations: set{backstage.KubernetesIDKey: "id"}}),
		described("by-selector", snapshot.Entity{Annotations: set{backstage.KubernetesSelectorKey: "app=pay,track!=canary"}}),
		described("by-set", snapshot.Entity{Annotations: set{backstage.KubernetesSelectorKey: "role in (a, b)"}}),
		described("both", snapshot.Entity{Annotations: set{backstage.KubernetesIDKey: "both", backstage.KubernetesSelectorKey: "role=c"}}),
		described("by-key", snapshot.Entity{Annotations: set{backstage.ServiceKey: "legacy"}}),
		described("cart", snapshot.Entity{}),
		described("outlet/cart", snapshot.Entity{}),
		described("redis", snapshot.Entity{Annotations: set{backstage.KubernetesNamespaceKey: "shop"}}),
		described("system:all", snapshot.Entity{Annotations: set{backstage.KubernetesSelectorKey: "app=pay"}}),
		described("group:search", snapshot.Entity{}),
	}
	for want, w := range map[string]Workload{
		"by-id kubernetes-id":        workload("shop", "cart", set{backstage.KubernetesIDKey: "id", "app": "pay"}),
		"by-selector label-selector": workload("shop", "cart", set{"app": "pay"}),
		"by-set label-selector":      workload("shop", "x", set{"role": "b"}),
		"both label-selector":        workload("shop", "x", set{"role": "c"}),
		"x service key":              workload("shop", "x", set{backstage.KubernetesIDKey: "both"}),
		"by-key service key":         workload("shop", "legacy", nil),
		"cart service key":           workload("shop", "cart", set{"app": "pay", "track": "canary"}),
		"outlet/cart service key":    workload("outlet", "cart", nil),
		"redis service key":          workload("shop", "redis", nil),
		"other/redis service key":    workload("other", "redis", nil),
		"search service key":         workload("shop", "search", nil),
	} {
		d := Build(descriptors, []Workload{w}, LabelKeys{})
		same(t, d.Members[0].Entity.ID()+" "+d.Members[0].JoinedBy, want)
		same(t, len(d.Find("all")[0].Workloads) == 1, selectable{w.Labels}.Get("app") == "pay")
	}
}

func TestFactsSayWhereTheyCameFrom(t *testing.T) {
	w := workload("shop", "cart", set{"team": "Shop", "squad": "blue", "tier": "frontend", "app.kubernetes.io/part-of": "store"})
	w.NamespaceLabels, w.Annotations = set{"owner": "platform", "rank": "2"}, set{backstage.RunbookKey: "https://wiki.example/cart"}
	fact := func(value, from string) snapshot.Fact { return snapshot.Fact{Value: value, From: from} }
	want := Facts{
		Owner: fact("group:default/shop", "label team"), Runbook: fact("https://wiki.example/cart", "annotation rollcall/runbook"),
		System: fact("system:default/store", "label app.kubernetes.io/part-of"),
	}
	d := Build(nil, []Workload{w}, LabelKeys{})
	same(t, d.Find("cart")[0].Facts, want)
	same(t, d.Find("team:shop")[0].Owns[0].ID()+" "+d.Find("store")[0].Parts[0].ID(), "cart cart")

	want.Owner, want.Tier = fact("group:default/blue", "label squad"), fact("tier-2", "namespace label rank")
	names := LabelKeys{Owner: "squad", Tier: "rank"}
	same(t, Build(nil, []Workload{w}, names).Members[0].Facts, want)

	want.Owner, want.Tier = fact("group:default/payments", "descriptor spec.owner"), fact("tier-1", "descriptor label rank")
	d = Build([]*Descriptor{described("cart", snapshot.Entity{Owner: ownedBy("payments"), Labels: set{"rank": "1"}})}, []Workload{w}, names)
	same(t, d.Members[0].Facts, want)
	same(t, len(d.Find("blue")), 0)
}

func TestNamesakesKeepTheirOwnOwners(t *testing.T) {
	workloads := []Workload{workload("a", "redis", set{"team": "a"}), workload("b", "redis", set{"team": "b"}), workload("c", "redis", nil)}
	workloads[1].Instances = 3
	d := Build(nil, workloads, LabelKeys{})
	redis := d.Find("redis")[0]
	same(t, []string{redis.Owner.Value, d.Members[0].Owner.Value, d.Members[2].Owner.Value}, []string{"group:default/b", "group:default/a", ""})
	same(t, problems(redis), "its instances disagree on the owner: b (3), a (1)")
}

func TestRelations(t *testing.T) {
	d := Build([]*Descriptor{
		described("web", snapshot.Entity{ConsumesAPIs: []string{"api:default/orders"}, Annotations: set{backstage.KubernetesSelectorKey: "a in"}}),
		described("api:orders", snapshot.Entity{}),
		described("checkout", snapshot.Entity{ProvidesAPIs: []string{"api:default/orders"}, DependsOn: []string{"resource:default/db", "resource:default/ghost"}}),
		described("tax", snapshot.Entity{DependencyOf: []string{"component:default/checkout"}, DependsOn: []string{"component:default/checkout"}}),
	}, []Workload{workload("shop", "db", nil)}, LabelKeys{})
	chain := func(reached []Reached) (ids []string) {
		for _, r := range reached {
			if ids = append(ids, r.ID()); r.Via != nil {
				ids[len(ids)-1] += fmt.Sprintf(" via %s", r.Via.ID())
			}
		}
		return ids
	}
	same(t, chain(d.Find("web")[0].Dependencies()), []string{"api:orders", "checkout via api:orders", "db via api:orders", "tax via api:orders"})
	same(t, chain(d.Find("checkout")[0].Dependents()), []string{"api:orders", "tax", "web via api:orders"})
	same(t, problems(d.Find("checkout")[0]),
		"dependsOn of checkout names resource:ghost, which is not in the catalog; a dependency cycle runs through checkout, tax")
	same(t, d.Find("web")[0].Problems[0].Code, snapshot.InvalidDescriptor)
}

func TestDuplicatesAcrossSourcesAreSettledInAnyOrder(t *testing.T) {
	var descriptors []*Descriptor
	for _, source := range []string{"a-export", "b", "c"} {
		descriptor := described("cart", snapshot.Entity{Owner: ownedBy(source)})
		descriptor.Source, descriptor.Exported = source, source == "a-export"
		descriptors = append(descriptors, descriptor)
	}
	for range 2 {
		cart := Build(descriptors, nil, LabelKeys{}).Find("Component:Default/Cart")[0]
		same(t, cart.Owner.Value, "group:default/b")
		same(t, problems(cart), "cart is described in both b and c; the first is used; owner of cart names group:b, which is not in the catalog")
		slices.Reverse(descriptors)
	}
}
