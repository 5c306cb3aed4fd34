package collector

import (
	"cmp"
	"iter"
	"slices"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// objectRecords gives a row to each workload, and to each other object that is not folded into its owner.
func (s *survey) objectRecords(apps []snapshot.GitOps) iter.Seq[snapshot.Object] {
	deployedAt := map[snapshot.Ref]snapshot.Place{}
	for _, app := range apps {
		deployedAt[s.Resolve(object.Ref{Kind: app.Kind, Name: app.Name}, app.Namespace)] = app.Place
	}
	return func(yield func(snapshot.Object) bool) {
		for _, w := range s.workloads {
			if !yield(s.workloadObject(w)) {
				return
			}
		}
		for kind, obj := range s.topLevel() {
			ref := obj.Metadata().Ref()
			if w := s.Workload(ref); (w == nil || w.Ref != ref) && !yield(s.judgedObject(kind, obj, deployedAt[ref])) {
				return
			}
		}
	}
}

// judgedObject takes the place of a GitOps object from its own record, as deployedAt.
func (s *survey) judgedObject(kind *kinds.Kind, obj object.Object, deployedAt snapshot.Place) snapshot.Object {
	ref := obj.Metadata().Ref()
	record, judgement := s.objectRecord(ref, obj), s.Judge(ref)
	record.Verdict, record.JudgedBy, record.AtRisk, record.ExpiresAt = judgement.Verdict, judgement.By, judgement.AtRisk, judgement.ExpiresAt
	record.Place, record.Muted = cmp.Or(deployedAt, s.placeOf(obj)), s.muted(obj.Metadata())
	if ref.Namespace != "" {
		record.Muted = cmp.Or(record.Muted, allMuted(s.served(ref)))
	}
	if record.Hosts == nil {
		record.Hosts = hostsOf(kind.Summarize(obj))
	}
	return record
}

// objectRecord has what an object says of itself. The object is nil for an owner of pods that was not read.
func (s *survey) objectRecord(ref snapshot.Ref, obj object.Object) snapshot.Object {
	record := snapshot.Object{Group: ref.Group, Kind: ref.Kind, Name: ref.Name, ClusterScoped: ref.Namespace == ""}
	if obj == nil {
		return record
	}
	meta := obj.Metadata()
	record.Created, record.Labels = meta.Created, publish(meta.Labels.Map())
	record.RemovedIn = s.removedIn(meta)
	if quota, isQuota := obj.(*kinds.Quota); isQuota {
		record.QuotaUsed = quota.HighestUse()
	}
	if meta.Rule != nil {
		record.Hosts = atMost(maxHosts, meta.Rule.Hosts)
	}
	return record
}

func (s *survey) workloadObject(w *workload) snapshot.Object {
	record, own := s.objectRecord(w.Ref, s.Get(w.Ref)), s.Judge(w.Ref)
	record.Place, record.Service, record.Labels, record.Muted = w.Record.Place, w.Record.Service, w.Record.Labels, w.Record.Muted
	record.Verdict, record.JudgedBy, record.AtRisk, record.ExpiresAt = w.Record.Verdict, snapshot.BuiltinJudge, own.AtRisk, own.ExpiresAt
	if w.Owner != nil && own.Status == record.Status {
		record.JudgedBy = own.By
	}
	return record
}

// placeOf puts a Namespace under its own name, and a volume where its claim is.
func (s *survey) placeOf(obj object.Object) snapshot.Place {
	meta := obj.Metadata()
	if volume, ok := obj.(*kinds.Volume); ok && volume.Claim().Namespace != "" {
		if claim := s.Get(volume.Claim()); claim != nil {
			return s.placeOf(claim)
		}
		return s.place(&object.Meta{Namespace: volume.Claim().Namespace}, nil)
	}
	switch {
	case meta.GroupKind() == kinds.Namespace:
		return s.place(&object.Meta{Namespace: meta.Name}, nil)
	case meta.Namespace != "":
		return s.place(meta, s.served(meta.Ref()))
	}
	place := snapshot.Place{Environment: cmp.Or(environmentLabel(meta.Labels), s.clusterEnvironment)}
	if meta.GroupKind() != kinds.Node {
		place.Team = teamOf(meta)
	}
	return place
}

// served returns an object's users or, where it has none, the users of what it makes.
func (s *survey) served(ref snapshot.Ref) []*workload {
	if users := s.Users(ref); len(users) > 0 || s.isConnected(ref) {
		return users
	}
	var served []*workload
	for _, edge := range s.EdgesFrom(ref) {
		if w := s.Workload(edge.To); w != nil && edge.Type == snapshot.Owns {
			served = append(served, w)
		} else if edge.Type == snapshot.Produces {
			served = append(served, s.Users(edge.To)...)
		}
	}
	return served
}

// edgeRecords yields the edges, once those that start from an object have been given its place.
func (s *survey) edgeRecords(yield func(snapshot.Edge) bool) {
	for _, edge := range s.edges {
		// What has no namespace must not tell of those that the collector is to stay out of.
		if from := s.Get(edge.From); from != nil && edge.From.Namespace == "" &&
			(!s.watches(s.placeOf(from).Namespace) || edge.Type == snapshot.Grants && !s.watches(edge.To.Namespace)) {
			continue
		}
		record := *edge
		record.Match = atMost(maxHosts, set(slices.Clone(edge.Match)))
		if record.Place == (snapshot.Place{}) {
			record.Place = s.place(&object.Meta{Namespace: edge.From.Namespace}, nil)
		}
		if !yield(record) {
			return
		}
	}
}
