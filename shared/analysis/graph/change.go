package graph

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// bare weighs a change that nothing but its time speaks against. What is done every day says the least.
var bare = map[reasons.Cause]float64{
	reasons.Definition: 0.44, reasons.Settings: 0.4, reasons.Resolver: 0.4, reasons.Ports: 0.38, reasons.Volumes: 0.36,
	reasons.Security: 0.34, reasons.Credentials: 0.34, reasons.Template: 0.32, reasons.Replicas: 0.32, reasons.NewImage: 0.3,
	reasons.PodLabels: 0.26, reasons.Resources: 0.24, reasons.NamespaceLabels: 0.2, reasons.Probe: 0.18, reasons.Scheduling: 0.18,
	reasons.Restart: 0.12, reasons.NodeLabels: 0.1,
}

// telemetry matches the settings of logs and traces, which are turned up in an incident more often than they cause one.
var telemetry = regexp.MustCompile(`(?i)log[_.-]?(level|format)|verbos|sampl(e|ing)[_.-]?rat`)

// timing places a change against the trouble, or against the present if there is none.
type timing struct {
	lead time.Duration
	// troubled is true if there is trouble, and afterwards if the change came too late to have begun it.
	troubled, afterwards bool
}

func (n *node) weighChange(c Cluster, change *snapshot.Change, state evidence) evidence {
	cause := causeOfChange(n.ref, n.workload(), *change)
	if cause == "" || change.Automatic || cause == reasons.Replicas && scalesUp(*change) && !n.crowds() {
		return evidence{}
	}
	// All that is in a namespace came after it.
	if isNamespace(n.ref) && change.IsCreation() {
		return evidence{}
	}
	onset := n.onset()
	when := timing{lead: cmp.Or(onset, c.Now()).Sub(change.Time), troubled: !onset.IsZero()}
	when.afterwards = when.troubled && when.lead < -noticedLate
	e := evidence{change: change, reason: state.reason, state: state.state}
	if m, found := n.mechanism(c, change, cause, state); found {
		return m.weigh(e, cause, when)
	}
	if n.link.removed() && n.link.Removed.Sub(change.Time).Abs() > later || !when.troubled && when.lead > longAgo {
		return evidence{}
	}
	e = n.circumstance(c, e, cause, when)
	if telemetry.MatchString(change.Subject) && !e.explained {
		e.score, e.likely = e.score*unproven, false
	}
	e.score *= n.reach * recency(when.lead)
	return e
}

// circumstance weighs a change with no known mechanism by how well it fits the trouble.
func (n *node) circumstance(c Cluster, e evidence, cause reasons.Cause, when timing) evidence {
	e.score = n.bareWeight(c, e.change, cause)
	switch symptom, troubled := n.symptom(), n.trouble() != nil; {
	case when.afterwards:
		e.score *= unproven
	case troubled && (symptom.ExplainedBy(cause) || !n.workload() && when.lead <= later):
		if e.score = explains; !n.shown {
			e.score *= precedes
		}
		if when.lead <= later {
			e.likely, e.explained = n.shown, n.workload() || cause == reasons.Definition
		}
	case troubled && symptom.Allows(cause):
		// Among several, the rarer sort of change still goes first.
		e.score, e.likely = precedes+e.score/10, n.shown && when.lead <= soon && n.object.Status == snapshot.Degraded
	case n.named:
		e.score, e.likely, e.state = direct, n.shown && when.lead <= later, n.client.ref.Name+"'s error names it"
	case cause == reasons.Definition && when.lead <= soon && n.underFailure():
		e.score, e.likely = direct, n.shown
		e.state = n.parent.ref.ID() + " is Degraded (" + n.parent.object.Reason + ")"
	case cause == reasons.Definition && !n.workload() && n.client != nil && n.client.trouble() != nil:
		e.score = precedes
	case when.troubled && n.parent == nil:
		e.score *= unproven // it cannot cause this trouble
	case cause == reasons.Replicas && n.suspended():
		e.score = precedes
	}
	return e
}

// underFailure is true for what a failing object rests on, as a route does on its Gateway, where that failure is not another's passed on.
func (n *node) underFailure() bool {
	above := n.parent
	if above == nil || above.workload() || isService(above.ref) || above.trouble() == nil || above.object.Status != snapshot.Degraded || n.namesake {
		return false
	}
	return !above.symptom().Echo && (above.object.Reason != reasons.NoBackend || !n.entrance)
}

func (n *node) bareWeight(c Cluster, change *snapshot.Change, cause reasons.Cause) float64 {
	switch {
	case cause == reasons.Resources && tightens(*change):
		return bare[reasons.Definition]
	// The calls that are known have been put to the policy, and it admits them.
	case isNetworkPolicy(n.ref) && n.client != nil && n.client.parent != nil:
		return bare[cause] * unproven
	// What has an owner is deleted by that owner, for a reason of its own.
	case change.Field == snapshot.DeletedField && len(c.To(n.ref, snapshot.Owns)) > 0:
		return bare[cause] * unproven
	}
	return bare[cause]
}

// tightens is true for a limit that is new or lower, which slows a program down while its pods stay ready.
func tightens(change snapshot.Change) bool {
	from, fromErr := resource.ParseQuantity(change.From)
	to, toErr := resource.ParseQuantity(change.To)
	return strings.HasSuffix(change.Subject, "_limit") && toErr == nil && (fromErr != nil || to.Cmp(from) < 0)
}

func scalesUp(change snapshot.Change) bool {
	from, fromErr := strconv.Atoi(change.From)
	to, toErr := strconv.Atoi(change.To)
	return fromErr == nil && toErr == nil && to > from
}

// recency falls from 1 as a change lies further before the trouble.
func recency(lead time.Duration) float64 {
	between := func(from, to time.Duration, high, low float64) float64 {
		return high - (high-low)*float64(max(lead, 0)-from)/float64(to-from)
	}
	switch {
	case lead <= soon:
		return between(0, soon, 1, 0.94)
	case lead <= later:
		return between(soon, later, 0.94, 0.65)
	case lead <= longAgo:
		return between(later, longAgo, 0.65, 0.35)
	}
	return 0.3
}
