package reasons

// What may be behind each family of failure.
var (
	ofPrograms = []Cause{
		NewImage, Settings, Probe, Resources, Volumes, Credentials, Security, Resolver, Ports, Template,
		Config, Claim, Account, BrokenNode, Dependency, Policy, Operator,
	}
	ofMemory     = []Cause{NewImage, Settings, Config, Admission}
	ofStarts     = []Cause{NewImage, Settings, Resources, Template, Config}
	ofPulls      = []Cause{Config, Account}
	ofScheduling = []Cause{Volumes, Ports, PodLabels, Template, BrokenNode, Admission}
	ofMounts     = []Cause{Volumes, Scheduling, Template, BrokenNode}
	ofRefusals   = []Cause{Resources, Security, Credentials, Scheduling, Volumes, Template}
	ofNothing    = []Cause{}
)

// Of pods and containers.
var (
	OOMKilled                  = declare("OOMKilled", Reason{Meaning: "A container went over its memory limit.", Causes: []Cause{Resources}, Plausible: ofMemory, SelfEvident: true})
	CrashLoopBackOff           = declare("CrashLoopBackOff", Reason{Meaning: "A container keeps ending, and is held back between starts.", Causes: []Cause{Image, Dependency}})
	Error                      = declare("Error", Reason{Meaning: "A container ended with an error.", Causes: []Cause{Image, Dependency}, Class: CrashLoopBackOff})
	RunContainerError          = declare("RunContainerError", Reason{Meaning: "The runtime could not run a container.", Causes: []Cause{Image, NewImage, Settings, Security, Volumes}, Plausible: ofStarts, SelfEvident: true})
	StartError                 = declare("StartError", Reason{Meaning: "A container's command could not be started.", Causes: []Cause{Image, NewImage, Settings, Security, Volumes}, Plausible: ofStarts, SelfEvident: true})
	CreateContainerError       = declare("CreateContainerError", Reason{Meaning: "The runtime could not create a container.", Causes: []Cause{Image, NewImage, Settings, Security, Volumes}, Plausible: ofStarts, SelfEvident: true})
	ContainerCannotRun         = declare("ContainerCannotRun", Reason{Meaning: "A container's command cannot be run.", Causes: []Cause{Image, NewImage, Settings, Security, Volumes}, Plausible: ofStarts, SelfEvident: true})
	CreateContainerConfigError = declare("CreateContainerConfigError", Reason{Meaning: "A container's environment cannot be put together.", Causes: []Cause{Config, Security}, Plausible: ofStarts})
	ErrImagePull               = declare("ErrImagePull", Reason{Meaning: "An image could not be pulled.", Causes: []Cause{Registry, NewImage, Credentials}, Class: ImagePull, Plausible: ofPulls, SelfEvident: true})
	ImagePullBackOff           = declare("ImagePullBackOff", Reason{Meaning: "Pulls of an image keep failing.", Causes: []Cause{Registry, NewImage, Credentials}, Class: ImagePull, Plausible: ofPulls, SelfEvident: true})
	ErrImageNeverPull          = declare("ErrImageNeverPull", Reason{Meaning: "An image is not on the node, and may not be pulled.", Causes: []Cause{Registry, NewImage, Credentials}, Class: ImagePull, Plausible: ofPulls, SelfEvident: true})
	InvalidImageName           = declare("InvalidImageName", Reason{Meaning: "An image's name cannot be parsed.", Causes: []Cause{Registry, NewImage, Credentials}, Class: ImagePull, Plausible: ofPulls, SelfEvident: true})
	RegistryUnavailable        = declare("RegistryUnavailable", Reason{Meaning: "An image's registry does not answer.", Causes: []Cause{Registry, NewImage, Credentials}, Class: ImagePull, Plausible: ofPulls, SelfEvident: true})
	Unschedulable              = declare("Unschedulable", Reason{Meaning: "No node can take a pod.", Causes: []Cause{Claim, Capacity, Scheduling, Resources}, Plausible: ofScheduling, SelfEvident: true})
	FailedMount                = declare("FailedMount", Reason{Meaning: "A volume cannot be mounted.", Causes: []Cause{Config, Claim}, Plausible: ofMounts, SelfEvident: true})
	FailedAttachVolume         = declare("FailedAttachVolume", Reason{Meaning: "A volume cannot be attached to the node.", Causes: []Cause{Claim}, Plausible: ofMounts, SelfEvident: true})
	FailedCreatePodSandBox     = declare("FailedCreatePodSandBox", Reason{Meaning: "The node cannot set up a pod's network or sandbox.", Causes: []Cause{BrokenNode, SharedNode}, Plausible: ofNothing})
	NetworkNotReady            = declare("NetworkNotReady", Reason{Meaning: "The node's network plugin is not ready.", Causes: []Cause{BrokenNode, SharedNode}, Plausible: ofNothing})
	Evicted                    = declare("Evicted", Reason{Meaning: "The node evicted a pod.", Causes: []Cause{BrokenNode, SharedNode, Resources, Volumes}, Plausible: ofMemory, SelfEvident: true})
	ContainerStatusUnknown     = declare("ContainerStatusUnknown", Reason{Meaning: "The node lost track of a container.", Causes: []Cause{BrokenNode}, Plausible: ofNothing})
	StuckPending               = declare("StuckPending", Reason{Meaning: "A pod has had time enough, and has not started.", Causes: []Cause{Config, Claim, BrokenNode}, Plausible: ofMounts})
	StuckInitializing          = declare("StuckInitializing", Reason{Meaning: "An init container does not finish.", Causes: []Cause{Dependency}})
	StuckTerminating           = declare("StuckTerminating", Reason{Meaning: "It was deleted, and does not go.", Causes: []Cause{BrokenNode}, Plausible: ofNothing})
	ReadinessProbeFailed       = declare("ReadinessProbeFailed", Reason{Meaning: "A readiness probe keeps failing.", Causes: []Cause{BrokenNode, Dependency, Probe, Ports}})
	StartupProbeFailed         = declare("StartupProbeFailed", Reason{Meaning: "A startup probe keeps failing.", Causes: []Cause{Dependency, Probe, Ports}})
	NotReady                   = declare("NotReady", Reason{Meaning: "A pod is not ready, and nothing says why.", Causes: []Cause{BrokenNode, Dependency, Probe, Ports}})
	Flapping                   = declare("Flapping", Reason{Meaning: "A running container keeps being restarted.", Causes: []Cause{Dependency}})
	Restarted                  = declare("Restarted", Reason{Meaning: "A container was restarted, and has recovered."})
	Failed                     = declare("Failed", Reason{Meaning: "A pod failed, and does not say why."})
	Starting                   = declare("Starting", Reason{Meaning: "Pods are on their way to being ready."})
	Terminating                = declare("Terminating", Reason{Meaning: "It is being deleted."})
)

