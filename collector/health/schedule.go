package health

import (
	"time"

	"github.com/rollcall/rollcall/collector/health/rules"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// scheduleGrace is how late a run may be.
	scheduleGrace = 15 * time.Minute
	// forbidGrace is how long a run that goes on may hold back the next, as concurrencyPolicy: Forbid intends.
	forbidGrace = 24 * time.Hour
)

// overdue finds a CronJob whose controller has let a run's time go by.
func (e Evidence) overdue(w Workload) (snapshot.Verdict, bool) {
	c := w.Controller
	schedule := rules.ParseSchedule(c.Spec.Schedule, c.Spec.TimeZone)
	if schedule == nil || !c.HasStatus || c.Created.IsZero() && c.Status.LastScheduleTime.IsZero() {
		return snapshot.Verdict{}, false
	}
	// A run that was due before the schedule was edited, or resumed, need not be made up for.
	last := c.Status.LastScheduleTime
	due := schedule.Next(later(last, later(c.Created, c.Written())))
	// With no timeZone the controller's own zone counts, which is UTC only if the last run says so.
	grace := scheduleGrace
	if onTime := !last.IsZero() && schedule.Next(last.Add(-time.Second)).Equal(last); !onTime {
		grace = min(24*time.Hour, max(grace, schedule.Next(due).Sub(due)))
	}
	message := "its run of " + due.UTC().Format(time.RFC3339) + " has not started"
	if c.Status.Active > 0 && c.Spec.ConcurrencyPolicy == "Forbid" {
		grace, message = forbidGrace, message+", since an earlier one has not ended"
	}
	return since(verdict(snapshot.Degraded, reasons.ScheduleOverdue, message), due.UTC()), e.Older(due, grace)
}
