package snapshot

import (
	"strings"
	"time"
)

// Status is the verdict on a workload or another object.
type Status string

// The verdicts.
const (
	Degraded    Status = "Degraded"
	Unknown     Status = "Unknown"
	Progressing Status = "Progressing"
	Healthy     Status = "Healthy"
	Suspended   Status = "Suspended"
)

// Statuses lists the verdicts, worst first.
var Statuses = []Status{Degraded, Unknown, Progressing, Healthy, Suspended}

// Verdict is a status with its cause.
type Verdict struct {
	Status Status `json:"status"`
	// Reason is one CamelCase word, such as OOMKilled. It is safe to show as our own text.
	Reason string `json:"reason,omitempty"`
	// Message is foreign text: bounded, masked, and shown only as untrusted content.
	Message string    `json:"message,omitempty"`
	Since   time.Time `json:"since,omitzero"`
}

// Workload is one instance: a workload in one namespace of one cluster.
type Workload struct {
	Place
	Verdict
	// Kind is spelled Kind.group for a custom workload whose key would otherwise be another's.
	Kind string `json:"kind"`
	// Group is empty for WorkloadKinds.
	Group string `json:"group,omitempty"`
	Name  string `json:"name"`
	// Service is the key that instances are merged on.
	Service string            `json:"service"`
	Created time.Time         `json:"created,omitzero"`
	Labels  map[string]string `json:"labels,omitempty"`
	// NamespaceLabels lets a tenant name its own ownership labels without a new push.
	NamespaceLabels map[string]string `json:"namespace_labels,omitempty"`
	// Annotations holds only rollcall/* and Backstage's join keys, and so does NamespaceAnnotations.
	Annotations          map[string]string `json:"annotations,omitempty"`
	NamespaceAnnotations map[string]string `json:"namespace_annotations,omitempty"`

	// Replicas is how many pods are wanted. It is nil for Jobs and CronJobs.
	Replicas *int     `json:"replicas,omitempty"`
	Ready    *int     `json:"ready,omitempty"`
	Rollout  *Rollout `json:"rollout,omitempty"`
	Schedule string   `json:"schedule,omitempty"`

	Template PodTemplate `json:"template"`
	// Pods holds a bounded number, the troubled ones first. PodCount counts them all.
	Pods     []Pod    `json:"pods,omitempty"`
	PodCount int      `json:"pod_count,omitempty"`
	Owners   []Owner  `json:"owners,omitempty"`
	Nodes    []string `json:"nodes,omitempty"`
	Zones    []string `json:"zones,omitempty"`
	// Shares is empty where the pods were not read, or run on too many nodes to list.
	Shares        []NodeShare    `json:"shares,omitempty"`
	DrainBlockers []DrainBlocker `json:"drain_blockers,omitempty"`
	// OtherImages are those that its pods run and its template does not name: an injected
	// sidecar's, one that admission rewrote, or an earlier revision's.
	OtherImages []string `json:"other_images,omitempty"`
	// RunningDigests maps an image of the template to the sorted digests that its pods run.
	RunningDigests map[string][]string `json:"running_digests,omitempty"`

	// Restarts and OOMKilled are nil when pods were not read.
	Restarts      *int             `json:"restarts,omitempty"`
	LastRestartAt time.Time        `json:"last_restart_at,omitzero"`
	OOMKilled     *bool            `json:"oom_killed,omitempty"`
	LastOOMAt     time.Time        `json:"last_oom_at,omitzero"`
	Issues        []ContainerIssue `json:"issues,omitempty"`

	Network Network `json:"network,omitzero"`
	// ExposedBy lists the kinds of route and types of Service that lead to it from outside. It is nil where that is not known.
	ExposedBy []string `json:"exposed_by,omitzero"`
	// Security stands beside the template, whose hash a stored proposal holds.
	Security *Security `json:"security,omitempty"`
	// Links are the connected objects, missing ones included.
	Links []Link `json:"links,omitempty"`
	// HasPDB and ScalesOnCPU are nil when budgets, or autoscalers, were not read.
	HasPDB      *bool `json:"has_pdb,omitempty"`
	ScalesOnCPU *bool `json:"scales_on_cpu,omitempty"`
	// Config holds the keys of the ConfigMaps and Secrets that the pods read, named
	// "ConfigMap/name/key" or "Secret/name/key". A Secret's key never has a value or digest.
	Config []Setting `json:"config,omitempty"`
	// SharedConfig has the ids of the records that hold the rest of Config.
	SharedConfig []string `json:"shared_config,omitempty"`

	Manager *Manager `json:"manager,omitempty"`
	Helm    *HelmRef `json:"helm,omitempty"`
	// Muted is the value of the rollcall/mute annotation.
	Muted string `json:"muted,omitempty"`
	// Memory is set by ingest.
	Memory Memory `json:"memory,omitzero"`
}

