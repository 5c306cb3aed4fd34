package roots

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
)

const helmRoot = "helm_release"

func init() {
	type release = snapshot.HelmRelease
	stored(Root{
		Schema: engine.Schema{
			Name:    helmRoot,
			Purpose: "Helm releases: chart, version, revision, status.",
			Default: []string{"cluster", "namespace", "name", "chart_name", "chart_version", "app_version", "revision", "status", "deployed_chart_version", "stale"},
			Order:   []string{"status"},
			Examples: []string{
				`{"from":"helm_release","where":{"status":{"ne":"deployed"}}}`,
				`{"from":"helm_release","aggregate":{"op":"count","group_by":["chart_name","chart_version"]}}`,
			},
		},
		Scope: auth.OperationsRead,
		bulky: []string{"updated_at"},
		kinds: []string{snapshot.HelmStorageKind, "Secret"},
	}, snapshot.HelmReleaseTable, slices.Concat([]field[release]{
		sameColumn[release]("id", "Its name.", "name"),
		text("name", "Its name.", func(r *release) string { return r.Name }),
	}, placed[release](), []field[release]{
		text("chart_name", "The chart of its newest revision.", func(r *release) string { return r.ChartName }).tried("chart"),
		text("chart_version", "That chart's version.", func(r *release) string { return r.ChartVersion }),
		text("app_version", "That chart's `appVersion`.", func(r *release) string { return r.AppVersion }).optional(),
		count("revision", "Its newest revision.", func(r *release) int { return r.Revision }),
		enum("status", "Helm's own status of that revision.", func(r *release) string { return r.Status },
			"failed", "pending-install", "pending-upgrade", "pending-rollback", "unknown", "uninstalling", "deployed", "superseded", "uninstalled"),
		foreign("message", "Helm's description of that revision.", func(r *release) string { return r.Message }),
		quantity(engine.Number, "deployed_revision", "The revision that runs, where that is an older one.", func(r *release) int64 { return int64(r.DeployedRevision) }).optional(),
		text("deployed_chart_version", "The chart version of that one.", func(r *release) string { return r.DeployedChartVersion }).optional(),
		moment("updated_at", "When it was last installed or upgraded.", func(r *release) time.Time { return r.UpdatedAt }),
		muted(func(r *release) string { return r.Muted }),
		flag("stuck", "", func(r *release) bool { return r.Status == "failed" || r.Stuck }).hidden(),
	}, workloads(func(r *release) []snapshot.WorkloadRef { return r.Workloads }))...)
}
