package collector

import (
	"cmp"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/journal"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// identifyGone is for an object that came and went between two snapshots.
func (s *survey) identifyGone(ref snapshot.Ref, labels object.Pairs) (snapshot.Place, string) {
	gone := &object.Plain{Meta: object.Meta{Group: ref.Group, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, Labels: object.PairsOf(publish(labels.Map()))}}
	return s.placeOf(gone), cmp.Or(gone.Labels.Get(serviceMark), gone.Labels.Get(s.options.ServiceLabel), ref.Name)
}

func (s *survey) seed(changes []snapshot.Change) {
	for _, change := range changes {
		change.Seeded = true
		s.changes = append(s.changes, change)
	}
}

func (s *survey) recent(t time.Time) bool { return journal.Recent(t, s.evidence.Now) }

func (s *survey) seedHelmChanges(release snapshot.HelmRelease, revisions []*object.Release) {
	for _, r := range revisions {
		if r.Version > 1 && s.recent(r.Info.LastDeployed) {
			s.seed(release.RevisionChanges(r.Info.LastDeployed, r.Version-1, r.Version))
		}
	}
}

func (s *survey) seedArgoChanges(app snapshot.GitOps, deployments []object.ArgoDeployment) {
	var from string
	for _, deployment := range deployments {
		to := strings.Join(deployment.All(), ",")
		if to != from && to != "" && s.recent(deployment.DeployedAt) {
			s.seed(app.RevisionChanges(deployment.DeployedAt, from, to))
		}
		from = to
	}
}
