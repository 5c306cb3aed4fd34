package health

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// terminationGrace is how long a pod may outlast its own grace period.
const terminationGrace = 5 * time.Minute

// replicated judges a Deployment, ReplicaSet, StatefulSet, DaemonSet or Rollout.
func (e Evidence) replicated(w Workload, troubles []trouble) snapshot.Verdict {
	c := w.Controller
	progress := c.Status.Conditions.Get("Progressing")
	switch {
	case c.Kind != "DaemonSet" && c.Wanted() == 0 && (c.HasStatus || c.UID != ""):
		return verdict(snapshot.Suspended, reasons.ScaledToZero, "")
	case failing(troubles):
		v := degraded(troubles)
		if progress.Reason == "ProgressDeadlineExceeded" {
			v.Message += " (" + reasons.ProgressDeadlineExceeded + ")"
		}
		return v
	case !c.Reported():
		return NoStatus
	case unobserved(w):
		return verdict(snapshot.Progressing, reasons.SpecNotObserved, "the controller has not yet seen the latest spec")
	case c.Wanted() == 0:
		return verdict(snapshot.Suspended, reasons.NoMatchingNodes, "no node is meant to run it")
	}
	if v, held := gated(w); held {
		return v
	}
	if v, failed := e.controllerFailure(w); failed {
		return v
	}
	if v, held := paused(c); held {
		return v
	}
	if v, lost := e.allPodsFailed(w, troubles); lost {
		return v
	}
	if v, short := e.shortfall(w); short {
		return v
	}
	return progression(c)
}

// unobserved reports whether the status is of an earlier spec. A Rollout's generation was once a
// hash, which can look like a number, so only a smaller one counts.
func unobserved(w Workload) bool {
	c := w.Controller
	behind := func(observed string, current int) bool {
		n, err := strconv.Atoi(observed)
		return err == nil && n < current
	}
	sourceGeneration, _ := strconv.Atoi(c.Annotations.Get(object.WorkloadGeneration))
	if w.Source != nil {
		sourceGeneration = w.Source.Generation
	}
	return behind(c.Status.ObservedGeneration, c.Generation) || behind(c.Status.WorkloadObservedGeneration, sourceGeneration)
}

// controllerFailure is a failure that the controller itself reports.
func (e Evidence) controllerFailure(w Workload) (snapshot.Verdict, bool) {
	c := w.Controller
	conditions := c.Status.Conditions
	progress := conditions.Get("Progressing")
	switch {
	case conditions.Get("ReplicaFailure").True():
		return FromCondition(snapshot.Degraded, conditions.Get("ReplicaFailure")), true
	case conditions.Get("InvalidSpec").True():
		return FromCondition(snapshot.Degraded, conditions.Get("InvalidSpec")), true
	case oneOf(progress.Reason, "ProgressDeadlineExceeded", "RolloutAborted", "ReplicaSetCreateError"):
		return FromCondition(snapshot.Degraded, progress), true
	case c.Status.Abort:
		return verdict(snapshot.Degraded, reasons.RolloutAborted, string(c.Status.Message)), true
	case c.Status.Phase == "Degraded":
		return verdict(snapshot.Degraded, reasons.RolloutDegraded, string(c.Status.Message)), true
	}
	if c.Existing() < c.Wanted() {
		return e.refusal(&c.Meta)
	}
	return snapshot.Verdict{}, false
}

// gated finds a workload all of whose unready pods wait behind a scheduling gate. Its deadline says nothing then.
func gated(w Workload) (snapshot.Verdict, bool) {
	waiting := 0
	for _, pod := range w.Pods {
		if pod.Active() && pod.Gated {
			waiting++
		} else if pod.Active() && !pod.Ready() {
			return snapshot.Verdict{}, false
		}
	}
	refused := w.Controller.Status.Conditions.Get("ReplicaFailure").True()
	return verdict(snapshot.Progressing, reasons.SchedulingGated, fmt.Sprintf("pods behind a scheduling gate: %d", waiting)), waiting > 0 && !refused
}

func paused(c *object.Controller) (snapshot.Verdict, bool) {
	if pauses := c.Status.PauseConditions; len(pauses) > 0 {
		return since(verdict(snapshot.Suspended, cmp.Or(string(pauses[0].Reason), reasons.Paused), ""), pauses[0].StartTime), true
	}
	return verdict(snapshot.Suspended, reasons.Paused, ""), c.Spec.Paused || c.Status.Phase == "Paused"
}

// allPodsFailed finds a workload whose pods are evicted or refused by their nodes as fast as they are made.
func (e Evidence) allPodsFailed(w Workload, troubles []trouble) (snapshot.Verdict, bool) {
	if w.Controller.Ready() > 0 || len(w.Pods) == 0 || slices.ContainsFunc(w.Pods, (*object.Pod).Active) {
		return snapshot.Verdict{}, false
	}
	newest := w.Pods[0]
	failure := those(troubles, func(t trouble) bool { return t.pod == newest && t.container == nil })
	if newest.Status.Phase != "Failed" || len(failure) == 0 || e.Older(failure[0].at, eventWindow) {
		return snapshot.Verdict{}, false
	}
	return degraded(failure), true
}

// refusal finds a controller that may not create its pods. Only ReplicaSets say so in a condition.
func (e Evidence) refusal(controller *object.Meta) (snapshot.Verdict, bool) {
	if event := e.Latest(controller, "FailedCreate", "SuccessfulCreate"); event != nil && event.Warning() {
		return FromEvent(snapshot.Degraded, event), true
	}
	return snapshot.Verdict{}, false
}

