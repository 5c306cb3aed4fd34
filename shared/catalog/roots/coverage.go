package roots

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

const (
	maxShortfalls = 10
	maxCauseBytes = 160
	// coverageBytes leaves most of a reply to its rows, however much of the fleet is down.
	coverageBytes = 3000
)

// clusters lists the clusters that a root's answers speak of to this caller.
func (v *View) clusters(root string) []*ledger.Source {
	return v.sources(root, snapshot.ClusterSource)
}

func (v *View) sources(root string, kind snapshot.SourceKind) []*ledger.Source {
	positions := memo(v, "sources of "+root+" "+string(kind), func() []int {
		var positions []int
		for i, source := range v.fleet.Sources {
			if source.Kind == kind && v.knowsOf(root, source) {
				positions = append(positions, i)
			}
		}
		return positions
	})
	sources := make([]*ledger.Source, len(positions))
	for i, position := range positions {
		sources[i] = v.fleet.Sources[position]
	}
	return sources
}

// knowsOf is true for a source that policy leaves within reach, or that has a row the caller sees.
func (v *View) knowsOf(root string, source *ledger.Source) bool {
	switch {
	case !v.may(root):
		return false
	case v.seesAll(root):
		return true
	case source.Kind == snapshot.RepositorySource && v.maySee(root, "", snapshot.Place{}):
		return true
	case source.Kind == snapshot.ClusterSource && !slices.ContainsFunc(append([]string{root}, v.guards...), func(guard string) bool {
		return !v.grant.Reach(guard, source.Name, source.About.Environment)
	}):
		return true
	}
	return memo(v, "shown by "+root, func() map[snapshot.Source]bool {
		shown := map[snapshot.Source]bool{}
		for _, f := range v.storedFrames(root) {
			for _, s := range f.spans {
				if reporter := v.fleet.Sources[s.source]; reporter.Kind == snapshot.RepositorySource {
					shown[reporter.Source] = true
				}
			}
			for _, name := range located(func(_ *View, at location) column.Cell { return column.Text(at.cluster) })(f).Dict[1:] {
				shown[snapshot.Source{Kind: snapshot.ClusterSource, Name: name.Text()}] = true
			}
		}
		return shown
	})[source.Source]
}

// storedFrames are the stored rows that a root shows, or is made from.
func (v *View) storedFrames(name string) []Frame {
	switch root := registry[name]; {
	case root.table != "":
		return []Frame{v.frame(name)}
	case root.summarizes:
		return []Frame{v.summarizing(name).frame(resourceRoot)}
	}
	var frames []Frame
	for _, root := range registry {
		if root.under == name {
			frames = append(frames, v.frame(root.Name))
		}
	}
	return frames
}

// coverage says what the answers of a root rest on, and what they lack.
func (v *View) coverage(root *Root) *query.Coverage {
	if root.rests == onNothing {
		return nil
	}
	var sources []*ledger.Source
	// A root of services speaks of clusters only to a caller who may see their workloads.
	clustersBy := root.Name
	if root.rests == onBoth {
		clustersBy = resourceRoot
	}
	if root.rests != onRepositories {
		sources = v.clusters(clustersBy)
	}
	if root.rests != onClusters {
		sources = append(sources, v.sources(root.Name, snapshot.RepositorySource)...)
	}
	c := &query.Coverage{}
	for _, source := range sources {
		cause := redact.Text(source.About.Failure, maxCauseBytes)
		if source.Generation == 0 {
			if cause == "" {
				cause = "it has never reported"
			}
			c.Missing = append(c.Missing, query.Shortfall{Cluster: source.Name, Cause: cause})
			continue
		}
		if source.Kind == snapshot.ClusterSource {
			c.Clusters++
		} else {
			c.Repositories++
		}
		// A checkout's age says nothing of how fresh the clusters' facts are.
		if at := asOf(source); !at.IsZero() && (c.AsOf.IsZero() || at.Before(c.AsOf)) && (source.Kind == snapshot.ClusterSource || c.Clusters == 0) {
			c.AsOf = at
		}
		if v.isStale(source) {
			c.Stale = append(c.Stale, query.Shortfall{Cluster: source.Name, Cause: cause, AsOf: asOf(source)})
		}
		c.Gaps = append(c.Gaps, v.gapsOf(source, clustersBy, root.kinds)...)
	}
	if root.gaps != nil {
		c.Gaps = append(root.gaps(v.frame(root.Name)), c.Gaps...)
	}
	c.MissingTotal, c.StaleTotal, c.GapsTotal = len(c.Missing), len(c.Stale), len(c.Gaps)
	fitCoverage(c, coverageBytes)
	return c
}

// fitCoverage names fewer shortfalls until the coverage fits. The totals stay.
func fitCoverage(c *query.Coverage, bytes int) {
	for most := maxShortfalls; most >= 0 && len(c.Missing)+len(c.Stale)+len(c.Gaps) > 0; most-- {
		for _, shortfalls := range []*[]query.Shortfall{&c.Missing, &c.Stale, &c.Gaps} {
			*shortfalls = (*shortfalls)[:min(most, len(*shortfalls))]
		}
		if len(query.Marshal(c)) <= bytes {
			return
		}
	}
}

// gapsOf folds a cluster's gaps in these kinds by their cause, leaving out hidden namespaces.
func (v *View) gapsOf(source *ledger.Source, root string, kinds []string) []query.Shortfall {
	var gaps []query.Shortfall
	for _, gap := range source.About.Gaps {
		if kinds != nil && gap.Kind != "" && !slices.Contains(kinds, gap.Kind) {
			continue
		}
		place := snapshot.Place{Environment: environmentOf(source, gap.Namespace), Namespace: gap.Namespace}
		if gap.Namespace != "" && !v.maySee(root, source.Name, place) {
			continue
		}
		cause := redact.Text(gap.Cause, maxCauseBytes)
		i := slices.IndexFunc(gaps, func(s query.Shortfall) bool {
			return s.Namespace == gap.Namespace && s.Cause == cause && (s.Kinds == nil) == (gap.Kind == "")
		})
		if i < 0 {
			i, gaps = len(gaps), append(gaps, query.Shortfall{Cluster: source.Name, Namespace: gap.Namespace, Cause: cause})
		}
		if gap.Kind != "" {
			gaps[i].Kinds = append(gaps[i].Kinds, gap.Kind)
		}
	}
	return gaps
}

// wasRead reports whether a kind was read in a namespace, or with no namespace, anywhere in the cluster.
func wasRead(source *ledger.Source, kind, namespace string) bool {
	return source.Generation > 0 && !slices.ContainsFunc(source.About.Gaps, func(gap snapshot.Gap) bool {
		return (gap.Kind == "" || gap.Kind == kind) && (gap.Namespace == "" || gap.Namespace == namespace) &&
			!slices.Contains(gap.Except, namespace) && (namespace != "" || len(gap.Except) == 0)
	})
}

// clock is the moment that -2h counts back from: now, or the newest time in a fleet of dumps alone.
func (v *View) clock(root *Root) time.Time {
	var newest time.Time
	if root.rests != onClusters {
		return v.Now
	}
	for _, source := range v.clusters(root.Name) {
		if !source.About.Static {
			return v.Now
		}
		if asOf(source).After(newest) {
			newest = asOf(source)
		}
	}
	if newest.IsZero() {
		return v.Now
	}
	return newest
}
