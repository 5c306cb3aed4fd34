package roots

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const nodeRoot = "node"

func init() {
	type node = snapshot.Node
	stored(Root{
		Schema: engine.Schema{
			Name:     nodeRoot,
			Purpose:  "Nodes: readiness, pressure, version, zone, capacity.",
			Default:  []string{"cluster", "name", "status", "reason", "version", "zone", "unschedulable", "stale"},
			Order:    []string{"status"},
			Examples: []string{`{"from":"node","where":{"status":"Degraded"}}`, `{"from":"node","aggregate":{"op":"count","group_by":["cluster","version"]}}`},
		},
		Scope: auth.OperationsRead,
		kinds: []string{"Node"},
	}, snapshot.NodeTable, slices.Concat([]field[node]{
		sameColumn[node]("id", "Its name.", "name"),
		text("name", "Its name.", func(n *node) string { return n.Name }),
	}, placed[node]("namespace", "team"), []field[node]{
		status(func(n *node) snapshot.Status { return n.Status }),
		text("reason", "Why it has that status.", func(n *node) string { return n.Reason }).optional(),
		foreign("message", "The kubelet's words for the reason.", func(n *node) string { return n.Message }),
		moment("status_since", "Since when it has had that status.", func(n *node) time.Time { return n.Since }),
		maybeFlag("ready", "Its Ready condition.", func(n *node) *bool { return n.Ready }),
		flag("unschedulable", "It is cordoned.", func(n *node) bool { return n.Unschedulable }).quiet().tried("cordoned"),
		list("pressure", "The troubling conditions that hold, such as `DiskPressure`.", func(n *node) []string { return n.Pressure }),
		list("taints", "Its taints.", func(n *node) []string { return n.Taints }),
		typed(engine.Version, "version", "The kubelet's version.", func(n *node) column.Cell { return column.Text(n.Version) }),
		text("zone", "Its zone.", func(n *node) string { return n.Zone }),
		text("instance_type", "Its machine type.", func(n *node) string { return n.InstanceType }),
		text("architecture", "Its processor architecture.", func(n *node) string { return n.Architecture }),
		quantity(engine.CPU, "cpu_allocatable", "What pods may request.", func(n *node) int64 { return n.CPUAllocatable }),
		quantity(engine.Memory, "memory_allocatable", "What pods may request.", func(n *node) int64 { return n.MemoryAllocatable }),
		maybeCount("pods", "How many pods it runs.", func(n *node) *int { return n.Pods }),
		moment("created", "When it joined.", func(n *node) time.Time { return n.Created }),
		labels(func(n *node) map[string]string { return n.Labels }),
		muted(func(n *node) string { return n.Muted }),
	})...)
}
