package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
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
	CreatedField        Field = "created"
	DeletedField        Field = "deleted"
)

// Change is one entry of a cluster's timeline. From and To never hold a digest.
type Change struct {
	Place
	Time time.Time `json:"time"`
	// Kind and Name are of the workload, or of a GitOps object or Helm release that has none here.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Service is the workload's service key.
	Service string `json:"service,omitempty"`
	Field   Field  `json:"field"`
	// Subject narrows Field: a container, "container/memory_limit", a configuration key or an application.
	Subject string `json:"subject,omitempty"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	// Destination is set as in GitOps, for a revision that was deployed to another cluster.
	Destination string `json:"destination,omitempty"`
	// Seeded is true when the change comes from ReplicaSet, Helm or Argo CD history.
	Seeded bool `json:"seeded,omitempty"`
}

// Key implements Record. Keys sort by time.
func (c Change) Key() string {
	what := strings.Join([]string{c.Namespace, c.Kind, c.Name, string(c.Field), c.Subject, c.To}, "\x00")
	sum := sha256.Sum256([]byte(what))
	return c.Time.UTC().Format("20060102T150405") + "-" + hex.EncodeToString(sum[:4])
}
