// Package collector turns Kubernetes objects into a redacted snapshot.
//
// An Inventory is fed by a watch or from a dump. It keeps each object only as package object has
// cut it down, and joins them into records when a snapshot is taken.
package collector

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rollcall/rollcall/collector/alertmanager"
	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/health/rules"
	"github.com/rollcall/rollcall/collector/journal"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Options say what cluster an Inventory is of, and what may leave it.
type Options struct {
	Cluster     string
	Environment string
	// ServiceLabel names the label that holds a workload's service key.
	ServiceLabel string
	// Aliases are the other names and addresses that an Argo CD hub may know the cluster by.
	Aliases []string
	// DigestKey is shared by a tenant's collectors. Without it no value leaves as a digest.
	DigestKey []byte
	// Manifests lets cleaned Argo CD Applications leave.
	Manifests bool
	LogLinks  []snapshot.LogLink
	// CVEs lets the ids of critical and high vulnerabilities leave.
	CVEs bool
	// Namespaces, if there are any, are the only ones read.
	Namespaces []string
	// Rules judge the kinds with no verdict of their own. Nil stands for the built-in ones.
	Rules *rules.Set
	// Alerts, if set, has the alerts that are firing. Whoever feeds the inventory keeps it current.
	Alerts *alertmanager.Reader
	// Pack saves memory where snapshots are only ever sent: the largest tables are then in Snapshot.Packed.
	Pack bool
	// Static is true for a dump, where one object of a kind is taken to mean that the kind was read.
	Static bool
	// Journal is shared by the dumps of one cluster, which must then be read in order. With none, an inventory has its own.
	Journal *journal.Journal
	// Now dates the updates that have no time of their own. It is time.Now when nil.
	Now func() time.Time
}

// name is an object's name within its kind.
type name struct{ namespace, name string }

// scope is a kind in one namespace or, with none, in all.
type scope struct {
	kind      snapshot.GroupKind
	namespace string
}

func (s scope) holds(n name) bool { return s.namespace == "" || s.namespace == n.namespace }

// Inventory is the current state of one cluster. It is safe for concurrent use.
type Inventory struct {
	options Options
	decoder *object.Decoder

	mu sync.Mutex
	// kinds has kinds.All, and each generic kind that has been mentioned.
	kinds   map[snapshot.GroupKind]*kinds.Kind
	objects map[snapshot.GroupKind]map[name]object.Object
	read    map[scope]bool
	gaps    map[scope]string
	// capped has the kinds that were cut at MaxPerKind since they were last listed whole.
	capped       map[snapshot.GroupKind]bool
	version      string
	metrics      bool
	revision     uint64
	sightings    health.Sightings
	podWorkloads map[name]*placedWorkload
	// echoed are the secrets masked in the last snapshot. A message can outlast the value that it quotes.
	echoed []redact.Fingerprint
}

// placedWorkload is the workload that a pod belongs to.
type placedWorkload struct {
	workload snapshot.WorkloadRef
	place    snapshot.Place
}

// NewInventory returns an empty inventory.
func NewInventory(options Options) *Inventory {
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Journal == nil {
		options.Journal = new(journal.Journal)
	}
	inv := &Inventory{
		options: options, decoder: object.NewDecoder(options.DigestKey),
		kinds: map[snapshot.GroupKind]*kinds.Kind{}, objects: map[snapshot.GroupKind]map[name]object.Object{}, read: map[scope]bool{}, gaps: map[scope]string{},
		capped: map[snapshot.GroupKind]bool{},
	}
	for _, kind := range kinds.All {
		inv.register(kind)
	}
	return inv
}

func (inv *Inventory) register(kind *kinds.Kind) {
	if kind != nil && inv.kinds[kind.GroupKind] == nil {
		inv.kinds[kind.GroupKind], inv.objects[kind.GroupKind] = kind, map[name]object.Object{}
	}
}

// decode gives nil for an object outside the namespaces that are read.
func (inv *Inventory) decode(kind *kinds.Kind, raw []byte) (object.Object, error) {
	obj, err := inv.decoder.Decode(kind.GroupKind, kind.New(), raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", kind.Kind, err)
	}
	meta := obj.Metadata()
	if meta.Namespace = cmp.Or(meta.Namespace, "default"); kind.ClusterScoped {
		meta.Namespace = ""
	} else if len(inv.options.Namespaces) > 0 && !slices.Contains(inv.options.Namespaces, meta.Namespace) {
		return nil, nil
	}
	if report, isReport := obj.(*object.Report); isReport && inv.options.CVEs {
		report.ReadCVEs(raw)
	}
	if kind.UsesRules {
		if meta.Rule = inv.options.Rules.Evaluate(kind.GroupKind, raw); meta.Rule != nil {
			meta.Newest = later(meta.Newest, meta.Rule.Newest)
		}
	}
	inv.decoded(kind, obj, raw)
	return obj, nil
}

