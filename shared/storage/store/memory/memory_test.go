package memory

import (
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

func TestContract(t *testing.T) {
	storetest.Run(t, func(_ *testing.T, now func() time.Time) store.Table { return NewWithClock(now) })
}

func TestExpiredItemsAreFreed(t *testing.T) {
	now := time.Now()
	table := NewWithClock(func() time.Time { return now })
	for _, partition := range []string{"first", "second"} {
		if err := table.Put(t.Context(), store.Item{Key: store.Key{Partition: partition, Sort: "a"}, Expires: now.Add(time.Second)}); err != nil {
			t.Fatal(err)
		}
		now = now.Add(sweepEvery)
	}
	if _, held := table.partitions["first"]; held {
		t.Error("the expired item is still held")
	}
}
