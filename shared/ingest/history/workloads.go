package history

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/diff"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func (a *applier) workloads(ctx context.Context, edits map[string][]byte) error {
	var moved []snapshot.Workload
	dumped, err := a.dumpedKinds(ctx, snapshot.WorkloadTable, edits)
	if err != nil {
		return err
	}
	err = eachEdit(ctx, a.records, snapshot.WorkloadTable, edits, func(e edit[snapshot.Workload]) error {
		if a.Before != nil {
			before, after, err := a.configs.expand(ctx, e.before, e.after)
			if err != nil {
				return err
			}
			a.observed = append(a.observed, a.workloadChanges(before, after, dumped)...)
		}
		if e.after == nil {
			a.records.Delete(snapshot.WorkloadTable, e.key)
			if !misses(a.After.About, e.before.Ref().GroupKind(), e.before.Namespace) {
				a.records.Delete(snapshot.UsageTable, e.key)
			}
			return nil
		}
		if e.before != nil && (e.before.Place != e.after.Place || e.before.Service != e.after.Service) {
			moved = append(moved, *e.after)
		}
		e.after.Memory = snapshot.Memory{}
		if a.Before != nil && e.before != nil {
			remember(e.after, e.before, a.After.At)
			a.dateRecovery(e.before, e.after)
		}
		return put(a.records, snapshot.WorkloadTable, e.after)
	})
	if err != nil {
		return err
	}
	return a.moveUsage(ctx, moved)
}

func (a *applier) workloadChanges(before, after *snapshot.Workload, dumped map[string]bool) []snapshot.Change {
	w := cmp.Or(after, before)
	switch {
	// Where its kind was not read, a workload is made up from what it owns, and lacks its own time of creation.
	case before != nil && after != nil && !before.Created.Equal(after.Created) && a.sightChanged(w.Namespace, w.Ref().GroupKind()):
		return nil
	case before != nil && after != nil:
		return a.differences(before, after)
	case a.blindTo(w.Ref()),
		dumped != nil && !dumped[w.Kind] && (after == nil && !a.podsWentToo(w) || after != nil && !w.Created.After(a.Before.At)),
		// Any but a controller may be a stand-in for an owner that was not read.
		!slices.Contains(snapshot.ControllerKinds, w.Ref().GroupKind()) && a.sightChanged(w.Namespace, snapshot.WorkloadKinds...):
		return nil
	case before == nil:
		created := w.Change(a.when(w.Created), snapshot.CreatedField, "", "", "")
		created.By = a.creators[w.Ref()]
		return []snapshot.Change{created}
	}
	return []snapshot.Change{w.Change(a.when(time.Time{}), snapshot.DeletedField, "", "", "")}
}

// podsWentToo is true where a dump shows a workload to be gone even if it lacks the kind: pods
// that name it as their owner would have kept its record.
func (a *applier) podsWentToo(w *snapshot.Workload) bool {
	return (w.Kind == "StatefulSet" || w.Kind == "DaemonSet") && w.PodCount > 0 && !a.blindTo(snapshot.BarePod.Ref(w.Namespace, ""))
}

// differences gives the change of status, and notes the edits, which wait for what the object's record says of their writer.
func (a *applier) differences(before, after *snapshot.Workload) []snapshot.Change {
	sameKey := a.Before.About.DigestKeyID == a.After.About.DigestKeyID
	named := diff.Templates(before.Template, after.Template, sameKey)
	if before.Replicas != nil && after.Replicas != nil && *before.Replicas != *after.Replicas {
		named = append(named, diff.Edit{Field: snapshot.ReplicasField, From: strconv.Itoa(*before.Replicas), To: strconv.Itoa(*after.Replicas)})
	}
	mounted := diff.Settings(configKnownToBoth(before, after), configKnownToBoth(after, before), sameKey)
	if len(named)+len(mounted) > 0 || a.revised[after.Ref()] != nil {
		r := a.revision(after.Ref(), after.Change(a.when(time.Time{}), "", "", "", ""))
		if r.named, r.mounted = named, mounted; after.Rollout != nil && a.between(after.Rollout.StartedAt) && !sameRollout(before, after) {
			r.rolledAt = a.when(after.Rollout.StartedAt)
		}
	}
	if before.Status == after.Status || a.verdictsShifted(after.Namespace) {
		return nil
	}
	return []snapshot.Change{after.Change(a.firstSeen(after.Since), snapshot.StatusField, "", string(before.Status), string(after.Status))}
}

func sameRollout(before, after *snapshot.Workload) bool {
	return before.Rollout != nil && before.Rollout.StartedAt.Equal(after.Rollout.StartedAt)
}

// verdictsShifted is true where one snapshot lacks what verdicts rest on: pods, and what stands between them and the workload.
func (a *applier) verdictsShifted(namespace string) bool {
	return a.sightChanged(namespace, snapshot.BarePod, snapshot.ReplicaSet, snapshot.Job, snapshot.GroupKind{Kind: "Event"})
}

// dateRecovery keeps a workload from being healthy since before it was seen to fail. One that kept
// enough pods through its trouble has no condition that says when the trouble ended.
func (a *applier) dateRecovery(before, after *snapshot.Workload) {
	switch {
	case after.Status != snapshot.Healthy || after.Since.IsZero():
	case before.Status == snapshot.Degraded:
		after.Since = a.firstSeen(after.Since)
	case before.Status == snapshot.Healthy && before.Since.After(after.Since):
		after.Since = before.Since
	}
}

// configKnownToBoth keeps the keys of the objects that other has read too, or knows to be missing.
func configKnownToBoth(w, other *snapshot.Workload) []snapshot.Setting {
	object := func(s snapshot.Setting) string { return s.Name[:max(0, strings.LastIndexByte(s.Name, '/'))] }
	known := map[string]bool{}
	for _, s := range other.Config {
		known[object(s)] = true
	}
	for _, link := range other.Links {
		if link.Missing {
			known[link.Kind+"/"+link.Name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(w.Config), func(s snapshot.Setting) bool { return !known[object(s)] })
}

// dumpedKinds lists the kinds that a pair of dumps both hold. A dump does not say what it left out,
// so a kind that one of them lacks altogether may not have been asked for. If one went, the source
// is marked, so that answers can admit it. It is nil for live snapshots.
func (a *applier) dumpedKinds(ctx context.Context, table snapshot.Table, edits map[string][]byte) (map[string]bool, error) {
	if a.Before == nil || !a.Before.About.Static && !a.After.About.Static {
		return nil, nil
	}
	keys, err := a.records.Keys(ctx, table)
	kindOf := func(key string) string {
		_, rest, _ := strings.Cut(key, "/")
		kind, _, _ := strings.Cut(rest, "/")
		return kind
	}
	before, both := map[string]bool{}, map[string]bool{}
	for _, key := range keys {
		before[kindOf(key)] = true
		if _, edited := edits[key]; !edited {
			both[kindOf(key)] = true
		}
	}
	for key, record := range edits {
		if record != nil && before[kindOf(key)] {
			both[kindOf(key)] = true
		}
	}
	if len(both) < len(before) {
		a.After.About.KindWent = a.when(time.Time{})
	}
	return both, err
}
