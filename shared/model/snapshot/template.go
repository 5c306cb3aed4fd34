package snapshot

// PodTemplate is what may leave a cluster of a pod template.
type PodTemplate struct {
	Labels         map[string]string `json:"labels,omitempty"`
	ServiceAccount string            `json:"service_account,omitempty"`
	Containers     []Container       `json:"containers,omitempty"`
	Volumes        []Volume          `json:"volumes,omitempty"`
	NodeSelector   map[string]string `json:"node_selector,omitempty"`
	HostNetwork    bool              `json:"host_network,omitempty"`
	// Resources is one pod's, as the scheduler counts them. A limit is 0 if any container lacks it.
	Resources Resources `json:"resources,omitzero"`
	QOSClass  string    `json:"qos_class,omitempty"`
	// PodLevel is what the template sets on the pod as a whole. Unlike Resources, it does not depend on there being pods.
	PodLevel Resources `json:"pod_level,omitzero"`
}

// ContainerRole tells init containers and sidecars from the main ones, whose role is empty.
type ContainerRole string

// The roles of a container.
const (
	InitContainer    ContainerRole = "init"
	SidecarContainer ContainerRole = "sidecar"
)

// Container is one container of a template.
type Container struct {
	Name      string        `json:"name"`
	Role      ContainerRole `json:"role,omitempty"`
	Image     string        `json:"image,omitempty"`
	Resources Resources     `json:"resources,omitzero"`
	Ports     []int         `json:"ports,omitempty"`
	Env       []Setting     `json:"env,omitempty"`
	// EnvFrom holds "ConfigMap/name" and "Secret/name".
	EnvFrom []string `json:"env_from,omitempty"`
	// Args stands for the command and arguments, which never leave as they are.
	Args []Setting `json:"args,omitempty"`
	// The probes are short descriptions, such as "httpGet /readyz:http every 10s".
	Liveness  string `json:"liveness,omitempty"`
	Readiness string `json:"readiness,omitempty"`
	Startup   string `json:"startup,omitempty"`
	// NonRoot is true when the pod's or the container's security context rules out root.
	NonRoot    bool `json:"non_root,omitempty"`
	Privileged bool `json:"privileged,omitempty"`
}

// Resources are in millicores and bytes. Zero means not set.
type Resources struct {
	CPURequest    int64 `json:"cpu_request,omitempty"`
	CPULimit      int64 `json:"cpu_limit,omitempty"`
	MemoryRequest int64 `json:"memory_request,omitempty"`
	MemoryLimit   int64 `json:"memory_limit,omitempty"`
}

// Setting is a named value of which at most one of Value, Digest and From is known.
type Setting struct {
	Name string `json:"name"`
	// Value is set only for a boolean, short number, duration or log level under a harmless name.
	Value string `json:"value,omitempty"`
	// Digest is a keyed hash of any other value, for comparing. It is never served.
	Digest string `json:"digest,omitempty"`
	// From is "Secret/name/key", "ConfigMap/name/key" or "field/path".
	From string `json:"from,omitempty"`
	// Secret is true when the name looks secret, so that no key would give it a digest.
	Secret bool `json:"secret,omitempty"`
}

// Volume is a volume's name, its type, and the object that it comes from.
type Volume struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Source string `json:"source,omitempty"`
}
