package view

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// The older rows of a history table are in segments, which are read newest first.
const (
	// defaultOlderRows is how many of them a view reads of each source, unless it is given a time.
	defaultOlderRows = 5000
	// MaxOlderRows bounds the memory of one call. It is about a week of twenty busy clusters.
	MaxOlderRows = 2_000_000
)

// AllHistory is the time to give Since for all that is kept.
var AllHistory = time.Unix(0, 0)

// Since is the view whose history tables hold every row from a time on, up to MaxOlderRows, and maybe earlier ones.
// It bears only on the frames that are asked of it directly, so that nothing cached depends on it.
func (v *View) Since(since time.Time) *View {
	if since.Equal(v.since) {
		return v
	}
	within := *v
	within.since = since
	return &within
}

// parts lists where a stored root's rows lie, as spans with no rows yet, and the source to read for each.
func (v *View) parts(root *Root, among clusterSet) (spans []span, sources []*ledger.Source) {
	for _, i := range v.reporters(among, root.table) {
		if source := v.fleet.Sources[i]; source.Count(root.table) > 0 {
			spans, sources = append(spans, span{source: i}), append(sources, source)
		}
	}
	older, _ := v.segments(root, among)
	for _, s := range older {
		spans, sources = append(spans, s), append(sources, v.sourceOf(s))
	}
	return spans, sources
}

func (v *View) sourceOf(s span) *ledger.Source {
	if s.segment.Rows > 0 {
		return v.fleet.Segment(v.fleet.Sources[s.source], s.segment)
	}
	return v.fleet.Sources[s.source]
}

// segments gives those that the view reads, and those that MaxOlderRows leaves unread, each newest first.
func (v *View) segments(root *Root, among clusterSet) (read, unread []span) {
	if !root.table.IsHistory() || v.err != nil {
		return nil, nil
	}
	var positions []int
	var sources []*ledger.Source
	for _, i := range v.reporters(among, root.table) {
		if source := v.fleet.Sources[i]; source.HasSegments(root.table, v.since) {
			positions, sources = append(positions, i), append(sources, source)
		}
	}
	listed, err := v.fleet.Segments(v.ctx, sources, root.table, v.since)
	v.Fail(err)
	for i, segments := range listed {
		rows := 0
		for _, segment := range segments {
			if v.since.IsZero() && rows >= defaultOlderRows {
				break
			}
			read, rows = append(read, span{source: positions[i], segment: segment}), rows+segment.Rows
		}
	}
	slices.SortStableFunc(read, func(a, b span) int { return cmp.Compare(b.segment.Newest, a.segment.Newest) })
	rows := 0
	for i, s := range read {
		if rows += s.segment.Rows; rows > MaxOlderRows {
			return read[:i], read[i:]
		}
	}
	return read, nil
}

// historyKey tells the cached frames of a history table apart. For one fleet, the count says which segments they are.
func (v *View) historyKey(root *Root) string {
	read, _ := v.segments(root, v.only)
	if len(read) == 0 {
		return ""
	}
	return fmt.Sprint(" with ", len(read), v.since.IsZero())
}

// historyName keeps the frames that reach back about as far under one name, as time passes and segments come and go.
func (v *View) historyName(root *Root) string {
	if !root.table.IsHistory() || v.since.IsZero() {
		return ""
	}
	return fmt.Sprint(" within 2^", bits.Len(uint(max(0, v.Now.Sub(v.since).Hours()))), " hours")
}

// frameFor is the frame that a query runs on. Of a history table it reads only as far back as the query asks,
// and gives a gap for each cluster of which that is too much.
func (v *View) frameFor(root *Root, where query.Where, clock time.Time) (Frame, []query.Shortfall) {
	if !root.table.IsHistory() {
		return v.Frame(root.Name), nil
	}
	within := v.Since(cmp.Or(engine.Earliest(where, "time", clock), AllHistory))
	if _, unread := within.segments(root, v.only); len(unread) == 0 {
		return within.Frame(root.Name), nil
	}
	var clusters []string
	for _, term := range where.Terms {
		if term.Field == "cluster" && (term.Op == query.Eq || term.Op == query.In) {
			clusters = term.Values
		}
	}
	_, unread := within.segments(root, v.among(clusters))
	var gaps []query.Shortfall
	for _, cluster := range v.Clusters(root.Name) {
		if i := slices.IndexFunc(unread, func(s span) bool { return v.fleet.Sources[s.source].Source == cluster.Source }); i >= 0 {
			until := time.Unix(unread[i].segment.Newest, 0).UTC().Format(time.RFC3339)
			gaps = append(gaps, query.Shortfall{Cluster: cluster.Name, Cause: "rows up to " + until + " are too many to read at once: name fewer clusters"})
		}
	}
	return within.Select(root.Name, clusters, nil), gaps
}
