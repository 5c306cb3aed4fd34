package kinds

import (
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// PersistentVolumeClaim is the kind of a claim.
var PersistentVolumeClaim = snapshot.GroupKind{Kind: "PersistentVolumeClaim"}

var storageKinds = []*Kind{{
	GroupKind: PersistentVolumeClaim, Resource: "persistentvolumeclaims", Versions: v1, Connected: true,
	Behavior: typed[*Claim]{judge: judgeClaim, summarize: summarizeClaim},
}}

// bindingGrace is how long a claim may take to get its volume.
const bindingGrace = 2 * time.Minute

// Claim is a PersistentVolumeClaim.
type Claim struct {
	object.Meta `json:"metadata"`
	Spec        struct {
		StorageClassName string
		Resources        struct{ Requests struct{ Storage string } }
	}
	Status struct{ Phase object.Word }
}

func judgeClaim(c Cluster, claim *Claim) Judgement {
	switch claim.Status.Phase {
	case "":
		return noStatus
	case "Bound":
		return healthy
	case "Lost":
		return verdict(snapshot.Degraded, reasons.VolumeLost, "the claim's volume no longer exists")
	}
	e := c.Evidence()
	blocksPod := slices.ContainsFunc(c.Users(claim.Ref()), func(w *Workload) bool { return w.Record.Reason == reasons.Unschedulable })
	pending := verdict(snapshot.Degraded, reasons.Pending, "the claim is pending, with no volume").since(claim.Created)
	switch event := e.Latest(&claim.Meta, "ProvisioningFailed", "FailedBinding", "WaitForFirstConsumer", "WaitForPodScheduled"); {
	case event != nil && strings.HasPrefix(string(event.Reason), "WaitFor"):
		return fromEvent(snapshot.Progressing, event)
	case event != nil:
		pending.Message = string(event.Message)
	case !blocksPod && !claim.Created.IsZero() && !e.Older(claim.Created, bindingGrace):
		pending.Status = snapshot.Progressing
	}
	return pending
}

func summarizeClaim(claim *Claim) Summary {
	return Summary{Type: claim.Spec.StorageClassName, Text: claim.Spec.Resources.Requests.Storage}
}
