package roots

import (
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

const clusterRoot = "cluster"

type clusterRow struct {
	*ledger.Source
	stale                      bool
	gaps                       []query.Shortfall
	workloads, degraded, nodes *int
}

func (c *clusterRow) freshness() string {
	switch {
	case c.Generation == 0:
		return "missing"
	case c.stale:
		return "stale"
	}
	return "fresh"
}

func init() {
	known := func(value func(*clusterRow) bool) func(*clusterRow) *bool {
		return func(c *clusterRow) *bool {
			if c.Generation == 0 {
				return nil
			}
			return new(value(c))
		}
	}
	name := func(c *clusterRow) string { return c.Name }
	derived(Root{
		Schema: engine.Schema{
			Name:     clusterRoot,
			Purpose:  "Clusters: environment, version, freshness, counts, what was not read.",
			Default:  []string{"name", "environment", "version", "status", "cause", "as_of", "workloads", "degraded", "nodes", "gaps"},
			Key:      []string{"name"},
			Examples: []string{`{"from":"cluster"}`, `{"from":"cluster","where":{"version":{"lt":"1.32"}},"order_by":"version"}`},
		},
		Scope:      auth.OperationsRead,
		volatile:   true,
		summarizes: true,
		gaps: func(f Frame) []query.Shortfall {
			for _, cluster := range f.view.clusters(gitopsRoot) {
				if len(cluster.About.RemoteDestinations) > 0 {
					return unmatchedDestinations(f.view.frame(gitopsRoot))
				}
			}
			return nil
		},
	}, clusterRows,
		text("id", "Its name.", name),
		text("name", "Its name.", name),
		text("cluster", "Its name, as other roots call it.", name).sameAs("name"),
		text("environment", "As its collector or `--environment` gives it.", func(c *clusterRow) string { return c.About.Environment }).tried("env"),
		typed(engine.Version, "version", "Its Kubernetes version.", func(c *clusterRow) column.Cell { return column.Text(c.About.Version) }),
		enum("status", "`missing` was never heard from. `stale` has been silent for five minutes, or cannot be reached.",
			(*clusterRow).freshness, "missing", "stale", "fresh").tried("freshness"),
		flag("stale", "Its status is `stale`.", func(c *clusterRow) bool { return c.stale }),
		text("cause", "Why it cannot be read.", func(c *clusterRow) string { return redact.Text(c.About.Failure, maxCauseBytes) }).optional(),
		moment("as_of", "Its last report or, for a dump, the newest time in it.", func(c *clusterRow) time.Time { return asOf(c.Source) }).tried("last_seen"),
		maybeFlag("dump", "It was read from files, and never turns stale.", known(func(c *clusterRow) bool { return c.About.Static })),
		maybeFlag("metrics", "Its metrics API answers.", known(func(c *clusterRow) bool { return c.About.Metrics })),
		maybeCount("workloads", "How many instances it has.", func(c *clusterRow) *int { return c.workloads }),
		maybeCount("degraded", "How many of them are `Degraded`.", func(c *clusterRow) *int { return c.degraded }),
		maybeCount("nodes", "How many nodes it has.", func(c *clusterRow) *int { return c.nodes }),
		list("gaps", "What was not read, and why.", func(c *clusterRow) (gaps []string) {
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

func clusterRows(v *View) []clusterRow {
	v.preload(nil, resourceRoot, nodeRoot)
	workloads := countByCluster(v, resourceRoot, "", query.Where{})
	degraded := countByCluster(v, resourceRoot, "degraded", query.Equals("status", string(snapshot.Degraded)))
	nodes := countByCluster(v, nodeRoot, "", query.Where{})
	var rows []clusterRow
	for _, source := range v.clusters(clusterRoot) {
		if !v.maySee(clusterRoot, source.Name, snapshot.Place{Environment: source.About.Environment}) {
			continue
		}
		row := clusterRow{Source: source, stale: v.isStale(source), gaps: v.gapsOf(source, clusterRoot, nil)}
		if source.Generation > 0 && v.may(resourceRoot) {
			row.workloads, row.degraded = new(workloads[source.Name]), new(degraded[source.Name])
		}
		if v.may(nodeRoot) && (nodes[source.Name] > 0 || wasRead(source, "Node", "")) {
			row.nodes = new(nodes[source.Name])
		}
		rows = append(rows, row)
	}
	return rows
}

func countByCluster(v *View, root, name string, where query.Where) map[string]int {
	f := v.frame(root)
	return frameMemo(f, "count by cluster "+name, func() map[string]int {
		counts, clusters := map[string]int{}, f.Column("cluster")
		for _, row := range f.where(where) {
			counts[clusters.At(int(row)).Text()]++
		}
		return counts
	})
}
