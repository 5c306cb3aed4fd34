package graph

import (
	"slices"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Missing is the status of a hop that does not exist.
const Missing snapshot.Status = "Missing"

// Hop is one object on a request's way.
type Hop struct {
	Kind      string `json:"kind"`
	Group     string `json:"group,omitempty"`
	Cluster   string `json:"cluster,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Edge and Port are of the link from the hop before.
	Edge   snapshot.EdgeType `json:"edge,omitempty"`
	Port   string            `json:"port,omitempty"`
	Status *snapshot.Status  `json:"status"`
	Reason string            `json:"reason,omitempty"`
	// Ready is left to the caller, who knows the workloads.
	Ready string `json:"ready,omitempty"`
	// Broken is true where the request is stopped, and Why then says how.
	Broken      bool   `json:"broken,omitempty"`
	Why         string `json:"why,omitempty"`
	Next        []*Hop `json:"next,omitempty"`
	NextOmitted int    `json:"next_omitted,omitempty"`
}

// Ref names the hop within its cluster.
func (h *Hop) Ref() snapshot.Ref {
	return snapshot.Ref{Group: h.Group, Kind: h.Kind, Namespace: h.Namespace, Name: h.Name}
}

// LeadsToBreak reports whether the hop, or one after it, is broken.
func (h *Hop) LeadsToBreak() bool {
	return h.Broken || slices.ContainsFunc(h.Next, (*Hop).LeadsToBreak)
}

const (
	// A trace shows the workloads of a request's first tiers, and those of deeper ones only if they lead to a break.
	shownTiers = 2
	maxTiers   = 6
)

type tracer struct {
	Cluster
	expanded map[snapshot.Ref]bool
	// chosen, if it has a hop, holds the only routes or selections that are followed from there.
	chosen map[snapshot.Ref][]snapshot.Edge
}

// Trace follows the requests that pass through some objects, from where they enter the cluster.
// Of those objects' own backends it follows only routed, if any are given.
func Trace(c Cluster, subjects []snapshot.Ref, routed []snapshot.Edge) []*Hop {
	t := tracer{c, map[snapshot.Ref]bool{}, map[snapshot.Ref][]snapshot.Edge{}}
	for _, edge := range routed {
		t.chosen[edge.From] = append(t.chosen[edge.From], edge)
	}
	var entrances []snapshot.Ref
	climbed := map[snapshot.Ref]bool{}
	for pending := slices.Clone(subjects); len(pending) > 0; pending = pending[1:] {
		ref := pending[0]
		if climbed[ref] {
			continue
		}
		climbed[ref] = true
		above := slices.DeleteFunc(links(c, ref, nil, []snapshot.EdgeType{snapshot.Selects, snapshot.Routes}), link.removed)
		for _, l := range above {
			t.chosen[l.From], pending = append(t.chosen[l.From], l.Edge), append(pending, l.From)
		}
		if len(above) == 0 {
			entrances = append(entrances, ref)
		}
	}
	var paths []*Hop
	for _, ref := range entrances {
		paths = append(paths, t.hop(ref, link{}, 0))
	}
	return brokenFirst(paths)
}

func (t tracer) hop(ref snapshot.Ref, from link, tier int) *Hop {
	h := t.describe(ref, from)
	object := t.Object(ref)
	if t.expanded[ref] || len(t.expanded) >= maxVisits || tier > maxTiers {
		return h
	}
	t.expanded[ref] = true
	if object != nil && object.Service != "" {
		tier++
	}
	for _, l := range t.onward(ref) {
		next := t.hop(l.far(), l, tier)
		if fault := l.Fault; fault != nil {
			next = t.interpose(h, next, fault)
		}
		// What a hop runs on or is made by is no part of the way, unless it is what breaks it.
		onTheWay := !l.backward && l.Type != snapshot.RunsOn && (tier < shownTiers || l.Type == snapshot.Selects) && !isCore(l.To, "ServiceAccount")
		if onTheWay || next.LeadsToBreak() {
			h.Next = append(h.Next, next)
		}
	}
	brokenFirst(h.Next)
	return h
}

func (t tracer) onward(ref snapshot.Ref) []link {
	return slices.DeleteFunc(links(t, ref, needsTo, []snapshot.EdgeType{snapshot.Produces, snapshot.Governs}), func(l link) bool {
		chosen, narrowed := t.chosen[ref]
		isChosen := func(edge snapshot.Edge) bool { return edge.To == l.To && edge.Port == l.Port }
		return l.removed() || l.Type == snapshot.Governs && l.Fault == nil ||
			narrowed && (l.Type == snapshot.Routes || l.Type == snapshot.Selects) && !slices.ContainsFunc(chosen, isChosen)
	})
}

func (t tracer) describe(ref snapshot.Ref, from link) *Hop {
	h := &Hop{Kind: ref.Kind, Group: ref.Group, Namespace: ref.Namespace, Name: ref.Name, Edge: from.Type, Port: from.Port}
	switch object := t.Object(ref); {
	case object != nil && object.Status != "":
		h.Status, h.Reason, h.Broken = &object.Status, object.Reason, object.Status == snapshot.Degraded
	case object == nil && from.Absent:
		h.Status, h.Broken, h.Why = new(Missing), true, "it does not exist"
	}
	return h
}

// interpose marks what does the harm on a link. What is neither of its ends, such as a policy, becomes a hop between them.
func (t tracer) interpose(near, far *Hop, fault *snapshot.Fault) *Hop {
	for _, by := range fault.By {
		culprit := near
		switch by {
		case near.Ref():
		case far.Ref():
			culprit = far
		default:
			culprit = t.describe(by, link{Edge: snapshot.Edge{Type: snapshot.Governs}})
			if !isNamespace(far.Ref()) {
				culprit.Next = []*Hop{far}
			}
			far = culprit
		}
		culprit.Broken, culprit.Why = true, fault.Detail
		if culprit.Reason == "" && !reasons.Of(fault.Reason).Echo {
			culprit.Reason = fault.Reason
		}
	}
	return far
}

func brokenFirst(hops []*Hop) []*Hop {
	rank := func(h *Hop) int {
		if h.LeadsToBreak() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(hops, func(a, b *Hop) int { return rank(a) - rank(b) })
	return hops
}

// Prune returns a copy of the hops in which none has more than width after it. What leads to a break goes last.
func Prune(hops []*Hop, width int) (kept []*Hop, omitted int) {
	for i, hop := range hops {
		if i >= width && (i > 0 || !hop.LeadsToBreak()) {
			return kept, len(hops) - i
		}
		short := *hop
		short.Next, short.NextOmitted = Prune(hop.Next, width)
		kept = append(kept, &short)
	}
	return kept, 0
}
