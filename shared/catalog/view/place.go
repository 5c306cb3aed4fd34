package view

import (
	"slices"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// placeColumn holds all that visibility depends on in one cell, so that policy is asked once for
// each distinct place and not for each row.
const placeColumn = "place"

// Location is where a row belongs, which for what a hub deploys is not the cluster that reported it.
type Location struct {
	// Stored keeps its Destination only if the row could not be placed there.
	placement.Stored
	// Cluster is empty for a repository's rows, and for a destination that matches no cluster.
	Cluster string
	// Reporter is set by ByLocation.
	Reporter Source

	// home is the source of Cluster.
	home *ledger.Source
}

func (i Index) locate(place column.Cell) Location {
	v, at := i.view, Location{Stored: placement.Parse(place)}
	switch {
	case i.source.Kind != snapshot.ClusterSource:
	case at.Destination == "":
		at.Cluster, at.home = i.source.Name, i.source
	case !v.Settings().Hubs.Allows(i.source.Name):
		// It has no home: namesakes in the reporter are not what it speaks of.
		at.Cluster, at.Environment = i.source.Name, placement.EnvironmentOf(&i.source.About, at.Namespace)
	default:
		if position, matched := v.destinations()[placement.DestinationKey(at.Destination)]; matched && position >= 0 {
			at.home = v.fleet.Sources[position]
			at.Cluster, at.Destination, at.Environment = at.home.Name, "", placement.EnvironmentOf(&at.home.About, at.DestinationNamespace)
		}
	}
	if at.Origin.Workload != "" && at.home != nil {
		// The team of a workload that is gone is not known, and need not be its application's.
		own, exists := i.placeOf(at.home, ResourceRoot, at.Origin.Workload)
		if at.Team = ""; exists {
			at.Place = placement.Parse(own).Place
		}
	}
	return at
}

// destinations maps what a hub may call a cluster to its position among the sources, or to -1 where
// two clusters claim the alias. A cluster's own name outranks any alias.
func (v *View) destinations() map[string]int {
	return Memo(v.Everywhere(), "destinations", func() map[string]int {
		known := map[string]int{}
		for i, source := range v.fleet.Sources {
			for _, alias := range v.Settings().Aliases.Of(source.Name, source.About.Aliases) {
				if other, taken := known[placement.DestinationKey(alias)]; taken && other != i {
					known[placement.DestinationKey(alias)] = -1
				} else {
					known[placement.DestinationKey(alias)] = i
				}
			}
		}
		for i, source := range v.fleet.Sources {
			if source.Kind == snapshot.ClusterSource {
				known[placement.DestinationKey(source.Name)] = i
			}
		}
		return known
	})
}

// ByLocation is a column of a stored frame that depends only on where each row belongs.
func ByLocation(cell func(*View, Location) column.Cell) func(Frame) *column.Column {
	return func(f Frame) *column.Column {
		return f.recoded(placeColumn, func(reporter *ledger.Source, place column.Cell) column.Cell {
			at := f.indexOf(reporter).locate(place)
			at.Reporter = f.View.describe(reporter)
			return cell(f.View, at)
		})
	}
}

// Located is a facet that depends only on where each row belongs.
func Located[R any, N Name](kind engine.Type, name N, doc string, cell func(Location) column.Cell) Field[R] {
	return Joined[R](kind, name, doc, ByLocation(func(_ *View, at Location) column.Cell { return cell(at) })).OfOwnRow()
}

// PlaceFields are the facets that say where a stored row belongs, and whether its cluster still reports.
func PlaceFields[R any](without ...string) []Field[R] {
	return slices.DeleteFunc([]Field[R]{
		Located[R](engine.String, facet.Cluster, "The cluster.", func(at Location) column.Cell { return column.Text(at.Cluster) }).Synonyms("context"),
		Located[R](engine.String, facet.Namespace, "The namespace.", func(at Location) column.Cell { return column.Text(at.Namespace) }).Optional().Synonyms("ns"),
		Located[R](engine.String, facet.Environment, "The workload's label `environment` or `env`, else its namespace's, else the cluster's.",
			func(at Location) column.Cell { return column.Text(at.Environment) }).Synonyms("env", "stage"),
		Located[R](engine.String, facet.Team, "The team that the workload's or the namespace's labels name.", func(at Location) column.Cell { return column.Text(at.Team) }),
		Located[R](engine.Boolean, facet.Stale, "The cluster has stopped reporting, so the row may be out of date.",
			func(at Location) column.Cell { return column.Bool(at.Reporter.Stale) }).OmitFalse(),
	}, func(f Field[R]) bool { return slices.Contains(without, f.Name) })
}
