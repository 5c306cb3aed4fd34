package graph

import (
	"time"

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
	// It gives way to a fitting change that came just before.
	selfEvident = 0.52
	// tentative is a fault that may do no harm. Halved as unproven, it still outweighs a bare change.
	tentative = 1.0
	// unproven halves what is held against an object when its link to the trouble is not shown.
	unproven = 0.5
)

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
	if n.stillServes() {
		best.score, best.likely = best.score*unproven, false
	}
	return best
}

// stillServes is true for a failing workload with no fault on the way to it. It has other pods, as a stuck rollout does.
func (n *node) stillServes() bool {
	selected := n.link.Type == snapshot.Selects && !n.link.backward && !n.link.removed()
	return selected && n.link.Fault == nil && n.trouble() != nil && !n.named && !n.parent.named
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
