package roots

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var resourceExpands = []engine.Option{
	{Name: engine.AllInstances, Doc: "Every matching instance that fits, not just ten."},
	{Name: "pods", Doc: "Its pods, the troubled ones first."},
	{Name: "ownership", Doc: "The tree of its ReplicaSets or Jobs, and their pods."},
	{Name: "connected", Doc: "The objects that it uses or is reached through. It needs the right to `connected`."},
	{Name: "events", Doc: "Its latest events, warnings first. It needs the right to `event`."},
}

// The most that an expand lists for one instance. The rest is counted.
const (
	expandedPods      = 10
	expandedConnected = 20
	expandedEvents    = 5
)

func expandWorkloads(f Frame, request query.Request) engine.Extender {
	wants := func(name string) bool { return slices.Contains(request.Expand, name) }
	if !wants("pods") && !wants("ownership") && !wants("connected") && !wants("events") {
		return nil
	}
	return func(rows []uint32) func(uint32, *query.Object) {
		record := recordsByRow[workload](f, rows)
		var connected, events relatives
		if wants("connected") {
			connected = relativesOf(f, rows, connectedRoot)
		}
		if wants("events") {
			events = relativesOf(f, rows, eventRoot)
		}
		return func(row uint32, instance *query.Object) {
			w := record(row)
			if wants("pods") {
				setPods(instance, w)
			}
			if wants("ownership") {
				instance.Set("ownership", ownershipTree(w))
			}
			key := inCluster{f.text("cluster", row), w.Key()}
			if wants("connected") && f.view.may(connectedRoot) {
				setList(instance, "connected", connected.objects(key, byKindAndName, "kind", "name", "status", "reason", "missing", "summary"), expandedConnected)
			}
			if wants("events") && f.view.may(eventRoot) {
				var section query.Object
				section.Set("untrusted_content", true)
				setList(&section, "items", events.objects(key, warningsFirst, "type", "reason", "count", "time", "message"), expandedEvents)
				instance.Set("events", section)
			}
		}
	}
}

func setList[T any](object *query.Object, name string, all []T, most int) {
	omitted := 0
	object.Set(name, append([]T{}, first(all, most, &omitted)...))
	if omitted > 0 {
		object.Set(name+"_omitted", omitted)
	}
}

func setPods(instance *query.Object, w *workload) {
	if w.Restarts == nil && len(w.Pods) == 0 {
		instance.Set("pods", nil)
		return
	}
	type podView struct {
		snapshot.Pod
		Ready bool `json:"ready"`
	}
	pods := []podView{}
	for _, pod := range w.Pods[:min(len(w.Pods), expandedPods)] {
		pod.Owner = ""
		pods = append(pods, podView{pod, pod.Ready})
	}
	instance.Set("pods", pods)
	if omitted := w.PodCount - len(pods); omitted > 0 {
		instance.Set("pods_omitted", omitted)
	}
}

type ownerNode struct {
	Kind     string          `json:"kind"`
	Name     string          `json:"name"`
	Revision string          `json:"revision,omitempty"`
	Status   snapshot.Status `json:"status,omitempty"`
	Replicas int             `json:"replicas,omitempty"`
	Ready    int             `json:"ready,omitempty"`
	Pods     []string        `json:"pods,omitempty"`
	Owns     []ownerNode     `json:"owns,omitempty"`
	// PodsOmitted is set at the top alone.
	PodsOmitted int `json:"pods_omitted,omitempty"`
}

func ownershipTree(w *workload) ownerNode {
	top := ownerNode{Kind: w.Kind, Name: w.Name}
	for _, o := range w.Owners {
		top.Owns = append(top.Owns, ownerNode{Kind: o.Kind, Name: o.Name, Revision: o.Revision, Status: o.Status, Replicas: o.Replicas, Ready: o.Ready})
	}
	pods := w.Pods[:min(len(w.Pods), expandedPods)]
	for _, pod := range pods {
		owner := &top
		if i := slices.IndexFunc(top.Owns, func(o ownerNode) bool { return o.Kind+"/"+o.Name == pod.Owner }); i >= 0 {
			owner = &top.Owns[i]
		}
		owner.Pods = append(owner.Pods, pod.Name)
	}
	top.PodsOmitted = max(w.PodCount-len(pods), 0)
	return top
}

// relatives are the visible rows of another root that belong to some instances.
type relatives struct {
	Frame
	// of has the rows of each workload, by its cluster and its record's key.
	of map[inCluster][]uint32
}

// relativesOf reads only the clusters that the instances are in. The root must have the facet workloadKeys.
func relativesOf(instances Frame, rows []uint32, root string) relatives {
	var clusters []string
	keys := map[string]bool{}
	for _, row := range rows {
		clusters = append(clusters, instances.text("cluster", row))
		keys[snapshot.WorkloadKey(instances.text("namespace", row), instances.text("kind", row), instances.text("workload", row))] = true
	}
	slices.Sort(clusters)
	f := instances.view.scan(root, slices.Compact(clusters), workloadKeys, hasAnyItem(keys))
	found := relatives{Frame: f, of: map[inCluster][]uint32{}}
	for _, row := range f.all() {
		for key := range f.at(workloadKeys, row).Items() {
			if keys[key] {
				at := inCluster{f.text("cluster", row), key}
				found.of[at] = append(found.of[at], row)
			}
		}
	}
	return found
}

func (r relatives) objects(of inCluster, order func(f Frame, a, b uint32) int, facets ...string) []query.Object {
	var objects []query.Object
	for _, row := range slices.SortedFunc(slices.Values(r.of[of]), func(a, b uint32) int { return order(r.Frame, a, b) }) {
		objects = append(objects, r.root.Project(facets...).Object(r.Frame, row, expandedConnected))
	}
	return objects
}

func byKindAndName(f Frame, a, b uint32) int {
	broken := func(row uint32) column.Cell { return column.Bool(f.text("status", row) == string(snapshot.Degraded)) }
	return cmp.Or(cmp.Compare(broken(b), broken(a)), cmp.Compare(f.at(engine.ID, a), f.at(engine.ID, b)), cmp.Compare(f.at("namespace", a), f.at("namespace", b)))
}

func warningsFirst(f Frame, a, b uint32) int {
	return cmp.Or(cmp.Compare(f.at("type", b), f.at("type", a)), cmp.Compare(f.at("time", b), f.at("time", a)), cmp.Compare(f.at(engine.ID, a), f.at(engine.ID, b)))
}