// Of workloads.
var (
	FailedCreate               = declare("FailedCreate", Reason{Meaning: "The controller may not create its pods.", Causes: []Cause{Account, Admission}, Plausible: ofRefusals})
	ProgressDeadlineExceeded   = declare("ProgressDeadlineExceeded", Reason{Meaning: "A rollout has made no progress within its deadline."})
	MinimumReplicasUnavailable = declare("MinimumReplicasUnavailable", Reason{Meaning: "Too few replicas are ready, and none is on the way."})
	RolloutAborted             = declare("RolloutAborted", Reason{Meaning: "An Argo Rollout was aborted."})
	RolloutDegraded            = declare("RolloutDegraded", Reason{Meaning: "An Argo Rollout calls itself degraded."})
	RollingOut                 = declare("RollingOut", Reason{Meaning: "New pods are replacing old ones."})
	WaitingForReplicas         = declare("WaitingForReplicas", Reason{Meaning: "Some replicas are not yet available."})
	PartiallyUpdated           = declare("PartiallyUpdated", Reason{Meaning: "A partition or OnDelete holds back some replicas on purpose."})
	SpecNotObserved            = declare("SpecNotObserved", Reason{Meaning: "The controller has not yet seen the latest spec."})
	ScaledToZero               = declare("ScaledToZero", Reason{Meaning: "No replica is wanted."})
	NoMatchingNodes            = declare("NoMatchingNodes", Reason{Meaning: "No node is meant to run a DaemonSet."})
	Paused                     = declare("Paused", Reason{Meaning: "A rollout is paused."})
	Suspended                  = declare("Suspended", Reason{Meaning: "It is suspended on purpose."})
	Completed                  = declare("Completed", Reason{Meaning: "It ran to its end."})
	Running                    = declare("Running", Reason{Meaning: "A Job is running."})
	Retrying                   = declare("Retrying", Reason{Meaning: "A Job is trying again after a failure."})
	JobFailed                  = declare("JobFailed", Reason{Meaning: "A Job failed, and does not say why.", Causes: []Cause{Dependency}})
	LastRunFailed              = declare("LastRunFailed", Reason{Meaning: "A CronJob's last run did not succeed.", Causes: []Cause{Dependency}})
	NotYetScheduled            = declare("NotYetScheduled", Reason{Meaning: "A CronJob has not had its first run."})
	ScheduleOverdue            = declare("ScheduleOverdue", Reason{Meaning: "A scheduled run has not started."})
	SchedulingGated            = declare("SchedulingGated", Reason{Meaning: "Pods wait behind a scheduling gate, as a queue intends."})
	NoPods                     = declare("NoPods", Reason{Meaning: "Pods are wanted, and the controller has made none.", Causes: []Cause{Account, Admission, Claim}})
	OwnerNotRead               = declare("OwnerNotRead", Reason{Meaning: "Its pods are well, and the object that controls them was not read."})
)

