package graph

import (
	"container/heap"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// How much of a suspicion passes along one link.
const (
	// certain is for a part of a thing, for a link with a fault, and for an object that an error names.
	certain = 0.99
	// direct is for the kind of cause that a symptom points at, and plausible for one that it allows.
	direct    = 0.9
	plausible = 0.8
	unrelated = 0.3
	// faint is where the walk ends.
	faint = 0.2
)

// maxVisits bounds a walk in a cluster where everything calls everything. The strongest links go first.
const maxVisits = 400

// node is an object that the walk has reached, by the strongest path that there is.
type node struct {
	ref    snapshot.Ref
	object *snapshot.Object
	parent *node
	link   link
	// client is the nearest workload above it, or the subject, and cause what it can be to that client.
	client *node
	cause  reasons.Cause
	// reach is how much of the subject's trouble it can account for, from 0 to 1.
	reach float64
	// shown is true when each link on the path is known to carry the trouble.
	shown bool
	// blamed is the fault that names it as the one that does the harm.
	blamed *snapshot.Fault
	// named is true when its client's own error speaks of it.
	named bool
	// namesake is true when nothing but a name links it to its parent.
	namesake bool
	// entrance is true on the way from the subject to where its requests come from.
	entrance bool

	// dependents are all that it is shown to carry trouble to, whichever of them the walk came by.
	dependents []*node

	links   []link
	changes []snapshot.Change
	// faults are those on its own links.
	faults []*snapshot.Fault
	// order is when it was found, and settles ties.
	order int
}

func (n *node) workload() bool { return isWorkload(n.ref) || n.object != nil && n.object.Service != "" }

// trouble is the object's verdict, if that tells of anything wrong.
func (n *node) trouble() *snapshot.Verdict {
	switch o := n.object; {
	case o == nil:
		return nil
	case o.Status == snapshot.Degraded, o.Status == snapshot.Progressing && n.parent == nil:
		return &o.Verdict
	}
	return nil
}

// symptom is what is known of the reason for the object's state. Being well has its entry too.
func (n *node) symptom() reasons.Reason {
	if trouble := n.trouble(); trouble != nil {
		return reasons.Of(trouble.Reason)
	}
	return reasons.Ready
}

// onset is when the trouble began that the object has, or that it may be causing. It is zero if there is none.
func (n *node) onset() time.Time {
	for ; n != nil; n = n.parent {
		if trouble := n.trouble(); trouble != nil && !trouble.Since.IsZero() {
			return trouble.Since
		}
	}
	return time.Time{}
}

// walk visits what a subject depends on, the strongest path first.
func walk(c Cluster, subject snapshot.Ref) []*node {
	start := &node{ref: subject, object: c.Object(subject), reach: 1, shown: true}
	queue, seen := &frontier{start}, map[snapshot.Ref]bool{}
	var visited []*node
	dependents := map[snapshot.Ref][]*node{}
	for found := 0; queue.Len() > 0 && len(visited) < maxVisits; {
		n := heap.Pop(queue).(*node)
		if seen[n.ref] {
			continue
		}
		seen[n.ref], visited = true, append(visited, n)
		for _, next := range n.expand(c) {
			if next.shown && !next.entrance && !next.link.removed() {
				dependents[next.ref] = append(dependents[next.ref], n)
			}
			if next.reach >= faint && !seen[next.ref] {
				found++
				next.object, next.order = c.Object(next.ref), found
				heap.Push(queue, next)
			}
		}
	}
	refs := make([]snapshot.Ref, len(visited))
	for i, n := range visited {
		refs[i] = n.ref
	}
	changes := c.Changes(refs)
	for _, n := range visited {
		n.changes, n.dependents = changes[n.ref], dependents[n.ref]
	}
	return visited
}

func (n *node) expand(c Cluster) []*node {
	forward, backward := needsTo, needsFrom
	switch {
	case n.link.removed(), n.crowds():
		return nil
	case n.parent == nil:
		backward = append([]snapshot.EdgeType{snapshot.Selects, snapshot.Routes}, needsFrom...)
	case n.entrance:
		// A route's other backends are no concern of the subject's.
		forward, backward = []snapshot.EdgeType{snapshot.Uses}, append([]snapshot.EdgeType{snapshot.Routes}, needsFrom...)
	}
	n.links = links(c, n.ref, forward, backward)
	var next []*node
	for _, l := range n.links {
		far := n.follow(l)
		if l.Fault != nil && !l.removed() {
			n.faults = append(n.faults, l.Fault)
			for _, by := range l.Fault.By {
				next = append(next, far.culprit(by))
			}
		}
		next = append(next, far)
	}
	return append(next, n.namesakes(c)...)
}

func (n *node) child(ref snapshot.Ref, l link) *node {
	child := &node{ref: ref, parent: n, link: l, client: n.client, cause: n.cause, reach: n.reach, shown: n.shown}
	if n.workload() || n.parent == nil {
		child.client, child.cause = n, ""
	}
	return child
}

func (n *node) pass(weight float64, shown bool) {
	n.reach, n.shown = n.reach*weight, n.shown && shown
}

// culprit is an object that does the harm on the link to n. It stands just ahead of n.
func (n *node) culprit(by snapshot.Ref) *node {
	culprit := *n
	culprit.ref, culprit.blamed, culprit.reach = by, n.link.Fault, n.reach/certain
	if by != n.ref {
		culprit.cause, culprit.entrance = causeOfKind(by), false
	}
	return &culprit
}

func (n *node) follow(l link) *node {
	child := n.child(l.far(), l)
	child.entrance = l.entrance()
	cause := causeOfLink(l, n.workload())
	if cause != "" {
		child.cause = cause
	}
	symptom, trouble := child.client.symptom(), child.client.trouble()
	switch {
	case cause == "", l.entrance() && (n.entrance || !n.workload() && !isService(n.ref)): // a route is served by its Gateway
		child.pass(certain, true)
	case trouble != nil && !l.entrance() && mentions(trouble.Message, child.ref):
		child.named = true
		child.pass(certain, true)
	case cause == reasons.Operator && (n.trouble() != nil || n.entrance || l.Fault != nil),
		symptom.ExplainedBy(cause),
		l.Fault != nil && symptom.Allows(cause) && cause != reasons.Scaler: // pods serve without their autoscaler
		child.pass(direct, true)
	case symptom.Allows(cause):
		child.pass(plausible, false)
	default:
		child.pass(unrelated, false)
	}
	return child
}

// namesakes stand in for links that a fault has cut where no history remembers them: a route, or a failing Service or
// autoscaler, that is called as the subject is, and the workload that is called as a Service with no pods is.
func (n *node) namesakes(c Cluster) []*node {
	orphaned := isService(n.ref) && !n.entrance && n.trouble() != nil
	if n.parent != nil && !orphaned {
		return nil
	}
	var next []*node
	for _, ref := range c.Namesakes(n.ref) {
		child := n.child(ref, link{})
		child.object, child.namesake = c.Object(ref), true
		switch {
		case orphaned && child.workload():
			child.pass(plausible, true)
		case !orphaned && child.trouble() != nil && (isService(ref) || len(c.From(ref, snapshot.Routes)) > 0):
			child.cause, child.entrance = reasons.Entrance, true
			child.pass(plausible, n.trouble() == nil)
		case !orphaned && n.trouble() == nil && len(c.From(ref, snapshot.Routes)) > 0:
			child.cause, child.entrance = reasons.Entrance, true
			child.pass(plausible, false)
		case !orphaned && n.trouble() == nil && child.trouble() != nil && len(c.From(ref, snapshot.Scales)) > 0:
			child.cause = reasons.Scaler
			child.pass(plausible, false)
		default:
			continue
		}
		next = append(next, child)
	}
	return next
}

var messageWord = regexp.MustCompile(`[a-z0-9][a-z0-9.-]*(?::\d+)?`)

// mentions reports whether an error speaks of an object: of a Service by its address, and of any other by kind and name.
func mentions(message string, ref snapshot.Ref) bool {
	if !strings.Contains(message, ref.Name) {
		return false
	}
	message = strings.ToLower(message)
	if !isService(ref) && !strings.Contains(strings.ReplaceAll(message, " ", ""), strings.ToLower(ref.Kind)) {
		return false
	}
	return slices.ContainsFunc(messageWord.FindAllString(message, -1), func(word string) bool {
		rest, starts := strings.CutPrefix(word, ref.Name)
		if !isService(ref) {
			return starts && strings.Trim(rest, ".") == ""
		}
		return starts && (strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "."+ref.Namespace) ||
			rest == "" && (strings.Contains(message, "//"+word) || strings.Contains(message, "lookup "+word)))
	})
}

// frontier is a heap of the nodes that wait, the greatest reach on top.
type frontier []*node

func (f frontier) Len() int      { return len(f) }
func (f frontier) Swap(i, j int) { f[i], f[j] = f[j], f[i] }
func (f frontier) Less(i, j int) bool {
	return f[i].reach > f[j].reach || f[i].reach == f[j].reach && f[i].order < f[j].order
}
func (f *frontier) Push(n any) { *f = append(*f, n.(*node)) }
func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
