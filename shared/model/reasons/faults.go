package reasons

// Ready stands for the reason of a workload whose pods are well, and that someone complains of all the same.
var Ready = Reason{Causes: []Cause{Dependency, Entrance}, Plausible: []Cause{Config, Claim, Account, BrokenNode, Policy, Scaler, Budget, Operator}}

// Of links. Their causes are the changes, other than to what does the harm, that can have made the fault.
var (
	PortNotOffered    = declare("PortNotOffered", Reason{Meaning: "A caller asks for a port that the Service does not have.", Causes: []Cause{Settings, Ports}})
	TargetPortMissing = declare("TargetPortMissing", Reason{Meaning: "A Service forwards to a port that no container has.", Causes: []Cause{Ports}})
	NoReadyPods       = declare("NoReadyPods", Reason{Meaning: "No pod behind a Service is ready.", Causes: []Cause{Replicas}, Echo: true})
	PolicyDenies      = declare("PolicyDenies", Reason{Meaning: "No network policy admits a call.", Causes: []Cause{PodLabels, NamespaceLabels, Ports, Policy}})
	NoClusterDNS      = declare("NoClusterDNS", Reason{Meaning: "The pods use a resolver that knows no Service.", Causes: []Cause{Resolver}})
	DNSMisrouted      = declare("DNSMisrouted", Reason{Meaning: "Cluster DNS is set to answer otherwise for a Service's name."})
	NodeExcludes      = declare("NodeExcludes", Reason{Meaning: "The nodes that the pods may run on are tainted or cordoned.", Causes: []Cause{Scheduling}})
	NoNodeMatches     = declare("NoNodeMatches", Reason{Meaning: "No node has the labels that the pods ask for.", Causes: []Cause{Scheduling, NodeLabels, BrokenNode}})
	QuotaExceeded     = declare("QuotaExceeded", Reason{Meaning: "A ResourceQuota refuses the pods.", Causes: []Cause{Resources}})
	OutsideLimits     = declare("OutsideLimits", Reason{Meaning: "A LimitRange refuses the pods.", Causes: []Cause{Resources}})
	PodSecurityDenies = declare("PodSecurityDenies", Reason{Meaning: "The namespace's Pod Security level refuses the pods.", Causes: []Cause{Security, Volumes, Resolver, NamespaceLabels}})
	WebhookFails      = declare("WebhookFails", Reason{Meaning: "A fail-closed webhook does not answer."})
	WebhookDenies     = declare("WebhookDenies", Reason{Meaning: "A webhook refuses the pods.", Causes: []Cause{NewImage, Resources, Security, Volumes, PodLabels, NamespaceLabels}})
	Forbidden         = declare("Forbidden", Reason{Meaning: "The API server refuses what the pods' service account asks for.", Causes: []Cause{Credentials, Account}})
	PullRefused       = declare("PullRefused", Reason{Meaning: "A pull secret is absent, or the registry does not take it.", Causes: []Cause{Credentials}})
	Crowded           = declare("Crowded", Reason{Meaning: "Another workload's new pods have taken the room that the pods need.", Causes: []Cause{Replicas, Resources, Scheduling, Template}})
	DefaultLimit      = declare("DefaultLimit", Reason{Meaning: "A container is killed at the memory limit that a LimitRange gave it.", Causes: []Cause{Resources}})
	NoRequest         = declare("NoRequest", Reason{Meaning: "An autoscaler goes by the share of a request that the pods do not make.", Causes: []Cause{Resources}})
	NodeAgentDown     = declare("NodeAgentDown", Reason{Meaning: "The network or storage plugin is not ready on the pods' node."})
	BlocksEviction    = declare("BlocksEviction", Reason{Meaning: "A budget keeps pods on a node that is being drained.", Causes: []Cause{Replicas}})
)
