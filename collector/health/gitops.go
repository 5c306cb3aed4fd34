package health

import (
	"cmp"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// syncGrace is how long a sync or a reconciliation may run before it is stuck.
const syncGrace = 15 * time.Minute

// Delivery is the verdict on a GitOps object, and whether its sync needs someone's help.
type Delivery struct {
	snapshot.Verdict
	Stuck bool
}

// Application passes on Argo CD's own health, and finds a stuck sync.
func (e Evidence) Application(app *object.Application) Delivery {
	if app.Malformed != "" {
		return Delivery{Verdict: Unreadable(app.Malformed)}
	}
	status, operation := app.Status, app.Status.OperationState
	d := Delivery{Verdict: snapshot.Verdict{
		Status: snapshot.Status(cmp.Or(status.Health.Status, "Unknown")), Message: string(status.Health.Message), Since: status.Health.Since,
	}}
	stuck := func(reason string, message object.Message, at time.Time) Delivery {
		return Delivery{Verdict: since(verdict(d.Status, reason, string(message)), at), Stuck: true}
	}
	for _, name := range []string{"ComparisonError", "InvalidSpecError", "SyncError", "DeletionError", "UnknownError"} {
		if condition := status.Conditions.Get(name); condition.Type != "" {
			return stuck(name, condition.Message, condition.Since)
		}
	}
	switch {
	// The last operation stays on record after the application has come into sync some other way.
	case oneOf(operation.Phase, "Failed", "Error") && status.Sync.Status != "Synced":
		return stuck(reasons.SyncFailed, operation.Message, cmp.Or(operation.FinishedAt, operation.StartedAt))
	case oneOf(operation.Phase, "Running", "Terminating") && e.Older(operation.StartedAt, syncGrace):
		return stuck(reasons.SyncStuck, operation.Message, operation.StartedAt)
	}
	return d
}

// Flux judges a Kustomization or HelmRelease. Its source may be nil.
func (e Evidence) Flux(f *object.Flux, source *object.FluxSource) Delivery {
	ready, stalled := f.Status.Conditions.Get("Ready"), f.Status.Conditions.Get("Stalled")
	waiting := !ready.False() || oneOf(ready.Reason, "Progressing", "DependencyNotReady")
	switch {
	case f.Malformed != "":
		return Delivery{Verdict: Unreadable(f.Malformed)}
	case f.Spec.Suspend:
		return Delivery{Verdict: verdict(snapshot.Suspended, reasons.Suspended, "")}
	case stalled.True():
		return Delivery{FromCondition(snapshot.Degraded, stalled), true}
	case ready.Type == "":
		return Delivery{Verdict: NoStatus}
	case !ready.True() && waiting:
		return Delivery{FromCondition(snapshot.Progressing, ready), e.Older(ready.Since, syncGrace)}
	case !ready.True():
		return Delivery{FromCondition(snapshot.Degraded, ready), true}
	}
	// What was applied last stays healthy while its source cannot be fetched, and nothing new arrives.
	if source != nil {
		if fetched := source.Status.Conditions.Get("Ready"); fetched.False() && !strings.HasPrefix(string(fetched.Reason), "Progressing") {
			return Delivery{FromCondition(snapshot.Healthy, fetched), true}
		}
	}
	return Delivery{Verdict: since(healthy, ready.Since)}
}

// ReleaseStuck reports whether Helm was cut off in the middle of a revision, which blocks the next.
func (e Evidence) ReleaseStuck(r *object.Release) bool {
	return strings.HasPrefix(string(r.Info.Status), "pending") && e.Older(r.Info.LastDeployed, syncGrace)
}
