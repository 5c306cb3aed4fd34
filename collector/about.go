package collector

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	maxCause     = 200
	notInTheDump = "not in the dump"
)

// essentialKinds are the kinds whose absence from a dump is worth a gap in every answer. Few dumps hold
// every kind, and the facts that depend on any other absent kind are null all the same.
var essentialKinds = []snapshot.GroupKind{kinds.Pod, kinds.Node, kinds.Event, kinds.NetworkPolicy}

// WasRead implements kinds.Cluster.
func (s *survey) WasRead(kind snapshot.GroupKind, namespace string) bool {
	watched := len(s.options.Namespaces) == 0 || namespace == "" || slices.Contains(s.options.Namespaces, namespace)
	return watched && !s.hasGap(kind, namespace) && (s.read[scope{kind, ""}] || s.read[scope{kind, namespace}])
}

func (s *survey) hasGap(kind snapshot.GroupKind, namespace string) bool {
	_, everywhere := s.gaps[scope{kind, ""}]
	_, here := s.gaps[scope{kind, namespace}]
	return here || everywhere
}

func (s *survey) about(snap *snapshot.Snapshot) snapshot.About {
	about := snapshot.About{
		Static: s.options.Static, Environment: s.clusterEnvironment, Version: s.version, Metrics: s.metrics, ClusterUID: s.namespace("kube-system").UID,
		DigestKeyID: redact.Key(s.options.DigestKey).ID(), LogLinks: s.options.LogLinks, Gaps: s.coverageGaps(snap),
	}
	for _, alias := range s.options.Aliases {
		about.Aliases = append(about.Aliases, redact.URL(alias))
	}
	for _, app := range snap.GitOps {
		about.RemoteDestinations = append(about.RemoteDestinations, app.Destination)
	}
	about.Aliases, about.RemoteDestinations = set(about.Aliases), set(about.RemoteDestinations)
	for _, namespace := range all[*object.Plain](s, kinds.Namespace) {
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
	add := func(kind, namespace, cause string) {
		gaps = append(gaps, snapshot.Gap{Kind: kind, Namespace: namespace, Cause: redact.Text(cause, maxCause)})
	}
	for at, cause := range s.gaps {
		if add(s.kinds[at.kind].ID(), at.namespace, cause); at.kind == kinds.Secret {
			add(snapshot.HelmStorageKind, at.namespace, cause)
		}
	}
	for at := range s.opaquePolicies {
		add(s.kinds[at.kind].ID(), at.namespace, "a policy's selector could not be evaluated")
	}
	if s.options.Static {
		for _, kind := range essentialKinds {
			if !s.WasRead(kind, "") {
				add(kind.Kind, "", notInTheDump)
			}
		}
		installedByHelm := func(w snapshot.Workload) bool { return w.Helm != nil }
		if len(snap.HelmReleases) == 0 && slices.ContainsFunc(snap.Workloads, installedByHelm) {
			add(snapshot.HelmStorageKind, "", notInTheDump)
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
