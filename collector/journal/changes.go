package journal

import (
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/diff"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Window is how far back the cluster's own histories are read: the timeline's default length.
const Window = 7 * 24 * time.Hour

// Survey is a cluster at the moment of a snapshot.
type Survey struct {
	kinds.Cluster
	Static bool
	// Capped has the kinds of which some objects were dropped.
	Capped map[snapshot.GroupKind]bool
	// Identify places an object that no snapshot has listed, and gives the service key that it would have as a workload.
	Identify func(ref snapshot.Ref, labels object.Pairs) (snapshot.Place, string)
}

// Recent reports whether a time lies within the Window before now.
func Recent(t, now time.Time) bool { return !t.IsZero() && now.Sub(t) <= Window }

// Recorder is the journal at work on one snapshot.
type Recorder struct {
	journal *Journal
	survey  Survey
	// rolledOut has the time of each workload's last rollout.
	rolledOut map[snapshot.Ref]time.Time
}

// Record starts on a snapshot, whose seeded changes are given. Each object then goes to Complete, and Observed ends it.
func (j *Journal) Record(s Survey, seeded []snapshot.Change) Recorder {
	now := s.Evidence().Now.UTC()
	if s.Static {
		// What tells an older dump from a newer one did not happen.
		if j.changes = nil; now.Before(j.surveyed) {
			*j = Journal{}
		}
	}
	rolledOut := map[snapshot.Ref]time.Time{}
	for _, change := range seeded {
		// These say more of a workload's last write than its managedFields do.
		if !change.IsRevision() {
			rolledOut[change.Ref()] = later(rolledOut[change.Ref()], change.Time)
		}
	}
	return Recorder{j, s, rolledOut}
}

// Complete fills in an object's record, and returns its last write unless other changes tell of that.
func (r Recorder) Complete(record *snapshot.Object) []snapshot.Change {
	t := r.journal.find(r.survey, record.Ref())
	if t == nil {
		return nil
	}
	t.listed = unique.Make(listing{record.Place, record.Service})
	record.Spec, record.ChangedAt, record.ChangedBy = t.version.Spec(), t.changed.At, t.changed.By
	if t.writes != nil {
		record.Writes = *t.writes
	}
	if len(t.lastWrite) == 0 || !Recent(t.changed.At, r.survey.Evidence().Now) || r.rolledOut[record.Ref()].Sub(t.changed.At).Abs() <= rolloutLag {
		return nil
	}
	model, edits := record.Change(t.changed.At, snapshot.SpecField), slices.Clone(t.lastWrite)
	for i := range edits {
		edits[i].Write = t.changed
	}
	model.Seeded = true
	return diff.Changes(model, edits)
}

// Observed returns the changes that were seen to happen.
func (r Recorder) Observed() []snapshot.Change {
	j, s, now := r.journal, r.survey, r.survey.Evidence().Now.UTC()
	for k := range j.tracked {
		ref := k.ref()
		switch kind := ref.GroupKind(); {
		case s.Get(ref) != nil:
		case s.Static || s.Capped[kind]:
			delete(j.tracked, k)
		case s.WasRead(kind, ref.Namespace):
			j.Remove(ref, now) // It went during a gap.
		}
	}
	var changes []snapshot.Change
	for _, u := range j.observed {
		// Ingest judges what came and went between two dumps, as it does when they are pushed apart.
		if u.field == "" || !s.Static {
			changes = append(changes, j.changesOf(s, u)...)
		}
	}
	j.add(changes, now)
	j.observed, j.surveyed = nil, now
	return j.changes
}

// find is nil for an object that is known only by what it owns.
func (j *Journal) find(s Survey, ref snapshot.Ref) *tracked {
	obj := s.Get(ref)
	if obj == nil || !s.Static {
		return j.tracked[keyOf(ref)]
	}
	return j.observe(obj, j.surveyed, s.Evidence().Now.UTC(), false)
}

func (j *Journal) changesOf(s Survey, u update) []snapshot.Change {
	if u.tracked.listed == (unique.Handle[listing]{}) {
		place, service := s.Identify(u.ref, u.labels)
		if u.tracked.template == nil {
			service = ""
		}
		u.tracked.listed = unique.Make(listing{place, service})
	}
	listed := u.tracked.listed.Value()
	record := snapshot.Object{
		Place: listed.place, Service: listed.service, Group: u.ref.Group, Kind: u.ref.Kind, Name: u.ref.Name, ClusterScoped: u.ref.Namespace == "",
	}
	model := record.Change(u.at, u.field)
	if u.field != "" {
		model.By = u.by
		return []snapshot.Change{model}
	}
	edits := u.paths
	if record.Service != "" {
		edits = diff.Merge(u.named, u.paths)
	}
	for i := range edits {
		if edits[i].Automatic && edits[i].At.IsZero() {
			edits[i].At = j.autoscaledAt(s, u)
		}
	}
	return append(diff.Changes(model, edits), configChanges(s, u)...)
}

// autoscaledAt dates a step that lies between two dumps, which the scale subresource does not.
func (j *Journal) autoscaledAt(s Survey, u update) time.Time {
	if !s.Static {
		return time.Time{}
	}
	for _, edge := range s.EdgesTo(u.ref) {
		if a := kinds.Get[*kinds.Autoscaler](s, edge.From); a != nil && a.Status.LastScaleTime.After(j.surveyed) {
			return a.Status.LastScaleTime.UTC()
		}
	}
	return time.Time{}
}

// configChanges tells each workload that reads a ConfigMap or Secret of the edits to the keys that it reads.
func configChanges(s Survey, u update) []snapshot.Change {
	if kind := u.ref.GroupKind(); kind != kinds.ConfigMap && kind != kinds.Secret {
		return nil
	}
	var changes []snapshot.Change
	for _, w := range s.Users(u.ref) {
		var read []diff.Edit
		for _, edit := range u.paths {
			key, isData := diff.DataKey(edit.Subject)
			reads := func(need object.Need) bool {
				return need.In(w.Ref.Namespace) == u.ref && !need.Pull && (need.Key == "" || need.Key == key)
			}
			if isData && slices.ContainsFunc(w.Template.Needs, reads) {
				edit.Field, edit.Subject = snapshot.ConfigField, strings.Join([]string{u.ref.Kind, u.ref.Name, key}, "/")
				read = append(read, edit)
			}
		}
		changes = append(changes, diff.Changes(w.Record.Change(u.at, "", "", "", ""), read)...)
	}
	return changes
}
