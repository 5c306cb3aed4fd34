package snapshot

import "time"

// Memory is what ingest remembers of a workload's pods that are gone. A collector leaves it empty.
// The workload's own Restarts, OOMKilled, times and Issues already include it.
type Memory struct {
	// Pods are the most recent first.
	Pods []FormerPod `json:"pods,omitempty"`
	// Restarts are those of pods that are gone, by the hour in which they went.
	Restarts []FormerRestarts `json:"restarts,omitempty"`
	// OOM and LastRestart are true when LastOOMAt, or LastRestartAt, is of a pod that is gone.
	OOM         bool `json:"oom,omitempty"`
	LastRestart bool `json:"last_restart,omitempty"`
	// Issues is how many of the workload's last Issues are remembered and no longer reported.
	Issues int `json:"issues,omitempty"`
}

// FormerPod is a pod that a workload no longer lists.
type FormerPod struct {
	Name string    `json:"name"`
	Gone time.Time `json:"gone"`
}

// FormerRestarts counts the restarts of pods that went at about the same time.
type FormerRestarts struct {
	Count int       `json:"count"`
	Gone  time.Time `json:"gone"`
}
