package health

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// harmful are the kubelet's and node-problem-detector's conditions that are bad when they hold.
// Providers add others that are good, such as EtcdIsVoter.
var harmful = []string{"MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable", "KernelDeadlock", "ReadonlyFilesystem"}

// turnoverGrace is how long a node that is being added or removed may be not ready.
const turnoverGrace = 5 * time.Minute

var (
	// bootMessages are parts of what a kubelet says until its node's add-ons have started.
	bootMessages = []string{"network not ready", "not yet initialized", "may not have completed yet", "has yet to be successful"}
	// removalTaints are what autoscalers put on a node that they have chosen to remove.
	removalTaints = []string{"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption"}
)

// Pressure lists the harmful conditions that hold on a node.
func Pressure(node *object.Node) []string {
	return slices.DeleteFunc(slices.Clone(harmful), func(name string) bool { return !node.Status.Conditions.Get(name).True() })
}

// Node judges a node.
func (e Evidence) Node(node *object.Node) snapshot.Verdict {
	ready, pressure := node.Status.Conditions.Get("Ready"), Pressure(node)
	switch {
	case node.Malformed != "":
		return Unreadable(node.Malformed)
	case ready.Type == "":
		return NoStatus
	case !ready.True() && e.joining(node):
		return since(verdict(snapshot.Progressing, reasons.Joining, string(ready.Message)), ready.Since)
	case !ready.True() && leaving(node) && !ready.Since.IsZero() && !e.Older(ready.Since, turnoverGrace):
		return since(verdict(snapshot.Progressing, reasons.Leaving, ""), ready.Since)
	case !ready.True():
		return since(verdict(snapshot.Degraded, reasons.NodeNotReady, string(cmp.Or(ready.Message, object.Message(ready.Reason)))), ready.Since)
	case len(pressure) > 0:
		condition := node.Status.Conditions.Get(pressure[0])
		return since(verdict(snapshot.Degraded, pressure[0], string(condition.Message)), condition.Since)
	case node.Spec.Unschedulable:
		return verdict(snapshot.Suspended, reasons.Cordoned, "")
	}
	return since(healthy, ready.Since)
}

func (e Evidence) joining(node *object.Node) bool {
	message := string(node.Status.Conditions.Get("Ready").Message)
	return !node.Created.IsZero() && !e.Older(node.Created, turnoverGrace) &&
		slices.ContainsFunc(bootMessages, func(part string) bool { return strings.Contains(message, part) })
}

func leaving(node *object.Node) bool {
	for _, taint := range node.Spec.Taints {
		if slices.Contains(removalTaints, taint.Key) {
			return true
		}
	}
	return node.Deleting()
}
