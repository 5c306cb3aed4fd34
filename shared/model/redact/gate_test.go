package redact

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

var canary = "ghp_" + strings.Repeat("Ab1", 12)

// plant puts the canary into every string below v, and fails on a field that could carry text in another way.
func plant(t *testing.T, v reflect.Value, path string, above ...reflect.Type) {
	typ := v.Type()
	if slices.Contains(above, typ) || typ == reflect.TypeFor[time.Time]() {
		return
	}
	above = append(above, typ)
	if typ == reflect.TypeFor[json.RawMessage]() {
		v.SetBytes(fmt.Appendf(nil, `{%q:[%[1]q]}`, canary))
		return
	}
	if pointer := reflect.PointerTo(typ); typ.Kind() == reflect.Struct &&
		(pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]())) {
		t.Errorf("%s writes its own JSON, which the gate does not see", path)
	}
	switch typ.Kind() {
	case reflect.String:
		v.SetString(canary)
	case reflect.Pointer:
		v.Set(reflect.New(typ.Elem()))
		plant(t, v.Elem(), path, above...)
	case reflect.Interface:
		v.Set(reflect.ValueOf(canary))
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				plant(t, value, path+"."+field.Name, above...)
			} else if field.Anonymous {
				t.Errorf("%s embeds the unexported %s, whose fields JSON writes and the gate cannot set", path, field.Name)
			}
		}
	case reflect.Map:
		key, value := reflect.New(typ.Key()).Elem(), reflect.New(typ.Elem()).Elem()
		plant(t, key, path, above...)
		plant(t, value, path, above...)
		v.Set(reflect.MakeMap(typ))
		v.SetMapIndex(key, value)
	case reflect.Slice:
		if typ.Elem().Kind() == reflect.Uint8 && !slices.Contains(above, reflect.TypeFor[snapshot.Series]()) {
			t.Errorf("%s is bytes, which the gate does not read", path)
		}
		v.Set(reflect.MakeSlice(typ, 1, 1))
		fallthrough
	case reflect.Array:
		plant(t, v.Index(0), path, above...)
	}
}

