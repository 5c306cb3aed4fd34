package kinds

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Generic returns a kind's descriptor, making one if All has none.
func Generic(kind snapshot.GroupKind, resource, version string, clusterScoped bool) *Kind {
	if described := Find(kind.Group+"/"+version, kind.Kind); described != nil {
		return described
	}
	generic := &Kind{
		GroupKind: kind, Resource: resource, Versions: []string{version}, ClusterScoped: clusterScoped,
		Optional: true, Generic: true, UsesRules: true, Behavior: typed[*object.Custom]{},
	}
	if slices.Contains(bulkKinds, kind.String()) || slices.Contains(bulkKinds, snapshot.GroupGap(kind.Group)) {
		generic.Folded, generic.Unwatched, generic.UsesRules, generic.Behavior = true, true, false, typed[*object.Plain]{}
	}
	return generic
}

// bulkKinds are the revisions, endpoints, leases, reports and samples that controllers make by the
// thousand, and that say nothing that their owners do not.
var bulkKinds = []string{
	"ControllerRevision.apps", "ComponentStatus", "LeaseCandidate.coordination.k8s.io", "IPAddress.networking.k8s.io",
	"CSINode.storage.k8s.io", "CSIStorageCapacity.storage.k8s.io", "ResourceSlice.resource.k8s.io",
	"CiliumEndpoint.cilium.io", "CiliumEndpointSlice.cilium.io", "CiliumIdentity.cilium.io", "CiliumNode.cilium.io",
	"VolumeAttachment.storage.k8s.io", "ResourceClaim.resource.k8s.io", "CertificateSigningRequest.certificates.k8s.io", "CertificateRequest.cert-manager.io",
	"Image.image.openshift.io", "ImageTag.image.openshift.io", "ImageStreamTag.image.openshift.io", "ImageStreamImage.image.openshift.io",
	"IPAMHandle.crd.projectcalico.org", "IPAMBlock.crd.projectcalico.org", "BlockAffinity.crd.projectcalico.org",
	"WorkflowTaskResult.argoproj.io", "VerticalPodAutoscalerCheckpoint.autoscaling.k8s.io",
	"AdmissionReport.kyverno.io", "ClusterAdmissionReport.kyverno.io", "BackgroundScanReport.kyverno.io", "ClusterBackgroundScanReport.kyverno.io",
	"*.reports.kyverno.io", "*.wgpolicyk8s.io", "*.openreports.io", "*.aquasecurity.github.io", "*.status.gatekeeper.sh",
	"*.packages.operators.coreos.com", "*.spdx.softwarecomposition.kubescape.io", "*.metrics.k8s.io", "*.custom.metrics.k8s.io", "*.external.metrics.k8s.io",
}

// Link returns an object's edges: those of its descriptor, and those that its health rule declares.
func Link(c Cluster, kind *Kind, obj object.Object) []snapshot.Edge {
	meta, edges := obj.Metadata(), kind.Edges(c, obj)
	if meta.Rule == nil {
		return edges
	}
	for _, reference := range meta.Rule.References {
		edge := needs(c, meta.Ref(), reference.Type, reference.To)
		edge.Absent = edge.Absent && edge.Type != snapshot.Produces && edge.Type != snapshot.Owns
		edges = append(edges, edge)
	}
	return edges
}

// Assess judges an object by its descriptor, else by its health rule, and then by what holds for any kind.
func Assess(c Cluster, kind *Kind, obj object.Object) Judgement {
	meta, e := obj.Metadata(), c.Evidence()
	j := kind.Judge(c, obj)
	if j.Status == "" && len(c.EdgesFrom(meta.Ref())) > 0 && kind.Generic {
		j = brokenBackend(c, meta.Ref())
	}
	settling := e.Fresh(meta, j.Since, health.SettleTime)
	if j.Since.IsZero() || j.Cause.Name != "" { // the cause has had its own time to settle
		settling = e.JustCreated(meta)
	}
	if j.Status == snapshot.Degraded && !kind.Immediate && settling {
		j.Status = snapshot.Progressing
	}
	if j.Status != "" {
		j.By = snapshot.BuiltinJudge
	}
	if rule := meta.Rule; rule != nil {
		j.ExpiresAt = cmp.Or(j.ExpiresAt, rule.ExpiresAt)
		if verdict, atRisk := rule.At(e.Now, e.Clocked(meta)); j.Status == "" || verdict.Status == snapshot.Degraded && j.Status != snapshot.Degraded {
			j.Verdict, j.By, j.AtRisk = verdict, rule.JudgedBy, cmp.Or(j.AtRisk, atRisk)
		}
	}
	// A node takes as long to go as its pods do, and they are not at fault.
	if !meta.Deleting() || j.Status == snapshot.Degraded || kind.GroupKind == Node {
		return j
	}
	if stuck, found := e.StuckTerminating(meta); found {
		j.Verdict, j.By = stuck, snapshot.BuiltinJudge
	} else if j.Status == "" || j.Status == snapshot.Healthy {
		j.Verdict, j.By = verdict(snapshot.Progressing, reasons.Terminating, "").since(meta.Deletion.At).Verdict, snapshot.BuiltinJudge
	}
	return j
}
