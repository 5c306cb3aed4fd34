package object

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Flux is a Flux Kustomization or HelmRelease.
type Flux struct {
	Meta `json:"metadata"`
	Spec struct {
		Suspend               bool
		Path, TargetNamespace string
		SourceRef, ChartRef   Ref
		Chart                 struct {
			Spec struct {
				Chart, Version string
				SourceRef      Ref
			}
		}
		// KubeConfig is set when the object deploys to another cluster.
		KubeConfig struct{ SecretRef, ConfigMapRef Ref }
		// Values and PostBuild are nil once the object is decoded.
		Values, PostBuild jsontext.Value
	}
	Status struct {
		Conditions                                 Conditions
		LastAppliedRevision, LastAttemptedRevision string
		// HelmChart is "namespace/name".
		HelmChart string
		Inventory struct {
			// An entry's ID is namespace_name_group_kind.
			Entries []struct{ ID string }
		}
		// History is a HelmRelease's, newest first.
		History []struct {
			ChartVersion, OCIDigest string
			Status                  Word
			LastDeployed            time.Time
		}
	}
}

// Reduce implements Reducer.
func (f *Flux) Reduce(*Decoder) {
	f.Status.Conditions.drop(f.remember(append(secretValues(f.Spec.Values), secretValues(f.Spec.PostBuild)...)))
	f.Spec.Values, f.Spec.PostBuild = nil, nil
}

// FluxSource is a GitRepository, OCIRepository, Bucket, HelmRepository or HelmChart.
type FluxSource struct {
	Meta `json:"metadata"`
	Spec struct {
		URL, Endpoint URL
		Ref           struct{ Commit, Digest, Name, SemVer, Tag, Branch string }
	}
	Status struct {
		Conditions Conditions
		Artifact   struct{ Revision string }
	}
}
