// Package cluster declares the roots that mirror what a cluster holds beside its workloads.
package cluster

import (
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

type clusterRow struct {
	view.Source
	hub, aliased               *bool
	gaps                       []query.Shortfall
	workloads, degraded, nodes *int
}

func (c *clusterRow) freshness() string {
	switch {
	case !c.Reported:
		return "missing"
	case c.Stale:
		return "stale"
	}
	return "fresh"
}

func (c *clusterRow) cause() string {
	if c.About.Failure == "" && c.Contested {
		return "another cluster pushes under this name, and is refused: give each a name of its own"
	}
	return redact.Text(c.About.Failure, present.MaxCauseBytes)
}

// Cluster declares the root cluster.
func Cluster() *view.Root {
	known := func(value func(*clusterRow) bool) func(*clusterRow) *bool {
		return func(c *clusterRow) *bool {
			if !c.Reported {
				return nil
			}
			return new(value(c))
		}
	}
	name := func(c *clusterRow) string { return c.Name }
	return view.Derived(view.Root{
		Schema: engine.Schema{
			Name:     view.ClusterRoot,
			Purpose:  "Clusters: environment, version, freshness, counts, what was not read.",
			Default:  []string{"name", "environment", "version", "status", "cause", "as_of", "workloads", "degraded", "nodes", "gaps"},
			Key:      []string{"name"},
			Examples: []string{`{"from":"cluster"}`, `{"from":"cluster","where":{"version":{"lt":"1.32"}},"order_by":"version"}`},
		},
		Scope:      auth.OperationsRead,
		Volatile:   true,
		Summarizes: true,
		Gaps: func(f view.Frame) []query.Shortfall {
			for _, cluster := range f.View.Clusters(view.GitOpsRoot) {
				if len(cluster.About.RemoteDestinations) > 0 {
					return unmatchedDestinations(f.View.Frame(view.GitOpsRoot))
				}
			}
			return nil
		},
	}, clusterRows,
		view.Text(facet.ID, "Its name.", name),
		view.Text(facet.Name, "Its name.", name),
		view.Text(facet.Cluster, "Its name, as other roots call it.", name).SameAs("name"),
		view.Text(facet.Environment, "As its collector or `--environment` gives it.", func(c *clusterRow) string { return c.About.Environment }).Synonyms("env"),
		view.Typed(engine.Version, "version", "Its Kubernetes version.", func(c *clusterRow) column.Cell { return column.Text(c.About.Version) }),
		view.Enum(facet.Status, "`missing` was never heard from, or its stored data is damaged. `stale` has been silent for five minutes, or cannot be reached.",
			(*clusterRow).freshness, "missing", "stale", "fresh").Synonyms("freshness"),
		view.Bool(facet.Stale, "Its status is `stale`.", func(c *clusterRow) bool { return c.Stale }),
		view.Text(facet.Cause, "Why it cannot be read, or why pushes under its name are refused.", (*clusterRow).cause).Optional(),
		view.Time("as_of", "Its last report or, for a dump, the newest time in it.", func(c *clusterRow) time.Time { return c.AsOf }).Synonyms("last_seen"),
		view.NullableBool("dump", "It was read from files, and never turns stale.", known(func(c *clusterRow) bool { return c.About.Static })),
		view.NullableBool("metrics", "Its metrics API answers.", known(func(c *clusterRow) bool { return c.About.Metrics })),
		view.NullableBool("hub", "It may speak of other clusters. Null where the tenant has no setting `hubs`, so that all may.", func(c *clusterRow) *bool { return c.hub }).Optional(),
		view.NullableBool("aliased", "The tenant's setting `aliases` gives it one. Null where there is no such setting, so that it chooses its own.", func(c *clusterRow) *bool { return c.aliased }).Optional(),
		view.NullableInt("workloads", "How many instances it has.", func(c *clusterRow) *int { return c.workloads }),
		view.NullableInt("degraded", "How many of them are `Degraded`.", func(c *clusterRow) *int { return c.degraded }),
		view.NullableInt("nodes", "How many nodes it has.", func(c *clusterRow) *int { return c.nodes }),
		view.List("gaps", "What was not read, and why.", func(c *clusterRow) (gaps []string) {
			for _, gap := range c.gaps {
				what := strings.Join(gap.Kinds, ", ")
				if gap.Namespace != "" {
					what += " in " + gap.Namespace
				}
				gaps = append(gaps, strings.TrimLeft(what+": "+gap.Cause, ": "))
			}
			return gaps
		}),
	)
}

func clusterRows(v *view.View) []clusterRow {
	v.Preload(nil, view.ResourceRoot, view.NodeRoot)
	workloads := CountByCluster(v, view.ResourceRoot, "", query.Where{})
	degraded := CountByCluster(v, view.ResourceRoot, "degraded", facet.Status.Equals(string(snapshot.Degraded)))
	nodes := CountByCluster(v, view.NodeRoot, "", query.Where{})
	var rows []clusterRow
	for _, source := range v.Clusters(view.ClusterRoot) {
		if !v.MaySee(view.ClusterRoot, source.Name, snapshot.Place{Environment: source.About.Environment}) {
			continue
		}
		row := clusterRow{Source: source, gaps: v.GapsOf(source, view.ClusterRoot, nil)}
		if hubs := v.Settings().Hubs; hubs != nil {
			row.hub = new(hubs.Allows(source.Name))
		}
		if aliases := v.Settings().Aliases; aliases != nil {
			row.aliased = new(len(aliases[source.Name]) > 0)
		}
		if source.Reported && v.May(view.ResourceRoot) {
			row.workloads, row.degraded = new(workloads[source.Name]), new(degraded[source.Name])
		}
		if v.May(view.NodeRoot) && (nodes[source.Name] > 0 || source.WasRead("Node", "")) {
			row.nodes = new(nodes[source.Name])
		}
		rows = append(rows, row)
	}
	return rows
}

// CountByCluster counts a root's rows on which a condition holds. The name tells its conditions apart in the cache.
func CountByCluster(v *view.View, root, name string, where query.Where) map[string]int {
	f := v.Frame(root)
	return view.FrameMemo(f, "count by cluster "+name, func() map[string]int {
		counts, clusters := map[string]int{}, f.Column(facet.Cluster)
		for _, row := range f.Where(where) {
			counts[clusters.At(int(row)).Text()]++
		}
		return counts
	})
}
