package collector

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/ingest/history"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// seedWindow is how far back the cluster's own histories are read: the timeline's default length.
const seedWindow = 7 * 24 * time.Hour

func (s *survey) seed(changes []snapshot.Change) {
	for _, change := range changes {
		change.Seeded = true
		s.changes = append(s.changes, change)
	}
}

func (s *survey) recent(t time.Time) bool { return !t.IsZero() && s.evidence.Now.Sub(t) <= seedWindow }

// seedRolloutChanges compares each ReplicaSet with the one of the revision before.
func (s *survey) seedRolloutChanges(w *workload) {
	revision := func(c *object.Controller) int {
		n, _ := strconv.Atoi(c.Revision())
		return n
	}
	sets := slices.DeleteFunc(slices.Clone(w.Children), func(c *object.Controller) bool {
		return revision(c) == 0 || c.Malformed != "" || len(c.Template.Containers) == 0
	})
	slices.SortStableFunc(sets, func(a, b *object.Controller) int { return revision(a) - revision(b) })
	for i := 1; i < len(sets); i++ {
		before, after := sets[i-1], sets[i]
		at := after.Created
		// A rollback renumbers an old ReplicaSet. Its pods, if it still has any, tell when.
		if at.Before(before.Created) {
			at = firstPodOf(w, after)
		} else if revision(after) != revision(before)+1 {
			continue // the revision that it replaced is gone, or has been renumbered
		}
		if s.recent(at) {
			s.seed(history.TemplateChanges(&w.Record, before.Template.PodTemplate, after.Template.PodTemplate, at))
		}
	}
}

func firstPodOf(w *workload, set *object.Controller) time.Time {
	for _, pod := range slices.Backward(w.Pods) {
		if owner, _ := pod.Owner(); owner.Name == set.Name && pod.Active() {
			return pod.Created
		}
	}
	return time.Time{}
}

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