// Key implements Record.
func (w Workload) Key() string { return WorkloadKey(w.Namespace, w.Kind, w.Name) }

// Ref names the workload's object.
func (w Workload) Ref() Ref {
	if kind, builtIn := WorkloadKinds.Named(w.Kind); builtIn && w.Group == "" {
		return kind.Ref(w.Namespace, w.Name)
	}
	return Ref{Group: w.Group, Kind: strings.TrimSuffix(w.Kind, "."+w.Group), Namespace: w.Namespace, Name: w.Name}
}

// WorkloadKey is the key of a workload's record, and of its usage.
func WorkloadKey(namespace, kind, name string) string { return namespace + "/" + kind + "/" + name }

// WorkloadRef points from another record to a workload of the same cluster.
type WorkloadRef struct {
	Namespace string `json:"namespace,omitempty"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Service   string `json:"service"`
}

// Key is the key of the workload's record.
func (r WorkloadRef) Key() string { return WorkloadKey(r.Namespace, r.Kind, r.Name) }

// Rollout is how far the current template has got.
type Rollout struct {
	Revision  string    `json:"revision,omitempty"`
	Strategy  string    `json:"strategy,omitempty"`
	Updated   int       `json:"updated"`
	Available int       `json:"available"`
	Complete  bool      `json:"complete,omitempty"`
	Stuck     bool      `json:"stuck,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
}

// Pod is one pod of a workload.
type Pod struct {
	Name string `json:"name"`
	// Owner is "Kind/name" of its controller.
	Owner    string    `json:"owner,omitempty"`
	Node     string    `json:"node,omitempty"`
	Phase    string    `json:"phase,omitempty"`
	Ready    bool      `json:"ready,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Restarts int       `json:"restarts,omitempty"`
	Created  time.Time `json:"created,omitzero"`
}

// Owner is a ReplicaSet or Job that stands between a workload and its pods.
type Owner struct {
	Kind     string    `json:"kind"`
	Name     string    `json:"name"`
	Revision string    `json:"revision,omitempty"`
	Status   Status    `json:"status,omitempty"`
	Replicas int       `json:"replicas,omitempty"`
	Ready    int       `json:"ready,omitempty"`
	Created  time.Time `json:"created,omitzero"`
}

// ContainerIssue is one container's trouble, folded over the pods that share it.
type ContainerIssue struct {
	// Container is empty for trouble of the whole pod, such as Unschedulable.
	Container string `json:"container,omitempty"`
	Reason    string `json:"reason"`
	// State is what the container is doing now, such as CrashLoopBackOff.
	State string `json:"state,omitempty"`
	// Active is false once the container has recovered or its pod is gone.
	Active   bool   `json:"active,omitempty"`
	Image    string `json:"image,omitempty"`
	ExitCode *int   `json:"exit_code,omitempty"`
	Restarts int    `json:"restarts,omitempty"`
	Pods     int    `json:"pods,omitempty"`
	// Pod is one that shows the trouble.
	Pod         string    `json:"pod,omitempty"`
	Nodes       []string  `json:"nodes,omitempty"`
	MemoryLimit int64     `json:"memory_limit,omitempty"`
	Message     string    `json:"message,omitempty"`
	At          time.Time `json:"at,omitzero"`
}

// Network says what network policies do to the pods. A field is nil where that is not known.
type Network struct {
	Selected        *bool    `json:"selected,omitempty"`
	IngressIsolated *bool    `json:"ingress_isolated,omitempty"`
	EgressIsolated  *bool    `json:"egress_isolated,omitempty"`
	Policies        []string `json:"policies,omitempty"`
}

// Link is a connected object of the workload's namespace, as the workload sees it.
type Link struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Status Status `json:"status,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Missing is true when the object, or the keys in MissingKeys, are needed and absent.
	Missing     bool     `json:"missing,omitempty"`
	MissingKeys []string `json:"missing_keys,omitempty"`
}

// Manager is the GitOps object that a workload's marks name. It may live in another cluster.
type Manager struct {
	Tool string `json:"tool"`
	Kind string `json:"kind"`
	// Namespace is empty where the marks leave it out, as Argo CD's usually do.
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Weak is true for app.kubernetes.io/instance, which counts only if such an application exists.
	Weak bool `json:"weak,omitempty"`
}

// HelmRef is the Helm release that installed a workload.
type HelmRef struct {
	Namespace    string `json:"namespace"`
	Name         string `json:"name"`
	ChartName    string `json:"chart_name,omitempty"`
	ChartVersion string `json:"chart_version,omitempty"`
}
