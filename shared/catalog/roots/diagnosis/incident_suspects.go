package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/analysis/incident"
	"github.com/rollcall/rollcall/shared/analysis/problem"
	"github.com/rollcall/rollcall/shared/catalog/roots/topology"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const (
	// followsWithin is how soon after its cause a victim must fail for the two to be looked at together.
	followsWithin = 30 * time.Minute
	// maxWalks is how many spans, the newest, are followed through the graph to be folded. The others fold by their reasons alone.
	maxWalks = 500
	// lookBack is how long before an incident its changes are read.
	lookBack = 24 * time.Hour
)

func spansIn(all []*sighted, cluster string) (spans []snapshot.Span) {
	for _, s := range all {
		if s.cluster == cluster {
			spans = append(spans, s.Span)
		}
	}
	return spans
}

// findPastSuspects gives a likely cause to the spans that are over and began near another, so that victims fold under it.
func findPastSuspects(v *view.View, spans []*sighted, folded []incident.Span) {
	byCluster := map[string][]int{}
	for i, s := range spans {
		if s.cluster != "" && s.Table != snapshot.HelmReleaseTable {
			byCluster[s.cluster] = append(byCluster[s.cluster], i)
		}
	}
	newestFirst := func(a, b int) int {
		return cmp.Or(spans[b].Started.Compare(spans[a].Started), cmp.Compare(spans[a].cluster, spans[b].cluster), cmp.Compare(spans[a].Record, spans[b].Record))
	}
	var accompanied []int
	for _, order := range byCluster {
		slices.SortFunc(order, newestFirst)
		for at, i := range order {
			near := func(other int) bool {
				return other >= 0 && other < len(order) && spans[order[other]].Started.Sub(spans[i].Started).Abs() <= followsWithin
			}
			if !spans[i].Ended.IsZero() && (near(at-1) || near(at+1)) {
				accompanied = append(accompanied, i)
			}
		}
	}
	slices.SortFunc(accompanied, newestFirst)
	clear(byCluster)
	for _, i := range accompanied[:min(len(accompanied), maxWalks)] {
		byCluster[spans[i].cluster] = append(byCluster[spans[i].cluster], i)
	}
	for name, chosen := range byCluster {
		open := sync.OnceValues(func() (*topology.Cluster, []snapshot.Span) {
			alone := v.InClusters([]string{name})
			topology.Preload(alone, nil)
			return topology.Of(alone, name), spansIn(spans, name)
		})
		for _, i := range chosen {
			s, sighting := spans[i], folded[i].Sighting()
			walked := view.ClusterMemo(v, name, fmt.Sprint("suspect of ", s.Table, " ", s.Key()), func() (walked problem.Sighting, bytes int64) {
				cluster, others := open()
				walked.Ref = cluster.RefOf(s.Span)
				if suspects := cluster.SuspectsThen(s.Span, others); graph.HasLikely(suspects) {
					walked.Suspect = &problem.Suspect{Suspect: suspects[0]}
				}
				return walked, sightingBytes
			})
			sighting.Ref, sighting.Suspect = walked.Ref, walked.Suspect
		}
	}
}

// firstSuspects are worked out only for the incidents that are shown, and with the caller's own rights.
func firstSuspects(f view.Frame) func(uint32) column.Cell {
	rows, v := view.Items[incidentRow](f), f.View.AsCaller()
	return func(row uint32) column.Cell {
		return view.Memo(v, "suspect of incident "+rows[row].ID+" "+rows[row].status(), func() column.Cell {
			if suspects := suspectsOf(v, rows[row].Incident); len(suspects) > 0 {
				return column.Text(string(query.Marshal(suspects[0])))
			}
			return column.Null
		})
	}
}

func suspectsOf(v *view.View, found *incident.Incident) []graph.Suspect {
	if found.Ended.IsZero() {
		if found.Focus.Ref == (snapshot.Ref{}) {
			return nil
		}
		return topology.Of(v, found.Focus.Cluster).Suspects(found.Focus.Ref)
	}
	// The focus has no span if it was only a suspect, and then the first that it affected leads to it.
	for _, s := range []problem.Sighting{found.Focus, found.Affected[0].Sighting} {
		spans := spansIn(spansOf(v), s.Cluster)
		at := slices.IndexFunc(spans, func(span snapshot.Span) bool {
			return span.Ref.Kind == s.Kind && span.Ref.Name == s.Name && span.Namespace == s.Namespace &&
				!span.Started.After(found.Ended) && span.Ended.After(found.Started)
		})
		if at >= 0 && s.Cluster != "" {
			return topology.Of(v.Since(found.Started.Add(-lookBack).Truncate(lookBack)), s.Cluster).SuspectsThen(spans[at], spans)
		}
	}
	return nil
}