func marshal(t *testing.T, value any) string {
	t.Helper()
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestNoFieldGoesAroundTheGate(t *testing.T) {
	var snap snapshot.Snapshot
	plant(t, reflect.ValueOf(&snap).Elem(), "Snapshot")
	snap.Source = snapshot.Source{}
	shared := snap.Workloads[0]
	before := marshal(t, shared)

	NewGate(nil).Snapshot(&snap)
	for line := range strings.Lines(marshal(t, snap)) {
		if strings.Contains(line, canary) {
			t.Errorf("went around the gate: %s", line)
		}
	}
	if !strings.Contains(before, canary) || marshal(t, shared) != before {
		t.Error("the gate wrote to a map or slice that the record shares")
	}
}

func TestNamesAndPlacesSurviveTheGate(t *testing.T) {
	const commit = "2fd4e1c67a2d28fced849ee1bb76e7391b93eb12"
	build := func() *snapshot.Snapshot {
		return &snapshot.Snapshot{
			Source: snapshot.Source{Name: canary},
			About: snapshot.About{
				NamespaceEnvironments: map[string]string{"auth": "prod"},
				LogLinks:              []snapshot.LogLink{{Template: `https://logs.test/explore?f={"key":"pod","value":"{pod}"}&token={cluster}`}},
			},
			Workloads: []snapshot.Workload{{
				Place: snapshot.Place{Environment: "Prod4EU", Namespace: "auth"}, Kind: "Deployment", Name: "orders-database-v2",
				Verdict:        snapshot.Verdict{Message: "pod orders-database-v2 is down"},
				Annotations:    map[string]string{"rollcall/runbook": "https://wiki.test/x/1aB3dE5gH7jK9mN1pQ3sT5vW7yZ9"},
				RunningDigests: map[string][]string{"auth:1.2": {"sha256:" + commit + commit[:24]}},
				Template: snapshot.PodTemplate{Containers: []snapshot.Container{{
					Image: "token:" + commit, Readiness: "httpGet /auth:http every 10s",
					Env: []snapshot.Setting{{Name: "ConnectionStrings__Db2Primary", From: "Secret/db-password/password", Digest: commit[:24]}},
				}}},
			}},
			Nodes: []snapshot.Node{{Taints: []string{"dedicated=auth:NoSchedule"}}},
			Objects: []snapshot.Object{{
				Name: "system:controller:token-cleaner:secret:reader",
				Spec: json.RawMessage(`{"tls":[{"secretName":"shop-tls"}],"tolerations":[{"key":"dedicated"}],"secretKey":"password","token":"(hidden)"}`),
			}},
		}
	}
	known := NewKnown(func(name string) bool { return name == "orders-database-v2" })
	known.Add(Fingerprints([]string{"Prod4EU", "orders-database", commit})...)
	snap := build()
	NewGate(known).Snapshot(snap)
	if diff := cmp.Diff(marshal(t, build()), marshal(t, snap)); diff != "" {
		t.Error(diff)
	}
}

func TestTheGateMasksLabelsSpecsAndKnownValues(t *testing.T) {
	known := NewKnown(func(string) bool { return false })
	known.Add(Fingerprints([]string{"hunter2", "Hunt3r2x"})...)
	got := Pass(NewGate(known), snapshot.Object{
		Verdict: snapshot.Verdict{Message: "hunter2"}, ChangedBy: "ci-Hunt3r2x",
		Labels: map[string]string{"auth": "hunter", "app": "web"},
		Spec:   json.RawMessage(`{"selector":{"matchLabels":{"creds":"hunter"}},"a":["b",{"password":"hunter"},"c"],"url":"x://u:hunter@h"}`),
	})
	want := snapshot.Object{
		Verdict: snapshot.Verdict{Message: Mask}, ChangedBy: "ci-" + Mask,
		Labels: map[string]string{"auth": Mask, "app": "web"},
		Spec:   json.RawMessage(`{"selector":{"matchLabels":{"creds":"[redacted]"}},"a":["b",{"password":"[redacted]"},"c"],"url":"x://[redacted]@h"}`),
	}
	if diff := cmp.Diff(marshal(t, want), marshal(t, got)); diff != "" {
		t.Error(diff)
	}
}

func TestKeysStayUniqueAndInStep(t *testing.T) {
	first, second := snapshot.Object{Kind: "Role", Name: canary}, snapshot.Object{Kind: "Role", Name: canary + "x"}
	snap := &snapshot.Snapshot{Objects: []snapshot.Object{first, second}, Edges: []snapshot.Edge{{To: first.Ref()}}}
	NewGate(nil).Snapshot(snap)
	if len(snap.Objects) != 1 || snap.Edges[0].To.Key() != snap.Objects[0].Key() {
		t.Errorf("got %+v and %+v", snap.Objects, snap.Edges)
	}
}

// BenchmarkGate compares the gate with writing the same snapshot as JSON, which every push does.
func BenchmarkGate(b *testing.B) {
	snap, known := &snapshot.Snapshot{}, NewKnown(func(string) bool { return false })
	for i := range 20_000 {
		name, place := fmt.Sprintf("checkout-worker-%d", i), snapshot.Place{Environment: "prod", Namespace: fmt.Sprint("shop-", i%100), Team: "payments"}
		labels := map[string]string{"app.kubernetes.io/name": name, "app.kubernetes.io/managed-by": "Helm"}
		snap.Objects = append(snap.Objects, snapshot.Object{
			Place: place, Kind: "Service", Name: name, Labels: labels, ChangedBy: "helm", Verdict: snapshot.Verdict{Status: snapshot.Healthy},
			Spec: fmt.Appendf(nil, `{"spec":{"type":"ClusterIP","selector":{"app":%q},"ports":[{"name":"http","port":80,"targetPort":8080,"protocol":"TCP"}]}}`, name),
		})
		if i%10 == 0 {
			known.Add(Fingerprints([]string{fmt.Sprint(i, "-hunter2")})...)
			snap.Events = append(snap.Events, snapshot.Event{Place: place, ID: name, Message: `MountVolume.SetUp failed for volume "tls" : secret "` + name + `" not found`})
		}
		if i%20 == 0 {
			w := snapshot.Workload{Place: place, Kind: "Deployment", Name: name, Labels: labels}
			for j := range 30 {
				w.Config = append(w.Config, snapshot.Setting{Name: fmt.Sprintf("ConfigMap/%s/FEATURE_%d", name, j), Digest: Key("k").Digest(name, fmt.Sprint(j))})
			}
			snap.Workloads = append(snap.Workloads, w)
		}
	}
	b.Run("gate", func(b *testing.B) {
		for b.Loop() {
			NewGate(known).Snapshot(snap)
		}
	})
	b.Run("json", func(b *testing.B) {
		for b.Loop() {
			if _, err := json.Marshal(snap); err != nil {
				b.Fatal(err)
			}
		}
	})
}
