package snapshot

import (
	"cmp"
	"slices"
	"time"
)

// AlertmanagerKind stands in a gap for the alerts.
const AlertmanagerKind = "Alertmanager"

// Alert is one that is firing in the cluster's Alertmanager. Its name and summary are foreign text.
type Alert struct {
	Place
	ID       string       `json:"id"`
	Name     string       `json:"name"`
	Severity string       `json:"severity,omitempty"`
	Since    time.Time    `json:"since,omitzero"`
	Silenced bool         `json:"silenced,omitempty"`
	Summary  string       `json:"summary,omitempty"`
	Workload *WorkloadRef `json:"workload,omitempty"`
}

// Key implements Record.
func (a Alert) Key() string { return a.ID }

// Severities are the usual values of an alert's label severity, worst first.
var Severities = []string{"critical", "page", "error", "high", "warning", "medium", "low", "info", "none"}

// CompareSeverities puts the worse first, and one that is not known after those that are.
func CompareSeverities(a, b string) int {
	return cmp.Compare(uint(slices.Index(Severities, a)), uint(slices.Index(Severities, b)))
}
