package snapshot

// About is what a source says of itself. It changes seldom, and every answer reads it.
type About struct {
	// Static is true for a dump or a checkout, which is read once and never turns stale.
	Static bool `json:"static,omitempty"`
	// Failure says why the source cannot be read now. Its last good records stay as they are.
	Failure string `json:"failure,omitempty"`
	Gaps    []Gap  `json:"gaps,omitempty"`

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
	// Metrics is true when metrics.k8s.io answers.
	Metrics  bool      `json:"metrics,omitempty"`
	LogLinks []LogLink `json:"log_links,omitempty"`
}

// Gap is a kind or namespace that was not read, so that its absence proves nothing.
type Gap struct {
	// Kind is a Kubernetes kind, or HelmStorageKind. It is empty when the gap covers every kind.
	Kind string `json:"kind,omitempty"`
	// Namespace is empty when the gap covers every namespace.
	Namespace string `json:"namespace,omitempty"`
	// Except lists the namespaces that were read, for a collector that is limited to them.
	Except []string `json:"except,omitempty"`
	Cause  string   `json:"cause"`
}

// HelmStorageKind stands in a gap for the Secrets that Helm keeps its releases in.
const HelmStorageKind = "HelmReleaseSecret"

// LogLink is a URL template with {cluster}, {namespace}, {workload}, {pod}, {container},
// {from}, {to}, {from_ms} and {to_ms} placeholders.
type LogLink struct {
	Name     string `json:"name"`
	Template string `json:"template"`
}
