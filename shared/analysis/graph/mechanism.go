package graph

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// mechanism is how a change has done harm.
type mechanism struct {
	// reason and state are as in evidence.
	reason, state string
	// at is where on the walk the harm is done.
	at *node
}

func (m mechanism) weigh(e evidence, cause reasons.Cause, when timing) evidence {
	e.reason, e.state = cmp.Or(m.reason, e.reason), m.state
	e.score, e.likely, e.explained = m.at.reach*explains*max(recency(when.lead), plausible), m.at.shown, true
	// What a deletion leaves missing is not in doubt, though what should make it again may be more to blame.
	if e.change.Field == snapshot.DeletedField {
		e.score, e.explained = e.score/direct, false
	}
	// A release is often only the first to meet a rule that has changed.
	if when.afterwards || cause == reasons.NewImage {
		e.score *= direct
	}
	if !m.at.shown {
		e.score *= precedes
	}
	return e
}

// mechanism looks for a fault, an absence, a lost link or an error that a change accounts for.
func (n *node) mechanism(c Cluster, change *snapshot.Change, cause reasons.Cause, state evidence) (mechanism, bool) {
	if m, found := n.madeError(change, cause); found {
		return m, true
	}
	if telemetry.MatchString(change.Subject) {
		return mechanism{}, false
	}
	if m, found := n.madeFault(change, cause); found {
		return m, true
	}
	cutLink := n.link.removed() && n.missed()
	switch {
	case change.Field == snapshot.DeletedField && (n.absent() || cutLink):
		return mechanism{reason: reasons.NotFound, at: n}, true
	case cutLink && n.link.Removed.Sub(change.Time).Abs() <= later &&
		(n.entrance && cause == reasons.Definition || n.link.Type == snapshot.Selects && cause == reasons.PodLabels):
		return mechanism{state.reason, n.link.String(), n}, true
	case n.pausedScaler() && n.parent.suspended() && cause == reasons.Definition:
		return mechanism{state.reason, state.state, n.parent}, true
	}
	return n.brokeLink(c, change, cause)
}

func (n *node) madeFault(change *snapshot.Change, cause reasons.Cause) (mechanism, bool) {
	if fault := n.ownFault(); fault != nil && cause == reasons.Definition {
		return mechanism{fault.Reason, fault.Detail, n}, true
	}
	for _, m := range n.affected() {
		causes := reasons.Of(m.Reason).Causes
		switch {
		case m.Reason == reasons.NoRequest && shows(change.To):
			continue // only taking a request away can have made it
		case slices.Contains(causes, cause) && n.party(m.Fault, cause):
		case slices.Contains(causes, n.cause) && (n.link.removed() || n.cause == reasons.Account && cause == reasons.Definition):
		// A write to a Service that does not say what it changed may have moved the port.
		case m.Reason == reasons.PortNotOffered && m.at == n && isService(n.ref) && change.Subject == "":
		default:
			continue
		}
		return mechanism{m.Reason, m.Detail, m.at}, true
	}
	return mechanism{}, false
}

type faultAt struct {
	*snapshot.Fault
	at *node
}

// affected lists the faults that a change to the object can have made: its client's, those on the path to it, and its own.
func (n *node) affected() (found []faultAt) {
	add := func(at *node, faults ...*snapshot.Fault) {
		for _, fault := range faults {
			found = append(found, faultAt{fault, at})
		}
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
	return found
}

// party is false where a fault is in another's call, or another's appetite, so that this object's change cannot be behind it.
func (n *node) party(fault *snapshot.Fault, cause reasons.Cause) bool {
	ownOnly := cause == reasons.Settings || cause == reasons.Resolver || fault.Reason == reasons.Crowded
	return !ownOnly || slices.Contains(fault.By, n.ref)
}

// crowds is true for a workload that has taken the room which another needs.
func (n *node) crowds() bool { return n.blamed != nil && n.blamed.Reason == reasons.Crowded }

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
	if n.link.Type == snapshot.RunsOn && n.parent.symptom().ExplainedBy(reasons.Capacity) {
		return true
	}
	return n.parent.named || !replaced && (n.entrance || n.link.Type == snapshot.Selects || n.parent.trouble() != nil && !n.parent.workload() || n.parent.absent())
}

