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

// The kinds of cause.
const (
	// Config is a ConfigMap or Secret that is absent, or lacks a key.
	Config Cause = "Config"
	// Claim is a PersistentVolumeClaim that is absent, or has no volume.
	Claim Cause = "Claim"
	// Account is a service account that is absent.
	Account Cause = "Account"
	// BrokenNode is a node that is known to be down or under pressure.
	BrokenNode Cause = "BrokenNode"
	// SharedNode is a node on which several workloads fail alike, whatever it says of itself.
	SharedNode Cause = "SharedNode"
	// Registry is an image that cannot be pulled.
	Registry Cause = "Registry"
	// Image is an image that fails wherever it runs.
	Image Cause = "Image"
	// Capacity is a cluster with no room.
	Capacity Cause = "Capacity"
	// Admission is a quota, limit range or webhook that refuses pods.
	Admission Cause = "Admission"
	// Dependency is something that the workload calls.
	Dependency Cause = "Dependency"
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
	// Class is one name for the reasons that a pod alternates between. It defaults to the reason's own.
	Class string
	// Outage is true where the object is out of service already, whatever any workload says.
	Outage bool
}

// ExplainedBy reports whether a kind of cause can explain the reason.
func (r Reason) ExplainedBy(cause Cause) bool { return slices.Contains(r.Causes, cause) }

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
