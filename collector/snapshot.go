package collector

import (
	"time"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// survey is the work of taking one snapshot. It runs under the inventory's lock.
type survey struct {
	*Inventory
	evidence health.Evidence
	// clusterEnvironment is for what has no namespace.
	clusterEnvironment string

	workloads []*workload
	// homes has the workload of each controller and pod, and of each owner that they name.
	homes    map[health.Subject]*workload
	labelled labelIndex

	connected map[health.Subject]*connection
	// opaquePolicies are the scopes that hold a network policy that could not be evaluated.
	opaquePolicies map[scope]bool
	changes        []snapshot.Change
	secrets        *redact.Known
}

// Snapshot joins and judges what the inventory holds, as of now. The same objects give the same
// records. They share maps and slices with the inventory, and must not be changed in place.
func (inv *Inventory) Snapshot(now time.Time) *snapshot.Snapshot {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	s := &survey{
		Inventory: inv, homes: map[health.Subject]*workload{}, labelled: labelIndex{},
		connected: map[health.Subject]*connection{}, opaquePolicies: map[scope]bool{},
	}
	snap := &snapshot.Snapshot{Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: inv.options.Cluster}, ObservedAt: now.UTC()}

	s.clusterEnvironment = s.environmentOfCluster()
	events := s.gatherEvidence(now)
	s.groupWorkloads()
	inv.podHomes = make(map[name]home, len(inv.objects["Pod"]))
	for _, w := range s.workloads {
		s.describe(w)
		s.labelled.add(w)
		s.seedRolloutChanges(w)
		for _, pod := range w.Pods {
			inv.podHomes[nameOf(pod)] = home{w.ref(), w.record.Place}
		}
	}
	s.applyNetworkPolicies()
	snap.Connected = byKey(s.connect())
	s.secrets = s.knownSecrets(snap.Connected)
	snap.Events = byKey(s.foldEvents(events))
	s.connected, s.labelled = nil, nil // They are large, the rest needs neither, and this is the collector's peak.
	snap.HelmReleases = byKey(s.helmReleases())
	snap.GitOps = byKey(append(s.argoApplications(), s.fluxObjects()...))
	snap.Nodes = s.nodes()
	snap.Scans = byKey(s.scans())
	snap.Manifests = s.manifests(snap.GitOps)
	snap.Changes = byKey(s.changes)
	snap.Workloads = make([]snapshot.Workload, len(s.workloads))
	for i, w := range s.workloads {
		snap.Workloads[i] = w.record
	}
	s.maskEchoes(snap)
	snap.About = s.about(snap)
	return snap
}

// all returns the objects of a kind that have the given type, by namespace and name.
func all[T object.Object](s *survey, kind string) []T { return sorted[T](s.objects[kind]) }

// find returns an object, or nil.
func find[T object.Object](s *survey, kind, namespace, objectName string) T {
	found, _ := s.objects[kind][name{namespace, objectName}].(T)
	return found
}

func subject(kind, namespace, objectName string) health.Subject {
	return health.Subject{Kind: kind, Namespace: namespace, Name: objectName}
}

func subjectOf(meta *object.Meta) health.Subject {
	return subject(meta.Kind, meta.Namespace, meta.Name)
}
