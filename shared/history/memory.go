package history

import (
	"context"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/snapshot"
)

// The bounds on what one workload remembers.
const (
	maxFormerPods   = 20
	maxFormerIssues = 5
)

// remember adds to a reported workload the trouble that the stored one knew of and that it no longer shows.
func remember(w, stored *snapshot.Workload, now time.Time) {
	now = now.UTC().Truncate(time.Second)
	isRecent := func(t time.Time) bool { return t.After(now.Add(-TroubleLife)) }
	reported := troubleOf(w)
	gone := gonePods(stored, w)

	for _, pod := range gone {
		w.Memory.Pods = append(w.Memory.Pods, snapshot.FormerPod{Name: pod.Name, Gone: now})
	}
	w.Memory.Pods = slices.DeleteFunc(append(w.Memory.Pods, stored.Memory.Pods...), func(former snapshot.FormerPod) bool {
		return !isRecent(former.Gone) || slices.ContainsFunc(w.Pods, func(pod snapshot.Pod) bool { return pod.Name == former.Name })
	})
	w.Memory.Pods = clip(w.Memory.Pods, maxFormerPods)

	former := slices.DeleteFunc(slices.Clone(stored.Memory.Restarts), func(r snapshot.FormerRestarts) bool { return !isRecent(r.Gone) })
	if lost := lostRestarts(stored, w, gone); lost > 0 && (stored.LastRestartAt.IsZero() || isRecent(stored.LastRestartAt)) {
		if len(former) == 0 || now.Sub(former[len(former)-1].Gone) >= time.Hour {
			former = append(former, snapshot.FormerRestarts{Gone: now})
		}
		former[len(former)-1].Count += lost
	}
	w.Memory.Restarts = clip(former, len(former))
	if w.Restarts != nil && len(former) > 0 {
		total := *w.Restarts
		for _, r := range former {
			total += r.Count
		}
		w.Restarts = &total
	}

	if stored.LastRestartAt.After(w.LastRestartAt) && isRecent(stored.LastRestartAt) {
		w.LastRestartAt = stored.LastRestartAt
	}
	if stored.LastOOMAt.After(w.LastOOMAt) && isRecent(stored.LastOOMAt) {
		w.LastOOMAt, w.OOMKilled = stored.LastOOMAt, new(true)
	}
	for _, issue := range stored.Issues {
		crashed := issue.Reason == "OOMKilled" || issue.Restarts > 0 || issue.ExitCode != nil
		told := slices.ContainsFunc(w.Issues, func(other snapshot.ContainerIssue) bool {
			return other.Container == issue.Container && other.Reason == issue.Reason
		})
		if crashed && !told && isRecent(issue.At) && len(w.Issues) < reported.Issues+maxFormerIssues {
			issue.Active, issue.State = false, ""
			w.Issues = append(w.Issues, issue)
		}
	}
	if troubleOf(w) != reported {
		w.Memory.Reported = &reported
	}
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
