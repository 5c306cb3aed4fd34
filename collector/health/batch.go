package health

import (
	"cmp"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// JobStatus is a Job's status by its conditions alone.
func JobStatus(c *object.Controller) snapshot.Status { return Evidence{}.job(c, nil).Status }

// job judges a Job. Once it has ended its conditions decide, whatever its pods went through.
func (e Evidence) job(c *object.Controller, all []trouble) snapshot.Verdict {
	conditions := c.Status.Conditions
	troubles := those(all, func(t trouble) bool {
		owner, _ := t.pod.Owner()
		return owner.Name == c.Name
	})
	for _, done := range []string{"Complete", "SuccessCriteriaMet"} {
		if conditions.Get(done).True() {
			return since(verdict(snapshot.Healthy, reasons.Completed, ""), conditions.Get(done).Since)
		}
	}
	for _, failed := range []string{"Failed", "FailureTarget"} {
		if conditions.Get(failed).True() {
			return failedJob(c, conditions.Get(failed), troubles)
		}
	}
	refusal, refused := e.refusal(&c.Meta)
	switch {
	case c.Spec.Suspend:
		return since(verdict(snapshot.Suspended, reasons.Suspended, ""), conditions.Get("Suspended").Since)
	case failing(troubles):
		return degraded(troubles)
	case refused && c.Status.Active == 0 && c.Status.CompletionTime.IsZero():
		return refusal
	case !c.Reported():
		return NoStatus
	case !c.Status.CompletionTime.IsZero():
		return since(verdict(snapshot.Healthy, reasons.Completed, ""), c.Status.CompletionTime)
	case c.Status.Failed > 0:
		return since(verdict(snapshot.Progressing, reasons.Retrying, ""), c.Status.StartTime)
	}
	return since(verdict(snapshot.Progressing, reasons.Running, ""), c.Status.StartTime)
}

func failedJob(c *object.Controller, failure object.Condition, troubles []trouble) snapshot.Verdict {
	v := FromCondition(snapshot.Degraded, failure)
	v.Reason = cmp.Or(string(failure.Reason), reasons.JobFailed)
	detail := v.Message
	if len(troubles) > 0 {
		pod := degraded(troubles)
		if detail = cmp.Or(pod.Message, detail); pod.Reason == reasons.OOMKilled {
			v.Reason = reasons.OOMKilled
		}
	}
	v.Message = "Job " + c.Name + " failed: " + cmp.Or(detail, v.Reason)
	return v
}

// runs judges a series of Jobs: it is degraded from a run's failure until a later run succeeds.
func (e Evidence) runs(w Workload, troubles []trouble) snapshot.Verdict {
	byJob := map[string][]trouble{}
	for _, t := range troubles {
		owner, _ := t.pod.Owner()
		byJob[owner.Name] = append(byJob[owner.Name], t)
	}
	var unfinished snapshot.Verdict
	for _, child := range w.Children {
		v := e.job(child, byJob[child.Name])
		if v.Status == snapshot.Degraded || v.Status == snapshot.Healthy {
			return v
		}
		unfinished = cmp.Or(unfinished, v)
	}
	return unfinished
}

func (e Evidence) cronJob(w Workload, troubles []trouble) snapshot.Verdict {
	c := w.Controller
	scheduled, succeeded := c.Status.LastScheduleTime, c.Status.LastSuccessfulTime
	last := e.runs(w, troubles)
	var newestRun time.Time
	if len(w.Children) > 0 {
		newestRun = w.Children[0].Started()
	}
	refusal, refused := e.refusal(&c.Meta)
	overdue, late := e.overdue(w)
	// Before Kubernetes 1.21 a CronJob kept no time of its last success.
	recordsSuccess := !succeeded.IsZero() || !strings.Contains(c.APIVersion, "beta") && last.Status != snapshot.Healthy
	switch {
	case c.Spec.Suspend:
		return verdict(snapshot.Suspended, reasons.Suspended, "")
	// The Job of a later success may have been cleaned up, leaving only its time.
	case last.Status == snapshot.Degraded && (failing(troubles) || last.Since.IsZero() || !succeeded.After(last.Since)):
		return last
	case refused && refusal.Since.After(newestRun) && refusal.Since.After(succeeded):
		return refusal
	case late:
		return overdue
	case recordsSuccess && c.Status.Active == 0 && scheduled.After(succeeded) && scheduled.After(newestRun):
		return since(verdict(snapshot.Degraded, reasons.LastRunFailed, "the last scheduled run has ended and did not succeed"), scheduled)
	case c.Reported() || last.Status == snapshot.Healthy || last.Status == snapshot.Progressing:
		return healthy
	case !c.HasStatus:
		return NoStatus
	}
	return verdict(snapshot.Healthy, reasons.NotYetScheduled, "")
}
