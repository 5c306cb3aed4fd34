package snapshot

import (
	"encoding/json"
	"time"
)

// Judge says what gave an object its verdict.
type Judge string

// The judges.
const (
	BuiltinJudge    Judge = "builtin"
	RuleJudge       Judge = "rule"
	ConditionsJudge Judge = "conditions"
)

// Object is one top-level object of any kind, workloads and nodes too.
type Object struct {
	// Place of a Namespace is its own name and labels, and that of a volume is its claim's.
	Place
	// Verdict has no Status where nothing judged the object.
	Verdict
	JudgedBy Judge  `json:"judged_by,omitempty"`
	Group    string `json:"group,omitempty"`
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	// ClusterScoped is true when the object has no namespace of its own, whatever its Place says.
	ClusterScoped bool `json:"cluster_scoped,omitempty"`
	// Service is the service key of an object that is also a Workload, and empty for any other.
	Service string            `json:"service,omitempty"`
	Created time.Time         `json:"created,omitzero"`
	Labels  map[string]string `json:"labels,omitempty"`
	Hosts   []string          `json:"hosts,omitempty"`
	// ExpiresAt is when a certificate or another dated thing runs out.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// RemovedIn is the Kubernetes version that drops the API under which it was last written, or is in a Helm release.
	RemovedIn string `json:"removed_in,omitempty"`
	// QuotaUsed is the highest percentage that is used of any of a quota's amounts.
	QuotaUsed *float64 `json:"quota_used,omitempty"`
	// AtRisk is set for an object that works now and soon will not, or that harms others by design.
	AtRisk *Verdict `json:"at_risk,omitempty"`
	Muted  string   `json:"muted,omitempty"`

	// ChangedAt and ChangedBy are of the last write to anything but its status.
	ChangedAt time.Time `json:"changed_at,omitzero"`
	ChangedBy string    `json:"changed_by,omitempty"`
	Writes    Writes    `json:"writes,omitzero"`
	// Spec is the object's own JSON, cut down to the fields that may leave.
	Spec json.RawMessage `json:"spec,omitempty"`
}

// Ref names the object.
func (o Object) Ref() Ref {
	ref := Ref{Group: o.Group, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
	if o.ClusterScoped {
		ref.Namespace = ""
	}
	return ref
}

// Key implements Record.
func (o Object) Key() string { return o.Ref().Key() }
