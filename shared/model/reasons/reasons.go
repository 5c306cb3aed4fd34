// Package reasons declares each reason that a verdict can give: what it means, and which kinds of
// cause can explain it. Controllers give others too, which pass through with no entry here.
package reasons

import (
	"cmp"
	"slices"
	"strings"
)

// Cause is a kind of thing that can explain a reason.
type Cause string

// The kinds of cause among what a workload depends on.
const (
	// Config is a ConfigMap or Secret, and Claim a PersistentVolumeClaim with its volume and class.
	Config Cause = "Config"
	Claim  Cause = "Claim"
	// Account is a service account, with its bindings and their roles.
	Account Cause = "Account"
	// BrokenNode is a node that is known to be down, under pressure or closed to the pods.
	BrokenNode Cause = "BrokenNode"
	// SharedNode is a node on which several workloads fail alike, whatever it says of itself.
	SharedNode Cause = "SharedNode"
	// Registry is an image that cannot be pulled.
	Registry Cause = "Registry"
	// Image is an image that fails wherever it runs.
	Image Cause = "Image"
	// Capacity is a cluster with no room.
	Capacity Cause = "Capacity"
	// Admission is a quota, limit range, class or webhook that refuses pods.
	Admission Cause = "Admission"
	// Dependency is something that the workload calls, cluster DNS included.
	Dependency Cause = "Dependency"
	// Entrance is a Service or route through which the workload is reached.
	Entrance Cause = "Entrance"
	Policy   Cause = "Policy"
	Scaler   Cause = "Scaler"
	Budget   Cause = "Budget"
	// Operator is the controller of a custom resource.
	Operator Cause = "Operator"
)

// The kinds of cause among changes. Most are parts of a pod template.
const (
	NewImage    Cause = "NewImage"
	Resources   Cause = "Resources"
	Probe       Cause = "Probe"
	Settings    Cause = "Settings"
	Volumes     Cause = "Volumes"
	Scheduling  Cause = "Scheduling"
	Credentials Cause = "Credentials"
	Security    Cause = "Security"
	Resolver    Cause = "Resolver"
	Ports       Cause = "Ports"
	PodLabels   Cause = "PodLabels"
	Replicas    Cause = "Replicas"
	Restart     Cause = "Restart"
	// Template is any other change to a workload, and Definition any to another object but for its labels.
	Template        Cause = "Template"
	Definition      Cause = "Definition"
	NamespaceLabels Cause = "NamespaceLabels"
	NodeLabels      Cause = "NodeLabels"
)

// CauseOfKind is the cause that an absent or broken object of a core kind is.
func CauseOfKind(kind string) Cause {
	switch kind {
	case "ConfigMap", "Secret":
		return Config
	case "PersistentVolumeClaim":
		return Claim
	case "ServiceAccount":
		return Account
	}
	return ""
}

// Reason is one entry of the table.
type Reason struct {
	Meaning string
	// Causes are those that explain the reason, where one of them is found.
	Causes []Cause
	// Plausible are those that may be behind it, without that being shown. See Allows.
	Plausible []Cause
	// SelfEvident is true where the reason points at the workload itself, unless something else explains it.
	SelfEvident bool
	// Echo is true for a fault that only repeats the state of a workload.
	Echo bool
	// Class is one name for the reasons that a pod alternates between. It defaults to the reason's own.
	Class string
	// Outage is true where the object is out of service already, whatever any workload says.
	Outage bool
}

// ExplainedBy reports whether a kind of cause can explain the reason.
func (r Reason) ExplainedBy(cause Cause) bool { return slices.Contains(r.Causes, cause) }

// Allows reports whether a kind of cause may be behind the reason. One that lists none is taken for a
// program's own failure, which nearly anything can bring about.
func (r Reason) Allows(cause Cause) bool {
	plausible := r.Plausible
	if plausible == nil {
		plausible = ofPrograms
	}
	return r.ExplainedBy(cause) || slices.Contains(plausible, cause)
}

// ImagePull is the class of the reasons for which an image cannot be had.
const ImagePull = "ImagePull"

var table = map[string]Reason{}

func declare(name string, reason Reason) string {
	table[name] = reason
	return name
}

// Of returns a reason's entry. One that is not declared has no meaning and no causes.
func Of(name string) Reason {
	reason, declared := table[name]
	if !declared && strings.Contains(name, ImagePull) { // each container runtime adds its own
		reason = table[ErrImagePull]
	}
	reason.Class = cmp.Or(reason.Class, name)
	return reason
}
