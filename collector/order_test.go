package collector

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestByKeySortsAndKeepsTheFirstOfEachKey(t *testing.T) {
	for count := range 60 {
		var records []snapshot.Connected
		for i := range count {
			records = append(records, snapshot.Connected{Name: strconv.Itoa(rand.N(count)), Summary: strconv.Itoa(i)})
		}
		compare := func(a, b snapshot.Connected) int { return cmp.Compare(a.Key(), b.Key()) }
		want := slices.CompactFunc(slices.SortedStableFunc(slices.Values(records), compare), func(a, b snapshot.Connected) bool { return compare(a, b) == 0 })
		if got := byKey(records); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
