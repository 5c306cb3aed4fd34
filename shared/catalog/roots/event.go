package roots

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
)

const eventRoot = "event"

func init() {
	type event = snapshot.Event
	ofWorkload := func(name, doc string, part func(snapshot.WorkloadRef) string) field[event] {
		return text(name, doc, func(e *event) string {
			if e.Workload == nil {
				return ""
			}
			return part(*e.Workload)
		}).optional()
	}
	stored(Root{
		Schema: engine.Schema{
			Name:    eventRoot,
			Purpose: "Kubernetes events, repeats folded, newest first. Warnings outlive the cluster's own hour.",
			Default: []string{"time", "cluster", "namespace", "workload", "kind", "name", "type", "reason", "count", "stale", "message"},
			Order:   []string{"time desc"},
			Search:  []string{"reason", "name", "message"},
			Examples: []string{
				`{"from":"event","where":{"type":"Warning","time":{"gt":"-2h"}},"limit":10}`,
				`{"from":"event","search":"probe failed","limit":5}`,
			},
		},
		Scope: auth.OperationsRead,
		kinds: []string{"Event"},
	}, snapshot.EventTable, slices.Concat([]field[event]{
		text("id", "The same for every repeat.", func(e *event) string { return e.ID }),
		enum("kind", "The kind of the object that the latest repeat was about.", func(e *event) string { return e.Kind }),
		text("name", "That object's name.", func(e *event) string { return e.Name }).sameAs("workload").tried("object", "pod"),
	}, placed[event](), []field[event]{
		ofWorkload("workload", "The name of the workload that it is about.", func(w snapshot.WorkloadRef) string { return w.Name }),
		ofWorkload("service", "That workload's service key.", func(w snapshot.WorkloadRef) string { return w.Service }),
		ofWorkload(workloadKeys, "", snapshot.WorkloadRef.Key).hidden(),
		enum("type", "Warning or Normal.", func(e *event) string { return e.Type }, "Warning", "Normal").tried("severity", "level"),
		text("reason", "Its reason, such as `BackOff`.", func(e *event) string { return e.Reason }),
		foreign("message", "Its message.", func(e *event) string { return e.Message }),
		count("count", "How often it happened.", func(e *event) int { return e.Count }),
		moment("time", "The latest repeat.", func(e *event) time.Time { return e.Last }).tried("last_seen", "last_timestamp", "timestamp", "last"),
		moment("first_seen", "The first repeat.", func(e *event) time.Time { return e.First }),
	})...)
}
