package delivery

import (
	"cmp"
	"strings"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Flux starts the record of a Kustomization or HelmRelease. Its Destination is as written, and may be this cluster.
func Flux(c kinds.Cluster, f *object.Flux) snapshot.GitOps {
	originRef, artifactRef := kinds.FluxSources(f)
	origin, artifact := kinds.Get[*object.FluxSource](c, originRef), kinds.Get[*object.FluxSource](c, artifactRef)
	verdict := c.Evidence().Flux(f, artifact)
	g := snapshot.GitOps{
		Tool: snapshot.Flux, HealthStatus: string(verdict.Status), AutoSync: !f.Spec.Suspend, Suspended: f.Spec.Suspend,
		Destination:          cmp.Or(f.Spec.KubeConfig.SecretRef.Name, f.Spec.KubeConfig.ConfigMapRef.Name),
		DestinationNamespace: f.Spec.TargetNamespace,
		Stuck:                verdict.Stuck, Reason: verdict.Reason, Message: verdict.Message, Since: verdict.Since,
	}
	source := snapshot.GitOpsSource{
		Path: f.Spec.Path, Chart: f.Spec.Chart.Spec.Chart, TargetRevision: f.Spec.Chart.Spec.Version,
		Revision: f.Status.LastAttemptedRevision, DeployedRevision: f.Status.LastAppliedRevision,
	}
	if origin != nil {
		ref := origin.Spec.Ref
		source.URL = string(cmp.Or(origin.Spec.URL, origin.Spec.Endpoint))
		source.TargetRevision = cmp.Or(source.TargetRevision, ref.Commit, ref.Digest, ref.Name, ref.SemVer, ref.Tag, ref.Branch)
	}
	if artifact != nil {
		source.Revision = cmp.Or(artifact.Status.Artifact.Revision, source.Revision)
	}
	var deployedDigest string
	if f.Kind == "HelmRelease" {
		g.DestinationNamespace = cmp.Or(g.DestinationNamespace, f.Namespace)
		for _, release := range f.Status.History {
			if release.Status == "deployed" {
				source.DeployedRevision, deployedDigest, g.DeployedAt = release.ChartVersion, release.OCIDigest, release.LastDeployed
				break
			}
		}
	}
	g.Sources, g.SyncStatus = []snapshot.GitOpsSource{source}, fluxSyncStatus(f, source, deployedDigest)
	return g
}

func fluxSyncStatus(f *object.Flux, source snapshot.GitOpsSource, deployedDigest string) string {
	ready := f.Status.Conditions.Get("Ready").True()
	tag, digest, fromOCI := strings.Cut(source.Revision, "@")
	version, _, _ := strings.Cut(source.DeployedRevision, "+")
	sameChart := f.Kind == "HelmRelease" && fromOCI && (digest == deployedDigest || deployedDigest == "" && tag == version)
	switch {
	case f.Malformed != "":
		return "Unknown"
	case source.Revision == "" || source.DeployedRevision == "" && ready:
		if ready {
			return "Synced"
		}
		return "Unknown"
	case source.Revision == source.DeployedRevision || sameChart:
		return "Synced"
	}
	return "OutOfSync"
}
