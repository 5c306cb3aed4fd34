package bundle

import (
	"cmp"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/cluster"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// alertView is an alert, or several of one name and instance, as when each pod has its own.
type alertView struct {
	In       string    `json:"in,omitempty"`
	Name     string    `json:"name"`
	Severity string    `json:"severity,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	Silenced bool      `json:"silenced,omitempty"`
	Count    int       `json:"count,omitempty"`
	Summary  string    `json:"summary,omitempty"`
}

// firing is the alerts of every instance, since one can fire where all pods are ready.
type firing struct {
	// configured is true if any instance's cluster has an Alertmanager, and complete if each that has one was read.
	configured, complete bool
	alerts               []alertView
}

func (b *bundle) findAlerts() firing {
	found, places := firing{complete: true}, map[workload.InCluster]string{}
	var clusters, keys []string
	for _, row := range b.Rows {
		source, place := b.Reporter(row), b.Placement(row)
		if !source.About.Alerts || !b.View.May(cluster.AlertRoot) || !b.View.MaySee(cluster.AlertRoot, source.Name, place) {
			continue
		}
		found.configured, found.complete = true, found.complete && source.WasRead(snapshot.AlertmanagerKind, place.Namespace)
		key := snapshot.WorkloadKey(place.Namespace, b.Text(facet.Kind, row), b.Text(facet.Workload, row))
		clusters, keys = append(clusters, source.Name), append(keys, key)
		places[workload.InCluster{Cluster: source.Name, Name: key}] = workload.PlaceOf(b.Target, row)
	}
	if !found.configured {
		return found
	}
	f := b.View.Lookup(cluster.AlertRoot, clusters, facet.WorkloadKeys, slices.Compact(slices.Sorted(slices.Values(keys)))...)
	for row, alert := range view.Records[snapshot.Alert](f, f.All()) {
		place, ours := places[workload.InCluster{Cluster: f.Text(facet.Cluster, uint32(row)), Name: alert.Workload.Key()}]
		if ours {
			found.add(alertView{In: place, Name: alert.Name, Severity: alert.Severity, Since: alert.Since, Silenced: alert.Silenced, Summary: alert.Summary})
		}
	}
	slices.SortStableFunc(found.alerts, func(a, b alertView) int {
		return cmp.Or(present.TrueFirst(!a.Silenced, !b.Silenced), snapshot.CompareSeverities(a.Severity, b.Severity), a.Since.Compare(b.Since), cmp.Compare(a.Name, b.Name))
	})
	return found
}

func (f *firing) add(alert alertView) {
	i := slices.IndexFunc(f.alerts, func(a alertView) bool {
		return a.In == alert.In && a.Name == alert.Name && a.Severity == alert.Severity && a.Silenced == alert.Silenced
	})
	if i < 0 {
		f.alerts = append(f.alerts, alert)
		return
	}
	alert.Count = max(f.alerts[i].Count, 1) + 1
	if f.alerts[i].Count = alert.Count; alert.Since.Before(f.alerts[i].Since) {
		f.alerts[i] = alert
	}
}

// inWords holds no foreign text, and is empty unless an alert is firing that nobody has silenced.
func (f firing) inWords() string {
	count := 0
	for _, alert := range f.alerts {
		if !alert.Silenced {
			count += max(alert.Count, 1)
		}
	}
	if count == 0 {
		return ""
	}
	return present.Plural(count, "alert") + " firing"
}

// writeAlerts gives them as much room as events.
func (d *draft) writeAlerts() {
	if !d.firing.configured {
		return
	}
	alerts := slices.Clone(d.firing.alerts)
	for i := range alerts {
		alerts[i].Summary = present.Shorten(alerts[i].Summary, d.messageBytes)
	}
	var section query.Object
	section.Set("untrusted_content", true)
	if len(alerts) == 0 && !d.firing.complete {
		section.Set("items", nil)
	} else {
		present.SetList(&section, "items", alerts, d.limits.events)
	}
	if d.reply.Set("alerts", section); len(alerts) > d.limits.events {
		d.more.Set("alerts", d.queryOf(cluster.AlertRoot))
	}
}
