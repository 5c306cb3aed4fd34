package health

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
)

const (
	flapRestarts = 3
	flapWindow   = time.Hour
	// recoveryTime is how long a container that no probe is killing must stay up to have recovered.
	// It is three times the kubelet's longest back-off.
	recoveryTime = 15 * time.Minute
	// failuresPerKill is a probe's default failureThreshold.
	failuresPerKill = 3

	// The kubelet's back-off doubles from ten seconds to five minutes, to which a pull may add.
	thirdBackOff   = 40 * time.Second
	longestBackOff = 6 * time.Minute
	backOffReset   = 10 * time.Minute
)

// markFlapping makes a running container's trouble active if it keeps being restarted.
func (e Evidence) markFlapping(t *trouble) {
	pod, c := t.pod, t.container
	if c.RestartCount < flapRestarts || e.Older(c.LastRestart(), flapWindow) {
		return
	}
	failures := e.probeFailures(pod, c.Name, "Liveness")
	kills := e.events(&pod.Meta, func(event *object.Event) bool {
		return event.Reason == "Killing" && strings.Contains(string(event.Message), "Container "+c.Name+" failed liveness probe")
	})
	probe := cmp.Or(first(failures), first(kills))
	often := e.restartsInWindow(pod, c) >= flapRestarts || e.inWindow(kills) >= flapRestarts ||
		e.inWindow(failures) >= flapRestarts*failuresPerKill ||
		// Kills are Normal events, which many dumps lack, and the kubelet drops repeats of all events.
		len(kills) == 0 && e.inWindow(failures) >= flapRestarts && ranLessThan(c.LastState.Terminated, flapWindow/flapRestarts)
	settled := probe == nil && (c.LastRestart().IsZero() || e.Older(c.LastRestart(), recoveryTime))
	switch {
	case settled:
	case !c.Ready && !e.Older(c.LastRestart(), unreadyGrace) && probe == nil && shortLived(c.LastState.Terminated):
		// Caught in the moment that it runs between two crashes.
		if t.active = true; t.reason != reasons.OOMKilled {
			t.reason = reasons.CrashLoopBackOff
		}
	case probe == nil && e.betweenBackOffs(c):
		// With no readiness probe, it is ready for as long as it runs.
		t.active, t.since = true, time.Time{}
		if t.reason != reasons.OOMKilled {
			t.reason = reasons.CrashLoopBackOff
		}
	case probe != nil && (often || e.betweenBackOffs(c)):
		t.active, t.reason, t.message, t.since = true, reasons.Flapping, string(probe.Message), probe.First
	case often:
		t.active, t.since = true, time.Time{}
		if t.reason != reasons.OOMKilled {
			t.reason = reasons.Flapping
		}
		t.message = strings.TrimSuffix(fmt.Sprintf("restarted %d times, last with %s", c.RestartCount, t.message), ", last with ")
	}
}

// shortLived reports whether a run was too short for the kubelet to have reset its back-off.
func shortLived(run *object.StateDetail) bool {
	return run != nil && run.FinishedAt.Sub(run.StartedAt) < backOffReset
}

func ranLessThan(run *object.StateDetail, limit time.Duration) bool {
	return run != nil && !run.StartedAt.IsZero() && !run.FinishedAt.IsZero() && run.FinishedAt.Sub(run.StartedAt) < limit
}

// betweenBackOffs reports whether the kubelet held a container back as it does only after several
// crashes in a row, and the container has yet to outlast its previous run by much.
func (e Evidence) betweenBackOffs(c *object.ContainerStatus) bool {
	last, running := c.LastState.Terminated, c.State.Running
	if running == nil || !ranLessThan(last, backOffReset) {
		return false
	}
	held := running.StartedAt.Sub(last.FinishedAt)
	return held >= thirdBackOff && held <= longestBackOff && !e.Older(running.StartedAt, max(unreadyGrace, 2*last.FinishedAt.Sub(last.StartedAt)))
}

// restartsInWindow counts those that are certain: all of a young pod's, or those seen to happen.
func (e Evidence) restartsInWindow(pod *object.Pod, c *object.ContainerStatus) int {
	if !pod.Started().IsZero() && !e.Older(pod.Started(), flapWindow) {
		return c.RestartCount
	}
	count := 0
	for _, at := range c.Restarts {
		if !at.IsZero() && !e.Older(at, flapWindow) {
			count++
		}
	}
	return count
}

// inWindow counts repeats within the window. Those of an event that began before it are taken to
// be evenly spread.
func (e Evidence) inWindow(events []*object.Event) float64 {
	start := e.Now.Add(-flapWindow)
	var count float64
	for _, event := range events {
		share := 1.0
		if event.First.Before(start) {
			share = float64(event.Last.Sub(start)) / float64(event.Last.Sub(event.First))
		}
		count += share * float64(event.Count)
	}
	return count
}

// probeFailures returns the events of one kind of probe, for one container or, with "", for any.
func (e Evidence) probeFailures(pod *object.Pod, container, probe string) []*object.Event {
	return e.events(&pod.Meta, func(event *object.Event) bool {
		path := event.About.FieldPath
		return event.Reason == "Unhealthy" && strings.HasPrefix(string(event.Message), probe+" probe") &&
			(container == "" || path == "" || strings.HasSuffix(path, "{"+container+"}"))
	})
}
