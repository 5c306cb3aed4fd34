package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const (
	maxValueHints   = 3
	maxNamedInHints = 5
	// smallDomain is how many values a hint lists when none is near the one that was asked for.
	smallDomain = 8
)

// howToSetEnvironment is the likeliest cure when an environment matches nothing, since clusters have none by default.
const howToSetEnvironment = "a cluster gets its environment from --environment CLUSTER=ENV, or its chart's value environment"

// explain says what a condition left out for a reason that the caller may not expect.
func (r *run) explain(b *bound, matched, undecided []uint32) {
	tests := b.tests()
	for _, test := range tests {
		r.hintUnusedValues(test)
	}
	explained := len(r.hints) > 0
	counted := map[string]bool{}
	for _, test := range tests {
		if test.ofNull == unknown && !counted[test.Field] {
			counted[test.Field] = true
			r.hintUnknown(test.facet, undecided)
		}
	}
	if len(matched) == 0 && !explained && len(b.all) > 0 && r.table.Len() > 0 {
		r.hintNoMatch(b.all)
	}
}

func (r *run) hintUnusedValues(t test) {
	if !t.isEquality() || !t.facet.Type.isText() || t.facet.Type == Version || t.facet.Untrusted {
		return
	}
	if t.pinsOneValue() && slices.Contains(t.truths, yes) {
		return
	}
	domain := distinctItems(r.table.of(t.facet))
	if len(domain) == 0 && t.facet.label != "" {
		r.hintUnusedLabel(t.facet)
		return
	}
	for _, value := range t.Values {
		sameEnum := func(known string) bool { return t.facet.Type == Enum && strings.EqualFold(known, value) }
		if _, used := slices.BinarySearch(domain, value); used || t.facet.Type == Enum && slices.ContainsFunc(domain, sameEnum) {
			continue
		}
		if len(r.hints) == maxValueHints {
			return
		}
		hint := query.Hint{Code: "unknown_value", Field: t.Field, Value: query.Clip(value)}
		inUse := r.withKnownValues(t.facet, domain)
		switch {
		case slices.ContainsFunc(t.facet.Values, sameEnum), slices.Contains(inUse, value):
			hint.Message = "a valid value, which no row has now"
		case len(inUse) == 0:
			hint.Message = "no row has a value for this facet"
		default:
			hint.DidYouMean = query.Nearest(value, slices.Concat(inUse, t.facet.Values))
			if hint.DidYouMean == nil && len(inUse) <= smallDomain {
				hint.Message = query.Clip("in use: " + query.Join(inUse))
			}
		}
		if t.Field == environmentFacet && hint.DidYouMean == nil && !slices.Contains(inUse, value) {
			hint.Message = strings.TrimPrefix(hint.Message+"; "+howToSetEnvironment, "; ")
		}
		r.hints = append(r.hints, hint)
	}
}

// withKnownValues keeps a hint from sending the caller to another cluster when the one asked for has nothing to show.
func (r *run) withKnownValues(facet *Facet, domain []string) []string {
	if r.Known == nil {
		return domain
	}
	values := slices.Concat(domain, r.Known(facet.Name))
	slices.Sort(values)
	return slices.Compact(values)
}

func (r *run) hintUnusedLabel(facet *Facet) {
	keys := map[string]bool{}
	for _, pair := range distinctItems(r.table.Column(facet.labelsIn)) {
		key, _, _ := strings.Cut(pair, "=")
		keys[key] = true
	}
	hint := query.Hint{Code: "unknown_label", Field: query.Clip(facet.Name), Message: "no row has this label"}
	for _, key := range query.Nearest(facet.label, slices.Collect(maps.Keys(keys))) {
		hint.DidYouMean = append(hint.DidYouMean, strings.TrimSuffix(facet.Name, facet.label)+key)
	}
	r.hints = append(r.hints, hint)
}

// hintUnknown counts the rows that lack a facet, and names their clusters.
func (r *run) hintUnknown(facet *Facet, rows []uint32) {
	if len(rows) > 0 {
		r.hintUnknownIn(r.table.of(facet), facet, rows)
	}
}

func (r *run) hintUnknownIn(values *column.Column, facet *Facet, rows []uint32) {
	var clusters *column.Column
	if r.schema.CountsIDs && facet.Shared {
		rows = r.distinctByID(rows)
	} else if r.schema.Find(clusterFacet) != nil {
		clusters = r.table.Column(clusterFacet)
	}
	count, seen, codes := 0, map[uint32]bool{}, values.Codes
	for _, row := range rows {
		if codes[row] != 0 {
			continue
		}
		if count++; clusters != nil && clusters.Codes[row] != 0 {
			seen[clusters.Codes[row]] = true
		}
	}
	if count == 0 {
		return
	}
	hint := query.Hint{Code: "unknown_left_out", Field: facet.Name, Count: count, Message: "left out because their " + facet.Name + " is not known"}
	for code := range seen {
		hint.Clusters = slices.AppendSeq(hint.Clusters, clusters.Dict[code].Items())
	}
	slices.Sort(hint.Clusters)
	hint.Clusters = slices.Compact(hint.Clusters)
	if len(hint.Clusters) > maxNamedInHints {
		hint.Message += fmt.Sprintf(", in %d clusters", len(hint.Clusters))
		hint.Clusters = hint.Clusters[:maxNamedInHints]
	}
	r.hints = append(r.hints, hint)
}

func (r *run) hintNoMatch(tests []test) {
	var counts []string
	for _, test := range tests[:min(len(tests), smallDomain)] {
		count := 0
		for _, code := range test.codes {
			if test.truths[code] == yes {
				count++
			}
		}
		counts = append(counts, fmt.Sprintf("%s %d", query.Clip(test.Field), count))
	}
	r.hints = append(r.hints, query.Hint{
		Code:    "no_match",
		Message: fmt.Sprintf("none of %d meets every term; each alone matches: %s", r.table.Len(), strings.Join(counts, ", ")),
	})
}

// distinctItems is a column's sorted domain, with lists taken apart.
func distinctItems(values *column.Column) []string {
	var items []string
	for _, cell := range values.Dict {
		items = slices.AppendSeq(items, cell.Items())
	}
	slices.Sort(items)
	return slices.Compact(items)
}
