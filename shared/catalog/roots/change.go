package roots

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
)

const changeRoot = "change"

func init() {
	type change = snapshot.Change
	stored(Root{
		Schema: engine.Schema{
			Name:    changeRoot,
			Purpose: "What changed, newest first: images, replicas, resources, config keys, revisions, status.",
			Default: []string{"time", "cluster", "environment", "namespace", "team", "name", "kind", "field", "subject", "from", "to", "stale"},
			Order:   []string{"time desc"},
			Search:  []string{"name", "subject", "to", "from"},
			Examples: []string{
				`{"from":"change","where":{"environment":"prod","time":{"gt":"-2h"}}}`,
				`{"from":"change","where":{"field":"image"},"limit":10}`,
			},
		},
		Scope: auth.OperationsRead,
	}, snapshot.ChangeTable, slices.Concat([]field[change]{
		text("id", "Unique within its cluster.", func(c *change) string { return c.Key() }),
		moment("time", "When it happened, or when it was first seen.", func(c *change) time.Time { return c.Time }).tried("timestamp", "at", "when"),
	}, placed[change](), []field[change]{
		text("name", "The workload, or a GitOps object or Helm release that has none.", func(c *change) string { return c.Name }),
		enum("kind", "Its kind.", func(c *change) string { return c.Kind }),
		sameColumn[change]("workload", "The same as `name`.", "name"),
		text("service", "The workload's service key.", func(c *change) string { return c.Service }).optional(),
		enum("field", "What changed.", func(c *change) snapshot.Field { return c.Field },
			snapshot.ImageField, snapshot.ConfigField, snapshot.ResourcesField, snapshot.ReplicasField, snapshot.GitOpsRevisionField,
			snapshot.HelmRevisionField, snapshot.StatusField, snapshot.CreatedField, snapshot.DeletedField).tried("type"),
		text("subject", "The container, configuration key or application.", func(c *change) string { return c.Subject }).optional(),
		text("from", "The value before. A value that may not leave its cluster is not shown.", func(c *change) string { return c.From }).optional(),
		text("to", "The value after.", func(c *change) string { return c.To }).optional(),
		flag("seeded", "It comes from ReplicaSet, Helm or Argo CD history, and was not seen to happen.", func(c *change) bool { return c.Seeded }),
	})...)
}
