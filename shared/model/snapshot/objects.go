package snapshot

import (
	"encoding/json"
	"time"
)

// Node is one node of a cluster.
type Node struct {
	Place
	Verdict
	Name          string            `json:"name"`
	Version       string            `json:"version,omitempty"`
	Zone          string            `json:"zone,omitempty"`
	InstanceType  string            `json:"instance_type,omitempty"`
	Architecture  string            `json:"architecture,omitempty"`
	Labels        map[string]string `json:"labels,omitempty"`
	Ready         *bool             `json:"ready,omitempty"`
	Unschedulable bool              `json:"unschedulable,omitempty"`
	// Pressure lists the troubling conditions that hold, such as DiskPressure.
	Pressure          []string  `json:"pressure,omitempty"`
	Taints            []string  `json:"taints,omitempty"`
	CPUAllocatable    int64     `json:"cpu_allocatable,omitempty"`
	MemoryAllocatable int64     `json:"memory_allocatable,omitempty"`
	Pods              *int      `json:"pods,omitempty"`
	Created           time.Time `json:"created,omitzero"`
	Muted             string    `json:"muted,omitempty"`
	// Requested is nil unless every pod was read, and Usage unless metrics.k8s.io gave it.
	Requested *Amounts `json:"requested,omitempty"`
	Usage     *Amounts `json:"usage,omitempty"`
	// DrainChecked is true when every pod and budget was read, so that a node with no drain blocker has none.
	DrainChecked bool `json:"drain_checked,omitempty"`
}

// Key implements Record.
func (n Node) Key() string { return n.Name }

// Event is a run of like events, folded over the pods of one workload.
type Event struct {
	Place
	// ID is the same for every repeat, from whichever pod.
	ID       string       `json:"id"`
	Workload *WorkloadRef `json:"workload,omitempty"`
	// Kind and Name are of the object that the latest repeat was about.
	Kind    string    `json:"kind"`
	Name    string    `json:"name"`
	Type    string    `json:"type,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	Message string    `json:"message,omitempty"`
	Count   int       `json:"count"`
	First   time.Time `json:"first,omitzero"`
	Last    time.Time `json:"last,omitzero"`
}

// Key implements Record.
func (e Event) Key() string { return e.ID }

// Connected is an object that workloads use or are reached through, or a reference to an absent one.
type Connected struct {
	Place
	// Verdict is Degraded when the object is broken in a way that someone should fix.
	Verdict
	Kind   string        `json:"kind"`
	Name   string        `json:"name"`
	Type   string        `json:"type,omitempty"`
	Hosts  []string      `json:"hosts,omitempty"`
	Keys   []string      `json:"keys,omitempty"`
	UsedBy []WorkloadRef `json:"used_by,omitempty"`
	// Missing is nil for a reference to a kind that was not read.
	Missing     *bool    `json:"missing,omitempty"`
	MissingKeys []string `json:"missing_keys,omitempty"`
	// Cause is "Kind/name" of the connected object, Degraded too, that breaks this one.
	// It begins with "namespace/" where that is another.
	Cause string `json:"cause,omitempty"`
	// Summary is our own short description, such as "3 of 2-12 replicas".
	Summary string `json:"summary,omitempty"`
	Muted   string `json:"muted,omitempty"`
}

// Key implements Record.
func (c Connected) Key() string { return c.Namespace + "/" + c.Kind + "/" + c.Name }

// Scan is what Trivy Operator found in one image that a namespace runs.
type Scan struct {
	Place
	// Image is the reference as a workload's template spells it.
	Image     string    `json:"image"`
	Digest    string    `json:"digest,omitempty"`
	Critical  int       `json:"critical"`
	High      int       `json:"high"`
	Medium    int       `json:"medium"`
	Low       int       `json:"low"`
	Unknown   int       `json:"unknown"`
	ScannedAt time.Time `json:"scanned_at,omitzero"`
	// CVEs are the ids of the critical and high findings. It is nil unless the collector was asked for them.
	CVEs []string `json:"cves,omitzero"`
}

// Key implements Record.
func (s Scan) Key() string { return s.Namespace + "/" + s.Team + "/" + s.Image }

// Manifest is an object rebuilt from the fields that may leave a cluster.
type Manifest struct {
	Place
	Group  string          `json:"group"`
	Kind   string          `json:"kind"`
	Name   string          `json:"name"`
	Object json.RawMessage `json:"object"`
	// Destination and DestinationNamespace are those of its GitOps record, so that one policy hides both.
	Destination          string `json:"destination,omitempty"`
	DestinationNamespace string `json:"destination_namespace,omitempty"`
}

// Key implements Record.
func (m Manifest) Key() string { return m.Group + "/" + m.Kind + "/" + m.Namespace + "/" + m.Name }
