// Package snapshot is the format of what a source reports: redacted records, grouped in tables.
//
// Records are stored as JSON, so a field can be added but never renamed or given a new meaning.
// A nil pointer, a zero time or an empty string is a fact that could not be learned.
package snapshot

import (
	"fmt"
	"iter"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// SourceKind tells clusters from repositories.
type SourceKind string

// The kinds of source.
const (
	ClusterSource    SourceKind = "cluster"
	RepositorySource SourceKind = "repository"
)

// Source names one cluster or repository of a tenant.
type Source struct {
	Kind SourceKind `json:"kind"`
	Name string     `json:"name"`
}

func (s Source) String() string { return string(s.Kind) + "/" + s.Name }

// MaxSourceNameBytes is the length of the longest DNS name.
const MaxSourceNameBytes = 253

// ParseSource reads what String wrote.
func ParseSource(text string) (Source, error) {
	kind, name, _ := strings.Cut(text, "/")
	source := Source{Kind: SourceKind(kind), Name: name}
	return source, source.Validate()
}

// Validate accepts any printable name, because kubeconfig contexts and remotes come in all shapes.
func (s Source) Validate() error {
	switch {
	case s.Kind != ClusterSource && s.Kind != RepositorySource:
		return fmt.Errorf("a source is a %s or a %s, not %.40q", ClusterSource, RepositorySource, s.Kind)
	case s.Name == "" || len(s.Name) > MaxSourceNameBytes:
		return fmt.Errorf("a %s's name takes 1 to %d bytes, not %d", s.Kind, MaxSourceNameBytes, len(s.Name))
	case !utf8.ValidString(s.Name) || strings.ContainsFunc(s.Name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Errorf("the %s name %q has a character that cannot be printed", s.Kind, s.Name)
	}
	return nil
}

// Snapshot is the whole state of one source at one moment.
type Snapshot struct {
	Source Source `json:"source"`
	// ObservedAt is when the state was read; for a dump, the newest status or event time in it.
	ObservedAt time.Time `json:"observed_at"`
	About      About     `json:"about"`
	// Packed has further records of some tables, which are masked already and can only be sent.
	Packed map[Table]iter.Seq[Record] `json:"-"`

	Workloads    []Workload    `json:"workloads,omitempty"`
	Nodes        []Node        `json:"nodes,omitempty"`
	Events       []Event       `json:"events,omitempty"`
	GitOps       []GitOps      `json:"gitops,omitempty"`
	HelmReleases []HelmRelease `json:"helm_releases,omitempty"`
	Connected    []Connected   `json:"connected,omitempty"`
	Scans        []Scan        `json:"scans,omitempty"`
	Manifests    []Manifest    `json:"manifests,omitempty"`
	Objects      []Object      `json:"objects,omitempty"`
	Edges        []Edge        `json:"edges,omitempty"`
	Alerts       []Alert       `json:"alerts,omitempty"`
	// SharedConfigs hold keys that several workloads read.
	SharedConfigs []SharedConfig `json:"shared_configs,omitempty"`
	// Changes are those that the cluster's own histories show. Ingest adds the ones it sees happen.
	Changes []Change `json:"changes,omitempty"`
	// Usage holds the samples that ingest has not yet acknowledged.
	Usage []Usage `json:"usage,omitempty"`

	Repositories []Repository `json:"repositories,omitempty"`
	Entities     []Entity     `json:"entities,omitempty"`
	Docs         []Doc        `json:"docs,omitempty"`
}

// Table names one kind of record.
type Table string

// The tables of a snapshot.
const (
	WorkloadTable    Table = "workload"
	NodeTable        Table = "node"
	EventTable       Table = "event"
	GitOpsTable      Table = "gitops"
	HelmReleaseTable Table = "helm_release"
	ConnectedTable   Table = "connected"
	ScanTable        Table = "scan"
	ManifestTable    Table = "manifest"
	ObjectTable      Table = "object"
	EdgeTable        Table = "edge"
	AlertTable       Table = "alert"
	ChangeTable      Table = "change"
	UsageTable       Table = "usage"
	RepositoryTable  Table = "repository"
	EntityTable      Table = "entity"
	DocTable         Table = "doc"
)

// Record is one row of a table.
type Record interface {
	// Key is unique within the record's table and source, and lasts as long as the thing it names.
	Key() string
	// Placement is what policy decides the record's visibility on.
	Placement() Place
}

// Place is where a record belongs within its cluster. Records embed it.
type Place struct {
	Environment string `json:"environment,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Team        string `json:"team,omitempty"`
}

// Placement implements Record for the types that embed a Place.
func (p Place) Placement() Place { return p }
