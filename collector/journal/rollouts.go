package journal

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/diff"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// rolloutLag is how long after a write its controller may make the ReplicaSet.
	rolloutLag = 30 * time.Second
	// rolloutTakes is the default progress deadline, within which a rollout's first pod precedes its other traces.
	rolloutTakes = 10 * time.Minute
)

// revisions has a workload's ReplicaSets by each number that they have had. A rollback gives an old one a new number.
type revisions map[int]*object.Controller

func revisionsOf(w *kinds.Workload) revisions {
	sets := revisions{}
	for _, set := range w.Children {
		if set.Malformed != "" || len(set.Template.Containers) == 0 {
			continue
		}
		for number := range strings.SplitSeq(set.Annotations.Get(object.RevisionHistory)+","+set.Revision(), ",") {
			if n, err := strconv.Atoi(number); err == nil && n > 0 {
				sets[n] = set
			}
		}
	}
	return sets
}

// Rollouts compares each recent revision's ReplicaSet with that of the revision before. After a rollback it also dates the workload's record.
func Rollouts(w *kinds.Workload, now time.Time) (changes []snapshot.Change) {
	sets := revisionsOf(w)
	numbers := slices.Sorted(maps.Keys(sets))
	// began is when the revision before began, as nearly as is known.
	var began time.Time
	used := map[*object.Controller]bool{}
	for i, number := range numbers {
		after := sets[number]
		rolledBack := used[after] || after.Created.Before(began)
		used[after] = true
		if i == 0 || !rolledBack && number != numbers[i-1]+1 || after == sets[numbers[i-1]] {
			began = later(began, after.Created) // The revision that it replaced is gone, or has been renumbered.
			continue
		}
		before, at, current := sets[numbers[i-1]], after.Created, i == len(numbers)-1
		if rolledBack {
			at = rollbackTime(w, before, after, began, current, before.Revision() == strconv.Itoa(numbers[i-1]))
		}
		if rolledBack && current && !at.IsZero() {
			dateRollback(&w.Record, at)
		}
		if began = later(began, at); Recent(at, now) {
			changes = append(changes, diff.Changes(w.Record.Change(at, "", "", "", ""), rolloutEdits(w, before, after, current))...)
		}
	}
	return changes
}

func rolloutEdits(w *kinds.Workload, before, after *object.Controller, current bool) []diff.Edit {
	paths := templateEdits(before, after)
	var owned []diff.Edit
	if current {
		owned = templateEdits(before, w.Controller)
	}
	for i, edit := range paths {
		// The controller writes the ReplicaSets. Only the workload tells who set a field, and only of its present template.
		paths[i].Write = diff.Write{}
		if same := slices.IndexFunc(owned, func(e diff.Edit) bool { return e.Subject == edit.Subject && e.To == edit.To }); same >= 0 {
			paths[i].By = owned[same].By
		}
	}
	return diff.Merge(diff.Templates(before.Template.PodTemplate, after.Template.PodTemplate, true), paths)
}

func templateEdits(before, after *object.Controller) []diff.Edit {
	if after == nil || before.Version == nil || after.Version == nil {
		return nil
	}
	return slices.DeleteFunc(diff.Compare(before.Version, after.Version), func(e diff.Edit) bool { return !strings.HasPrefix(e.Subject, diff.TemplatePath) })
}

// rollbackTime is the earliest trace that the rollback left after the revision before it began. Each trace may have
// been written over since, as a pod is by a drain, and so is only a bound. It is zero where none is left.
func rollbackTime(w *kinds.Workload, before, after *object.Controller, began time.Time, current, retired bool) time.Time {
	var at time.Time
	consider := func(trace time.Time) {
		if !trace.Before(began) && !trace.IsZero() && (at.IsZero() || trace.Before(at)) {
			at = trace
		}
	}
	// The last write to a ReplicaSet that has not been used again scaled it down.
	if retired && before.Version != nil && before.Wanted() == 0 {
		consider(before.Version.LastWrite().At)
	}
	if !current || w.Controller == nil {
		return at
	}
	for _, edit := range templateEdits(before, w.Controller) {
		consider(edit.At)
	}
	if after.Version != nil {
		consider(after.Version.LastWrite().At)
	}
	written := !at.IsZero()
	consider(w.Controller.Status.Conditions.Get("Progressing").Updated)
	// If the rollout that was undone never finished, pods of this ReplicaSet ran all through it.
	for bound, i := at, 0; i < len(w.Pods) && !written; i++ {
		if owner, _ := w.Pods[i].Owner(); owner.Name == after.Name && w.Pods[i].Active() && bound.Sub(w.Pods[i].Created) <= rolloutTakes {
			consider(w.Pods[i].Created)
		}
	}
	return at
}

// dateRollback mends the times that would otherwise be those of the old ReplicaSet. A Deployment stays
// Available through a failed rollout, and so that condition does not say when it became healthy again.
func dateRollback(record *snapshot.Workload, at time.Time) {
	if record.Rollout != nil {
		record.Rollout.StartedAt = at
	}
	if record.Status == snapshot.Healthy {
		record.Since = later(record.Since, at)
	}
}
