package health

import (
	"fmt"
	"slices"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Workload is a controller with all that it owns.
type Workload struct {
	// Controller is nil for Jobs and pods whose owner, if they have one, is not a kind that is read.
	Controller *object.Controller
	// Children are its ReplicaSets or Jobs, and Pods its pods at any depth, each newest first.
	Children []*object.Controller
	Pods     []*object.Pod
	// Source is the Deployment that a Rollout takes its template from.
	Source *object.Controller
	// Owner stands in for Controller where that is a custom object that was read.
	Owner    *Owner
	PodsRead bool
}

// Batch reports whether the workload's pods run to completion.
func (w Workload) Batch() bool {
	if w.Controller != nil {
		return w.Controller.Batch()
	}
	// An operator may run a Job beside the pods that serve.
	serves := func(pod *object.Pod) bool {
		owner, _ := pod.Owner()
		return pod.Active() && owner.Kind != snapshot.Job.Kind
	}
	return len(w.Children) > 0 && w.Children[0].Batch() && !slices.ContainsFunc(w.Pods, serves)
}

// Assessment is a verdict and what the pods have been through.
type Assessment struct {
	snapshot.Verdict
	Issues []snapshot.ContainerIssue
	// PodReasons has, by name, why each pod that is failing or has failed does so.
	PodReasons               map[string]string
	Restarts                 int
	OOMKilled                bool
	LastRestartAt, LastOOMAt time.Time
}

// Assess judges a workload.
func (e Evidence) Assess(w Workload) Assessment {
	var a Assessment
	var troubles []trouble
	for _, pod := range w.Pods {
		troubles = append(troubles, e.troubles(pod)...)
		a.count(pod)
	}
	sortTroubles(troubles)
	a.Verdict = e.judge(w, troubles)
	// A controller that has given up says only that it has. Its pods may say why, before their own time is up.
	if a.Reason == reasons.ProgressDeadlineExceeded || a.Reason == reasons.MinimumReplicasUnavailable {
		troubles = e.withEarlySigns(w.Pods, troubles)
		a.Verdict = e.judge(w, troubles)
	}
	for _, t := range slices.Backward(troubles) {
		if t.active || t.pod.Status.Phase == "Failed" {
			if a.PodReasons == nil {
				a.PodReasons = map[string]string{}
			}
			a.PodReasons[t.pod.Name] = t.reason
		}
	}
	if a.Status == snapshot.Degraded && !failing(troubles) {
		// A run that failed has ended, but its failure is what is wrong now.
		for i := range troubles {
			troubles[i].active = troubles[i].pod.Status.Phase == "Failed" && (w.Batch() || w.Controller == nil && !slices.ContainsFunc(w.Pods, (*object.Pod).Active))
		}
		sortTroubles(troubles)
	}
	a.Issues = fold(troubles)
	return a
}

// withEarlySigns counts a recent OOM kill or a failing probe against each pod that is not ready.
func (e Evidence) withEarlySigns(pods []*object.Pod, troubles []trouble) []trouble {
	unready := func(pod *object.Pod) bool { return pod.Malformed == "" && pod.Active() && !pod.Ready() }
	for i, t := range troubles {
		troubles[i].active = t.active || t.reason == reasons.OOMKilled && unready(t.pod) && !t.at.IsZero() && !e.Older(t.at, startupGrace)
	}
	for _, pod := range pods {
		if reason, message := e.failingProbe(pod); reason != "" && unready(pod) {
			began := unreadySince(pod)
			troubles = append(troubles, trouble{pod: pod, reason: reason, message: message, active: true, at: began, since: began})
		}
	}
	sortTroubles(troubles)
	return troubles
}

func (a *Assessment) count(pod *object.Pod) {
	for _, c := range pod.Status.Containers {
		if pod.Counts(c) {
			a.Restarts += c.RestartCount
			a.LastRestartAt = later(a.LastRestartAt, c.LastRestart())
		}
		for _, ended := range []*object.StateDetail{c.State.Terminated, c.LastState.Terminated} {
			if ended != nil && ended.Reason == "OOMKilled" {
				a.OOMKilled, a.LastOOMAt = true, later(a.LastOOMAt, ended.FinishedAt)
			}
		}
	}
}

// failing reports whether any of the sorted troubles is still going on.
func failing(troubles []trouble) bool { return len(troubles) > 0 && troubles[0].active }

func (e Evidence) judge(w Workload, troubles []trouble) snapshot.Verdict {
	c := w.Controller
	switch {
	case c == nil:
		return e.custom(w, troubles)
	case c.Malformed != "":
		return Unreadable(c.Malformed)
	case len(c.Template.Containers) == 0 && c.Spec.WorkloadRef.Name == "" && !failing(troubles):
		return Unreadable("the pod template")
	case c.Kind == "CronJob":
		return e.cronJob(w, troubles)
	case c.Kind == "Job":
		return e.job(c, troubles)
	}
	return e.replicated(w, troubles)
}

// barePods judges pods that no controller speaks for. If all have ended, the newest decides.
func barePods(pods []*object.Pod, troubles []trouble) snapshot.Verdict {
	if failing(troubles) {
		return degraded(troubles)
	}
	var running, ready int
	for _, pod := range pods {
		switch {
		case pod.Malformed != "":
			return Unreadable(pod.Malformed)
		case pod.Status.Phase == "" && len(pod.Status.Containers) == 0 || pod.Status.Phase == "Unknown":
			return NoStatus
		case pod.Active() && pod.Ready():
			ready++
			running++
		case pod.Active():
			running++
		}
	}
	switch {
	case len(pods) == 0:
		return NoStatus
	case ready < running:
		return verdict(snapshot.Progressing, reasons.Starting, fmt.Sprintf("%d of %d pods are ready", ready, running))
	case running > 0:
		return healthy
	case pods[0].Status.Phase == "Failed":
		return degraded(those(troubles, func(t trouble) bool { return t.pod == pods[0] }))
	case pods[0].Status.Phase == "Succeeded":
		return verdict(snapshot.Healthy, reasons.Completed, "")
	}
	return verdict(snapshot.Progressing, reasons.Terminating, "")
}

func those(troubles []trouble, wanted func(trouble) bool) []trouble {
	var found []trouble
	for _, t := range troubles {
		if wanted(t) {
			found = append(found, t)
		}
	}
	return found
}
