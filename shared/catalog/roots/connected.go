package roots

import (
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const connectedRoot = "connected"

func init() {
	type object = snapshot.Connected
	stored(Root{
		Schema: engine.Schema{
			Name:    connectedRoot,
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
		kinds: []string{
			"Service", "Ingress", "HTTPRoute", "ConfigMap", "Secret", "PersistentVolumeClaim", "HorizontalPodAutoscaler",
			"PodDisruptionBudget", "ServiceAccount", "RoleBinding", "ClusterRoleBinding", "NetworkPolicy", "Pod",
		},
	}, snapshot.ConnectedTable, slices.Concat([]field[object]{
		rowwise[object](engine.String, "id", "Its kind in lower case, a slash, and its name.", kindAndName),
		enum("kind", "Its kind, in full.", func(c *object) string { return c.Kind }),
		text("name", "Its name.", func(c *object) string { return c.Name }),
	}, placed[object](), []field[object]{
		status(func(c *object) snapshot.Status { return c.Status }),
		text("reason", "Why it has that status.", func(c *object) string { return c.Reason }).optional(),
		foreign("message", "The cluster's words for the reason.", func(c *object) string { return c.Message }),
		moment("status_since", "Since when it has had that status.", func(c *object) time.Time { return c.Since }),
		text("type", "A Service's or Secret's type.", func(c *object) string { return c.Type }).optional(),
		text("summary", "A short description, such as an autoscaler's range.", func(c *object) string { return c.Summary }).optional(),
		list("host", "The host names that it serves.", func(c *object) []string { return c.Hosts }),
		list("keys", "The names of its keys, never their values.", func(c *object) []string { return c.Keys }),
		maybeFlag("missing", "A workload needs it and it is absent. Null where its kind was not read.", func(c *object) *bool { return c.Missing }).quiet(),
		list("missing_keys", "The keys that a workload needs and it lacks.", func(c *object) []string { return c.MissingKeys }),
		ofWorkloads[object]("used_by", "The ids of the workloads that use it.", engine.ID),
		muted(func(c *object) string { return c.Muted }),
		text("broken_by", "", func(c *object) string { return c.Cause }).hidden(),
	}, workloads(func(c *object) []snapshot.WorkloadRef { return c.UsedBy }))...)
}

func kindAndName(f Frame) func(uint32) column.Cell {
	kind, name := f.cells("kind"), f.cells("name")
	return func(row uint32) column.Cell {
		return column.Text(strings.ToLower(kind(row).Text()) + "/" + name(row).Text())
	}
}