// shortfall finds a workload that lacks replicas and has none on the way.
func (e Evidence) shortfall(w Workload) (snapshot.Verdict, bool) {
	c := w.Controller
	if c.Ready() >= c.Wanted() {
		return snapshot.Verdict{}, false
	}
	starting := func(pod *object.Pod) bool { return pod.Active() && !e.Older(pod.Started(), startupGrace) }
	if slices.ContainsFunc(w.Pods, starting) {
		return snapshot.Verdict{}, false
	}
	for _, pod := range w.Pods {
		if !pod.Finished() && e.Older(pod.Deletion.At, terminationGrace) {
			return since(verdict(snapshot.Degraded, reasons.StuckTerminating, "pod "+pod.Name+" will not go"), pod.Deletion.At), true
		}
	}
	available, progress := c.Status.Conditions.Get("Available"), c.Status.Conditions.Get("Progressing")
	// A StatefulSet or DaemonSet has no condition to say that it cannot make pods, and its events expire.
	if none := c.Existing() == 0 && !slices.ContainsFunc(w.Pods, (*object.Pod).Active); none && (c.Kind == "StatefulSet" || c.Kind == "DaemonSet") {
		settled := e.Older(later(c.Created, c.Written()), SettleTime) && !e.changing(&c.Meta, w.Pods)
		return verdict(snapshot.Degraded, reasons.NoPods, fmt.Sprintf("none of its %d pods exists", c.Wanted())), settled
	}
	v := since(verdict(snapshot.Degraded, reasons.MinimumReplicasUnavailable, readyText(c)), available.Since)
	switch {
	case progress.True() && progress.Reason != "NewReplicaSetAvailable", c.Kind == "Rollout":
		return v, false // its own deadline is running
	case available.False():
		// Scaling up also makes a Deployment unavailable, until its new pods exist.
		return v, c.Existing() >= c.Wanted() || available.Since.IsZero() || e.Older(available.Since, unreadyGrace)
	}
	return v, c.Ready() == 0 && slices.ContainsFunc(w.Pods, (*object.Pod).Active)
}

func readyText(c *object.Controller) string {
	return fmt.Sprintf("%d of %d replicas are ready", c.Ready(), c.Wanted())
}

// progression judges a workload in which nothing has failed.
func progression(c *object.Controller) snapshot.Verdict {
	updated := fmt.Sprintf("%d of %d replicas are updated", c.Updated(), c.Wanted())
	strategy := c.Spec.UpdateStrategy
	target := c.Wanted() - strategy.RollingUpdate.Partition
	if strategy.Type == "OnDelete" {
		target = 0
	}
	rolling := func(message string) snapshot.Verdict {
		return verdict(snapshot.Progressing, reasons.RollingOut, message)
	}
	switch {
	case c.Status.Phase == "Progressing":
		return rolling(cmp.Or(string(c.Status.Message), updated))
	case c.Status.Phase == "Healthy":
	case c.Updated() < target && c.Updated() < c.Existing():
		return rolling(updated)
	case c.Available() < c.Wanted():
		return verdict(snapshot.Progressing, reasons.WaitingForReplicas, fmt.Sprintf("%d of %d replicas are available", c.Available(), c.Wanted()))
	case c.Updated() < c.Wanted() && target < c.Wanted():
		return verdict(snapshot.Healthy, reasons.PartiallyUpdated, updated)
	case c.Spec.Strategy.BlueGreen != nil:
		// The old pods stay for a while on purpose. What counts is which set is served.
		if c.Status.BlueGreen.ActiveSelector != c.Status.CurrentPodHash {
			return rolling("the active Service has not moved to the new pods")
		}
	case c.Existing() > c.Updated() && c.Updated() > 0:
		return rolling(fmt.Sprintf("%d old replicas have yet to go", c.Existing()-c.Updated()))
	case c.Status.StableRS != "" && c.Status.StableRS != c.Status.CurrentPodHash:
		return rolling("the canary has steps left")
	}
	return since(healthy, c.Status.Conditions.Get("Available").Since)
}

// Rollout says how far a replicated workload's current template has got. It is nil with no status.
func Rollout(w Workload, v snapshot.Verdict) *snapshot.Rollout {
	c := w.Controller
	if c == nil || c.Batch() || !c.Reported() || c.Malformed != "" {
		return nil
	}
	r := &snapshot.Rollout{
		Revision: c.Revision(), Strategy: string(cmp.Or(c.Spec.Strategy.Type, c.Spec.UpdateStrategy.Type, "RollingUpdate")),
		Updated: c.Updated(), Available: c.Available(),
	}
	switch {
	case c.Spec.Strategy.Canary != nil:
		r.Strategy = "Canary"
	case c.Spec.Strategy.BlueGreen != nil:
		r.Strategy = "BlueGreen"
	}
	progress := c.Status.Conditions.Get("Progressing")
	replaced := c.Updated() >= c.Wanted() && c.Existing() <= c.Updated() && !unobserved(w)
	r.Complete = replaced && (c.Available() >= c.Wanted() || progress.Type == "" || progress.Reason == "NewReplicaSetAvailable")
	r.Stuck = !r.Complete && v.Status == snapshot.Degraded
	for _, child := range w.Children {
		if child.Revision() == r.Revision {
			r.StartedAt = child.Created
			break
		}
	}
	return r
}
