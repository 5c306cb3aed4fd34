package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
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

// Change is one entry of a cluster's timeline. From and To never hold a digest.
type Change struct {
	Place
	Time time.Time `json:"time"`
	// Kind and Name are of the workload, or of a GitOps object or Helm release that has none here.
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	// Service is the workload's service key.
	Service string `json:"service,omitempty"`
	Field   Field  `json:"field"`
	// Subject narrows Field: a container, "container/memory_limit", a configuration key or an application.
	Subject string `json:"subject,omitempty"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	// By is the field manager that made the change, where ownership shows it.
	By string `json:"by,omitempty"`
	// Destination is set as in GitOps, for a revision that was deployed to another cluster.
	Destination string `json:"destination,omitempty"`
	// Seeded is true when the change comes from ReplicaSet, Helm or Argo CD history.
	Seeded bool `json:"seeded,omitempty"`
}

// Key implements Record. It is the time, a short hash of Topic, and a hash that also covers To.
func (c Change) Key() string {
	topic := c.Topic()
	topicSum, sum := sha256.Sum256([]byte(topic)), sha256.Sum256([]byte(topic+"\x00"+c.To))
	return ChangeKeyAt(c.Time) + "-" + hex.EncodeToString(topicSum[:2]) + "-" + hex.EncodeToString(sum[:3])
}

// Topic is the same for all changes to one thing, such as one container's image.
func (c Change) Topic() string {
	return strings.Join([]string{c.Destination, c.Namespace, c.Kind, c.Name, string(c.Field), c.Subject}, "\x00")
}

// ChangeKeyAt sorts after the keys of changes before t, and before the others.
func ChangeKeyAt(t time.Time) string { return t.UTC().Format("20060102T150405") }

// Change describes a change to the workload.
func (w Workload) Change(at time.Time, field Field, subject, from, to string) Change {
	return Change{Place: w.Place, Time: at, Kind: w.Kind, Name: w.Name, Service: w.Service, Field: field, Subject: subject, From: from, To: to}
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
