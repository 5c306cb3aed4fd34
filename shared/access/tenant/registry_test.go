package tenant

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

func noCatalog(context.Context, string) error { return nil }

func withProvider(audience string) Settings {
	return Settings{Provider: &Provider{Issuer: "https://idp.example.com", Audience: audience}}
}

func TestNames(t *testing.T) {
	ctx, registry := t.Context(), NewRegistry(store.Shared(memory.New()))
	longest := strings.Repeat("z", 63)
	must(registry.Create(ctx, longest, time.Now()))
	must(registry.Create(ctx, "acme", time.Now()))
	for _, name := range []string{"acme", "default", "", "Acme", "a/b", "a#b", "-a", longest + "z"} {
		if _, err := registry.Create(ctx, name, time.Now()); err == nil {
			t.Errorf("%q was created", name)
		}
	}
	if listed := must(registry.List(ctx)); len(listed) != 3 || listed[0].Name != "acme" || listed[1].ID != DefaultID {
		t.Errorf("listed %+v", listed)
	}
	if registry.Delete(ctx, must(registry.Find(ctx, DefaultName)), noCatalog) == nil {
		t.Error("the default tenant was deleted")
	}
}

func TestAProviderHasOneOwner(t *testing.T) {
	ctx, registry := t.Context(), NewRegistry(store.Shared(memory.New()))
	stale := must(registry.Create(ctx, "a", time.Now()))
	must(registry.Create(ctx, "b", time.Now()))
	if err := registry.ClaimForDeployment(ctx, *withProvider("deployment").Provider); err != nil {
		t.Fatal(err)
	}
	for i, step := range []struct {
		name, audience string
		want           error
	}{
		{"a", "one", nil}, {"a", "one", nil}, {"b", "one", ErrProviderTaken}, {"b", "deployment", ErrProviderTaken},
		{"a", "two", nil}, {"b", "one", nil},
	} {
		if _, err := registry.Apply(ctx, must(registry.Find(ctx, step.name)), withProvider(step.audience)); !errors.Is(err, step.want) {
			t.Errorf("step %d: got %v, want %v", i, err, step.want)
		}
	}
	if err := registry.ClaimForDeployment(ctx, Provider{Issuer: "https://idp.example.com/", Audience: "two"}); !errors.Is(err, ErrProviderTaken) {
		t.Errorf("the deployment took a tenant's provider: %v", err)
	}
	if _, err := registry.Apply(ctx, stale, Settings{}); !errors.Is(err, store.ErrConflict) {
		t.Errorf("a stale revision overwrote a newer one: %v", err)
	}
}

func TestDeletionCutAtAnyRequestCanBeRunAgain(t *testing.T) {
	ctx := t.Context()
	for cut, finished := 1, false; !finished; cut++ {
		meter := storetest.NewMeter(memory.New())
		open := store.Shared(meter)
		registry := NewRegistry(open)
		doomed := must(registry.Apply(ctx, must(registry.Create(ctx, "acme", time.Now())), withProvider("acme")))
		neighbour := must(registry.Create(ctx, "acme-2", time.Now()))
		for _, id := range []string{doomed.ID, neighbour.ID} {
			s := must(open(ctx, id))
			for _, class := range store.Classes {
				must(0, s.Put(ctx, store.Item{Key: s.Key(class, "item")}))
			}
		}

		calls := 0
		meter.FailBefore(func(storetest.Call) error {
			if calls++; calls == cut {
				return store.ErrUnavailable
			}
			return nil
		})
		if finished = registry.Delete(ctx, doomed, noCatalog) == nil; !finished {
			left := must(registry.Find(ctx, "acme"))
			if left.Deleting != (cut > 1) {
				t.Fatalf("cut %d: a half-deleted tenant is still open", cut)
			}
			must(0, registry.Delete(ctx, left, noCatalog))
		}
		calls = cut

		for id, kept := range map[string]bool{doomed.ID: false, neighbour.ID: true} {
			s := must(open(ctx, id))
			for _, class := range store.Classes {
				if items := must(s.Query(ctx, store.Range{Partition: s.Partition(class, "")})); len(items) > 0 != kept {
					t.Fatalf("cut %d: %s has %d items of %s", cut, id, len(items), class)
				}
			}
		}
		if again := must(registry.Apply(ctx, must(registry.Create(ctx, "acme", time.Now())), withProvider("acme"))); again.ID == doomed.ID {
			t.Fatal("an id was used again")
		}
	}
}
