package cluster

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// AlertRoot is the name of the root that Alert declares.
const AlertRoot = "alert"

// Alert declares the root alert.
func Alert() *view.Root {
	type alert = snapshot.Alert
	name := view.UntrustedText(facet.Name, "Its label `alertname`.", func(a *alert) string { return a.Name }).Synonyms("alertname")
	name.Short, name.Facet.Optional = true, false
	return view.Stored(view.Root{
		Schema: engine.Schema{
			Name:     AlertRoot,
			Purpose:  "Alerts firing in Alertmanager, with workload and owner.",
			Default:  []string{"name", "severity", "since", "silenced", "cluster", "namespace", "workload", "owner", "stale", "summary"},
			Order:    []string{"silenced", "severity", "since desc"},
			Search:   []string{"name", "summary"},
			Examples: []string{`{"from":"alert","where":{"silenced":false}}`, `{"from":"alert","aggregate":{"op":"count","group_by":["owner","severity"]}}`},
		},
		Scope:    auth.OperationsRead,
		Needs:    []string{view.ProblemRoot},
		GapKinds: []string{snapshot.AlertmanagerKind},
		Gaps:     withoutAlertmanager,
	}, snapshot.AlertTable, slices.Concat([]view.Field[alert]{
		view.Text(facet.ID, "The same for as long as it fires.", func(a *alert) string { return a.ID }),
		name,
		view.Enum("severity", "Its label `severity`, in lower case.", func(a *alert) string { return a.Severity }, snapshot.Severities...),
		view.Time(facet.Since, "When it began to fire.", func(a *alert) time.Time { return a.Since }).Synonyms("starts_at", "time"),
		view.Bool("silenced", "A silence matches it.", func(a *alert) bool { return a.Silenced }),
		view.UntrustedText("summary", "Its annotation `summary`, else `description` or `message`.", func(a *alert) string { return a.Summary }).Synonyms("message"),
	}, view.PlaceFields[alert](), []view.Field[alert]{
		view.Text(facet.WorkloadKeys, "", func(a *alert) string {
			if a.Workload == nil {
				return ""
			}
			return a.Workload.Key()
		}).Hidden(),
		ofAlertsWorkload(facet.Workload, "The workload that its labels lead to.", facet.Workload).Optional(),
		ofAlertsWorkload(facet.Service, "That workload's service key.", facet.Name).Optional(),
		ofAlertsWorkload(facet.Owner, "That workload's owner. With no workload, its namespace's team.", facet.Owner).AsOwner(),
	})...)
}

// ofAlertsWorkload is a facet of the workload that an alert is about, if the caller may see that workload.
func ofAlertsWorkload(name facet.Handle, doc string, field facet.Handle) view.Field[snapshot.Alert] {
	return view.Joined[snapshot.Alert](engine.String, name, doc, func(f view.Frame) *column.Column {
		return column.Build(f.Len(), func(row int) column.Cell {
			v, at := f.View.Summarizing(AlertRoot), uint32(row)
			if instance, seen := workload.InstanceRows(v)[workload.InCluster{Cluster: f.Text(facet.Cluster, at), Name: f.Text(facet.WorkloadKeys, at)}]; seen {
				return v.Frame(view.ResourceRoot).At(field, instance)
			}
			if field == facet.Owner {
				return column.Text(workload.OwnerName(snapshot.Fact{Value: f.Text(facet.Team, at)}))
			}
			return column.Null
		})
	})
}

// withoutAlertmanager keeps an empty answer from meaning that nothing is firing. A collector that is too old has its own gap.
func withoutAlertmanager(f view.Frame) (gaps []query.Shortfall) {
	for _, source := range f.View.Clusters(AlertRoot) {
		if source.Reported && source.About.Sends(snapshot.AlertTable) && !source.About.Alerts {
			gaps = append(gaps, query.Shortfall{Cluster: source.Name, Kinds: []string{snapshot.AlertmanagerKind}, Cause: "none is configured; see --alertmanager"})
		}
	}
	return gaps
}
