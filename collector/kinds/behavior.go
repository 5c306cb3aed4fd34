package kinds

import (
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Behavior is what a descriptor does with the objects of its kind.
type Behavior interface {
	// New returns the struct to decode into. What it does not name is never kept.
	New() object.Object
	// Edges may look at other objects and at workloads' verdicts, but not at other edges.
	Edges(Cluster, object.Object) []snapshot.Edge
	// Judge runs once all edges are known. It gives no status where it has nothing to say.
	Judge(Cluster, object.Object) Judgement
	Summarize(object.Object) Summary
}

// Cluster is what a descriptor may know of the other objects.
type Cluster interface {
	Evidence() health.Evidence
	// Get returns an object, or nil.
	Get(snapshot.Ref) object.Object
	// List returns the objects of a kind, by namespace and name.
	List(snapshot.GroupKind) []object.Object
	// WasRead reports whether the absence of an object of this kind, in this namespace, proves anything.
	WasRead(kind snapshot.GroupKind, namespace string) bool
	// Resolve completes a reference that an object of the namespace makes.
	Resolve(ref object.Ref, namespace string) snapshot.Ref
	// Namespaces are those that were read, and those that hold a workload.
	Namespaces() []string
	NamespaceLabels(namespace string) labels.Set

	Workloads() []*Workload
	// Workload returns the workload that an object is or belongs to, or nil.
	Workload(snapshot.Ref) *Workload
	// Select returns the workloads of a namespace or, with "", of any, whose template or some pod matches.
	Select(namespace string, selector labels.Selector) []*Workload

	EdgesFrom(snapshot.Ref) []*snapshot.Edge
	EdgesTo(snapshot.Ref) []*snapshot.Edge
	// Users returns the workloads that use an object or are reached through it.
	Users(snapshot.Ref) []*Workload
	Judge(snapshot.Ref) Judgement
}

// Judgement is a verdict, with what else judging found out.
type Judgement struct {
	snapshot.Verdict
	// Cause is the other object, absent or broken too, that breaks this one.
	Cause snapshot.Ref
	By    snapshot.Judge
	// AtRisk is set for an object that works now and soon will not.
	AtRisk    *snapshot.Verdict
	ExpiresAt time.Time
}

// Summary describes an object in a few words.
type Summary struct {
	Type, Text  string
	Hosts, Keys []string
}

// typed is a Behavior whose functions take the kind's own struct. Any of them may be nil.
type typed[T object.Object] struct {
	edges     func(Cluster, T) []snapshot.Edge
	judge     func(Cluster, T) Judgement
	summarize func(T) Summary
}

func (typed[T]) New() object.Object {
	return reflect.New(reflect.TypeFor[T]().Elem()).Interface().(object.Object)
}

func (b typed[T]) Edges(c Cluster, obj object.Object) []snapshot.Edge {
	if own, ok := obj.(T); ok && b.edges != nil {
		return b.edges(c, own)
	}
	return nil
}

func (b typed[T]) Judge(c Cluster, obj object.Object) Judgement {
	own, ok := obj.(T)
	switch {
	case obj.Metadata().Malformed != "":
		return Judgement{Verdict: health.Unreadable(obj.Metadata().Malformed)}
	case !ok || b.judge == nil:
		return Judgement{}
	}
	return b.judge(c, own)
}

func (b typed[T]) Summarize(obj object.Object) Summary {
	if own, ok := obj.(T); ok && b.summarize != nil {
		return b.summarize(own)
	}
	return Summary{}
}

var (
	healthy  = Judgement{Verdict: snapshot.Verdict{Status: snapshot.Healthy}}
	noStatus = Judgement{Verdict: health.NoStatus}
)

func verdict(status snapshot.Status, reason, message string) Judgement {
	return Judgement{Verdict: snapshot.Verdict{Status: status, Reason: reason, Message: message}}
}

func fromCondition(status snapshot.Status, condition object.Condition) Judgement {
	return Judgement{Verdict: health.FromCondition(status, condition)}
}

func fromEvent(status snapshot.Status, event *object.Event) Judgement {
	return Judgement{Verdict: health.FromEvent(status, event)}
}

func (j Judgement) since(t time.Time) Judgement {
	j.Since = t
	return j
}

// brokenBy judges an object that another one breaks.
func brokenBy(cause snapshot.Ref, reason, message string) Judgement {
	j := verdict(snapshot.Degraded, reason, message)
	j.Cause = cause
	return j
}

// DoesNotExist is the message about an absent object.
func DoesNotExist(ref snapshot.Ref) string { return ref.Kind + " " + ref.Name + " does not exist" }

// Absent reports whether an object is known not to exist.
func Absent(c Cluster, ref snapshot.Ref) bool {
	return c.Get(ref) == nil && c.Workload(ref) == nil && c.WasRead(ref.GroupKind(), ref.Namespace)
}

// Get returns an object as its kind's struct, or nil.
func Get[T object.Object](c Cluster, ref snapshot.Ref) T {
	found, _ := c.Get(ref).(T)
	return found
}

// needs is an edge to an object that must be there.
func needs(c Cluster, from snapshot.Ref, edgeType snapshot.EdgeType, to snapshot.Ref) snapshot.Edge {
	return snapshot.Edge{Type: edgeType, From: from, To: to, Absent: Absent(c, to)}
}

func toWorkloads(from snapshot.Ref, edgeType snapshot.EdgeType, workloads []*Workload) []snapshot.Edge {
	edges := make([]snapshot.Edge, len(workloads))
	for i, w := range workloads {
		edges[i] = snapshot.Edge{Type: edgeType, From: from, To: w.Ref}
	}
	return edges
}
