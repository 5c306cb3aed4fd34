package present

import (
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

const (
	maxShortfalls = 10
	// MaxCauseBytes is how much of a cause is shown.
	MaxCauseBytes = 160
)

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

// foldKinds names the kinds of some gaps, with groups and counts in the place of many custom kinds.
func foldKinds(gaps []snapshot.Gap) (names []string) {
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

// FoldGaps folds a cluster's gaps in these kinds by their cause.
func FoldGaps(cluster string, all []snapshot.Gap, kinds []string) []query.Shortfall {
	var gaps []query.Shortfall
	var members [][]snapshot.Gap
	for _, gap := range all {
		if kinds != nil && gap.Kind != "" && !slices.Contains(kinds, gap.Kind) {
			continue
		}
		cause := redact.Text(gap.Cause, MaxCauseBytes)
		i := slices.IndexFunc(gaps, func(s query.Shortfall) bool {
			return s.Namespace == gap.Namespace && s.Cause == cause && (s.Kinds == nil) == (gap.Kind == "")
		})
		if i < 0 {
			i, gaps = len(gaps), append(gaps, query.Shortfall{Cluster: cluster, Namespace: gap.Namespace, Cause: cause})
			members = append(members, nil)
		}
		if gap.Kind != "" {
			gaps[i].Kinds, members[i] = append(gaps[i].Kinds, gap.Kind), append(members[i], gap)
		}
	}
	for i := range gaps {
		gaps[i].Kinds = foldKinds(members[i])
	}
	return gaps
}

// Unsent is the gap of a source that is too old for a table that a root is made from.
func Unsent(name string, about *snapshot.About, needed []snapshot.Table) []query.Shortfall {
	var tables []string
	for _, table := range needed {
		if !about.Sends(table) && !slices.Contains(about.UnknownTables, table) {
			tables = append(tables, string(table)+"s")
		}
	}
	if tables == nil {
		return nil
	}
	return []query.Shortfall{{Cluster: name, Cause: "its collector is too old to send " + strings.Join(tables, " and ") + ": upgrade it"}}
}