// brokeLink looks for a link that a change has pointed at something absent or failing.
func (n *node) brokeLink(c Cluster, change *snapshot.Change, cause reasons.Cause) (mechanism, bool) {
	for _, l := range n.links {
		far := c.Object(l.far())
		switch {
		case far == nil || far.Status != snapshot.Degraded:
			if l.Absent && !l.backward && !l.removed() && names(change.To, l.To.Name) {
				return n.missing(l), true
			}
		case l.removed() && l.entrance() && cause == reasons.PodLabels:
			return mechanism{far.Reason, l.String(), n}, true
		case !l.backward && !l.removed() && names(change.To, l.To.Name):
			return mechanism{far.Reason, l.To.ID() + " is Degraded (" + far.Reason + ")", n}, true
		}
	}
	switch {
	case cause == reasons.Settings:
		return n.misdirected(change)
	case cause == reasons.Definition && isCore(n.ref, "ConfigMap") && n.usedByClient():
		return n.client.misdirected(change)
	}
	return mechanism{}, false
}

func (n *node) missing(l link) mechanism {
	return mechanism{"Missing" + l.To.Kind, l.To.ID() + " does not exist", n}
}

func (n *node) usedByClient() bool {
	return n.parent != nil && n.parent == n.client && n.link.Type == snapshot.Uses && !n.link.removed()
}

var addressSetting = regexp.MustCompile(`(?i)addr|host|ur[il]|endpoint|server|service|upstream|backend|broker`)

// misdirected looks for a call to a Service that does not exist, where a change of settings can have given that address.
func (n *node) misdirected(change *snapshot.Change) (mechanism, bool) {
	gaveOneUp := slices.ContainsFunc(n.links, func(l link) bool { return l.Type == snapshot.Calls && l.removed() })
	for _, l := range n.links {
		if l.Type == snapshot.Calls && l.Absent && !l.removed() && (gaveOneUp || addressSetting.MatchString(change.Subject) || strings.Contains(change.To, l.To.Name)) {
			return n.missing(l), true
		}
	}
	return mechanism{}, false
}

// refusedCredentials is how databases, brokers and HTTP servers turn a client away.
var refusedCredentials = regexp.MustCompile(`(?i)authenticat|unauthori[sz]ed|access.(denied|refused)|(invalid|wrong|bad) (api.?key|token|credential|password)|WRONGPASS|NOAUTH`)

// madeError looks in a program's own error for the key that changed, or for a refusal of what a Secret holds.
func (n *node) madeError(change *snapshot.Change, cause reasons.Cause) (mechanism, bool) {
	if cause != reasons.Definition || n.cause != reasons.Config || !n.usedByClient() || n.ownFault() != nil || n.trouble() != nil {
		return mechanism{}, false
	}
	trouble := n.client.trouble()
	if trouble == nil || !n.client.symptom().ExplainedBy(reasons.Dependency) {
		return mechanism{}, false
	}
	// A plain word, such as "timeout", is in many errors.
	key, isKey := strings.CutPrefix(strings.TrimSuffix(change.Subject, "]"), "data[")
	switch {
	case isKey && strings.ContainsAny(key, "_.-") && strings.Contains(trouble.Message, key):
		return mechanism{state: n.client.ref.Name + "'s error names that key", at: n.client}, true
	case isCore(n.ref, "Secret") && change.Field != snapshot.DeletedField && refusedCredentials.MatchString(trouble.Message):
		return mechanism{state: n.client.ref.Name + "'s error is of refused credentials", at: n.client}, true
	}
	return mechanism{}, false
}

// names reports whether a changed value, such as "Secret/db/password", holds an object's name.
func names(value, name string) bool { return slices.Contains(strings.Split(value, "/"), name) }
