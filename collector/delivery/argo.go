package delivery

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// How much of an Application is listed.
const (
	maxSources   = 20
	maxHistory   = 10
	maxResources = 200
)

// Argo starts an Application's record. Its Destination is as written, and may be this cluster.
func Argo(e health.Evidence, app *object.Application) snapshot.GitOps {
	spec, status, verdict := app.Spec, app.Status, e.Application(app)
	automated := spec.SyncPolicy.Automated
	return snapshot.GitOps{
		Tool: snapshot.ArgoCD, Project: spec.Project, DestinationNamespace: spec.Destination.Namespace,
		Destination: cmp.Or(spec.Destination.Name, string(spec.Destination.Server)),
		SyncStatus:  string(cmp.Or(status.Sync.Status, "Unknown")), HealthStatus: string(verdict.Status),
		AutoSync: automated != nil && (automated.Enabled == nil || *automated.Enabled),
		Sources:  argoSources(app), Operation: string(status.OperationState.Phase),
		Stuck: verdict.Stuck, Reason: verdict.Reason, Message: verdict.Message, Since: verdict.Since,
		DeployedAt: lastDeployment(app).DeployedAt,
	}
}

// lastDeployment falls back on the last sync, for an application that keeps no history.
func lastDeployment(app *object.Application) object.ArgoDeployment {
	if history := app.Status.History; len(history) > 0 {
		return history[len(history)-1]
	}
	if operation := app.Status.OperationState; operation.Phase == "Succeeded" {
		return object.ArgoDeployment{ArgoRevisions: operation.SyncResult, DeployedAt: operation.FinishedAt}
	}
	return object.ArgoDeployment{}
}

func argoSources(app *object.Application) []snapshot.GitOpsSource {
	sources := app.Sources()
	compared, deployed := perSource(app.Status.Sync.All(), sources), perSource(lastDeployment(app).All(), sources)
	var records []snapshot.GitOpsSource
	for i, source := range sources[:min(maxSources, len(sources))] {
		records = append(records, snapshot.GitOpsSource{
			URL: string(source.RepoURL), Path: source.Path, Chart: source.Chart, TargetRevision: source.TargetRevision,
			Revision: compared[i], DeployedRevision: deployed[i],
		})
	}
	return records
}

// perSource lines revisions up with sources. A lone commit among several sources, which is what
// an application has just after it was given them, cannot be a chart's.
func perSource(revisions []string, sources []object.ArgoSource) []string {
	const commitLength = 40
	lined := make([]string, len(sources))
	first := 0
	if len(revisions) == 1 && len(revisions[0]) >= commitLength {
		first = max(0, slices.IndexFunc(sources, func(source object.ArgoSource) bool { return source.Chart == "" }))
	}
	copy(lined[first:], revisions)
	return lined
}

// applicationManifest is an Application as the manifest root serves it.
type applicationManifest struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string            `json:"name"`
		Namespace string            `json:"namespace"`
		Labels    map[string]string `json:"labels,omitempty"`
	} `json:"metadata"`
	Spec   object.ApplicationSpec   `json:"spec"`
	Status object.ApplicationStatus `json:"status,omitzero"`
}

// Manifest writes an Application out again, with the labels that may leave.
func Manifest(app *object.Application, labels map[string]string) ([]byte, error) {
	manifest := applicationManifest{APIVersion: "argoproj.io/v1alpha1", Kind: app.Kind, Spec: app.Spec}
	manifest.Metadata.Name, manifest.Metadata.Namespace, manifest.Metadata.Labels = app.Name, app.Namespace, labels
	// Messages are foreign text, and reconciledAt would change the record every few minutes.
	status := &manifest.Status
	status.Sync, status.Health, status.OperationState = app.Status.Sync, app.Status.Health, app.Status.OperationState
	status.Health.Message, status.OperationState.Message = "", ""
	status.History, status.Resources = app.Status.History[max(0, len(app.Status.History)-maxHistory):], app.Status.Resources[:min(maxResources, len(app.Status.Resources))]
	return json.Marshal(manifest)
}
