package graph

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Confidence says how much there is against a suspect.
type Confidence string

// Likely is for a mechanism that is shown, and Possible for a link and a time.
const (
	Likely   Confidence = "likely"
	Possible Confidence = "possible"
)

// MaxSuspects is how many are named.
const MaxSuspects = 3

// Suspect is an object that is failing, absent or lately changed, and that a subject depends on.
type Suspect struct {
	Kind       string     `json:"kind"`
	Group      string     `json:"group,omitempty"`
	Cluster    string     `json:"cluster"`
	Namespace  string     `json:"namespace,omitempty"`
	Name       string     `json:"name"`
	Confidence Confidence `json:"confidence"`
	// Why is in our own words, and holds no foreign text.
	Why  string    `json:"why"`
	Time time.Time `json:"time,omitzero"`
	By   string    `json:"by,omitempty"`
	Via  []string  `json:"via,omitempty"`

	// Reason is one word for what is wrong with it, and Changed is true if a change is held against it.
	Reason  string `json:"-"`
	Changed bool   `json:"-"`
	// Message is foreign text: what the cluster says of it, if it is failing.
	Message string `json:"-"`
	// Path holds the objects between the subject and it.
	Path []snapshot.Ref `json:"-"`
}

// Ref names the suspect within its cluster.
func (s Suspect) Ref() snapshot.Ref {
	return snapshot.Ref{Group: s.Group, Kind: s.Kind, Namespace: s.Namespace, Name: s.Name}
}

// HasLikely reports whether the first of some suspects is likely.
func HasLikely(suspects []Suspect) bool { return len(suspects) > 0 && suspects[0].Confidence == Likely }

// String is a clause for a summary.
func (s Suspect) String() string {
	return string(s.Confidence) + " cause in " + s.Cluster + ": " + s.Ref().ID() + " (" + s.Why + ")"
}

// Difference is a way in which a workload is unlike an instance of it that is well.
type Difference struct {
	Cause   reasons.Cause
	Subject string
	// Here and There are empty where the values are hidden.
	Here, There string
	// Peer is where the other instance runs.
	Peer string
}

const (
	// leastScore is what it takes to be named at all, and leastShare what it takes beside the first.
	leastScore = 0.16
	leastShare = 0.45
	// victimShare keeps an object that merely suffers behind what it suffers from.
	victimShare = 0.8
	maxVia      = 4
)

// Suspects names what may be behind a subject's trouble, the likeliest first. The list is empty, and
// not nil, where nothing points anywhere. The caller fills in each one's Cluster.
func Suspects(c Cluster, subject snapshot.Ref, differences ...Difference) []Suspect {
	nodes := walk(c, subject)
	found := make(map[*node]*evidence, len(nodes))
	for _, n := range nodes {
		if e := weigh(c, n, differences); e.score > 0 {
			found[n] = &e
		}
	}
	for _, n := range nodes {
		blameMaker(n, found)
	}
	// A walk lists an object after those that lead to it, so this settles the deepest causes first.
	for _, n := range slices.Backward(nodes) {
		if e := found[n]; e != nil && e.likely && !n.entrance {
			excuseVictims(n, found)
		}
	}
	nodes = slices.DeleteFunc(nodes, func(n *node) bool { return found[n] == nil })
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(found[b].score, found[a].score) })
	suspects := []Suspect{}
	for _, n := range nodes[:min(len(nodes), MaxSuspects)] {
		if e := found[n]; e.score >= max(leastScore, found[nodes[0]].score*leastShare) {
			suspects = append(suspects, e.against(n))
		}
	}
	return suspects
}

// blameMaker moves the blame for a controller's write to the edit that the controller acted on, as from a Secret to its ExternalSecret.
func blameMaker(maker *node, found map[*node]*evidence) {
	edit, write := found[maker], found[maker.parent]
	makes := maker.link.Type == snapshot.Produces || maker.link.Type == snapshot.Owns || maker.pausedScaler() && maker.parent.suspended()
	if !makes || edit == nil || write == nil || edit.change == nil || write.change == nil {
		return
	}
	if lag := write.change.Time.Sub(edit.change.Time); lag >= 0 && lag <= soon && write.score > edit.score {
		edit.score, edit.likely = write.score, write.likely
		write.score, write.likely = write.score*victimShare, false
	}
}

// excuseVictims puts behind a likely cause all that it carries trouble to, unless a change of their own accounts for that.
func excuseVictims(cause *node, found map[*node]*evidence) {
	seen := map[*node]bool{cause: true, nil: true}
	for pending := []*node{cause}; len(pending) > 0; pending = pending[1:] {
		for _, above := range append(slices.Clip(pending[0].dependents), pending[0].parent) {
			if seen[above] {
				continue
			}
			seen[above], pending = true, append(pending, above)
			if victim := found[above]; victim != nil && !victim.explained {
				victim.score, victim.likely = min(victim.score, found[cause].score*victimShare), false
			}
		}
	}
}

func (e *evidence) against(n *node) Suspect {
	s := Suspect{
		Kind: n.ref.Kind, Group: n.ref.Group, Namespace: n.ref.Namespace, Name: n.ref.Name,
		Confidence: Possible, Why: e.why(n.changes), Time: e.time, Reason: e.reason,
	}
	if e.likely {
		s.Confidence = Likely
	}
	if trouble := n.trouble(); trouble != nil && n.parent != nil {
		s.Message = strings.Clone(trouble.Message)
	}
	if e.change != nil {
		s.Time, s.By, s.Changed = e.change.Time, e.change.By, true
	}
	for ; n.parent != nil; n = n.parent {
		switch {
		case n.namesake:
			s.Via = append(s.Via, n.ref.ID()+" has the name of "+n.parent.ref.ID())
		case n.link.Type != snapshot.Governs || !isNamespace(n.link.From):
			s.Via = append(s.Via, n.link.String())
		}
		if n.parent.parent != nil {
			s.Path = append(s.Path, n.parent.ref)
		}
	}
	slices.Reverse(s.Via)
	if len(s.Via) > maxVia {
		s.Via = slices.Replace(s.Via, maxVia/2, len(s.Via)-maxVia/2, "…")
	}
	return s
}
