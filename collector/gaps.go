package collector

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/collector/kinds"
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
	return s.watches(namespace) && !s.hasGap(kind, namespace) && (s.read[scope{kind, ""}] || s.read[scope{kind, namespace}])
}

// watches is false for a namespace that the collector is to stay out of.
func (s *survey) watches(namespace string) bool {
	return len(s.options.Namespaces) == 0 || namespace == "" || slices.Contains(s.options.Namespaces, namespace)
}

func (s *survey) hasGap(kind snapshot.GroupKind, namespace string) bool {
	_, everywhere := s.gaps[scope{kind, ""}]
	_, here := s.gaps[scope{kind, namespace}]
	return here || everywhere || s.capped[kind]
}

func (s *survey) coverageGaps(snap *snapshot.Snapshot) []snapshot.Gap {
	gaps := append(s.unreadKinds(), s.eventGaps()...)
	add := func(kind, namespace, cause string) {
		gaps = append(gaps, snapshot.Gap{Kind: kind, Namespace: namespace, Cause: cause})
	}
	for kind := range s.capped {
		add(s.kinds[kind].ID(), "", fmt.Sprintf("more than %d objects, of which the failing ones were kept first", MaxPerKind))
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

// unreadKinds gives a gap for each kind that could not be read. The kinds with no descriptor of a
// group of which nothing was read share one.
func (s *survey) unreadKinds() []snapshot.Gap {
	partlyRead := map[string]bool{}
	for at := range s.read {
		partlyRead[at.kind.Group] = partlyRead[at.kind.Group] || !s.hasGap(at.kind, at.namespace)
	}
	type fold struct{ kind, namespace, cause string }
	folds := map[fold][]string{}
	for at, cause := range s.gaps {
		kind := s.kinds[at.kind]
		key := fold{kind.ID(), at.namespace, redact.Text(cause, maxCause)}
		if kind.Generic && !partlyRead[kind.Group] {
			key.kind = snapshot.GroupGap(kind.Group)
		}
		if folds[key] = append(folds[key], kind.ID()); at.kind == kinds.Secret {
			folds[fold{snapshot.HelmStorageKind, key.namespace, key.cause}] = []string{snapshot.HelmStorageKind}
		}
	}
	var gaps []snapshot.Gap
	for key, names := range folds {
		gap := snapshot.Gap{Kind: names[0], Namespace: key.namespace, Cause: key.cause}
		if len(names) > 1 {
			gap.Kind, gap.Count = key.kind, len(names)
		}
		gaps = append(gaps, gap)
	}
	return gaps
}
