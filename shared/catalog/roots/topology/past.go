package topology

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// past is a cluster as it was when some trouble began. It has the verdicts and changes of then, and the links of
// today without their faults: those of then are not kept.
type past struct {
	*Cluster
	trouble snapshot.Span
	failing map[snapshot.Ref]snapshot.Span
}

// SuspectsThen names what may have been behind trouble that is over. Others are the cluster's spans, of any time.
func (c *Cluster) SuspectsThen(trouble snapshot.Span, others []snapshot.Span) []graph.Suspect {
	// A cause may be judged to fail a little after what it breaks.
	const judgedLate = 2 * time.Minute
	p := past{c, trouble, map[snapshot.Ref]snapshot.Span{}}
	for _, span := range others {
		if span.Started.Sub(trouble.Started) <= judgedLate && (span.Ended.IsZero() || span.Ended.After(trouble.Started)) {
			p.failing[c.RefOf(span)] = span
		}
	}
	p.failing[c.RefOf(trouble)] = trouble
	suspects := graph.Suspects(p, c.RefOf(trouble))
	for i := range suspects {
		suspects[i].Cluster = c.name
	}
	return suspects
}

// RefOf names a span's object with its group, which only some tables know.
func (c *Cluster) RefOf(span snapshot.Span) snapshot.Ref {
	if span.Table == snapshot.ConnectedTable || span.Table == snapshot.GitOpsTable {
		return c.Resolve(span.Ref.Namespace, span.Ref.Kind, span.Ref.Name)
	}
	return span.Ref
}

func (p past) Now() time.Time { return p.trouble.Started }

func (p past) absent(ref snapshot.Ref) bool { return p.failing[ref].Reason == reasons.NotFound }

func (p past) Object(ref snapshot.Ref) *snapshot.Object {
	today := p.Cluster.Object(ref)
	span, failing := p.failing[ref]
	if today == nil && !failing || p.absent(ref) {
		return nil
	}
	then := snapshot.Object{Place: span.Place, Group: ref.Group, Kind: ref.Kind, Name: ref.Name, ClusterScoped: ref.Namespace == "", Service: span.Service}
	if today != nil {
		then = *today
	}
	if then.Verdict, then.AtRisk = (snapshot.Verdict{Status: snapshot.Healthy}), nil; failing {
		then.Verdict = snapshot.Verdict{Status: snapshot.Degraded, Reason: span.Reason, Message: span.Message, Since: span.Started}
	}
	return &then
}

func (p past) From(ref snapshot.Ref, edgeType snapshot.EdgeType) []snapshot.Edge {
	edges := p.then(p.Cluster.From(ref, edgeType))
	if edgeType != snapshot.Uses {
		return edges
	}
	// What it used and was broken need not be used any longer.
	for _, link := range p.failing[ref].Links {
		to := p.Resolve(ref.Namespace, link.Kind, link.Name)
		if _, seen := p.failing[to]; seen && link.Missing && !slices.ContainsFunc(edges, func(e snapshot.Edge) bool { return e.To == to }) {
			edges = append(edges, snapshot.Edge{Type: snapshot.Uses, From: ref, To: to, Absent: p.absent(to)})
		}
	}
	return edges
}

func (p past) To(ref snapshot.Ref, edgeType snapshot.EdgeType) []snapshot.Edge {
	return p.then(p.Cluster.To(ref, edgeType))
}

func (p past) then(today []snapshot.Edge) []snapshot.Edge {
	edges := slices.Clone(today)
	for i := range edges {
		if edges[i].Fault, edges[i].Absent = nil, p.absent(edges[i].To); edges[i].Removed.After(p.trouble.Ended) {
			edges[i].Removed = time.Time{}
		}
	}
	return edges
}

// Changes leaves out what was written after the trouble began, as its repair was. A change with no writer is dated when it was seen, which may be later.
func (p past) Changes(refs []snapshot.Ref) map[snapshot.Ref][]snapshot.Change {
	all, before := p.Cluster.Changes(refs), make(map[snapshot.Ref][]snapshot.Change, len(refs))
	for _, ref := range refs {
		before[ref] = slices.DeleteFunc(slices.Clone(all[ref]), func(c snapshot.Change) bool {
			seenLate := c.By == "" && !c.IsCreation() && c.Time.Before(p.trouble.Ended)
			return c.Time.After(p.trouble.Started) && !seenLate
		})
	}
	return before
}
