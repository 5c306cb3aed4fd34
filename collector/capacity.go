package collector

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// nodeLoad is the unfinished pods of one node.
type nodeLoad struct {
	pods      int
	requested snapshot.Amounts
	// unreadable is true if some pod's requests are not known.
	unreadable bool
}

// loadByNode adds up pods as 'kubectl describe node' does. Those that wait for a node are under "".
func loadByNode(pods []*object.Pod) map[string]nodeLoad {
	loads := map[string]nodeLoad{}
	for _, pod := range pods {
		if pod.Finished() {
			continue
		}
		load := loads[pod.Node]
		if load.pods++; pod.Requests != nil {
			load.requested.Add(*pod.Requests)
		} else {
			load.unreadable = true
		}
		loads[pod.Node] = load
	}
	return loads
}

// describeLoad fills in what a node's pods request, and what the node uses.
func (s *survey) describeLoad(node *snapshot.Node, load nodeLoad) {
	if s.WasRead(kinds.Pod, "") && len(s.options.Namespaces) == 0 {
		node.DrainChecked = s.WasRead(kinds.PodDisruptionBudget, "")
		if node.Pods = &load.pods; !load.unreadable {
			node.Requested = &load.requested
		}
	}
	if metrics := kinds.Get[*object.NodeMetrics](s, kinds.NodeMetrics.Ref("", node.Name)); metrics != nil && metrics.Malformed == "" && metrics.Usage != nil {
		node.Usage = &snapshot.Amounts{CPU: int64(metrics.Usage.CPU), Memory: int64(metrics.Usage.Memory)}
	}
}

// shares divides a workload's requests among its nodes. A part of them would give wrong sums, so it is all or none.
func (s *survey) shares(w *workload) []snapshot.NodeShare {
	loads := loadByNode(w.Pods)
	var shares []snapshot.NodeShare
	for _, nodeName := range slices.Sorted(maps.Keys(loads)) {
		load := loads[nodeName]
		if load.unreadable || len(loads) > maxNodes {
			return nil
		}
		share := snapshot.NodeShare{Node: nodeName, Pods: load.pods, Amounts: load.requested}
		if node := kinds.Get[*object.Node](s, kinds.Node.Ref("", nodeName)); node != nil {
			share.Zone = zoneOf(node)
		}
		shares = append(shares, share)
	}
	return shares
}

// drainBlockers finds the pods that 'kubectl drain --ignore-daemonsets --delete-emptydir-data' would stop at.
func (s *survey) drainBlockers(w *workload) []snapshot.DrainBlocker {
	selectors := map[*kinds.Budget]labels.Selector{}
	for _, edge := range s.EdgesTo(w.Ref) {
		if budget := kinds.Get[*kinds.Budget](s, edge.From); budget != nil && budget.Spec.Selector != nil {
			selectors[budget] = budget.Spec.Selector.Compile()
		}
	}
	var blockers []snapshot.DrainBlocker
	for _, pod := range w.Pods {
		owner, owned := pod.Owner()
		switch {
		case !pod.Active() || pod.Node == "" || owner.Kind == "DaemonSet" || owner.Kind == "Node":
		case !owned:
			blockers = append(blockers, snapshot.DrainBlocker{Node: pod.Node})
		case pod.Status.Phase != "Pending":
			budgets := slices.DeleteFunc(slices.Collect(maps.Keys(selectors)), func(b *kinds.Budget) bool { return !selectors[b].Matches(labels.Set(pod.Template.Labels)) })
			for _, budget := range budgets {
				// The API server evicts no pod that has two budgets, whatever they allow.
				if len(budgets) > 1 || budget.Refuses(s, pod) {
					blockers = append(blockers, snapshot.DrainBlocker{Node: pod.Node, Budget: budget.Name})
				}
			}
		}
	}
	slices.SortFunc(blockers, func(a, b snapshot.DrainBlocker) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Budget, b.Budget))
	})
	return atMost(maxNodes, slices.Compact(blockers))
}
