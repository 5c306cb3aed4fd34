package workload

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var (
	sharesFacet     = facet.Named("shares")
	blocksDrain     = facet.Named("blocks_drain")
	cvesFacet       = facet.Named("cves")
	splitAmongNodes = &engine.Split{
		Parts: sharesFacet.String(), Keys: []string{"node", "zone"}, Amounts: []string{"cpu_request_total", "memory_request_total", "replicas"},
	}
)

func planningFields() []view.Field[snapshot.Workload] {
	type workload = snapshot.Workload
	return []view.Field[workload]{
		view.Enum("pod_security", "The strictest Pod Security level that its pods meet.", func(w *workload) string {
			return cmp.Or(w.Security, &snapshot.Security{}).Level
		}, "privileged", "baseline", "restricted").Synonyms("privileged", "security"),
		view.Typed(engine.List, "pod_security_violations", "What keeps it from `restricted`, in admission's words.", func(w *workload) column.Cell {
			return column.Maybe(w.Security, func(s snapshot.Security) column.Cell { return column.List(s.Violations...) })
		}),
		view.Typed(engine.Boolean, "exposed", "A route, a load balancer, a node port or an external IP leads to it.", func(w *workload) column.Cell {
			if w.ExposedBy == nil {
				return column.Null
			}
			return column.Bool(len(w.ExposedBy) > 0)
		}).AlsoShow("exposed_by").Synonyms("public"),
		view.Typed(engine.List, "exposed_by", "Which of those, such as `Ingress` or `LoadBalancer`.", func(w *workload) column.Cell { return knownList(w.ExposedBy) }),
		view.Joined[workload](engine.List, cvesFacet, "Those of its images, as in `image`.", instanceCVEs),
		view.Joined[workload](engine.List, "ahead_of", "The environments that run an older version of its image. Null where the tags have no order.", aheadOf).
			AlsoShow("environment", "image_tag"),
		view.Typed(engine.List, sharesFacet, "", shares).Hidden(),
		view.Typed(engine.List, blocksDrain, "", func(w *workload) column.Cell {
			var items []string
			for _, blocker := range w.DrainBlockers {
				items = append(items, blocker.Node+"/"+blocker.Budget)
			}
			return knownList(items)
		}).Hidden(),
	}
}

// knownList is null for nil.
func knownList(items []string) column.Cell {
	if items == nil {
		return column.Null
	}
	return column.List(items...)
}

func shares(w *snapshot.Workload) column.Cell {
	all := w.Shares
	switch {
	case len(all) > 0:
	case w.Restarts == nil || len(w.Nodes) > 1:
		return column.Null
	case len(w.Nodes) == 1:
		// An older collector sends no shares, but with one node there is nothing to divide.
		pods, each := wantedPods(w), w.Template.Resources
		all = []snapshot.NodeShare{{
			Node: w.Nodes[0], Zone: strings.Join(w.Zones, ""), Pods: pods,
			Amounts: snapshot.Amounts{CPU: each.CPURequest * int64(pods), Memory: each.MemoryRequest * int64(pods)},
		}}
	}
	parts := make([]string, len(all))
	for i, share := range all {
		parts[i] = engine.Part([]string{share.Node, share.Zone}, share.CPU, share.Memory, int64(share.Pods))
	}
	return column.List(parts...)
}

// NodeInCluster names a node.
type NodeInCluster struct{ Cluster, Node string }

// DrainBlockers lists, of what the caller may see, the budgets and pods that would stop the drain of each node.
func DrainBlockers(v *view.View) map[NodeInCluster][]string {
	f, blockers := v.Frame(view.ResourceRoot), map[NodeInCluster][]string{}
	for row, code := range f.Column(blocksDrain).Codes {
		if code == 0 {
			continue
		}
		row := uint32(row)
		cluster, place := f.Text(facet.Cluster, row), f.Placement(row)
		for item := range f.At(blocksDrain, row).Items() {
			node, budget, _ := strings.Cut(item, "/")
			blocker := id(f.Text(facet.Kind, row), f.Text(facet.Workload, row))
			if budget != "" && v.May(view.ConnectedRoot) && v.MaySee(view.ConnectedRoot, cluster, place) {
				blocker = "poddisruptionbudget/" + budget
			}
			at := NodeInCluster{cluster, node}
			blockers[at] = append(blockers[at], place.Namespace+"/"+blocker)
		}
	}
	return blockers
}

// instanceCVEs is null where an image's are not known and the others have none.
func instanceCVEs(f view.Frame) *column.Column {
	found, unknown := make([][]string, f.Len()), make([]bool, f.Len())
	cves := f.View.Frame(scanTable).Column(cvesFacet)
	for _, image := range imagesOf(f) {
		if image.scan == column.NoRow || cves.Codes[image.scan] == 0 {
			unknown[image.instance] = true
		} else {
			found[image.instance] = slices.AppendSeq(append([]string{}, found[image.instance]...), cves.At(int(image.scan)).Items())
		}
	}
	return column.Build(f.Len(), func(row int) column.Cell {
		if unknown[row] && len(found[row]) == 0 {
			return column.Null
		}
		slices.Sort(found[row])
		return knownList(slices.Compact(found[row]))
	})
}
