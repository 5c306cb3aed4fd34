// Package placement holds all that a stored row's visibility depends on in one cell.
package placement

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Origin ties a row to what it is about, so that a root which repeats another's facts shows no more than that one.
type Origin struct {
	// Root must allow the row too, under its own row policies.
	Root string
	// Application is the key of a gitops row that must be visible too. It may belong to another cluster.
	Application string
	// Workload is the key of a workload whose place the row takes, whoever reported it.
	Workload string
}

// The roots that kinds belong to.
const (
	ResourceRoot  = "resource"
	NodeRoot      = "node"
	GitOpsRoot    = "gitops"
	HelmRoot      = "helm_release"
	ConnectedRoot = "connected"
)

// OriginOf finds the root that an object's kind belongs to. Any kind that owns pods is a workload.
func OriginOf(ref snapshot.Ref, ownsPods bool) Origin {
	isArgo, isFlux := ref.Group == "argoproj.io", strings.HasSuffix(ref.Group, ".toolkit.fluxcd.io")
	switch {
	case ownsPods || slices.Contains(snapshot.WorkloadKinds, ref.GroupKind()):
		return Origin{Root: ResourceRoot}
	case ref.Group == "" && ref.Kind == "Node":
		return Origin{Root: NodeRoot}
	case ref.Group == "" && ref.Kind == "Secret" && strings.HasPrefix(ref.Name, "sh.helm.release."):
		return Origin{Root: HelmRoot}
	case isArgo && ref.Kind == "Application", isFlux && (ref.Kind == "Kustomization" || ref.Kind == "HelmRelease"):
		return Origin{Root: GitOpsRoot, Application: snapshot.WorkloadKey(ref.Namespace, ref.Kind, ref.Name)}
	case isFlux, isArgo && (ref.Kind == "ApplicationSet" || ref.Kind == "AppProject"):
		return Origin{Root: GitOpsRoot}
	}
	return Origin{Root: ConnectedRoot}
}

// Cell is a record's place in an index.
func Cell(record snapshot.Record, origin Origin) column.Cell {
	p := record.Placement()
	var destination, destinationNamespace string
	switch record := record.(type) {
	case snapshot.GitOps:
		destination, destinationNamespace = record.Destination, record.DestinationNamespace
	case snapshot.Manifest:
		destination, destinationNamespace = record.Destination, record.DestinationNamespace
	case snapshot.Span:
		destination, destinationNamespace = record.Destination, record.DestinationNamespace
	case snapshot.Change:
		destination, destinationNamespace = record.Destination, record.Namespace
	}
	if destination == "" {
		destinationNamespace = ""
	}
	parts := []string{p.Environment, p.Namespace, p.Team, destination, destinationNamespace, origin.Root, origin.Application, origin.Workload}
	for len(parts) > 3 && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	return column.List(parts...)
}

// Stored is a row's place as its source gave it.
type Stored struct {
	snapshot.Place
	// Destination is the other cluster that the row speaks of.
	Destination, DestinationNamespace string
	Origin                            Origin
}

// Parse reads what Cell wrote.
func Parse(place column.Cell) Stored {
	var parts [8]string
	_ = slices.AppendSeq(parts[:0], place.Items())
	return Stored{snapshot.Place{Environment: parts[0], Namespace: parts[1], Team: parts[2]}, parts[3], parts[4], Origin{parts[5], parts[6], parts[7]}}
}

// EnvironmentOf is a namespace's own, or else its cluster's.
func EnvironmentOf(cluster *snapshot.About, namespace string) string {
	if environment, labelled := cluster.NamespaceEnvironments[namespace]; labelled {
		return environment
	}
	return cluster.Environment
}

// DestinationKey is the same for each spelling of a cluster's name or address.
func DestinationKey(nameOrAddress string) string {
	key := strings.TrimRight(strings.ToLower(nameOrAddress), "/")
	return strings.TrimSuffix(strings.TrimPrefix(key, "https://"), ":443")
}
