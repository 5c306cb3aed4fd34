package history

import (
	"context"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// The bounds on what one workload remembers.
const (
	maxFormerPods   = 20
	maxFormerIssues = 5
)

// remember adds to a reported workload the trouble that the stored one knew of and that it no longer shows.
func remember(w, stored *snapshot.Workload, now time.Time) {
	now = now.UTC().Truncate(time.Second)
	reported, gone := troubleOf(w), gonePods(stored, w)
	w.Memory.Pods = formerPods(w, stored, gone, now)
	w.Memory.Restarts = formerRestarts(stored, lostRestarts(stored, w, gone), now)
	if w.Restarts != nil && len(w.Memory.Restarts) > 0 {
		total := *w.Restarts
		for _, r := range w.Memory.Restarts {
			total += r.Count
		}
		w.Restarts = &total
	}
	if stored.LastRestartAt.After(w.LastRestartAt) && isRecent(stored.LastRestartAt, now) {
		w.LastRestartAt = stored.LastRestartAt
	}
	if stored.LastOOMAt.After(w.LastOOMAt) && isRecent(stored.LastOOMAt, now) {
		w.LastOOMAt, w.OOMKilled = stored.LastOOMAt, new(true)
	}
	w.Issues = append(w.Issues, formerIssues(w, stored, now)...)
	if troubleOf(w) != reported {
		w.Memory.Reported = &reported
	}
}

func isRecent(t, now time.Time) bool { return t.After(now.Add(-TroubleLife)) }

func formerPods(w, stored *snapshot.Workload, gone []snapshot.Pod, now time.Time) []snapshot.FormerPod {
	listed := make(map[string]bool, len(w.Pods))
	for _, pod := range w.Pods {
		listed[pod.Name] = true
	}
	var pods []snapshot.FormerPod
	for _, pod := range gone {
		pods = append(pods, snapshot.FormerPod{Name: pod.Name, Gone: now})
	}
	pods = slices.DeleteFunc(append(pods, stored.Memory.Pods...), func(pod snapshot.FormerPod) bool {
		return listed[pod.Name] || !isRecent(pod.Gone, now)
	})
	return clip(pods, maxFormerPods)
}

// formerRestarts does not take up lost restarts that are known to be old.
func formerRestarts(stored *snapshot.Workload, lost int, now time.Time) []snapshot.FormerRestarts {
	former := slices.DeleteFunc(slices.Clone(stored.Memory.Restarts), func(r snapshot.FormerRestarts) bool { return !isRecent(r.Gone, now) })
	if lost > 0 && (stored.LastRestartAt.IsZero() || isRecent(stored.LastRestartAt, now)) {
		if len(former) == 0 || now.Sub(former[len(former)-1].Gone) >= time.Hour {
			former = append(former, snapshot.FormerRestarts{Gone: now})
		}
		former[len(former)-1].Count += lost
	}
	return clip(former, len(former))
}

// formerIssues keeps crashes only. Trouble such as Unschedulable says nothing once it is over.
func formerIssues(w, stored *snapshot.Workload, now time.Time) []snapshot.ContainerIssue {
	type cause struct{ container, reason string }
	told := map[cause]bool{}
	for _, issue := range w.Issues {
		told[cause{issue.Container, issue.Reason}] = true
	}
	var issues []snapshot.ContainerIssue
	for _, issue := range stored.Issues {
		crashed := issue.Reason == "OOMKilled" || issue.Restarts > 0 || issue.ExitCode != nil
		if key := (cause{issue.Container, issue.Reason}); crashed && !told[key] && isRecent(issue.At, now) {
			told[key], issue.Active, issue.State = true, false, ""
			issues = append(issues, issue)
		}
	}
	return clip(issues, maxFormerIssues)
}

// clip gives nil for nothing, which keeps an empty Memory out of the record.
func clip[T any](list []T, most int) []T {
	if len(list) == 0 {
		return nil
	}
	return list[:min(len(list), most)]
}

func troubleOf(w *snapshot.Workload) snapshot.Trouble {
	return snapshot.Trouble{Restarts: w.Restarts, LastRestartAt: w.LastRestartAt, OOMKilled: w.OOMKilled, LastOOMAt: w.LastOOMAt, Issues: len(w.Issues)}
}

// asReported takes memory out of a stored workload.
func asReported(w snapshot.Workload) *snapshot.Workload {
	if r := w.Memory.Reported; r != nil {
		w.Restarts, w.LastRestartAt, w.OOMKilled, w.LastOOMAt = r.Restarts, r.LastRestartAt, r.OOMKilled, r.LastOOMAt
		w.Issues = slices.Clone(clip(w.Issues, r.Issues))
	}
	w.Memory = snapshot.Memory{}
	return &w
}

// gonePods includes a StatefulSet's pod that was made again under its name.
func gonePods(before, after *snapshot.Workload) []snapshot.Pod {
	created := make(map[string]time.Time, len(after.Pods))
	for _, pod := range after.Pods {
		created[pod.Name] = pod.Created
	}
	return slices.DeleteFunc(slices.Clone(before.Pods), func(pod snapshot.Pod) bool {
		at, listed := created[pod.Name]
		return listed && at.Equal(pod.Created)
	})
}

// lostRestarts counts those that left the reported total with their pods.
func lostRestarts(stored, after *snapshot.Workload, gone []snapshot.Pod) int {
	before := asReported(*stored)
	if before.Restarts == nil || after.Restarts == nil {
		return 0
	}
	lost := 0
	// A pod may drop off a list that is cut short, and still be there.
	if len(after.Pods) >= after.PodCount {
		for _, pod := range gone {
			lost += pod.Restarts
		}
	}
	return max(lost, *before.Restarts-*after.Restarts)
}

func expireMemory(ctx context.Context, records Records, now time.Time) error {
	return eachRecord(ctx, records, snapshot.WorkloadTable, func(_ string, stored *snapshot.Workload) error {
		if m := stored.Memory; m.Reported == nil && m.Pods == nil && m.Restarts == nil {
			return nil
		}
		w := asReported(*stored)
		remember(w, stored, now)
		return put(records, snapshot.WorkloadTable, w)
	})
}
