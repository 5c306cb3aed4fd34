package collector

import (
	"cmp"
	"slices"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// sorted returns the objects of one type by namespace and name. Every walk over objects goes
// through it, so that the same objects give the same snapshot.
func sorted[T object.Object](objects map[name]object.Object) []T {
	list := make([]T, 0, len(objects))
	for _, obj := range objects {
		if typed, ok := obj.(T); ok {
			list = append(list, typed)
		}
	}
	slices.SortFunc(list, func(a, b T) int {
		x, y := a.Metadata(), b.Metadata()
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name))
	})
	return list
}

// byKey sorts records in place, and keeps the first of those that share a key.
func byKey[T snapshot.Record](records []T) []T {
	if len(records) == 0 {
		return nil
	}
	keys, order := make([]string, len(records)), make([]int, len(records))
	for i := range records {
		keys[i], order[i] = records[i].Key(), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	// Records are large, so each cycle of the permutation is followed once.
	for start := range order {
		at := start
		for from := order[at]; from != start; from = order[at] {
			records[at], records[from] = records[from], records[at]
			order[at], at = at, from
		}
		order[at] = at
	}
	slices.Sort(keys)
	kept := records[:1]
	for i := 1; i < len(records); i++ {
		if keys[i] != keys[i-1] {
			kept = append(kept, records[i])
		}
	}
	return slices.Clip(kept)
}

// set sorts values and drops repeats and the empty string.
func set(values []string) []string {
	slices.Sort(values)
	if values = slices.Compact(values); len(values) > 0 && values[0] == "" {
		values = values[1:]
	}
	if len(values) == 0 {
		return nil
	}
	return values
}

func atMost[T any](limit int, values []T) []T { return values[:min(limit, len(values))] }

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// known gives a fact that holds, and one that does not only if it is certain.
func known(fact, certain bool) *bool {
	if !fact && !certain {
		return nil
	}
	return &fact
}
