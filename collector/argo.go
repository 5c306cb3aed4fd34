package collector

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const maxSources = 20

// ownAddresses are what Argo CD calls the cluster that it runs in.
var ownAddresses = []string{"in-cluster", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local", "kubernetes.default"}

func (s *survey) argoApplications() []snapshot.GitOps {
	marked := s.managed("Application")
	var records []snapshot.GitOps
	for _, app := range all[*object.Application](s, kinds.Application) {
		spec, status, verdict := app.Spec, app.Status, s.evidence.Application(app)
		automated := spec.SyncPolicy.Automated
		g := snapshot.GitOps{
			Tool: snapshot.ArgoCD, Project: spec.Project, DestinationNamespace: spec.Destination.Namespace,
			Destination: s.remote(cmp.Or(spec.Destination.Name, string(spec.Destination.Server))),
			SyncStatus:  string(cmp.Or(status.Sync.Status, "Unknown")), HealthStatus: string(verdict.Status),
			AutoSync: automated != nil && (automated.Enabled == nil || *automated.Enabled),
			Sources:  argoSources(app), Operation: string(status.OperationState.Phase),
			Stuck: verdict.Stuck, Reason: verdict.Reason, Message: verdict.Message, Since: verdict.Since,
			DeployedAt: lastDeployment(app).DeployedAt,
		}
		var listed []snapshot.Ref
		for _, resource := range status.Resources {
			listed = append(listed, s.appliedRef(resource.Group, resource.Kind, cmp.Or(resource.Namespace, spec.Destination.Namespace), resource.Name))
		}
		s.deployed(&g, &app.Meta, listed, slices.Concat(marked[name{"", app.Name}], marked[nameOf(app)]))
		s.seedArgoChanges(g, status.History)
		records = append(records, g)
	}
	return records
}

// remote returns a destination as it is written, or "" if it is this cluster.
func (s *survey) remote(destination string) string {
	bare := func(address string) string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(address), "https://"), "/"), ":443")
	}
	same := func(address string) bool { return bare(address) == bare(destination) }
	if same(s.options.Cluster) || slices.ContainsFunc(ownAddresses, same) || slices.ContainsFunc(s.options.Aliases, same) {
		return ""
	}
	return destination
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
	for i, source := range atMost(maxSources, sources) {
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

func (s *survey) manifests(apps []snapshot.GitOps) []snapshot.Manifest {
	var records []snapshot.Manifest
	for _, g := range apps {
		if !s.options.Manifests || g.Tool != snapshot.ArgoCD {
			continue
		}
		app := kinds.Get[*object.Application](s, kinds.Application.Ref(g.Namespace, g.Name))
		manifest := applicationManifest{APIVersion: "argoproj.io/v1alpha1", Kind: g.Kind, Spec: app.Spec}
		manifest.Metadata.Name, manifest.Metadata.Namespace, manifest.Metadata.Labels = g.Name, g.Namespace, g.Labels
		// Messages are foreign text, and reconciledAt would change the record every few minutes.
		status := &manifest.Status
		status.Sync, status.Health, status.OperationState = app.Status.Sync, app.Status.Health, app.Status.OperationState
		status.Health.Message, status.OperationState.Message = "", ""
		status.History, status.Resources = app.Status.History[max(0, len(app.Status.History)-maxOwners):], slices.Clone(atMost(maxRefs, app.Status.Resources))
		for i := range status.Resources {
			status.Resources[i].Group = "" // the manifest root does not serve it
		}
		if encoded, err := json.Marshal(manifest); err == nil {
			records = append(records, snapshot.Manifest{
				Place: g.Place, Group: "argoproj.io", Kind: g.Kind, Name: g.Name, Object: encoded,
				Destination: g.Destination, DestinationNamespace: g.DestinationNamespace,
			})
		}
	}
	return records
}
