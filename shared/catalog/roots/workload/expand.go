package workload

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var resourceExpands = []engine.Option{
	{Name: engine.AllInstances, Doc: "Every matching instance that fits, not just ten."},
	{Name: "pods", Doc: "Ten of its pods, the troubled ones first. With `instances`, all that are kept."},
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

func expandWorkloads(f view.Frame, request query.Request) engine.Extender {
	wants := func(name string) bool { return slices.Contains(request.Expand, name) }
	if !wants("pods") && !wants("ownership") && !wants("connected") && !wants("events") {
		return nil
	}
	return func(rows []uint32) func(uint32, *query.Object) {
		record := view.RecordsByRow[snapshot.Workload](f, rows)
		var connected, events relatives
		if wants("connected") {
			connected = relativesOf(f, rows, view.ConnectedRoot)
		}
		if wants("events") {
			events = relativesOf(f, rows, view.EventRoot)
		}
		return func(row uint32, instance *query.Object) {
			w := record(row)
			if wants("pods") {
				setPods(instance, w, wants(engine.AllInstances))
			}
			if wants("ownership") {
				instance.Set("ownership", ownershipTree(w))
			}
			key := InCluster{f.Text(facet.Cluster, row), w.Key()}
			if wants("connected") && f.View.May(view.ConnectedRoot) {
				present.SetList(instance, "connected", connected.objects(key, byKindAndName, facet.Kind, facet.Name, facet.Status, facet.Reason, facet.Missing, facet.Summary), expandedConnected)
			}
			if wants("events") && f.View.May(view.EventRoot) {
				var section query.Object
				section.Set("untrusted_content", true)
				present.SetList(&section, "items", events.objects(key, WarningsFirst, facet.Type, facet.Reason, facet.Count, facet.Time, facet.Message), expandedEvents)
				instance.Set("events", section)
			}
		}
	}
}

func setPods(instance *query.Object, w *snapshot.Workload, all bool) {
	if w.Restarts == nil && len(w.Pods) == 0 {
		instance.Set("pods", nil)
		return
	}
	type podView struct {
		snapshot.Pod
		Ready bool `json:"ready"`
	}
	pods := []podView{}
	for i, pod := range w.Pods {
		if i == expandedPods && !all {
			break
		}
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

func ownershipTree(w *snapshot.Workload) ownerNode {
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
	view.Frame
	// of has the rows of each workload, by its cluster and its record's key.
	of map[InCluster][]uint32
}

// relativesOf reads only the clusters that the instances are in. The root must have the facet workloadKeys.
func relativesOf(instances view.Frame, rows []uint32, root string) relatives {
	var clusters []string
	keys := map[string]bool{}
	for _, row := range rows {
		clusters = append(clusters, instances.Text(facet.Cluster, row))
		keys[snapshot.WorkloadKey(instances.Text(facet.Namespace, row), instances.Text(facet.Kind, row), instances.Text(facet.Workload, row))] = true
	}
	slices.Sort(clusters)
	f := instances.View.Scan(root, slices.Compact(clusters), facet.WorkloadKeys, column.HasAnyItem(keys))
	found := relatives{Frame: f, of: map[InCluster][]uint32{}}
	for _, row := range f.All() {
		for key := range f.At(facet.WorkloadKeys, row).Items() {
			if keys[key] {
				at := InCluster{f.Text(facet.Cluster, row), key}
				found.of[at] = append(found.of[at], row)
			}
		}
	}
	return found
}

func (r relatives) objects(of InCluster, order func(f view.Frame, a, b uint32) int, facets ...facet.Handle) []query.Object {
	var objects []query.Object
	for _, row := range slices.SortedFunc(slices.Values(r.of[of]), func(a, b uint32) int { return order(r.Frame, a, b) }) {
		objects = append(objects, r.Project(facets...).Object(row, expandedConnected))
	}
	return objects
}

func byKindAndName(f view.Frame, a, b uint32) int {
	broken := func(row uint32) column.Cell {
		return column.Bool(f.Text(facet.Status, row) == string(snapshot.Degraded))
	}
	return cmp.Or(cmp.Compare(broken(b), broken(a)), cmp.Compare(f.At(facet.ID, a), f.At(facet.ID, b)), cmp.Compare(f.At(facet.Namespace, a), f.At(facet.Namespace, b)))
}

// WarningsFirst orders rows of event, and then by the newest.
func WarningsFirst(f view.Frame, a, b uint32) int {
	return cmp.Or(cmp.Compare(f.At(facet.Type, b), f.At(facet.Type, a)), cmp.Compare(f.At(facet.Time, b), f.At(facet.Time, a)), cmp.Compare(f.At(facet.ID, a), f.At(facet.ID, b)))
}
