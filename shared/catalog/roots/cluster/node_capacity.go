package cluster

import (
	"math"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var (
	nodeVersion  = facet.Named("version")
	drainChecked = facet.Named("drain_checked")
)

func capacityFields() []view.Field[snapshot.Node] {
	type node = snapshot.Node
	cpu := func(a snapshot.Amounts) column.Cell { return column.Number(a.CPU) }
	memory := func(a snapshot.Amounts) column.Cell { return column.Number(a.Memory) }
	percent := func(name string, of func(snapshot.Amounts) column.Cell, allocatable func(*node) int64) view.Field[node] {
		return view.Typed(engine.Number, name, "That as a share of what is allocatable, rounded down as kubectl does.", func(n *node) column.Cell {
			if n.Requested == nil || allocatable(n) == 0 {
				return column.Null
			}
			return column.Number(math.Floor(of(*n.Requested).Number() * 100 / float64(allocatable(n))))
		})
	}
	const requested, used = "What its unfinished pods request, as the scheduler counts it.", "What it uses, from `metrics.k8s.io`. It is read every 15 minutes."
	return []view.Field[node]{
		view.Typed(engine.CPU, "cpu_requested", requested, func(n *node) column.Cell { return column.Maybe(n.Requested, cpu) }),
		percent("cpu_requested_percent", cpu, func(n *node) int64 { return n.CPUAllocatable }),
		view.Typed(engine.Memory, "memory_requested", requested, func(n *node) column.Cell { return column.Maybe(n.Requested, memory) }),
		percent("memory_requested_percent", memory, func(n *node) int64 { return n.MemoryAllocatable }),
		view.Typed(engine.CPU, facet.CPUUsage, used, func(n *node) column.Cell { return column.Maybe(n.Usage, cpu) }),
		view.Typed(engine.Memory, facet.MemoryUsage, used, func(n *node) column.Cell { return column.Maybe(n.Usage, memory) }),
		view.Joined[node](engine.List, "drain_blockers",
			"The budgets that would refuse an eviction now, and the pods that nothing would replace, as `namespace/kind/name`.", drainBlockers),
		view.Bool(drainChecked, "", func(n *node) bool { return n.DrainChecked }).Hidden(),
		view.Joined[node](engine.Number, "version_skew", "How many minor versions the kubelet is behind the API server.", versionSkew).Synonyms("skew"),
	}
}

// drainBlockers is empty only for a caller who would see a blocker if there were one.
func drainBlockers(f view.Frame) *column.Column {
	blockers, seesAll := workload.DrainBlockers(f.View), f.View.May(view.ResourceRoot) && f.View.SeesAll(view.ResourceRoot)
	return column.Build(f.Len(), func(i int) column.Cell {
		row := uint32(i)
		found := slices.Compact(slices.Sorted(slices.Values(blockers[workload.NodeInCluster{Cluster: f.Text(facet.Cluster, row), Node: f.Text(facet.Name, row)}])))
		if len(found) == 0 && (!seesAll || f.At(drainChecked, row) != column.True) {
			return column.Null
		}
		return column.List(found...)
	})
}

func versionSkew(f view.Frame) *column.Column {
	return column.Build(f.Len(), func(row int) column.Cell {
		server, serverErr := semver.NewVersion(f.Reporter(uint32(row)).About.Version)
		kubelet, kubeletErr := semver.NewVersion(f.Text(nodeVersion, uint32(row)))
		if serverErr != nil || kubeletErr != nil {
			return column.Null
		}
		return column.Number(int(server.Minor()) - int(kubelet.Minor()))
	})
}
