package health

import (
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Owner is a custom object that controls pods, and what its own status says.
type Owner struct {
	*object.Meta
	Verdict snapshot.Verdict
}

// Wanted is how many pods the owner asks for, or nil if that is not known.
func (o *Owner) Wanted() *int {
	if o == nil || o.Rule == nil {
		return nil
	}
	return o.Rule.Wanted
}

// custom judges a workload whose controller is not built in. A pod that is failing says most, and
// after it the owner: pods that are all ready may be too few, or a database with no primary.
func (e Evidence) custom(w Workload, troubles []trouble) snapshot.Verdict {
	var pods snapshot.Verdict
	if w.Batch() {
		pods = e.runs(w, troubles)
	} else {
		pods = barePods(w.Pods, troubles)
	}
	if w.Owner == nil || failing(troubles) {
		return pods
	}
	owner := w.Owner.Verdict
	active := slices.DeleteFunc(slices.Clone(w.Pods), func(pod *object.Pod) bool { return !pod.Active() })
	switch wanted := w.Owner.Wanted(); {
	case owner.Status == snapshot.Degraded, owner.Status == snapshot.Suspended:
		return owner
	case wanted != nil && len(active) < *wanted && w.PodsRead && (owner.Status != snapshot.Healthy || w.Owner.Rule.Ready == nil) && !w.Batch():
		return e.tooFewPods(w, active, *wanted)
	case owner.Status == "", owner.Reason == reasons.NoStatus:
		return pods
	case owner.Status == snapshot.Healthy && (w.Batch() || len(active) > 0 || pods.Status == snapshot.Healthy):
		return pods
	case owner.Status == snapshot.Unknown && pods.Status != snapshot.Healthy:
		return pods
	}
	return owner
}

func (e Evidence) tooFewPods(w Workload, active []*object.Pod, wanted int) snapshot.Verdict {
	if refusal, refused := e.refusal(w.Owner.Meta); refused {
		return refusal
	}
	v := verdict(snapshot.Progressing, reasons.WaitingForReplicas, fmt.Sprintf("%d of %d pods exist", len(active), wanted))
	// An operator at work on something else, such as a restore, has its own deadline.
	working := w.Owner.Verdict.Status == snapshot.Progressing && !w.Owner.Verdict.Since.IsZero()
	switch {
	case working:
		return w.Owner.Verdict
	case w.Owner.Rule.Ready == nil && (len(w.Pods) > 0 || w.Owner.Verdict.Status == snapshot.Healthy):
		// Nothing confirms that its replicas are pods of its own, so a pod too few is only not Healthy.
	case !e.changing(w.Owner.Meta, w.Pods) && e.Older(w.Owner.Newest, startupGrace):
		v.Status, v.Reason = snapshot.Degraded, reasons.MinimumReplicasUnavailable
	}
	return v
}

// changing reports whether a controller has lately made or removed pods.
func (e Evidence) changing(controller *object.Meta, pods []*object.Pod) bool {
	if event := e.Latest(controller, "SuccessfulCreate", "SuccessfulDelete"); event != nil && !e.Older(event.Last, unreadyGrace) {
		return true
	}
	return slices.ContainsFunc(pods, func(pod *object.Pod) bool {
		return pod.Active() && !e.Older(pod.Started(), startupGrace) || pod.Deleting() && !e.Older(pod.Deletion.At, terminationGrace)
	})
}
