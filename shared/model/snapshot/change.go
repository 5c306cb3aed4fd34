package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Field names what a change is to.
type Field string

// The fields whose changes are kept.
const (
	ImageField          Field = "image"
	ReplicasField       Field = "replicas"
	ResourcesField      Field = "resources"
	ConfigField         Field = "config"
	GitOpsRevisionField Field = "gitops_revision"
	HelmRevisionField   Field = "helm_revision"
	StatusField         Field = "status"
	SpecField           Field = "spec"
	CreatedField        Field = "created"
	DeletedField        Field = "deleted"
)

// What a change says in place of a value.
const (
	UnsetValue  = "(unset)"
	HiddenValue = "(hidden)"
	// ChangedValue is for a hidden value that is not what it was.
	ChangedValue = "(changed)"
	// WrittenValue and CreatedValue are for an object's last write, where it is not known what that changed.
	WrittenValue = "(written)"
	CreatedValue = "(created)"
)

// Writes is what an object's metadata tells of its writes, beside the last one.
type Writes struct {
	// Earlier is the newest write by any other manager than the last.
	Earlier time.Time `json:"earlier,omitzero"`
	// ScaledBy owns the replicas through the scale subresource, which may record no time.
	ScaledBy   string `json:"scaled_by,omitempty"`
	Autoscaled bool   `json:"autoscaled,omitempty"`
	// Counter is the generation or resourceVersion of an object that came without managedFields.
	Counter string `json:"counter,omitempty"`
}

// Change is one entry of a cluster's timeline. From and To never hold a digest.
type Change struct {
	Place
	Time time.Time `json:"time"`
	// Group is empty for WorkloadKinds. A revision is its workloads', or its own if it has none here.
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	// Service is the workload's service key, and empty for any other object.
	Service string `json:"service,omitempty"`
	Field   Field  `json:"field"`
	// Subject narrows Field: a container, "container/memory_limit", a configuration key, an application or a path.
	Subject string `json:"subject,omitempty"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	// By is the field manager that made the change, where ownership shows it.
	By string `json:"by,omitempty"`
	// Destination is set as in GitOps, for a revision that was deployed to another cluster.
	Destination string `json:"destination,omitempty"`
	// Seeded is true when the change comes from managedFields, or from ReplicaSet, Helm or Argo CD history.
	Seeded bool `json:"seeded,omitempty"`
	// Automatic is true for an autoscaler's steps, and for a field that a controller keeps rewriting.
	Automatic bool `json:"automatic,omitempty"`
	// ClusterScoped is as in Object.
	ClusterScoped bool `json:"cluster_scoped,omitempty"`
}

// Ref names the object that changed.
func (c Change) Ref() Ref {
	if c.Service != "" {
		return Workload{Place: c.Place, Group: c.Group, Kind: c.Kind, Name: c.Name}.Ref()
	}
	return Object{Place: c.Place, Group: c.Group, Kind: c.Kind, Name: c.Name, ClusterScoped: c.ClusterScoped}.Ref()
}

// IsRevision is true for a deployment by Argo CD, Flux or Helm.
func (c Change) IsRevision() bool {
	return c.Field == GitOpsRevisionField || c.Field == HelmRevisionField
}

// IsCreation is true whether the creation was seen, or is only the last write that is known.
func (c Change) IsCreation() bool { return c.Field == CreatedField || c.To == CreatedValue }

// IsLastWrite is true for a change that is known only from the object's managedFields.
func (c Change) IsLastWrite() bool {
	return c.Seeded && c.Field == SpecField && c.From == "" && c.To != ""
}

// Key implements Record. It is the time, a short hash of Topic, and a hash that also covers To.
func (c Change) Key() string {
	topic := c.Topic()
	topicSum, sum := sha256.Sum256([]byte(topic)), sha256.Sum256([]byte(topic+"\x00"+c.To))
	return ChangeKeyAt(c.Time) + "-" + hex.EncodeToString(topicSum[:2]) + "-" + hex.EncodeToString(sum[:3])
}

// Topic is the same for all changes to one thing, such as one container's image.
func (c Change) Topic() string {
	kind := c.Kind
	if c.Service == "" {
		kind = GroupKind{c.Group, c.Kind}.String()
	}
	return strings.Join([]string{c.Destination, c.Namespace, kind, c.Name, string(c.Field), c.Subject}, "\x00")
}

// ChangeKeyAt sorts after the keys of changes before t, and before the others.
func ChangeKeyAt(t time.Time) string { return t.UTC().Format("20060102T150405") }

// Change describes a change to the workload.
func (w Workload) Change(at time.Time, field Field, subject, from, to string) Change {
	return Change{Place: w.Place, Time: at, Group: w.Group, Kind: w.Kind, Name: w.Name, Service: w.Service, Field: field, Subject: subject, From: from, To: to}
}

// Change describes a change to the object. A workload's reads as Workload.Change gives it.
func (o Object) Change(at time.Time, field Field) Change {
	change := Change{Place: o.Place, Time: at, Group: o.Group, Kind: o.Kind, Name: o.Name, Service: o.Service, Field: field, ClusterScoped: o.ClusterScoped}
	if o.Service != "" && slices.Contains(WorkloadKinds, o.Ref().GroupKind()) {
		change.Group = ""
	}
	return change
}

// RevisionChanges describes a deployment. With several sources, from and to list their revisions with commas.
func (g GitOps) RevisionChanges(at time.Time, from, to string) []Change {
	change := Change{Place: g.Place, Time: at, Kind: g.Kind, Name: g.Name, Field: GitOpsRevisionField, From: from, To: to, Destination: g.Destination}
	return change.forEach(g.Workloads)
}

// RevisionChanges describes an upgrade or a rollback. From is 0 for an install.
func (h HelmRelease) RevisionChanges(at time.Time, from, to int) []Change {
	change := Change{Place: h.Place, Time: at, Kind: "HelmRelease", Name: h.Name, Field: HelmRevisionField, To: strconv.Itoa(to)}
	if from > 0 {
		change.From = strconv.Itoa(from)
	}
	return change.forEach(h.Workloads)
}

// maxFanOut keeps each sync of a very large application from flooding the timeline.
const maxFanOut = 25

// forEach gives an application's change to each of its workloads. With none or too many, it stays its own.
func (c Change) forEach(workloads []WorkloadRef) []Change {
	c.Subject = c.Name
	if len(workloads) == 0 || len(workloads) > maxFanOut {
		return []Change{c}
	}
	changes := make([]Change, len(workloads))
	for i, w := range workloads {
		changes[i] = c
		changes[i].Namespace, changes[i].Kind, changes[i].Name, changes[i].Service = w.Namespace, w.Kind, w.Name, w.Service
	}
	return changes
}

// ShareOfCap is the same for the changes that take turns under a cap: one object's edits, or the
// comings and goings of one kind in one namespace, as of Jobs that are made by the thousand.
func (c Change) ShareOfCap() Ref {
	ref := c.Ref()
	if c.Field == CreatedField || c.Field == DeletedField || c.IsLastWrite() || ref.GroupKind() == Job || ref.GroupKind() == BarePod {
		ref.Name = ""
	}
	return ref
}

// ShareOfCap is the same for the events of one workload or other object.
func (e Event) ShareOfCap() string {
	if e.Workload != nil {
		return e.Workload.Key()
	}
	return WorkloadKey(e.Namespace, e.Kind, e.Name)
}
