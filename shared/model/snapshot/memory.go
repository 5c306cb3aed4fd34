package snapshot

import "time"

// Memory is what ingest remembers of a workload's pods that are gone. A collector leaves it empty.
// The workload's own Restarts, OOMKilled, times and Issues already include it.
type Memory struct {
	// Pods are the most recent first.
	Pods []FormerPod `json:"pods,omitempty"`
	// Restarts are those of pods that are gone, by the hour in which they went.
	Restarts []FormerRestarts `json:"restarts,omitempty"`
	// Reported is what the collector last said, where memory has added to it.
	Reported *Trouble `json:"reported,omitempty"`
}

// Trouble is the fields of a Workload that memory adds to.
type Trouble struct {
	Restarts      *int      `json:"restarts,omitempty"`
	LastRestartAt time.Time `json:"last_restart_at,omitzero"`
	OOMKilled     *bool     `json:"oom_killed,omitempty"`
	LastOOMAt     time.Time `json:"last_oom_at,omitzero"`
	// Issues counts the workload's first Issues. The rest are remembered.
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
