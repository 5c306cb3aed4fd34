package collector

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/collector/grouping"
	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/journal"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// survey is the work of taking one snapshot, and what descriptors see as their kinds.Cluster.
// It runs under the inventory's lock.
type survey struct {
	*Inventory
	*grouping.Set
	graph
	evidence health.Evidence
	// clusterEnvironment is for what has no namespace.
	clusterEnvironment string

	workloads []*workload

	lists      map[snapshot.GroupKind][]object.Object
	judgements map[*object.Meta]*kinds.Judgement
	// opaquePolicies are the scopes that hold a network policy that could not be evaluated.
	opaquePolicies map[scope]bool
	changes        []snapshot.Change
	gate           *redact.Gate
	// removedInHelm has the objects that a release holds under an API that Kubernetes drops.
	removedInHelm map[snapshot.Ref]int
	// namespaceLabels has those that have been published, by namespace.
	namespaceLabels map[string]map[string]string
	// thinned are the namespaces that a cap has taken events from.
	thinned []string
}

// Snapshot joins and judges what the inventory holds, as of now. The same objects give the same
// records. They share maps and slices with the inventory, and must not be changed in place.
func (inv *Inventory) Snapshot(now time.Time) *snapshot.Snapshot {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	s, events := inv.survey(now)
	snap := &snapshot.Snapshot{Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: inv.options.Cluster}, ObservedAt: now.UTC()}
	snap.SharedConfigs = s.listConfig()
	s.noteStandIns()
	s.linkObjects()
	s.analyzeEdges()
	for _, w := range s.workloads {
		r := &w.Record
		r.Shares, r.DrainBlockers, r.Security, r.ExposedBy = s.shares(w), s.drainBlockers(w), podSecurity(w), s.exposedBy(w)
	}
	snap.Connected = byKey(s.connectedRecords())
	known := s.knownSecrets(snap.Connected)
	s.gate = redact.NewGate(known)
	s.packConnected(snap)
	snap.Events = byKey(s.foldEvents(events))
	snap.HelmReleases = byKey(s.helmReleases())
	snap.GitOps = byKey(append(s.argoApplications(), s.fluxObjects()...))
	snap.Nodes = s.nodes()
	snap.Scans = byKey(s.scans())
	snap.Manifests = s.manifests(snap.GitOps)
	s.addRows(snap)
	s.addAlerts(snap)
	s.graph = graph{} // the largest part of a survey, which nothing below needs
	snap.Workloads = s.workloadRecords()
	snap.About = s.about(snap)
	// Nothing may be added to the snapshot after this.
	s.gate.Snapshot(snap)
	inv.echoed = known.Found()
	return snap
}

// Peek judges the workloads, for much less than a snapshot costs. They are not masked, and must not leave.
func (inv *Inventory) Peek(now time.Time) []snapshot.Workload {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	s, _ := inv.survey(now)
	return s.workloadRecords()
}

func (s *survey) workloadRecords() []snapshot.Workload {
	records := make([]snapshot.Workload, len(s.workloads))
	for i, w := range s.workloads {
		records[i] = w.Record
	}
	return records
}

// survey groups and judges the workloads. It also returns the events.
func (inv *Inventory) survey(now time.Time) (*survey, []*object.Event) {
	inv.supersedeRuns()
	inv.applyCaps()
	s := &survey{
		Inventory: inv, judgements: map[*object.Meta]*kinds.Judgement{}, opaquePolicies: map[scope]bool{}, removedInHelm: map[snapshot.Ref]int{},
		lists: map[snapshot.GroupKind][]object.Object{}, namespaceLabels: map[string]map[string]string{},
	}
	s.clusterEnvironment = s.environmentOfCluster()
	events := s.gatherEvidence(now)
	s.Set = grouping.Group(s, s.customObjects(), inv.options.Static)
	s.workloads = s.Workloads()
	inv.podWorkloads = make(map[name]*placedWorkload, len(inv.objects[kinds.Pod]))
	for _, w := range s.workloads {
		s.describe(w)
		s.seed(journal.Rollouts(w, now))
		placed := &placedWorkload{refTo(w), w.Record.Place}
		for _, pod := range w.Pods {
			inv.podWorkloads[nameOf(pod)] = placed
		}
	}
	return s, events
}

// all returns the objects of a kind that have the given type, by namespace and name.
func all[T object.Object](s *survey, kind snapshot.GroupKind) []T { return sorted[T](s.objects[kind]) }

// topLevel yields the objects that are not folded into others, those of kinds.All first and in its order.
func (s *survey) topLevel() iter.Seq2[*kinds.Kind, object.Object] {
	generic := slices.DeleteFunc(slices.Collect(maps.Values(s.kinds)), func(kind *kinds.Kind) bool { return !kind.Generic })
	slices.SortFunc(generic, func(a, b *kinds.Kind) int { return cmp.Compare(a.String(), b.String()) })
	return func(yield func(*kinds.Kind, object.Object) bool) {
		for _, kind := range slices.Concat(kinds.All, generic) {
			if kind.Folded {
				continue
			}
			for _, obj := range s.List(kind.GroupKind) {
				if _, isRelease := obj.(*object.Release); !isRelease && !yield(kind, obj) {
					return
				}
			}
		}
	}
}

func (s *survey) customObjects() []*object.Custom {
	var custom []*object.Custom
	for _, obj := range s.topLevel() {
		if c, ok := obj.(*object.Custom); ok {
			custom = append(custom, c)
		}
	}
	return custom
}

// Evidence implements kinds.Cluster.
func (s *survey) Evidence() health.Evidence { return s.evidence }

// Get implements kinds.Cluster.
func (s *survey) Get(ref snapshot.Ref) object.Object {
	return s.objects[ref.GroupKind()][name{ref.Namespace, ref.Name}]
}

// List implements kinds.Cluster.
func (s *survey) List(kind snapshot.GroupKind) []object.Object {
	if s.lists[kind] == nil {
		s.lists[kind] = all[object.Object](s, kind)
	}
	return s.lists[kind]
}

// Resolve implements kinds.Cluster.
func (s *survey) Resolve(ref object.Ref, namespace string) snapshot.Ref {
	resolved := kinds.Resolve(ref, namespace)
	if kind := s.kinds[resolved.GroupKind()]; kind != nil && kind.ClusterScoped {
		resolved.Namespace = ""
	}
	return resolved
}

// Judge implements kinds.Cluster.
func (s *survey) Judge(ref snapshot.Ref) kinds.Judgement {
	obj := s.Get(ref)
	if obj == nil {
		return kinds.Judgement{}
	}
	if known := s.judgements[obj.Metadata()]; known != nil {
		return *known
	}
	judgement := new(kinds.Judgement)
	s.judgements[obj.Metadata()] = judgement // verdicts may depend on each other in a circle
	*judgement = kinds.Assess(s, s.kinds[ref.GroupKind()], obj)
	// Only one that follows edges is worth its memory.
	if len(s.EdgesFrom(ref)) == 0 {
		delete(s.judgements, obj.Metadata())
	}
	return *judgement
}
