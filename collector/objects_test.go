package collector_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func widgetKind(kind string) *kinds.Kind {
	return kinds.Generic(snapshot.GroupKind{Group: "example.com", Kind: kind}, strings.ToLower(kind)+"s", "v1", false)
}

func widget(name, ready string) []byte {
	return fmt.Appendf(nil, `{"metadata":{"namespace":"shop","name":%q},"status":{"conditions":[{"type":"Ready","status":%q}]}}`, name, ready)
}

func TestPastTheCapFailingObjectsAreKeptAndTheKindIsAGap(t *testing.T) {
	inv, kind := collector.NewInventory(collector.Options{Cluster: "c"}), widgetKind("Widget")
	list := func(healthy int) *snapshot.Snapshot {
		listing := inv.Replace(kind, "")
		for i := range healthy + 1 {
			raw := widget(fmt.Sprint("a", i), "True")
			if i == 0 {
				raw = widget("z", "False")
			}
			if err := listing.Put(raw); err != nil {
				t.Fatal(err)
			}
		}
		listing.Commit()
		return inv.Snapshot(time.Now())
	}
	for _, healthy := range []int{collector.MaxPerKind, collector.MaxPerKind * 4 / 3} {
		snap := list(healthy)
		last := snap.Objects[len(snap.Objects)-1]
		equal(t, []any{len(snap.Objects), last.Name, last.Status, len(snap.About.Gaps)}, []any{collector.MaxPerKind, "z", snapshot.Degraded, 1})
		equal(t, snap.About.Gaps[0].Covers(kind.GroupKind, "shop"), true)
	}
	snap := list(collector.MaxPerKind - 1)
	equal(t, []int{len(snap.Objects), len(snap.About.Gaps)}, []int{collector.MaxPerKind, 0})
}

func TestAGroupOfWhichNothingWasReadIsOneGap(t *testing.T) {
	inv := collector.NewInventory(collector.Options{Cluster: "c"})
	inv.SetGap(widgetKind("Widget"), "", "forbidden")
	inv.SetGap(widgetKind("Gadget"), "", "forbidden")
	gaps := inv.Snapshot(time.Now()).About.Gaps
	equal(t, gaps, []snapshot.Gap{{Kind: "*.example.com", Count: 2, Cause: "forbidden"}})
	equal(t, []bool{gaps[0].Covers(widgetKind("Widget").GroupKind, "shop"), gaps[0].Covers(kinds.Service, "shop")}, []bool{true, false})

	inv.MarkRead(widgetKind("Sprocket"))
	equal(t, inv.Snapshot(time.Now()).About.Gaps, []snapshot.Gap{{Kind: "Gadget.example.com", Cause: "forbidden"}, {Kind: "Widget.example.com", Cause: "forbidden"}})
}

func TestSecretsInAnUnknownKindsSpecDoNotLeave(t *testing.T) {
	planted := []string{"plum-otter-4411", "fig-heron-9022", "kiwi-stoat-7350", "pear-finch-1864"}
	quoted := "cannot use " + strings.Join(planted, " or ")
	inv := collector.NewInventory(collector.Options{Cluster: "c"})
	for kind, raw := range map[*kinds.Kind]string{
		widgetKind("Widget"): fmt.Sprintf(`{"metadata":{"namespace":"shop","name":"a"},
			"spec":{"password":%q,"auth":{"credentials":{"main":%q}},"env":[{"name":"API_TOKEN","value":%q}],"dsn":"postgres://app:%s@db/shop"},
			"status":{"conditions":[{"type":"Ready","status":"False","message":%q}]}}`, planted[0], planted[1], planted[2], planted[3], quoted),
		kinds.Of(kinds.Event): fmt.Sprintf(`{"metadata":{"namespace":"shop","name":"e"},"involvedObject":{"kind":"Widget","name":"a"},"message":%q}`, quoted),
	} {
		if err := inv.Put(kind, []byte(raw)); err != nil {
			t.Fatal(err)
		}
	}
	snap := inv.Snapshot(time.Now())
	sent, err := json.Marshal(snap)
	if err != nil || !strings.Contains(snap.Objects[0].Message, "cannot use") || !strings.Contains(snap.Events[0].Message, "cannot use") {
		t.Fatalf("the messages are gone: %s, %v", sent, err)
	}
	for _, secret := range planted {
		if strings.Contains(string(sent), secret) {
			t.Errorf("%s is in %s", secret, sent)
		}
	}
}

func TestALimitedCollectorSaysNothingOfOtherNamespaces(t *testing.T) {
	volume := func(name, namespace string) string {
		return sample.Object("PersistentVolume", name, "spec: {storageClassName: fast, claimRef: {namespace: "+namespace+", name: data}}")
	}
	snap := sample.Snapshot(t, collector.Options{Namespaces: []string{"shop"}}, volume("ours", "shop"), volume("hidden-volume", "hidden"),
		sample.Object("ClusterRoleBinding", "b", "subjects: [{kind: ServiceAccount, namespace: hidden, name: a}, {kind: ServiceAccount, namespace: shop, name: a}]"))
	sent, err := json.Marshal(snap)
	equal(t, []any{err, strings.Contains(string(sent), "hidden"), len(snap.Objects), len(snap.Edges)}, []any{nil, false, 2, 2})
}