// Of nodes.
var (
	NodeNotReady = declare("NodeNotReady", Reason{Meaning: "A node is not ready.", Causes: []Cause{BrokenNode, SharedNode}, Outage: true, Plausible: ofNothing})
	Joining      = declare("Joining", Reason{Meaning: "A new node is still starting."})
	Leaving      = declare("Leaving", Reason{Meaning: "A node is being removed."})
	Cordoned     = declare("Cordoned", Reason{Meaning: "A node takes no new pods."})
)

// Of other objects.
var (
	NotFound             = declare("NotFound", Reason{Meaning: "It is needed, and does not exist."})
	MissingKey           = declare("MissingKey", Reason{Meaning: "It lacks a key that a workload needs."})
	NoMatchingPods       = declare("NoMatchingPods", Reason{Meaning: "A Service's selector matches no pod."})
	NoAddress            = declare("NoAddress", Reason{Meaning: "No load balancer has given it an address."})
	NoBackend            = declare("NoBackend", Reason{Meaning: "A route leads nowhere.", Outage: true})
	NoGateway            = declare("NoGateway", Reason{Meaning: "No Gateway has accepted a route."})
	MissingCertificate   = declare("MissingCertificate", Reason{Meaning: "A route's TLS Secret does not exist.", Causes: []Cause{Config}})
	CertificateExpired   = declare("CertificateExpired", Reason{Meaning: "A certificate has expired.", Outage: true})
	CertificateExpiring  = declare("CertificateExpiring", Reason{Meaning: "A certificate is about to expire."})
	NoEndpoints          = declare("NoEndpoints", Reason{Meaning: "A Service with no selector has no ready address."})
	TargetPortUndeclared = declare("TargetPortUndeclared", Reason{Meaning: "A Service leads to a port that no container declares, though one may listen on it."})
	NoPodsByDesign       = declare("NoPodsByDesign", Reason{Meaning: "A Service selects no pod, and is not expected to."})
	MissingIngressClass  = declare("MissingIngressClass", Reason{Meaning: "An Ingress's class does not exist.", Outage: true})
	MissingGatewayClass  = declare("MissingGatewayClass", Reason{Meaning: "A Gateway's class does not exist.", Outage: true})
	MissingStorageClass  = declare("MissingStorageClass", Reason{Meaning: "A pending claim's class does not exist."})
	MissingRole          = declare("MissingRole", Reason{Meaning: "A binding's role does not exist."})
	WebhookUnavailable   = declare("WebhookUnavailable", Reason{Meaning: "A webhook that fails closed cannot answer.", Outage: true})
	WebhookSkipped       = declare("WebhookSkipped", Reason{Meaning: "A webhook that fails open cannot answer."})
	QuotaFull            = declare("QuotaFull", Reason{Meaning: "A quota will refuse the next pod."})
	QuotaNearlyFull      = declare("QuotaNearlyFull", Reason{Meaning: "Nine tenths of a quota are used."})
	WaitForFirstConsumer = declare("WaitForFirstConsumer", Reason{Meaning: "A claim gets its volume once a pod of it has a node."})
	VolumeFailed         = declare("VolumeFailed", Reason{Meaning: "A volume could not be reclaimed."})
	Released             = declare("Released", Reason{Meaning: "A volume is kept after its claim was deleted."})
	Pending              = declare("Pending", Reason{Meaning: "It waits for what it needs, as a claim does for its volume."})
	VolumeLost           = declare("VolumeLost", Reason{Meaning: "A claim's volume no longer exists.", Outage: true})
	MissingTarget        = declare("MissingTarget", Reason{Meaning: "An autoscaler's target does not exist."})
	AtMaxReplicas        = declare("AtMaxReplicas", Reason{Meaning: "An autoscaler is pinned at its maximum."})
	WaitingToScale       = declare("WaitingToScale", Reason{Meaning: "An autoscaler has not yet acted."})
	BlocksDrain          = declare("BlocksDrain", Reason{Meaning: "A budget allows no eviction even with every pod healthy."})
	BudgetsOverlap       = declare("BudgetsOverlap", Reason{Meaning: "Two budgets select one pod, which then cannot be evicted."})
	GuardedByOperator    = declare("GuardedByOperator", Reason{Meaning: "A budget allows no eviction, and an operator moves its pods instead."})
	PodsUnhealthy        = declare("PodsUnhealthy", Reason{Meaning: "A budget allows no eviction until its pods recover."})
	SyncFailed           = declare("SyncFailed", Reason{Meaning: "The last sync failed."})
	SyncStuck            = declare("SyncStuck", Reason{Meaning: "A sync has run for too long."})
	ConditionNotMet      = declare("ConditionNotMet", Reason{Meaning: "A condition does not hold, and gives no reason."})
)

// Of what cannot be judged.
var (
	NoStatus    = declare("NoStatus", Reason{Meaning: "The object has no status."})
	NotRead     = declare("NotRead", Reason{Meaning: "Its kind was not read."})
	PodsNotRead = declare("PodsNotRead", Reason{Meaning: "Pods were not read."})
	Unreadable  = declare("Unreadable", Reason{Meaning: "A field has a value that it cannot take."})
)
