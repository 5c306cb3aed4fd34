package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// state weighs how the object is now, whatever made it so.
func (n *node) state(c Cluster) (e evidence) {
	switch fault, trouble := n.ownFault(), n.trouble(); {
	case n.link.removed(), n.entrance && trouble != nil && reasons.Of(trouble.Reason).Echo:
	case trouble != nil && trouble.Status == snapshot.Degraded && (fault == nil || n.parent != nil && n.workload()):
		e = n.failure(c, trouble, fault)
	case fault != nil:
		e = n.harm(trouble, fault)
	case n.absent():
		e = n.absence()
	case n.pausedScaler():
		e = evidence{score: failing, likely: n.shown && n.parent.suspended(), reason: n.object.Reason, state: "it is paused", time: n.object.Since}
	case n.object != nil && n.object.AtRisk != nil:
		risk := n.object.AtRisk
		e = evidence{score: failing, reason: risk.Reason, state: "it is at risk (" + risk.Reason + ")", time: risk.Since}
	}
	if e.score *= n.reach; !e.likely {
		e.score *= unproven
	}
	return e
}

// failure is the state of a Degraded object. A workload's is nothing against it while it is the subject: that is the symptom.
func (n *node) failure(c Cluster, trouble *snapshot.Verdict, fault *snapshot.Fault) evidence {
	e := evidence{score: failing, likely: n.shown, reason: trouble.Reason, state: "it is Degraded (" + trouble.Reason + ")", time: trouble.Since}
	switch {
	case n.parent == nil && n.workload() && !n.symptom().SelfEvident:
		e.score, e.likely = 0, false
	case n.parent == nil:
		e.score = selfEvident
	case fault != nil:
		e.score, e.state = faulted, e.state+", and "+fault.Detail
	}
	// Trouble that was there long before the subject's is seldom its cause.
	if began := cmp.Or(n.parent.onset(), c.Now()); n.parent != nil && !e.time.IsZero() && began.Sub(e.time) > longAgo {
		e.score *= plausible
	}
	return e
}

// harm is the state of an object that a fault names.
func (n *node) harm(trouble *snapshot.Verdict, fault *snapshot.Fault) evidence {
	e := evidence{score: faulted, likely: n.shown && !fault.Tentative, reason: fault.Reason, state: fault.Detail}
	if fault.Tentative {
		e.score = tentative
	}
	if trouble != nil {
		e.reason, e.time = trouble.Reason, trouble.Since
	}
	return e
}

func (n *node) absence() evidence {
	e := evidence{score: failing, likely: n.shown, reason: reasons.NotFound, state: "it does not exist"}
	// An address in a setting may be one that nothing uses.
	if n.link.Type == snapshot.Calls {
		e.score, e.likely = tentative/direct*certain, n.shown && n.named
	}
	return e
}

// ownFault is a fault that names the object as what does the harm.
func (n *node) ownFault() *snapshot.Fault {
	for _, fault := range n.faults {
		// That the subject has no ready pod is the symptom itself, and that another cannot be autoscaled is far from it.
		idle := n.parent == nil && reasons.Of(fault.Reason).Echo || n.parent != nil && fault.Reason == reasons.NoRequest
		if slices.Contains(fault.By, n.ref) && !idle {
			return fault
		}
	}
	return n.blamed
}

func (n *node) absent() bool {
	return n.object == nil && n.link.Absent && n.ref == n.link.To && !n.link.removed()
}

func (n *node) suspended() bool { return n.object != nil && n.object.Status == snapshot.Suspended }

func (n *node) pausedScaler() bool {
	return n.link.Type == snapshot.Scales && !n.link.removed() && n.suspended() && strings.Contains(n.object.Reason, reasons.Paused)
}
