package roots

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// placeColumn holds all that visibility depends on in one cell, so that policy is asked once for
// each distinct place and not for each row.
const placeColumn = "place"

func placeCell(record snapshot.Record) column.Cell {
	p := record.Placement()
	var destination, destinationNamespace string
	switch record := record.(type) {
	case snapshot.GitOps:
		destination, destinationNamespace = record.Destination, record.DestinationNamespace
	case snapshot.Manifest:
		destination, destinationNamespace = record.Destination, record.DestinationNamespace
	case snapshot.Change:
		destination, destinationNamespace = record.Destination, record.Namespace
	}
	if destination == "" {
		return column.List(p.Environment, p.Namespace, p.Team)
	}
	return column.List(p.Environment, p.Namespace, p.Team, destination, destinationNamespace)
}

// location is where a row belongs, which for what a hub deploys is not the cluster that reported it.
type location struct {
	snapshot.Place
	// cluster is empty for a repository's rows, and for a destination that matches no cluster.
	cluster     string
	destination string
	reporter    *ledger.Source
}

func (v *View) locate(reporter *ledger.Source, place column.Cell) location {
	var parts [5]string
	_ = slices.AppendSeq(parts[:0], place.Items())
	at := location{
		Place:       snapshot.Place{Environment: parts[0], Namespace: parts[1], Team: parts[2]},
		destination: parts[3], reporter: reporter,
	}
	if at.destination == "" {
		if reporter.Kind == snapshot.ClusterSource {
			at.cluster = reporter.Name
		}
		return at
	}
	if i, matched := v.destinations()[destinationKey(at.destination)]; matched && i >= 0 {
		target := v.fleet.Sources[i]
		at.cluster, at.Environment = target.Name, environmentOf(target, parts[4])
	}
	return at
}

func environmentOf(cluster *ledger.Source, namespace string) string {
	if environment, labelled := cluster.About.NamespaceEnvironments[namespace]; labelled {
		return environment
	}
	return cluster.About.Environment
}

// destinations maps what a hub may call a cluster to its position among the sources, or to -1 where
// two clusters claim the alias. A cluster's own name outranks any alias.
func (v *View) destinations() map[string]int {
	return memo(v, "destinations", func() map[string]int {
		known := map[string]int{}
		for i, source := range v.fleet.Sources {
			for _, alias := range source.About.Aliases {
				if other, taken := known[destinationKey(alias)]; taken && other != i {
					known[destinationKey(alias)] = -1
				} else {
					known[destinationKey(alias)] = i
				}
			}
		}
		for i, source := range v.fleet.Sources {
			if source.Kind == snapshot.ClusterSource {
				known[destinationKey(source.Name)] = i
			}
		}
		return known
	})
}

func destinationKey(nameOrAddress string) string {
	key := strings.TrimRight(strings.ToLower(nameOrAddress), "/")
	return strings.TrimSuffix(strings.TrimPrefix(key, "https://"), ":443")
}

// located is a column of a stored frame that depends only on where each row belongs.
func located(cell func(*View, location) column.Cell) func(Frame) *column.Column {
	return func(f Frame) *column.Column {
		return f.recoded(placeColumn, func(reporter *ledger.Source, place column.Cell) column.Cell {
			return cell(f.view, f.view.locate(reporter, place))
		})
	}
}

// placed are the facets that say where a stored row belongs, and whether its cluster still reports.
func placed[R any](without ...string) []field[R] {
	return slices.DeleteFunc([]field[R]{
		joined[R](engine.String, "cluster", "The cluster.",
			located(func(_ *View, at location) column.Cell { return column.Text(at.cluster) })).tried("context"),
		joined[R](engine.String, "namespace", "The namespace.",
			located(func(_ *View, at location) column.Cell { return column.Text(at.Namespace) })).optional().tried("ns"),
		joined[R](engine.String, "environment", "The workload's label `environment` or `env`, else its namespace's, else the cluster's.",
			located(func(_ *View, at location) column.Cell { return column.Text(at.Environment) })).tried("env", "stage"),
		joined[R](engine.String, "team", "The team that the workload's or the namespace's labels name.",
			located(func(_ *View, at location) column.Cell { return column.Text(at.Team) })),
		joined[R](engine.Boolean, "stale", "The cluster has stopped reporting, so the row may be out of date.",
			located(func(v *View, at location) column.Cell { return column.Bool(v.isStale(at.reporter)) })).quiet(),
	}, func(f field[R]) bool { return slices.Contains(without, f.Name) })
}
