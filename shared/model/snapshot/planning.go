package snapshot

// Amounts are millicores and bytes.
type Amounts struct {
	CPU    int64 `json:"cpu,omitempty"`
	Memory int64 `json:"memory,omitempty"`
}

// Add adds other to a.
func (a *Amounts) Add(other Amounts) { a.CPU, a.Memory = a.CPU+other.CPU, a.Memory+other.Memory }

// NodeShare is a workload's unfinished pods on one node, and what they request. Pods that wait for a node have none.
type NodeShare struct {
	Node string `json:"node,omitempty"`
	Zone string `json:"zone,omitempty"`
	Pods int    `json:"pods"`
	Amounts
}

// DrainBlocker says that a drain of a node would stop at one of a workload's pods.
type DrainBlocker struct {
	Node string `json:"node"`
	// Budget names the PodDisruptionBudget that refuses the eviction. It is empty for a pod that nothing would replace.
	Budget string `json:"budget,omitempty"`
}

// Security is how a pod spec stands to the Pod Security Standards, and the settings that decide it.
type Security struct {
	// Level is the strictest that it meets: privileged, baseline or restricted.
	Level string `json:"level"`
	// Violations are of the stricter levels, in the words of the API server's admission.
	Violations []string         `json:"violations,omitempty"`
	Pod        SecuritySettings `json:"pod,omitzero"`
	// Containers holds those that set anything, by name.
	Containers map[string]SecuritySettings `json:"containers,omitempty"`
}

// SecuritySettings are those of a pod or of a container, as far as they are set.
type SecuritySettings struct {
	RunAsUser                *int64   `json:"run_as_user,omitempty"`
	RunAsGroup               *int64   `json:"run_as_group,omitempty"`
	RunAsNonRoot             *bool    `json:"run_as_non_root,omitempty"`
	FSGroup                  *int64   `json:"fs_group,omitempty"`
	AllowPrivilegeEscalation *bool    `json:"allow_privilege_escalation,omitempty"`
	ReadOnlyRootFilesystem   *bool    `json:"read_only_root_filesystem,omitempty"`
	CapabilitiesAdd          []string `json:"capabilities_add,omitempty"`
	CapabilitiesDrop         []string `json:"capabilities_drop,omitempty"`
	SeccompProfile           string   `json:"seccomp_profile,omitempty"`
	AppArmorProfile          string   `json:"app_armor_profile,omitempty"`
	SELinuxType              string   `json:"se_linux_type,omitempty"`
	ProcMount                string   `json:"proc_mount,omitempty"`
	// Sysctls holds their names alone.
	Sysctls                 []string `json:"sysctls,omitempty"`
	HostPID                 bool     `json:"host_pid,omitempty"`
	HostIPC                 bool     `json:"host_ipc,omitempty"`
	HostUsers               *bool    `json:"host_users,omitempty"`
	HostPorts               []int32  `json:"host_ports,omitempty"`
	HostPaths               []string `json:"host_paths,omitempty"`
	AutomountServiceAccount *bool    `json:"automount_service_account_token,omitempty"`
}
