package rules

import (
	"cmp"
	"strings"
	"time"
	_ "time/tzdata" // the collector's image has no zone files

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/robfig/cron/v3"
)

// ParseSchedule reads cron in a time zone, or in UTC. It gives nil for what cannot be read.
func ParseSchedule(text, zone string) cron.Schedule {
	if !strings.Contains(text, "TZ=") {
		text = "CRON_TZ=" + cmp.Or(zone, "UTC") + " " + text
	}
	if !strings.Contains(text, " ") { // the parser would panic
		return nil
	}
	schedule, err := cron.ParseStandard(text)
	if err != nil {
		return nil
	}
	return schedule
}

// nextRun gives the time by which a schedule must have run again, or null. A schedule that cannot
// be read is the operator's to report.
func nextRun(text, lastRun ref.Val) ref.Val {
	const startDelay = 5 * time.Minute
	schedule, last := ParseSchedule(asText(text.Value()), ""), asTime(lastRun.Value())
	if schedule == nil || last.IsZero() {
		return types.NullValue
	}
	next := schedule.Next(last)
	// A last run that was off the schedule may mean that the controller is in another time zone.
	if schedule.Next(last.Add(-startDelay)).After(last) {
		next = schedule.Next(next)
	}
	return types.Timestamp{Time: next}
}
