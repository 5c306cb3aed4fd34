package graph

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// How much each sort of evidence weighs, before distance and time. A mechanism outweighs any bare change.
const (
	// explains is a change that accounts for a failure or a fault.
	explains = 1.0
	faulted  = 0.86
	failing  = 0.82
	// precedes is a change of a sort that can cause the trouble which followed it.
	precedes = 0.72
	// selfEvident is a failure that says by itself where the fault lies, such as a lack of memory.
	selfEvident = 0.6
	// unproven halves what is held against an object when its link to the trouble is not shown.
	unproven = 0.5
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

const (
	// noticedLate allows for a change being dated when a collector saw it, which may be after its pods failed.
	noticedLate = 2 * time.Minute
	// Trouble soon after a change is its doing more often than trouble hours later.
	soon, later, longAgo = 30 * time.Minute, 6 * time.Hour, 24 * time.Hour
	// together is how near in time two things are that one act did.
	together = 5 * time.Minute
)

// evidence is the most that can be held against one object.
type evidence struct {
	score  float64
	likely bool
	// explained is true when its own change accounts for its state, so that it is nothing's victim.
	explained bool
	// reason and state say what is wrong with it, in a word and in a clause.
	reason, state string
	time          time.Time
	change        *snapshot.Change
	difference    *Difference
	// at is where the fault lies that its change has made, if that is not at the object itself.
	at *node
}

func weigh(c Cluster, n *node, differences []Difference) evidence {
	state := n.state(c)
	best := state
	for i := range n.changes {
		if e := n.weighChange(c, &n.changes[i], state); e.score > best.score {
			best = e
		}
	}
	for i := range differences {
		best = n.weighDifference(&differences[i], best)
	}
	// A failing workload with no fault on the way to it has other pods that serve, as in a rollout that is stuck.
	if n.link.Type == snapshot.Selects && !n.link.backward && !n.link.removed() && n.link.Fault == nil && n.trouble() != nil && !n.named && !n.parent.named {
		best.score, best.likely = best.score*unproven, false
	}
	return best
}

// ownFault is a fault that names the object as what does the harm.
func (n *node) ownFault() *snapshot.Fault {
	for _, fault := range n.faults {
		// That the subject has no ready pod is the symptom itself.
		if slices.Contains(fault.By, n.ref) && (n.parent != nil || !reasons.Of(fault.Reason).Echo) {
			return fault
		}
	}
	return n.blamed
}

func (n *node) absent() bool {
	return n.object == nil && n.link.Absent && n.ref == n.link.To && !n.link.removed()
}

// state weighs how the object is now, whatever made it so.
func (n *node) state(c Cluster) evidence {
	fault, trouble := n.ownFault(), n.trouble()
	e, weight, shown := evidence{}, failing, n.shown
	switch {
	case n.link.removed(), n.entrance && trouble != nil && reasons.Of(trouble.Reason).Echo:
		return e
	case trouble != nil && trouble.Status == snapshot.Degraded && (fault == nil || n.parent != nil && n.workload()):
		e.reason, e.state, e.time = trouble.Reason, "it is Degraded ("+trouble.Reason+")", trouble.Since
		switch {
		case n.parent == nil && n.workload() && !n.symptom().SelfEvident:
			return e
		case n.parent == nil:
			weight = selfEvident
		case fault != nil:
			weight, e.state = faulted, e.state+", and "+fault.Detail
		}
		// Trouble that was there long before the subject's is seldom its cause.
		if began := cmp.Or(n.parent.onset(), c.Now()); n.parent != nil && !e.time.IsZero() && began.Sub(e.time) > longAgo {
			weight *= plausible
		}
	case fault != nil:
		e.reason, e.state, weight, shown = fault.Reason, fault.Detail, faulted, shown && !fault.Tentative
		if fault.Tentative {
			weight = explains
		}
		if trouble != nil {
			e.reason, e.time = trouble.Reason, trouble.Since
		}
	case n.absent():
		// An address in a setting may be one that nothing uses.
		e.reason, e.state, shown = "NotFound", "it does not exist", shown && (n.link.Type != snapshot.Calls || n.named)
		if n.link.Type == snapshot.Calls {
			weight = explains / direct * certain
		}
	case n.object != nil && n.object.AtRisk != nil:
		risk := n.object.AtRisk
		e.reason, e.state, e.time, shown = risk.Reason, "it is at risk ("+risk.Reason+")", risk.Since, false
	default:
		return e
	}
	if e.score, e.likely = n.reach*weight, shown; !shown {
		e.score *= unproven
	}
	return e
}

func (n *node) weighChange(c Cluster, change *snapshot.Change, state evidence) evidence {
	cause := causeOfChange(n.ref, n.workload(), *change)
	e := evidence{change: change, reason: state.reason, state: state.state}
	if cause == "" || change.Automatic || cause == reasons.Replicas && scalesUp(*change) {
		return evidence{}
	}
	onset := n.onset()
	lead := cmp.Or(onset, c.Now()).Sub(change.Time)
	afterwards := !onset.IsZero() && lead < -noticedLate
	if mechanism, found := n.mechanism(c, change, cause, state); found {
		e.reason, e.state = cmp.Or(mechanism.reason, e.reason), mechanism.state
		at := cmp.Or(mechanism.at, n)
		e.score, e.likely, e.explained = at.reach*explains*max(recency(lead), plausible), at.shown, true
		// What a deletion leaves missing is not in doubt, though what should make it again may be more to blame.
		if change.Field == snapshot.DeletedField {
			e.score, e.explained = e.score/direct, false
		}
		if afterwards {
			e.score *= direct
		}
		if !at.shown {
			e.score *= precedes
		}
		return e
	}
	if n.link.removed() && n.link.Removed.Sub(change.Time).Abs() > later {
		return evidence{}
	}
	weight := bare[cause]
	switch symptom := n.symptom(); {
	case afterwards:
		weight *= unproven
	case n.trouble() != nil && lead <= later && (!n.workload() || symptom.ExplainedBy(cause)):
		weight, e.likely, e.explained = explains, n.shown, n.workload() || cause == reasons.Definition
	case n.trouble() != nil && symptom.ExplainedBy(cause):
		weight = explains
	case n.trouble() != nil && symptom.Allows(cause):
		// Among several, the rarer sort of change still goes first.
		weight, e.likely = precedes+weight/10, n.shown && lead <= soon && n.object.Status == snapshot.Degraded
	case n.named:
		weight, e.likely = direct, n.shown && lead <= later
		e.state = n.client.ref.Name + "'s error names it"
	case n.client != nil && n.client.trouble() != nil && !n.workload() && cause == reasons.Definition:
		weight = precedes
	case !onset.IsZero() && n.parent == nil:
		weight *= unproven // it cannot cause this trouble
	}
	if telemetry.MatchString(change.Subject) && !e.explained {
		weight, e.likely = weight*unproven, false
	}
	if e.score = n.reach * weight * recency(lead); !n.shown && weight == explains {
		e.score *= precedes
	}
	if onset.IsZero() && lead > longAgo {
		e.score = 0
	}
	return e
}

// mechanism looks for a fault, an absence or a lost link that a change accounts for.
func (n *node) mechanism(c Cluster, change *snapshot.Change, cause reasons.Cause, state evidence) (evidence, bool) {
	deleted := change.Field == snapshot.DeletedField
	if fault := n.ownFault(); fault != nil && cause == reasons.Definition {
		return evidence{reason: fault.Reason, state: fault.Detail}, true
	}
	faults, at := n.affected()
	for i, fault := range faults {
		causes := reasons.Of(fault.Reason).Causes
		if slices.Contains(causes, cause) && n.party(fault, cause) || slices.Contains(causes, n.cause) && (n.link.removed() || n.cause == reasons.Account && cause == reasons.Definition) {
			return evidence{reason: fault.Reason, state: fault.Detail, at: at[i]}, true
		}
	}
	if deleted && (n.absent() || n.link.removed() && n.missed()) {
		return evidence{reason: "NotFound"}, true
	}
	if n.link.removed() && n.link.Removed.Sub(change.Time).Abs() <= later && n.missed() &&
		(n.entrance && cause == reasons.Definition || n.link.Type == snapshot.Selects && cause == reasons.PodLabels) {
		return evidence{reason: state.reason, state: n.link.String()}, true
	}
	for _, l := range n.links {
		far := c.Object(l.far())
		broken := l.Absent && !l.backward && !l.removed() || far != nil && far.Status == snapshot.Degraded
		switch {
		case !broken:
		case l.removed() && l.entrance() && cause == reasons.PodLabels:
			return evidence{reason: far.Reason, state: l.String()}, true
		case l.backward || l.removed():
		case names(change.To, l.To.Name), l.Absent && l.Type == snapshot.Calls && cause == reasons.Settings:
			if far == nil {
				return evidence{reason: "Missing" + l.To.Kind, state: l.To.ID() + " does not exist"}, true
			}
			return evidence{reason: far.Reason, state: l.To.ID() + " is Degraded (" + far.Reason + ")"}, true
		}
	}
	return evidence{}, false
}

// affected lists the nodes whose faults a change to the object can have made: its own, those on the path to it, and its client's.
func (n *node) affected() (faults []*snapshot.Fault, at []*node) {
	add := func(on *node, found ...*snapshot.Fault) {
		faults, at = append(faults, found...), append(at, slices.Repeat([]*node{on}, len(found))...)
	}
	if n.client != nil && !n.workload() && !isService(n.ref) {
		add(n.client, n.client.faults...)
	}
	for on := n; on.parent != nil; on = on.parent {
		if on.link.Fault != nil && !on.link.removed() {
			add(on, on.link.Fault)
		}
	}
	add(n, n.faults...)
	return faults, at
}

// party is false where a workload's settings cannot be behind a fault, since the fault is in another's call.
func (n *node) party(fault *snapshot.Fault, cause reasons.Cause) bool {
	return cause != reasons.Settings && cause != reasons.Resolver || slices.Contains(fault.By, n.ref)
}

// missed reports whether a link that went has left a hole: nothing took its place, and its near end did not give it up.
func (n *node) missed() bool {
	if n.link.Type == snapshot.Calls {
		return !slices.ContainsFunc(n.parent.changes, func(change snapshot.Change) bool {
			return causeOfChange(n.parent.ref, true, change) == reasons.Settings && change.Time.Sub(n.link.Removed).Abs() <= together
		})
	}
	replaced := slices.ContainsFunc(n.parent.links, func(l link) bool {
		return l.Type == n.link.Type && l.backward == n.link.backward && !l.removed() && (l.entrance() || l.far().Kind == n.ref.Kind)
	})
	return n.parent.named || !replaced && (n.entrance || n.link.Type == snapshot.Selects || n.parent.trouble() != nil && !n.parent.workload() || n.parent.absent())
}

// names reports whether a changed value, such as "Secret/db/password", holds an object's name.
func names(value, name string) bool { return slices.Contains(strings.Split(value, "/"), name) }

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

// weighDifference backs up a change of the same sort, or else stands by itself against a subject in trouble.
func (n *node) weighDifference(d *Difference, best evidence) evidence {
	switch symptom := n.symptom(); {
	case n.parent != nil || n.trouble() == nil || best.difference != nil:
	case best.change != nil && causeOfChange(n.ref, true, *best.change) == d.Cause && (!shows(d.Here) || d.Here == best.change.To):
		best.score, best.difference = best.score/direct, d
	case symptom.ExplainedBy(d.Cause) && precedes > best.score:
		best.score, best.likely, best.change, best.difference = precedes, true, nil, d
	case symptom.Allows(d.Cause) && bare[d.Cause] > best.score:
		best.score, best.change, best.difference = bare[d.Cause], nil, d
	}
	return best
}
