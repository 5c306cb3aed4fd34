package cluster

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Node declares the root node.
func Node(details ...view.Detail) *view.Root {
	type node = snapshot.Node
	return view.Stored(view.Root{
		Schema: engine.Schema{
			Name:     view.NodeRoot,
			Purpose:  "Nodes: status, version, zone, requests, usage, drain blockers.",
			Default:  []string{"cluster", "name", "status", "reason", "version", "zone", "unschedulable", "stale"},
			Order:    []string{"status"},
			Examples: []string{`{"from":"node","where":{"status":"Degraded"}}`, `{"from":"node","aggregate":{"op":"count","group_by":["cluster","version"]}}`},
		},
		Details:  details,
		Scope:    auth.OperationsRead,
		GapKinds: []string{"Node"},
	}, snapshot.NodeTable, slices.Concat([]view.Field[node]{
		view.Alias[node](facet.ID, "Its name.", facet.Name),
		view.Text(facet.Name, "Its name.", func(n *node) string { return n.Name }),
	}, view.PlaceFields[node]("namespace", "team"), []view.Field[node]{
		view.Status(func(n *node) snapshot.Status { return n.Status }),
		view.Text(facet.Reason, "Why it has that status.", func(n *node) string { return n.Reason }).Optional(),
		view.UntrustedText(facet.Message, "The kubelet's words for the reason.", func(n *node) string { return n.Message }),
		view.Time(facet.StatusSince, "Since when it has had that status.", func(n *node) time.Time { return n.Since }),
		view.NullableBool(facet.Ready, "Its Ready condition.", func(n *node) *bool { return n.Ready }),
		view.Bool("unschedulable", "It is cordoned.", func(n *node) bool { return n.Unschedulable }).OmitFalse().Synonyms("cordoned"),
		view.List("pressure", "The troubling conditions that hold, such as `DiskPressure`.", func(n *node) []string { return n.Pressure }),
		view.List("taints", "Its taints.", func(n *node) []string { return n.Taints }),
		view.Typed(engine.Version, nodeVersion, "The kubelet's version.", func(n *node) column.Cell { return column.Text(n.Version) }),
		view.Text(facet.Zone, "Its zone.", func(n *node) string { return n.Zone }),
		view.Text("instance_type", "Its machine type.", func(n *node) string { return n.InstanceType }),
		view.Text("architecture", "Its processor architecture.", func(n *node) string { return n.Architecture }),
		view.Quantity(engine.CPU, "cpu_allocatable", "What pods may request.", func(n *node) int64 { return n.CPUAllocatable }),
		view.Quantity(engine.Memory, "memory_allocatable", "What pods may request.", func(n *node) int64 { return n.MemoryAllocatable }),
		view.NullableInt("pods", "How many pods it runs.", func(n *node) *int { return n.Pods }),
		view.Time("created", "When it joined.", func(n *node) time.Time { return n.Created }),
		view.Labels(func(n *node) map[string]string { return n.Labels }),
		view.Muted(func(n *node) string { return n.Muted }),
	}, capacityFields())...)
}
