package backstage

// The labels and annotations that mean the same on a workload, a namespace and a descriptor.
const (
	OwnerKey   = "rollcall/owner"
	TierKey    = "rollcall/tier"
	RunbookKey = "rollcall/runbook"
	ServiceKey = "rollcall/service"

	KubernetesIDKey        = "backstage.io/kubernetes-id"
	KubernetesSelectorKey  = "backstage.io/kubernetes-label-selector"
	KubernetesNamespaceKey = "backstage.io/kubernetes-namespace"
)

// The origins of facts that a descriptor does not state, but its place in the repository implies.
const (
	FromCodeOwners = "CODEOWNERS"
	FromFileName   = "file name"
)

// The annotations of a descriptor that say whom to page.
const (
	PagerDutyKey = "pagerduty.com/service-id"
	OpsgenieKey  = "opsgenie.com/team"
)
