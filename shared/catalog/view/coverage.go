package view

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// CoverageBytes leaves most of a reply to its rows, however much of the fleet is down.
const CoverageBytes = 3000

// Source is what a root may know of a cluster or repository, apart from its rows.
type Source = present.Source

func (v *View) describe(source *ledger.Source) Source {
	return Source{
		Source: source.Source, About: &source.About, Reported: source.Generation > 0, Stale: v.isStale(source), AsOf: asOf(source),
		HistoryStart: source.HistoryStart(), Contested: v.Now.Sub(source.RefusedAt()) <= StaleAfter, PastGap: source.PastGap,
	}
}

// Clusters lists the clusters that a root's answers speak of to this caller.
func (v *View) Clusters(root string) []Source {
	return v.sources(root, snapshot.ClusterSource)
}

func (v *View) knownSources(root string, kind snapshot.SourceKind) []int {
	return Memo(v, "sources of "+root+" "+string(kind), func() (positions []int) {
		for i, source := range v.fleet.Sources {
			if source.Kind == kind && v.knowsOf(root, source) {
				positions = append(positions, i)
			}
		}
		return positions
	})
}

func (v *View) sources(root string, kind snapshot.SourceKind) []Source {
	positions := v.knownSources(root, kind)
	sources := make([]Source, len(positions))
	for i, position := range positions {
		sources[i] = v.describe(v.fleet.Sources[position])
	}
	return sources
}

// knowsOf is true for a source that policy leaves within reach, or that has a row the caller sees.
func (v *View) knowsOf(root string, source *ledger.Source) bool {
	switch {
	case !v.May(root):
		return false
	case v.SeesAll(root):
		return true
	case source.Kind == snapshot.RepositorySource && v.MaySee(root, "", snapshot.Place{}):
		return true
	case source.Kind == snapshot.ClusterSource && v.MayReach(root, v.describe(source)):
		return true
	}
	return Memo(v, "shown by "+root, func() map[snapshot.Source]bool {
		shown := map[snapshot.Source]bool{}
		for _, f := range v.storedFrames(root) {
			for _, s := range f.spans {
				if reporter := v.fleet.Sources[s.source]; reporter.Kind == snapshot.RepositorySource {
					shown[reporter.Source] = true
				}
			}
			for _, name := range ByLocation(func(_ *View, at Location) column.Cell { return column.Text(at.Cluster) })(f).Dict[1:] {
				shown[snapshot.Source{Kind: snapshot.ClusterSource, Name: name.Text()}] = true
			}
		}
		return shown
	})[source.Source]
}

// storedFrames are the stored rows that a root shows, or is made from.
func (v *View) storedFrames(name string) []Frame {
	switch root := v.Root(name); {
	case root.table != "":
		return []Frame{v.Frame(name)}
	case root.Summarizes:
		return []Frame{v.Summarizing(name).Frame(ResourceRoot)}
	}
	var frames []Frame
	for _, root := range v.registry.roots {
		if root.GuardedBy == name {
			frames = append(frames, v.Frame(root.Name))
		}
	}
	return frames
}

// Coverage says what the answers of a root come from, and what they lack.
func (v *View) Coverage(root *Root) *query.Coverage { return v.coverageOf(root, nil) }

// coverageOf speaks only of some kinds, if any are given.
func (v *View) coverageOf(root *Root, only snapshot.Kinds, gaps ...query.Shortfall) *query.Coverage {
	kinds := root.GapKinds
	if only != nil {
		kinds = only.Names()
		for _, kind := range only {
			kinds = append(kinds, kind.String(), snapshot.GroupGap(kind.Group))
		}
	}
	if root.Sources == FromNeither {
		return nil
	}
	var sources []Source
	// A root of services speaks of clusters only to a caller who may see their workloads.
	clustersBy := root.Name
	if root.Sources == FromBoth {
		clustersBy = ResourceRoot
	}
	if root.Sources != FromRepositories {
		sources = v.Clusters(clustersBy)
	}
	if root.Sources != FromClusters {
		sources = append(sources, v.sources(root.Name, snapshot.RepositorySource)...)
	}
	c, tables := &query.Coverage{Gaps: slices.Clip(gaps)}, append(slices.Clip(root.Tables), root.table)
	for _, source := range sources {
		if source.CountIn(c); source.Reported {
			c.Gaps = append(append(c.Gaps, present.Unsent(source.Name, source.About, tables)...), v.GapsOf(source, clustersBy, kinds)...)
		}
	}
	if root.Gaps != nil {
		c.Gaps = append(root.Gaps(v.Frame(root.Name)), c.Gaps...)
	}
	c.MissingTotal, c.StaleTotal, c.GapsTotal = len(c.Missing), len(c.Stale), len(c.Gaps)
	present.FitCoverage(c, CoverageBytes)
	return c
}

// VisibleGaps leaves out the gaps of hidden namespaces.
func (v *View) VisibleGaps(source Source, root string) []snapshot.Gap {
	return slices.DeleteFunc(slices.Clone(source.About.Gaps), func(gap snapshot.Gap) bool {
		return gap.Namespace != "" && !v.MaySee(root, source.Name, snapshot.Place{Environment: placement.EnvironmentOf(source.About, gap.Namespace), Namespace: gap.Namespace})
	})
}

// Clock is the moment that -2h counts back from: now, or the newest time in a fleet of dumps alone.
func (v *View) Clock(root *Root) time.Time {
	var newest time.Time
	if root.Sources != FromClusters {
		return v.Now
	}
	for _, i := range v.knownSources(root.Name, snapshot.ClusterSource) {
		source := v.fleet.Sources[i]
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

// GapsOf folds a cluster's gaps in these kinds by their cause.
func (v *View) GapsOf(source Source, root string, kinds []string) []query.Shortfall {
	return present.FoldGaps(source.Name, v.VisibleGaps(source, root), kinds)
}
