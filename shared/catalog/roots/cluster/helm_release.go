package cluster

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// HelmRelease declares the root helm_release.
func HelmRelease() *view.Root {
	type release = snapshot.HelmRelease
	return view.Stored(view.Root{
		Schema: engine.Schema{
			Name:    view.HelmRoot,
			Purpose: "Helm releases: chart, version, revision, status.",
			Default: []string{"cluster", "namespace", "name", "chart_name", "chart_version", "app_version", "revision", "status", "deployed_chart_version", "stale"},
			Order:   []string{"status"},
			Examples: []string{
				`{"from":"helm_release","where":{"status":{"ne":"deployed"}}}`,
				`{"from":"helm_release","aggregate":{"op":"count","group_by":["chart_name","chart_version"]}}`,
			},
		},
		Scope:    auth.OperationsRead,
		Bulky:    []string{"updated_at"},
		GapKinds: []string{snapshot.HelmStorageKind, "Secret"},
	}, snapshot.HelmReleaseTable, slices.Concat([]view.Field[release]{
		view.Alias[release](facet.ID, "Its name.", facet.Name),
		view.Text(facet.Name, "Its name.", func(r *release) string { return r.Name }),
	}, view.PlaceFields[release](), []view.Field[release]{
		view.Text(facet.ChartName, "The chart of its newest revision.", func(r *release) string { return r.ChartName }).Synonyms("chart"),
		view.Text(facet.ChartVersion, "That chart's version.", func(r *release) string { return r.ChartVersion }).Versioned(),
		view.Typed(engine.Version, "removed_in", "The first Kubernetes version that drops an API in its manifest.",
			func(r *release) column.Cell { return column.Text(r.RemovedIn) }).Optional(),
		view.Text("app_version", "That chart's `appVersion`.", func(r *release) string { return r.AppVersion }).Versioned().Optional(),
		view.Int(facet.Revision, "Its newest revision.", func(r *release) int { return r.Revision }),
		view.Enum(facet.Status, "Helm's own status of that revision.", func(r *release) string { return r.Status },
			"failed", "pending-install", "pending-upgrade", "pending-rollback", "unknown", "uninstalling", "deployed", "superseded", "uninstalled"),
		view.UntrustedText(facet.Message, "Helm's description of that revision.", func(r *release) string { return r.Message }),
		view.Quantity(engine.Number, facet.DeployedRevision, "The revision that runs, where that is an older one.", func(r *release) int64 { return int64(r.DeployedRevision) }).Optional(),
		view.Text(facet.DeployedChartVersion, "The chart version of that one.", func(r *release) string { return r.DeployedChartVersion }).Versioned().Optional(),
		view.Time("updated_at", "When it was last installed or upgraded.", func(r *release) time.Time { return r.UpdatedAt }),
		view.Muted(func(r *release) string { return r.Muted }),
		view.Bool(facet.Stuck, "", func(r *release) bool { return r.Status == "failed" || r.Stuck }).Hidden(),
	}, workload.Fields(func(r *release) []snapshot.WorkloadRef { return r.Workloads }))...)
}
