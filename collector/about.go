package collector

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	maxCause     = 200
	notInTheDump = "not in the dump"
)

// telling are the kinds whose absence from a dump is worth a gap in every answer. Few dumps hold
// every kind, and the facts that rest on any other absent kind are null all the same.
var telling = []string{"Pod", "Node", "Event", "NetworkPolicy"}

// wasRead reports whether the absence of an object of this kind, in this namespace, proves anything.
func (inv *Inventory) wasRead(kind, namespace string) bool {
	watched := len(inv.options.Namespaces) == 0 || namespace == "" || slices.Contains(inv.options.Namespaces, namespace)
	return watched && !inv.hasGap(kind, namespace) && (inv.read[scope{kind, ""}] || inv.read[scope{kind, namespace}])
}

func (inv *Inventory) hasGap(kind, namespace string) bool {
	_, everywhere := inv.gaps[scope{kind, ""}]
	_, here := inv.gaps[scope{kind, namespace}]
	return here || everywhere
}

func (s *survey) about(snap *snapshot.Snapshot) snapshot.About {
	about := snapshot.About{
		Static: s.options.Static, Environment: s.clusterEnvironment, Version: s.version, Metrics: s.metrics,
		DigestKeyID: redact.Key(s.options.DigestKey).ID(), LogLinks: s.options.LogLinks, Gaps: s.coverageGaps(snap),
	}
	for _, alias := range s.options.Aliases {
		about.Aliases = append(about.Aliases, redact.URL(alias))
	}
	for _, app := range snap.GitOps {
		about.RemoteDestinations = append(about.RemoteDestinations, app.Destination)
	}
	about.Aliases, about.RemoteDestinations = set(about.Aliases), set(about.RemoteDestinations)
	for _, namespace := range all[*object.Plain](s, "Namespace") {
		if environment := environmentLabel(namespace.Labels); environment != "" && environment != about.Environment {
			if about.NamespaceEnvironments == nil {
				about.NamespaceEnvironments = map[string]string{}
			}
			about.NamespaceEnvironments[namespace.Name] = environment
		}
	}
	return about
}

func (s *survey) coverageGaps(snap *snapshot.Snapshot) []snapshot.Gap {
	var gaps []snapshot.Gap
	add := func(at scope, cause string) {
		gaps = append(gaps, snapshot.Gap{Kind: at.kind, Namespace: at.namespace, Cause: redact.Text(cause, maxCause)})
	}
	for at, cause := range s.gaps {
		if add(at, cause); at.kind == "Secret" {
			add(scope{snapshot.HelmStorageKind, at.namespace}, cause)
		}
	}
	for at := range s.opaquePolicies {
		add(at, "a policy's selector could not be evaluated")
	}
	if s.options.Static {
		for _, kind := range telling {
			if !s.wasRead(kind, "") {
				add(scope{kind: kind}, notInTheDump)
			}
		}
		installedByHelm := func(w snapshot.Workload) bool { return w.Helm != nil }
		if len(snap.HelmReleases) == 0 && slices.ContainsFunc(snap.Workloads, installedByHelm) {
			add(scope{kind: snapshot.HelmStorageKind}, notInTheDump)
		}
	}
	if len(s.options.Namespaces) > 0 {
		gaps = append(gaps, snapshot.Gap{Except: set(slices.Clone(s.options.Namespaces)), Cause: "the collector is limited to some namespaces"})
	}
	slices.SortFunc(gaps, func(a, b snapshot.Gap) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Cause, b.Cause))
	})
	return gaps
}
