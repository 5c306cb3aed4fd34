package storetest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
)

func TestMeterKeepsTheContract(t *testing.T) {
	Run(t, func(_ *testing.T, now func() time.Time) store.Table { return NewMeter(memory.NewWithClock(now)) })
}

func TestMeterBillsAsDynamoDB(t *testing.T) {
	meter := NewMeter(memory.New())
	tr := &trial{T: t, ctx: t.Context(), table: meter}
	costs := func(requests, readUnits, writeUnits int) {
		t.Helper()
		if got := meter.Reset(); got.Requests != requests || got.ReadUnits != readUnits || got.WriteUnits != writeUnits {
			t.Fatalf("got %+v, want %d requests, %d read units, %d write units", got, requests, readUnits, writeUnits)
		}
	}
	items := make([]store.Item, 101)
	for i := range items {
		items[i] = store.Item{Key: key(fmt.Sprintf("%03d", i)), Value: make([]byte, 4500)}
	}
	tr.put(items...)
	costs(5, 0, 101*5)
	tr.gets(keysOf(items...), items...)
	costs(2, 101*2, 0)
	tr.queries(store.Range{Limit: 10}, items[:10]...)
	costs(1, 12, 0)
	tr.put(item("000", 1))
	costs(1, 0, 5)
	tr.is(meter.Delete(tr.ctx, key("000"), key("001")), nil)
	costs(1, 0, 1+5)
}

func TestMeterFaults(t *testing.T) {
	meter := NewMeter(memory.New())
	tr := &trial{T: t, ctx: t.Context(), table: meter}
	failWrites := func(call Call) error {
		if call.Writes() {
			return errors.New("cut")
		}
		return nil
	}
	meter.FailBefore(failWrites)
	tr.is(meter.Put(tr.ctx, item("refused", 1)), store.ErrUnavailable)
	meter.FailBefore(nil)
	meter.FailAfter(failWrites)
	tr.is(meter.Put(tr.ctx, item("unacknowledged", 1)), store.ErrUnavailable)
	tr.queries(store.Range{}, item("unacknowledged", 1))
}
