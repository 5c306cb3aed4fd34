package snapshot

import (
	"slices"
	"time"
)

// About is what a source says of itself. It changes seldom, and every answer reads it.
type About struct {
	// Static is true for a dump or a checkout, which is read once and never turns stale.
	Static bool `json:"static,omitempty"`
	// Failure says why the source cannot be read now. Its last good records stay as they are.
	Failure string `json:"failure,omitempty"`
	Gaps    []Gap  `json:"gaps,omitempty"`

	// Tables are those that the source sends, which the sender fills in. See Sends.
	Tables []Table `json:"tables,omitempty"`
	// UnknownTables are those that it sent and the server did not know, which ingest fills in.
	UnknownTables []Table `json:"unknown_tables,omitempty"`

	// ClusterUID is the uid of the namespace kube-system, which tells one cluster from another of the same name.
	ClusterUID  string `json:"cluster_uid,omitempty"`
	Environment string `json:"environment,omitempty"`
	// NamespaceEnvironments holds the namespaces whose label differs from Environment.
	NamespaceEnvironments map[string]string `json:"namespace_environments,omitempty"`
	Version               string            `json:"version,omitempty"`
	// Aliases are the names and API server addresses that an Argo CD hub may know the cluster by.
	Aliases []string `json:"aliases,omitempty"`
	// RemoteDestinations are the other clusters that this one's applications deploy to.
	RemoteDestinations []string `json:"remote_destinations,omitempty"`
	// DigestKeyID tells whether two clusters' digests can be compared. It is empty with no key.
	DigestKeyID string `json:"digest_key_id,omitempty"`
	// Alerts is true when an Alertmanager is configured. If it cannot be read, there is a gap too.
	Alerts bool `json:"alerts,omitempty"`
	// Metrics is true when metrics.k8s.io answers.
	Metrics  bool      `json:"metrics,omitempty"`
	LogLinks []LogLink `json:"log_links,omitempty"`

	// ChangesCut is when changes last came faster than they could be kept.
	ChangesCut time.Time `json:"changes_cut,omitzero"`
	// KindWent is when a kind last went altogether where a dump was compared, which records no deletion. Ingest fills it in.
	KindWent time.Time `json:"kind_went,omitzero"`
	// NoManagedFields is true for a dump in which no object says who wrote it.
	NoManagedFields bool `json:"no_managed_fields,omitempty"`
	// SpansSince is when ingest began to keep the source's spans.
	SpansSince time.Time `json:"spans_since,omitzero"`
	// ClockSkew is how far the collector's clock is behind the server's, if that is far. Ingest fills it in.
	ClockSkew time.Duration `json:"clock_skew,omitempty"`
}

// firstTables are those of a source that does not say which it sends.
var firstTables = []Table{
	WorkloadTable, NodeTable, EventTable, GitOpsTable, HelmReleaseTable, ConnectedTable, ScanTable,
	ManifestTable, ChangeTable, UsageTable, RepositoryTable, EntityTable, DocTable,
}

// Sends is false for a table that is empty only because the collector, or the server that took its push, was too old for it.
func (a About) Sends(table Table) bool {
	if table.SourceKind() == "" || slices.Contains(firstTables, table) {
		return true
	}
	return slices.Contains(a.Tables, table) && !slices.Contains(a.UnknownTables, table)
}

// Gap is a kind or namespace that was not read, so that its absence proves nothing.
type Gap struct {
	// Kind is a Kubernetes kind, Kind.group for one with no descriptor, a GroupGap, or HelmStorageKind.
	// It is empty when the gap covers every kind.
	Kind string `json:"kind,omitempty"`
	// Namespace is empty when the gap covers every namespace.
	Namespace string `json:"namespace,omitempty"`
	// Except lists the namespaces that were read, for a collector that is limited to them.
	Except []string `json:"except,omitempty"`
	Cause  string   `json:"cause"`
	// Count is how many kinds a GroupGap stands for.
	Count int `json:"count,omitempty"`
	// Thinned is true for a kind that was read, and of which a cap has left each workload its share.
	Thinned bool `json:"thinned,omitempty"`
}

// HelmStorageKind stands in a gap for the Secrets that Helm keeps its releases in.
const HelmStorageKind = "HelmReleaseSecret"

// LogLink is a URL template with {cluster}, {namespace}, {workload}, {pod}, {container},
// {from}, {to}, {from_ms} and {to_ms} placeholders.
type LogLink struct {
	Name     string `json:"name"`
	Template string `json:"template"`
}
