package snapshot

import "time"

// Usage is what a workload's containers used over a window.
type Usage struct {
	Place
	Workload WorkloadRef `json:"workload"`
	From     time.Time   `json:"from"`
	To       time.Time   `json:"to"`
	// PeriodFrom is where the Earlier sketches end and the current ones begin. It is zero while there are none.
	PeriodFrom time.Time        `json:"period_from,omitzero"`
	Containers []ContainerUsage `json:"containers"`
}

// Key implements Record. It equals the workload's key.
func (u Usage) Key() string { return u.Workload.Key() }

// ContainerUsage is one container's use in any one pod: CPU in millicores, memory in bytes.
type ContainerUsage struct {
	Name   string `json:"name"`
	CPU    Series `json:"cpu"`
	Memory Series `json:"memory"`
}

// Series sums up samples. Its figures can be read without decoding the sketch.
type Series struct {
	Samples int    `json:"samples"`
	Latest  int64  `json:"latest"`
	P95     int64  `json:"p95"`
	Peak    int64  `json:"peak"`
	Sketch  []byte `json:"sketch,omitempty"`
	// Earlier is the sketch of the period before. The figures cover both.
	Earlier []byte `json:"earlier,omitempty"`
}
