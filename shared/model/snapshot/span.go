package snapshot

import (
	"strconv"
	"time"
)

// SpanTable is made by ingest.
const SpanTable Table = "span"

// Span is a time during which one workload or object was failing, with what it takes to find its cause.
// It says nothing of causes itself, since those depend on what a caller may see.
type Span struct {
	Place
	// Table has the failing record, under the key Record.
	Table  Table  `json:"table"`
	Record string `json:"record"`
	// Ref of a Helm release has the kind Release.
	Ref     Ref       `json:"ref"`
	Started time.Time `json:"started"`
	// Ended is zero while it lasts.
	Ended   time.Time `json:"ended,omitzero"`
	Reason  string    `json:"reason,omitempty"`
	Message string    `json:"message,omitempty"`
	Muted   bool      `json:"muted,omitempty"`

	// These are a workload's. Ready is at its lowest, Image and Nodes are of its failing containers, and Links are the broken ones.
	Service  string   `json:"service,omitempty"`
	Ready    *int     `json:"ready,omitempty"`
	Replicas *int     `json:"replicas,omitempty"`
	Image    string   `json:"image,omitempty"`
	Nodes    []string `json:"nodes,omitempty"`
	Links    []Link   `json:"links,omitempty"`

	// Zone is a node's.
	Zone string `json:"zone,omitempty"`
	// Workloads are the keys of those that use an object, or that it deploys. The others are as in Connected and GitOps.
	Workloads            []string `json:"workloads,omitempty"`
	Cause                string   `json:"cause,omitempty"`
	Stuck                bool     `json:"stuck,omitempty"`
	Destination          string   `json:"destination,omitempty"`
	DestinationNamespace string   `json:"destination_namespace,omitempty"`
}

// SpanEnd stands before the time in the key of a span that has ended.
const SpanEnd = " until "

// OpenSpanKey is the key of a record's span while it lasts.
func OpenSpanKey(table Table, record string) string { return string(table) + " " + record }

// Key implements Record.
func (s Span) Key() string {
	if s.Ended.IsZero() {
		return OpenSpanKey(s.Table, s.Record)
	}
	return OpenSpanKey(s.Table, s.Record) + SpanEnd + strconv.FormatInt(s.Ended.Unix(), 10)
}

// Dated implements Dated.
func (s Span) Dated() time.Time { return s.Ended }

// LeadIssue is the trouble that a workload's verdict rests on, or the zero ContainerIssue.
func (w Workload) LeadIssue() ContainerIssue {
	if len(w.Issues) == 0 || !w.Issues[0].Active {
		return ContainerIssue{}
	}
	return w.Issues[0]
}
