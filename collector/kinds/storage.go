package kinds

import (
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// The kinds of storage.
var (
	PersistentVolumeClaim = snapshot.GroupKind{Kind: "PersistentVolumeClaim"}
	PersistentVolume      = snapshot.GroupKind{Kind: "PersistentVolume"}
	StorageClass          = snapshot.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
)

var storageKinds = []*Kind{
	{
		GroupKind: PersistentVolumeClaim, Resource: "persistentvolumeclaims", Versions: v1, Connected: true, Immediate: true,
		Behavior: typed[*Claim]{edges: claimEdges, judge: judgeClaim, summarize: summarizeClaim},
	},
	{GroupKind: PersistentVolume, Resource: "persistentvolumes", Versions: v1, ClusterScoped: true, Behavior: typed[*Volume]{edges: volumeEdges, judge: judgeVolume}},
	{GroupKind: StorageClass, Resource: "storageclasses", Versions: v1, ClusterScoped: true, Behavior: typed[*storageClass]{}},
}

// bindingGrace is how long a claim may take to get its volume.
const bindingGrace = 2 * time.Minute

// Claim is a PersistentVolumeClaim.
type Claim struct {
	object.Meta `json:"metadata"`
	Spec        struct {
		StorageClassName, VolumeName string
		Resources                    struct{ Requests struct{ Storage string } }
	}
	Status struct{ Phase object.Word }
}

type storageClass struct {
	object.Meta       `json:"metadata"`
	VolumeBindingMode string
}

func (claim *Claim) class() snapshot.Ref { return StorageClass.Ref("", claim.Spec.StorageClassName) }

// lacksClass is false once a claim has its volume. Volumes that are made by hand need no class object.
func (claim *Claim) lacksClass(c Cluster) bool {
	return claim.Status.Phase == "Pending" && claim.Spec.VolumeName == "" && claim.Spec.StorageClassName != "" && Absent(c, claim.class())
}

func claimEdges(c Cluster, claim *Claim) []snapshot.Edge {
	volume := needs(c, claim.Ref(), snapshot.Uses, PersistentVolume.Ref("", claim.Spec.VolumeName))
	volume.Absent = volume.Absent && claim.Status.Phase != "Bound"
	return []snapshot.Edge{volume, {Type: snapshot.Uses, From: claim.Ref(), To: claim.class(), Absent: claim.lacksClass(c)}}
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
	if claim.lacksClass(c) {
		pending.Reason, pending.Message = reasons.MissingStorageClass, DoesNotExist(claim.class())
	}
	class := Get[*storageClass](c, claim.class())
	switch event := e.Latest(&claim.Meta, "ProvisioningFailed", "FailedBinding", "WaitForFirstConsumer", "WaitForPodScheduled"); {
	case event != nil && strings.HasPrefix(string(event.Reason), "WaitFor"):
		return fromEvent(snapshot.Progressing, event)
	case event != nil:
		pending.Message = string(event.Message)
	case class != nil && class.VolumeBindingMode == "WaitForFirstConsumer" && claim.Annotations.Get(object.SelectedNode) == "" && claim.Spec.VolumeName == "":
		return verdict(snapshot.Progressing, reasons.WaitForFirstConsumer, "it gets its volume once a pod of it has a node")
	case !blocksPod && !claim.Created.IsZero() && !e.Older(claim.Created, bindingGrace):
		pending.Status = snapshot.Progressing
	}
	return pending
}

func summarizeClaim(claim *Claim) Summary {
	return Summary{Type: claim.Spec.StorageClassName, Text: claim.Spec.Resources.Requests.Storage}
}

// Volume is a PersistentVolume.
type Volume struct {
	object.Meta `json:"metadata"`
	Spec        struct {
		StorageClassName string
		ClaimRef         object.Ref
		NodeAffinity     struct{ Required *object.NodeSelector }
	}
	Status struct {
		Phase                   object.Word
		Message                 object.Message
		LastPhaseTransitionTime time.Time
	}
}

// Claim names the claim that has, or had, the volume. Its name is empty if there is none.
func (v *Volume) Claim() snapshot.Ref {
	return PersistentVolumeClaim.Ref(v.Spec.ClaimRef.Namespace, v.Spec.ClaimRef.Name)
}

func volumeEdges(_ Cluster, v *Volume) []snapshot.Edge {
	return []snapshot.Edge{{Type: snapshot.Uses, From: v.Ref(), To: StorageClass.Ref("", v.Spec.StorageClassName)}}
}

func judgeVolume(_ Cluster, v *Volume) Judgement {
	j := noStatus
	switch v.Status.Phase {
	case "Bound", "Available":
		j = healthy
	case "Pending":
		j = verdict(snapshot.Progressing, reasons.Pending, string(v.Status.Message))
	case "Released":
		j = verdict(snapshot.Suspended, reasons.Released, "its claim was deleted")
	case "Failed":
		j = verdict(snapshot.Degraded, reasons.VolumeFailed, string(v.Status.Message))
	}
	return j.since(v.Status.LastPhaseTransitionTime)
}
