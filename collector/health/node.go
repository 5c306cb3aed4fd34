package health

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/snapshot"
)

// harmful are the kubelet's and node-problem-detector's conditions that are bad when they hold.
// Providers add others that are good, such as EtcdIsVoter.
var harmful = []string{"MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable", "KernelDeadlock", "ReadonlyFilesystem"}

// Pressure lists the harmful conditions that hold on a node.
func Pressure(node *object.Node) []string {
	return slices.DeleteFunc(slices.Clone(harmful), func(name string) bool { return !node.Status.Conditions.Get(name).True() })
}

// Node judges a node.
func Node(node *object.Node) snapshot.Verdict {
	ready, pressure := node.Status.Conditions.Get("Ready"), Pressure(node)
	switch {
	case node.Odd != "":
		return unreadable(node.Odd)
	case ready.Type == "":
		return noStatus
	case !ready.True():
		return since(verdict(snapshot.Degraded, "NodeNotReady", string(cmp.Or(ready.Message, object.Message(ready.Reason)))), ready.Since)
	case len(pressure) > 0:
		condition := node.Status.Conditions.Get(pressure[0])
		return since(verdict(snapshot.Degraded, pressure[0], string(condition.Message)), condition.Since)
	case node.Spec.Unschedulable:
		return verdict(snapshot.Suspended, "Cordoned", "")
	}
	return since(healthy, ready.Since)
}
