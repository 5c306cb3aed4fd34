package store_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

func TestAStoreRefusesOtherTenantsKeys(t *testing.T) {
	ctx, meter := t.Context(), storetest.NewMeter(memory.New())
	acme, err := store.Bind(meter, "acme")
	if err != nil {
		t.Fatal(err)
	}
	own, foreign := acme.Key(store.Tokens, "a"), store.Key{Partition: "acme2#tokens#", Sort: "a"}
	_, get := acme.Get(ctx, own, foreign)
	_, query := acme.Query(ctx, store.Range{Partition: foreign.Partition})
	_, add := acme.Add(ctx, foreign, 1, time.Time{})
	for name, err := range map[string]error{
		"Get": get, "Query": query, "Add": add,
		"Put":    acme.Put(ctx, store.Item{Key: own}, store.Item{Key: foreign}),
		"Swap":   acme.Swap(ctx, store.Item{Key: foreign}, 0),
		"Delete": acme.Delete(ctx, own, foreign),
	} {
		if !errors.Is(err, store.ErrForeignKey) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	if calls := meter.Counts().Calls; calls != 0 {
		t.Errorf("%d calls reached the table", calls)
	}
}

func TestANameCannotPassForAnotherClass(t *testing.T) {
	acme, err := store.Bind(memory.New(), "acme")
	if err != nil {
		t.Fatal(err)
	}
	odd := acme.Partition(store.Catalog, "x#tokens#")
	if strings.Count(odd, "#") != 2 || odd == acme.Partition(store.Catalog, "x%23tokens%23") {
		t.Errorf("the partition is %s", odd)
	}
}

func TestATenantIDCannotWidenAKeyPattern(t *testing.T) {
	for _, id := range []string{"", "*", "a?", "a#catalog", "${aws:userid}"} {
		if _, err := store.Bind(memory.New(), id); err == nil {
			t.Errorf("%q was accepted", id)
		}
	}
}
