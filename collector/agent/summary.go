package agent

import (
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// summary is the little of a snapshot that decides whether the next one can wait.
type summary struct {
	at       time.Time
	revision uint64
	failure  string
	degraded map[string]bool
	// unsettled is true when a workload may turn Degraded with no object changing, as a grace period ends.
	unsettled bool
}

func summarize(snap *snapshot.Snapshot, revision uint64, now time.Time) summary {
	s := summary{at: now, revision: revision, failure: snap.About.Failure, degraded: map[string]bool{}}
	for i := range snap.Workloads {
		switch workload := &snap.Workloads[i]; workload.Status {
		case snapshot.Degraded:
			s.degraded[workload.Key()] = true
		case snapshot.Progressing:
			s.unsettled = true
		default:
		}
	}
	return s
}

// isUrgentSince reports whether a workload has turned Degraded, or the cluster has failed or recovered.
func (s summary) isUrgentSince(earlier summary) bool {
	for key := range s.degraded {
		if !earlier.degraded[key] {
			return true
		}
	}
	return (s.failure == "") != (earlier.failure == "")
}
