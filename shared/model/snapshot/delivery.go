package snapshot

import "time"

// The GitOps tools.
const (
	ArgoCD = "argocd"
	Flux   = "flux"
)

// GitOps is an Argo CD Application, or a Flux Kustomization or HelmRelease.
type GitOps struct {
	// Place has the object's own namespace, and the environment and team of what it deploys.
	Place
	Tool    string            `json:"tool"`
	Kind    string            `json:"kind"`
	Name    string            `json:"name"`
	Project string            `json:"project,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
	// Destination is another cluster's name or address. It is empty for the object's own cluster.
	Destination          string `json:"destination,omitempty"`
	DestinationNamespace string `json:"destination_namespace,omitempty"`
	// Workloads are the ones it deploys. For another cluster's, Service is the workload's name.
	Workloads []WorkloadRef `json:"workloads,omitempty"`

	// SyncStatus is Synced, OutOfSync or Unknown.
	SyncStatus string `json:"sync_status"`
	// HealthStatus is a Status, or Missing.
	HealthStatus string         `json:"health_status"`
	AutoSync     bool           `json:"auto_sync"`
	Suspended    bool           `json:"suspended,omitempty"`
	Sources      []GitOpsSource `json:"sources,omitempty"`
	DeployedAt   time.Time      `json:"deployed_at,omitzero"`
	// Operation is the phase of the last sync.
	Operation string `json:"operation,omitempty"`
	// Stuck is true when a sync has failed, cannot be compared, or has run for too long.
	Stuck   bool      `json:"stuck,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	Message string    `json:"message,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Muted   string    `json:"muted,omitempty"`
}

// Key implements Record.
func (g GitOps) Key() string { return g.Namespace + "/" + g.Kind + "/" + g.Name }

// GitOpsSource is one repository or chart that an application deploys from.
type GitOpsSource struct {
	URL            string `json:"url,omitempty"`
	Path           string `json:"path,omitempty"`
	Chart          string `json:"chart,omitempty"`
	TargetRevision string `json:"target_revision,omitempty"`
	// Revision is the one that sync status was judged against.
	Revision         string `json:"revision,omitempty"`
	DeployedRevision string `json:"deployed_revision,omitempty"`
}

// HelmRelease is the newest revision of a Helm release.
type HelmRelease struct {
	Place
	Name         string `json:"name"`
	ChartName    string `json:"chart_name,omitempty"`
	ChartVersion string `json:"chart_version,omitempty"`
	AppVersion   string `json:"app_version,omitempty"`
	Revision     int    `json:"revision"`
	// Status is Helm's own: deployed, failed, pending-upgrade and so on.
	Status string `json:"status"`
	// Stuck is true when an install, upgrade or rollback has been pending for too long.
	Stuck bool `json:"stuck,omitempty"`
	// DeployedRevision and DeployedChartVersion are of the revision that runs, where that is an older one.
	DeployedRevision     int           `json:"deployed_revision,omitempty"`
	DeployedChartVersion string        `json:"deployed_chart_version,omitempty"`
	Message              string        `json:"message,omitempty"`
	UpdatedAt            time.Time     `json:"updated_at,omitzero"`
	Workloads            []WorkloadRef `json:"workloads,omitempty"`
	Muted                string        `json:"muted,omitempty"`
	// RemovedIn is the first Kubernetes version that drops an API of its manifest.
	RemovedIn string `json:"removed_in,omitempty"`
}

// Key implements Record.
func (h HelmRelease) Key() string { return h.Namespace + "/" + h.Name }
