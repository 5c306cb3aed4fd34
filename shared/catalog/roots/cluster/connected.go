package cluster

import (
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Connected declares the root connected.
func Connected() *view.Root {
	type object = snapshot.Connected
	return view.Stored(view.Root{
		Schema: engine.Schema{
			Name:    view.ConnectedRoot,
			Purpose: "Services, Ingresses, ConfigMaps, Secrets (key names), PVCs, HPAs, PDBs: who uses them, and which are missing.",
			Default: []string{"cluster", "namespace", "kind", "name", "status", "reason", "missing", "missing_keys", "host", "used_by", "stale"},
			Order:   []string{"status"},
			Search:  []string{"name", "host", "keys"},
			Examples: []string{
				`{"from":"connected","where":{"missing":true}}`,
				`{"from":"connected","where":{"kind":"Ingress","host":{"contains":"shop"}}}`,
			},
		},
		Scope: auth.OperationsRead,
		GapKinds: []string{
			"Service", "Ingress", "HTTPRoute", "ConfigMap", "Secret", "PersistentVolumeClaim", "HorizontalPodAutoscaler",
			"PodDisruptionBudget", "ServiceAccount", "RoleBinding", "ClusterRoleBinding", "NetworkPolicy", "Pod",
		},
	}, snapshot.ConnectedTable, slices.Concat([]view.Field[object]{
		view.PerRow[object](engine.String, facet.ID, "Its kind in lower case, a slash, and its name.", kindAndName),
		view.Enum(facet.Kind, "Its kind, in full.", func(c *object) string { return c.Kind }),
		view.Text(facet.Name, "Its name.", func(c *object) string { return c.Name }),
	}, view.PlaceFields[object](), []view.Field[object]{
		view.Status(func(c *object) snapshot.Status { return c.Status }),
		view.Text(facet.Reason, "Why it has that status.", func(c *object) string { return c.Reason }).Optional(),
		view.UntrustedText(facet.Message, "The cluster's words for the reason.", func(c *object) string { return c.Message }),
		view.Time(facet.StatusSince, "Since when it has had that status.", func(c *object) time.Time { return c.Since }),
		view.Text(facet.Type, "A Service's or Secret's type.", func(c *object) string { return c.Type }).Optional(),
		view.Text(facet.Summary, "A short description, such as an autoscaler's range.", func(c *object) string { return c.Summary }).Optional(),
		view.List("host", "The host names that it serves.", func(c *object) []string { return c.Hosts }),
		view.List("keys", "The names of its keys, never their values.", func(c *object) []string { return c.Keys }),
		view.NullableBool(facet.Missing, "A workload needs it and it is absent. Null where its kind was not read.", func(c *object) *bool { return c.Missing }).OmitFalse(),
		view.List("missing_keys", "The keys that a workload needs and it lacks.", func(c *object) []string { return c.MissingKeys }),
		workload.ListField[object]("used_by", "The ids of the workloads that use it.", facet.ID),
		view.Muted(func(c *object) string { return c.Muted }),
		view.Text(facet.BrokenBy, "", func(c *object) string { return c.Cause }).Hidden(),
	}, workload.Fields(func(c *object) []snapshot.WorkloadRef { return c.UsedBy }))...)
}

func kindAndName(f view.Frame) func(uint32) column.Cell {
	kind, name := f.Cells(facet.Kind), f.Cells(facet.Name)
	return func(row uint32) column.Cell {
		return column.Text(strings.ToLower(kind(row).Text()) + "/" + name(row).Text())
	}
}
