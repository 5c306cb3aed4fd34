package collector

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func (s *survey) helmReleases() []snapshot.HelmRelease {
	histories := map[name][]*object.Release{}
	for _, r := range slices.Concat(all[*object.Release](s, kinds.Secret), all[*object.Release](s, kinds.ConfigMap)) {
		histories[name{r.Namespace, r.Release}] = append(histories[name{r.Namespace, r.Release}], r)
	}
	installed := map[name][]*workload{}
	for _, w := range s.workloads {
		if ref := w.Record.Helm; ref != nil {
			installed[name{ref.Namespace, ref.Name}] = append(installed[name{ref.Namespace, ref.Name}], w)
		}
	}
	var records []snapshot.HelmRelease
	for release, history := range histories {
		slices.SortStableFunc(history, func(a, b *object.Release) int { return a.Version - b.Version })
		record := s.helmRecord(history, installed[release])
		s.seedHelmChanges(record, history)
		records = append(records, record)
	}
	return records
}

// helmRecord describes a release from its revisions, oldest first, and tells its workloads their chart.
func (s *survey) helmRecord(history []*object.Release, workloads []*workload) snapshot.HelmRelease {
	newest := history[len(history)-1]
	chart := newest.Chart.Metadata
	record := snapshot.HelmRelease{
		Place: s.place(&newest.Meta, workloads), Name: newest.Release, Revision: newest.Version,
		ChartName: chart.Name, ChartVersion: chart.Version, AppVersion: chart.AppVersion,
		Status: string(cmp.Or(newest.Info.Status, "unknown")), Message: string(newest.Info.Description),
		Stuck: s.evidence.ReleaseStuck(newest), UpdatedAt: newest.Info.LastDeployed, Workloads: refs(workloads), Muted: s.muted(&newest.Meta),
	}
	current := newest
	for _, r := range slices.Backward(history) {
		if r.Info.Status == "deployed" {
			current = r
			if chart = r.Chart.Metadata; r != newest {
				record.DeployedRevision, record.DeployedChartVersion = r.Version, chart.Version
			}
			break
		}
	}
	record.RemovedIn = s.noteRemovedAPIs(current)
	for _, w := range workloads {
		ref := w.Record.Helm
		ref.ChartName, ref.ChartVersion = cmp.Or(chart.Name, ref.ChartName), cmp.Or(chart.Version, ref.ChartVersion)
	}
	// Helm makes a new Secret for each revision, so an annotation on one would not last.
	record.Muted = cmp.Or(record.Muted, allMuted(workloads))
	return record
}
