package agent

import (
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// look is the little of a snapshot that decides whether the next one can wait.
type look struct {
	at       time.Time
	revision uint64
	failure  string
	degraded map[string]bool
	// unsettled is true when a workload may turn Degraded with no object changing, as a grace period ends.
	unsettled bool
}

func lookAt(snap *snapshot.Snapshot, revision uint64, now time.Time) look {
	l := look{at: now, revision: revision, failure: snap.About.Failure, degraded: map[string]bool{}}
	for i := range snap.Workloads {
		switch workload := &snap.Workloads[i]; workload.Status {
		case snapshot.Degraded:
			l.degraded[workload.Key()] = true
		case snapshot.Progressing:
			l.unsettled = true
		default:
		}
	}
	return l
}

// hasNewsSince reports whether a workload has turned Degraded, or the cluster has failed or recovered.
func (l look) hasNewsSince(earlier look) bool {
	for key := range l.degraded {
		if !earlier.degraded[key] {
			return true
		}
	}
	return (l.failure == "") != (earlier.failure == "")
}
