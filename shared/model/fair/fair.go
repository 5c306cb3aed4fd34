// Package fair shares a cap, so that one noisy workload cannot crowd out the quiet ones.
package fair

import "slices"

// Take keeps at most limit items, in their order. Each group keeps its first before any keeps its second, and so on.
func Take[T any, G comparable](items []T, limit int, groupOf func(T) G) []T {
	if len(items) <= limit {
		return items
	}
	ranks, counts := make([]int, len(items)), map[G]int{}
	for i, item := range items {
		group := groupOf(item)
		ranks[i] = counts[group]
		counts[group]++
	}
	sorted := slices.Sorted(slices.Values(ranks))
	// All items of a lower rank fit, and spare of this one.
	rank := sorted[limit]
	spare := limit - slices.Index(sorted, rank)
	kept := make([]T, 0, limit)
	for i, item := range items {
		if ranks[i] == rank {
			spare--
		}
		if ranks[i] < rank || ranks[i] == rank && spare >= 0 {
			kept = append(kept, item)
		}
	}
	return kept
}
