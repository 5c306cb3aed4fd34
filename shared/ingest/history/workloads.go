package history

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// workloadKinds are the kinds whose objects decide which workload a pod belongs to.
var workloadKinds = snapshot.WorkloadKinds.Names()

// topKinds are workloads whatever else was read. Any other may be a stand-in for an owner that was not.
var topKinds = snapshot.ControllerKinds.Names()

func (a *applier) workloads(ctx context.Context, edits map[string][]byte) error {
	var moved []snapshot.Workload
	dumped, err := a.dumpedKinds(ctx, edits)
	if err != nil {
		return err
	}
	err = eachEdit(ctx, a.records, snapshot.WorkloadTable, edits, func(e edit[snapshot.Workload]) error {
		if a.Before != nil {
			a.observed = append(a.observed, a.workloadChanges(e.before, e.after, dumped)...)
		}
		if e.after == nil {
			a.records.Delete(snapshot.WorkloadTable, e.key)
			if !misses(a.After.About, e.before.Namespace, []string{e.before.Kind}) {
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
	case before != nil && after != nil:
		return a.differences(before, after)
	case a.blind(w.Namespace, w.Kind),
		dumped != nil && !dumped[w.Kind] && (after == nil && !a.podsWentToo(w) || after != nil && !w.Created.After(a.Before.At)),
		!slices.Contains(topKinds, w.Kind) && a.sightChanged(w.Namespace, workloadKinds...):
		return nil
	case before == nil:
		return []snapshot.Change{w.Change(a.when(w.Created), snapshot.CreatedField, "", "", "")}
	}
	return []snapshot.Change{w.Change(a.when(time.Time{}), snapshot.DeletedField, "", "", "")}
}

// podsWentToo is true where a dump shows a workload to be gone even if it lacks the kind: pods
// that name it as their owner would have kept its record.
func (a *applier) podsWentToo(w *snapshot.Workload) bool {
	return (w.Kind == "StatefulSet" || w.Kind == "DaemonSet") && w.PodCount > 0 && !a.blind(w.Namespace, "Pod")
}

func (a *applier) differences(before, after *snapshot.Workload) []snapshot.Change {
	var changes []snapshot.Change
	add := func(at time.Time, field snapshot.Field, subject, from, to string) {
		if from != to {
			changes = append(changes, after.Change(at, field, subject, from, to))
		}
	}
	now, rolledAt := a.when(time.Time{}), a.when(time.Time{})
	if after.Rollout != nil {
		rolledAt = a.when(after.Rollout.StartedAt)
	}
	if before.Replicas != nil && after.Replicas != nil {
		add(now, snapshot.ReplicasField, "", strconv.Itoa(*before.Replicas), strconv.Itoa(*after.Replicas))
	}
	// Verdicts rest on pods and on what stands between them and the workload.
	if !a.sightChanged(after.Namespace, "Pod", "ReplicaSet", "Job", "Event") {
		add(a.when(after.Since), snapshot.StatusField, "", string(before.Status), string(after.Status))
	}
	sameKey := a.Before.About.DigestKeyID == a.After.About.DigestKeyID
	mounted := comparison{workload: after, at: now, sameKey: sameKey}
	mounted.settings("", configKnownToBoth(before, after), configKnownToBoth(after, before))
	template := comparison{workload: after, at: rolledAt, sameKey: sameKey}
	template.templates(before.Template, after.Template)
	return slices.Concat(changes, template.result(), mounted.result())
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
// so a kind that one of them lacks altogether may not have been asked for. It is nil for live snapshots.
func (a *applier) dumpedKinds(ctx context.Context, edits map[string][]byte) (map[string]bool, error) {
	if a.Before == nil || !a.Before.About.Static && !a.After.About.Static {
		return nil, nil
	}
	keys, err := a.records.Keys(ctx, snapshot.WorkloadTable)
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
	return both, err
}
