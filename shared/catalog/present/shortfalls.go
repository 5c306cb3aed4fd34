package present

import (
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

const maxShortfalls = 10

// FitCoverage names fewer shortfalls until the coverage fits. The totals stay.
func FitCoverage(c *query.Coverage, bytes int) {
	for most := maxShortfalls; most >= 0 && len(c.Missing)+len(c.Stale)+len(c.Gaps) > 0; most-- {
		for _, shortfalls := range []*[]query.Shortfall{&c.Missing, &c.Stale, &c.Gaps} {
			*shortfalls = (*shortfalls)[:min(most, len(*shortfalls))]
		}
		if len(query.Marshal(c)) <= bytes {
			return
		}
	}
}

// FoldKinds names the kinds of some gaps, with groups and counts in the place of many custom kinds.
func FoldKinds(gaps []snapshot.Gap) (names []string) {
	var custom []string
	counts, total := map[string]int{}, 0
	for _, gap := range gaps {
		if _, group, isCustom := strings.Cut(gap.Kind, "."); isCustom {
			custom, counts[group], total = append(custom, gap.Kind), counts[group]+max(gap.Count, 1), total+max(gap.Count, 1)
		} else {
			names = append(names, gap.Kind)
		}
	}
	if total == len(custom) && total <= MaxNamed {
		return append(names, custom...)
	}
	otherGroups := 0
	for _, group := range First(slices.Sorted(maps.Keys(counts)), MaxNamed, &otherGroups) {
		names, total = append(names, Plural(counts[group], "kind")+" of "+group), total-counts[group]
	}
	if otherGroups > 0 {
		names = append(names, Plural(total, "kind")+" of "+Plural(otherGroups, "other group"))
	}
	return names
}
