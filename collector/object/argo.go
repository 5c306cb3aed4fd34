package object

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"

	"github.com/rollcall/rollcall/shared/model/redact"
)

// Application is an Argo CD Application.
type Application struct {
	Meta   `json:"metadata"`
	Spec   ApplicationSpec
	Status ApplicationStatus
}

// ApplicationSpec is an Application's spec without parameters, values, patches or plugin settings.
// It and ApplicationStatus are tagged in full, because the manifest root writes them out again.
type ApplicationSpec struct {
	Project     string `json:"project,omitempty"`
	Destination struct {
		Server    URL    `json:"server,omitempty"`
		Name      string `json:"name,omitempty"`
		Namespace string `json:"namespace,omitempty"`
	} `json:"destination,omitzero"`
	Source         *ArgoSource  `json:"source,omitempty"`
	Sources        []ArgoSource `json:"sources,omitempty"`
	SourceHydrator struct {
		DrySource *ArgoSource `json:"drySource,omitempty"`
	} `json:"sourceHydrator,omitzero"`
	SyncPolicy struct {
		Automated *struct {
			Enabled  *bool `json:"enabled,omitempty"`
			Prune    bool  `json:"prune,omitempty"`
			SelfHeal bool  `json:"selfHeal,omitempty"`
		} `json:"automated,omitempty"`
		SyncOptions []string `json:"syncOptions,omitempty"`
	} `json:"syncPolicy,omitzero"`
}

// ArgoSource is a repository or chart.
type ArgoSource struct {
	RepoURL        URL    `json:"repoURL,omitempty"`
	Path           string `json:"path,omitempty"`
	Chart          string `json:"chart,omitempty"`
	TargetRevision string `json:"targetRevision,omitempty"`
	Ref            string `json:"ref,omitempty"`
	// Helm is nil once the object is decoded.
	Helm *struct {
		Parameters []struct {
			Name  string
			Value literal
		}
		Values       literal
		ValuesObject jsontext.Value
	} `json:"helm,omitempty"`
}

// ArgoRevisions is a revision for the one source, or one for each of several.
type ArgoRevisions struct {
	Revision  string   `json:"revision,omitempty"`
	Revisions []string `json:"revisions,omitempty"`
}

// All returns the revisions, whichever way they were written.
func (r ArgoRevisions) All() []string {
	if len(r.Revisions) == 0 && r.Revision != "" {
		return []string{r.Revision}
	}
	return r.Revisions
}

// ArgoDeployment is one entry of an Application's history.
type ArgoDeployment struct {
	ArgoRevisions
	ID         int       `json:"id"`
	DeployedAt time.Time `json:"deployedAt,omitzero"`
}

// ArgoResource is an object that an Application deploys.
type ArgoResource struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Status    Word   `json:"status,omitempty"`
}

// ApplicationStatus is an Application's status. Its messages are not for the manifest root.
type ApplicationStatus struct {
	Sync struct {
		ArgoRevisions
		Status Word `json:"status,omitempty"`
	} `json:"sync,omitzero"`
	Health struct {
		Status  Word      `json:"status,omitempty"`
		Message Message   `json:"message,omitempty"`
		Since   time.Time `json:"lastTransitionTime,omitzero"`
	} `json:"health,omitzero"`
	OperationState struct {
		Phase      Word          `json:"phase,omitempty"`
		Message    Message       `json:"message,omitempty"`
		StartedAt  time.Time     `json:"startedAt,omitzero"`
		FinishedAt time.Time     `json:"finishedAt,omitzero"`
		SyncResult ArgoRevisions `json:"syncResult,omitzero"`
	} `json:"operationState,omitzero"`
	Conditions   Conditions       `json:"conditions,omitempty"`
	History      []ArgoDeployment `json:"history,omitempty"`
	Resources    []ArgoResource   `json:"resources,omitempty"`
	ReconciledAt time.Time        `json:"reconciledAt,omitzero"`
}

// Sources returns what the application deploys from. As in Argo CD, spec.sources wins.
func (a *Application) Sources() []ArgoSource {
	switch spec := a.Spec; {
	case len(spec.Sources) > 0:
		return spec.Sources
	case spec.Source != nil:
		return []ArgoSource{*spec.Source}
	case spec.SourceHydrator.DrySource != nil:
		return []ArgoSource{*spec.SourceHydrator.DrySource}
	}
	return nil
}

// Reduce implements Reducer.
func (a *Application) Reduce(*Decoder) {
	secrets := slices.Concat(a.Spec.Source.takeSecrets(), a.Spec.SourceHydrator.DrySource.takeSecrets())
	for i := range a.Spec.Sources {
		secrets = append(secrets, a.Spec.Sources[i].takeSecrets()...)
	}
	a.Status.Conditions.drop(a.remember(secrets))
	a.Status.OperationState.Message.drop(secrets)
	a.Status.Health.Message.drop(secrets)
	slices.SortStableFunc(a.Status.History, func(x, y ArgoDeployment) int { return x.ID - y.ID })
}

// takeSecrets drops the source's Helm settings, and returns the values under secret names.
func (s *ArgoSource) takeSecrets() []string {
	if s == nil || s.Helm == nil {
		return nil
	}
	secrets := secretValues(s.Helm.ValuesObject)
	if values, err := yaml.YAMLToJSON([]byte(s.Helm.Values)); err == nil {
		secrets = append(secrets, secretValues(values)...)
	} else {
		secrets = append(secrets, redact.Embedded(string(s.Helm.Values))...)
	}
	for _, parameter := range s.Helm.Parameters {
		if redact.SecretName(parameter.Name) {
			secrets = append(secrets, string(parameter.Value))
		} else {
			secrets = append(secrets, redact.Embedded(string(parameter.Value))...)
		}
	}
	s.Helm = nil
	return secrets
}