// Put adds or replaces an object, given as JSON. It fails only if the object has no name.
func (inv *Inventory) Put(kind *kinds.Kind, raw []byte) error {
	obj, err := inv.decode(kind, raw)
	if obj == nil {
		return err
	}
	inv.change(kind, func() {
		objects := inv.objects[kind.GroupKind]
		inv.follow(objects[nameOf(obj)], obj)
		inv.replaced(kind, objects[nameOf(obj)], obj)
		objects[nameOf(obj)] = obj
		if trim(kind, objects) {
			inv.capped[kind.GroupKind] = true
		}
		// A dump of Helm's releases alone says nothing of other Secrets.
		if _, isRelease := obj.(*object.Release); inv.options.Static && !isRelease {
			inv.read[scope{kind: kind.GroupKind}] = true
		}
	})
	return nil
}

// follow takes from an object, and from the one that it replaces if there is one, the times that must outlast them.
func (inv *Inventory) follow(before, after object.Object) {
	inv.sightings.Add(after.Metadata())
	if before == nil {
		return
	}
	if !inv.options.Static {
		after.Metadata().Rule.Follow(before.Metadata().Rule, time.Now())
	}
	if earlier, ok := before.(*object.Pod); ok {
		after.(*object.Pod).Follow(earlier)
	}
}

// Delete removes an object, if it is there.
func (inv *Inventory) Delete(kind *kinds.Kind, namespace, objectName string) {
	inv.change(kind, func() {
		if before := inv.objects[kind.GroupKind][name{namespace, objectName}]; before != nil {
			inv.replaced(kind, before, nil)
			delete(inv.objects[kind.GroupKind], nameOf(before))
		}
	})
}

// Listing gathers all objects of a kind, to take the place of those held. It is for one goroutine.
type Listing struct {
	inv     *Inventory
	kind    *kinds.Kind
	scope   scope
	objects map[name]object.Object
	capped  bool
}

// Replace starts a listing of a kind in one namespace or, with "", in all. Nothing changes
// until it is committed, so a listing that fails halfway can be dropped.
func (inv *Inventory) Replace(kind *kinds.Kind, namespace string) *Listing {
	return &Listing{inv: inv, kind: kind, scope: scope{kind.GroupKind, namespace}, objects: map[name]object.Object{}}
}

// Put adds an object to the listing. It fails only if the object has no name.
func (l *Listing) Put(raw []byte) error {
	obj, err := l.inv.decode(l.kind, raw)
	if obj != nil {
		l.objects[nameOf(obj)] = obj
		l.capped = trim(l.kind, l.objects) || l.capped
	}
	return err
}

// Commit makes the listing current, marks its kind as read and clears its gap.
func (l *Listing) Commit() {
	inv := l.inv
	inv.change(l.kind, func() {
		held := inv.objects[l.scope.kind]
		for n, obj := range l.objects {
			inv.follow(held[n], obj)
			inv.replaced(l.kind, held[n], obj)
		}
		for n, obj := range held {
			if l.scope.holds(n) && l.objects[n] == nil && !l.capped {
				inv.replaced(l.kind, obj, nil)
			}
		}
		inv.drop(l.scope)
		maps.Copy(held, l.objects)
		inv.read[l.scope] = true
		if l.capped {
			inv.capped[l.scope.kind] = true
		} else if l.scope.namespace == "" {
			delete(inv.capped, l.scope.kind)
		}
		delete(inv.gaps, l.scope)
	})
}

// MarkRead records that a kind was read, though there may be no object of it.
func (inv *Inventory) MarkRead(kind *kinds.Kind) {
	inv.change(kind, func() { inv.read[scope{kind: kind.GroupKind}] = true })
}

// SetGap records that a kind cannot be read in a namespace or, with "", in any. Its objects are
// dropped, because they would go out of date unseen. A committed Listing clears the gap.
func (inv *Inventory) SetGap(kind *kinds.Kind, namespace, cause string) {
	gap := scope{kind.GroupKind, namespace}
	inv.change(kind, func() {
		inv.drop(gap)
		inv.gaps[gap] = cause
	})
}

func (inv *Inventory) drop(s scope) {
	maps.DeleteFunc(inv.objects[s.kind], func(n name, _ object.Object) bool { return s.holds(n) })
}

// SetVersion records the API server's version.
func (inv *Inventory) SetVersion(version string) { inv.change(nil, func() { inv.version = version }) }

// SetMetrics records whether metrics.k8s.io answers.
func (inv *Inventory) SetMetrics(available bool) { inv.change(nil, func() { inv.metrics = available }) }

// change applies a change to the objects of a kind or, with nil, to the cluster as a whole.
func (inv *Inventory) change(kind *kinds.Kind, apply func()) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.register(kind)
	apply()
	inv.revision++
}

// Revision moves with each change. Verdicts also move with time, which it does not show.
func (inv *Inventory) Revision() uint64 {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.revision
}

// WorkloadOf finds the workload that a pod had in the last snapshot.
func (inv *Inventory) WorkloadOf(namespace, pod string) (snapshot.WorkloadRef, snapshot.Place, bool) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	found, ok := inv.podWorkloads[name{namespace, pod}]
	if !ok {
		return snapshot.WorkloadRef{}, snapshot.Place{}, false
	}
	// Usage joins a snapshot after the gate.
	gate := redact.NewGate(nil)
	return redact.Pass(gate, found.workload), redact.Pass(gate, found.place), true
}

func nameOf(obj object.Object) name { return name{obj.Metadata().Namespace, obj.Metadata().Name} }
