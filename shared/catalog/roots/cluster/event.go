package cluster

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/spelling"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// Event declares the root event.
func Event() *view.Root {
	type event = snapshot.Event
	ofWorkload := func(name facet.Handle, doc string, part func(snapshot.WorkloadRef) string) view.Field[event] {
		return view.Text(name, doc, func(e *event) string {
			if e.Workload == nil {
				return ""
			}
			return part(*e.Workload)
		}).Optional()
	}
	return view.Stored(view.Root{
		Schema: engine.Schema{
			Name:    view.EventRoot,
			Purpose: "Kubernetes events, repeats folded, newest first.",
			Default: []string{"time", "cluster", "namespace", "workload", "kind", "name", "type", "reason", "count", "stale", "message"},
			Order:   []string{"time desc"},
			Search:  []string{"reason", "name", "message"},
			Examples: []string{
				`{"from":"event","where":{"type":"Warning","time":{"gt":"-2h"}},"limit":10}`,
				`{"from":"event","search":"probe failed","limit":5}`,
			},
		},
		Alias: func(_ *view.View, word string) (spelling.KindAlias, bool) {
			return spelling.KindAlias{}, spelling.Matches(word, snapshot.GroupKind{Kind: "Event"})
		},
		Scope:    auth.OperationsRead,
		GapKinds: []string{"Event"},
	}, snapshot.EventTable, slices.Concat([]view.Field[event]{
		view.Text(facet.ID, "The same for every repeat.", func(e *event) string { return e.ID }),
		view.Enum(facet.Kind, "The kind of the object that the latest repeat was about.", func(e *event) string { return e.Kind }),
		view.Text(facet.Name, "That object's name.", func(e *event) string { return e.Name }).SameAs("workload").Synonyms("object", "pod"),
	}, view.PlaceFields[event](), []view.Field[event]{
		ofWorkload(facet.Workload, "The name of the workload that it is about.", func(w snapshot.WorkloadRef) string { return w.Name }),
		ofWorkload(facet.Service, "That workload's service key.", func(w snapshot.WorkloadRef) string { return w.Service }),
		ofWorkload(facet.WorkloadKeys, "", snapshot.WorkloadRef.Key).Hidden(),
		view.Enum(facet.Type, "Warning or Normal.", func(e *event) string { return e.Type }, "Warning", "Normal").Synonyms("severity", "level"),
		view.Text(facet.Reason, "Its reason, such as `BackOff`.", func(e *event) string { return e.Reason }),
		workload.MessageField("Its message.", func(e *event) string { return e.Message }, eventMayNameHidden).OfOwnRow(),
		view.Int(facet.Count, "How often it happened.", func(e *event) int { return e.Count }),
		view.Time(facet.Time, "The latest repeat.", func(e *event) time.Time { return e.Last }).Synonyms("last_seen", "last_timestamp", "timestamp", "last"),
		view.Time("first_seen", "The first repeat.", func(e *event) time.Time { return e.First }),
	})...)
}

// applicationGroups supplies the group that an event's record lacks.
var applicationGroups = map[string]string{
	"Application": "argoproj.io", "Kustomization": "kustomize.toolkit.fluxcd.io", "HelmRelease": "helm.toolkit.fluxcd.io",
}

// eventMayNameHidden does not go by what an application deploys now: its events outlast that list.
func eventMayNameHidden(f view.Frame, row uint32, _ string) bool {
	kind := f.Cells(facet.Kind)(row).Text()
	return workload.MayNameHidden(f.View, snapshot.Ref{Group: applicationGroups[kind], Kind: kind})
}
