package diagnosis

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Change declares the root change.
func Change() *view.Root {
	type change = snapshot.Change
	return view.Stored(view.Root{
		Schema: engine.Schema{
			Name:    view.ChangeRoot,
			Purpose: "What changed, newest first: any field of any object, and who wrote it.",
			Default: []string{"time", "cluster", "environment", "namespace", "team", "name", "kind", "field", "subject", "from", "to", "by", "stale"},
			Order:   []string{"time desc"},
			Search:  []string{"name", "subject", "to", "from"},
			Examples: []string{
				`{"from":"change","where":{"environment":"prod","time":{"gt":"-2h"}}}`,
				`{"from":"change","where":{"field":"image"},"limit":10}`,
			},
		},
		Origin:     changeOrigin,
		QueryHints: changeHints,
		Tables:     []snapshot.Table{snapshot.ObjectTable},
		Scope:      auth.OperationsRead,
	}, snapshot.ChangeTable, slices.Concat([]view.Field[change]{
		view.Text(facet.ID, "Unique within its cluster.", func(c *change) string { return c.Key() }),
		view.Time(facet.Time, "When it happened, or when it was first seen.", func(c *change) time.Time { return c.Time }).Synonyms("timestamp", "at", "when"),
	}, view.PlaceFields[change](), []view.Field[change]{
		view.Text(facet.Name, "The object. A revision is listed under each workload that it deploys.", func(c *change) string { return c.Name }),
		view.Enum(facet.Kind, "Its kind.", func(c *change) string { return c.Kind }),
		view.Text(facet.Group, "Its API group. Null for the core group.", func(c *change) string { return c.Ref().Group }).Optional(),
		view.PerRow[change](engine.String, facet.Workload, "The same as `name` for a workload or a revision, and otherwise null.", workloadNames).Optional().SameAs("name"),
		view.Text("service", "The workload's service key.", func(c *change) string { return c.Service }).Optional(),
		view.Enum(facet.Field, "What changed.", func(c *change) snapshot.Field { return c.Field },
			snapshot.ImageField, snapshot.ConfigField, snapshot.ResourcesField, snapshot.ReplicasField, snapshot.GitOpsRevisionField,
			snapshot.HelmRevisionField, snapshot.StatusField, snapshot.CreatedField, snapshot.DeletedField, snapshot.SpecField).Synonyms("type"),
		view.Text(facet.Subject, "The container, configuration key or application. For `spec`, a path such as `spec.ports[http].targetPort`.", func(c *change) string { return c.Subject }).Optional(),
		view.Text(facet.From, "The value before. A value that may not leave its cluster is not shown.", func(c *change) string { return c.From }).Optional(),
		view.Text(facet.To, "The value after.", func(c *change) string { return c.To }).Optional(),
		view.Text(facet.By, "The field manager, such as `kubectl-edit` or `helm`, where ownership shows it. A client chooses its own.",
			func(c *change) string { return c.By }).Optional().Synonyms("manager", "changed_by"),
		view.Bool(facet.Automatic, "It sums up an hour of an autoscaler's steps, or of a controller's rewrites.", func(c *change) bool { return c.Automatic }).OmitFalse(),
		view.Bool("seeded", "It comes from `managedFields` or from ReplicaSet, Helm or Argo CD history, and was not seen to happen.", func(c *change) bool { return c.Seeded }),
	})...)
}

// workloadNames is not stored, so that it holds for an index that an earlier release wrote.
func workloadNames(f view.Frame) func(uint32) column.Cell {
	names, services, fields := f.Cells(facet.Name), f.Cells(facet.Service), f.Cells(facet.Field)
	return func(row uint32) column.Cell {
		if services(row) == column.Null && !(snapshot.Change{Field: snapshot.Field(fields(row).Text())}).IsRevision() {
			return column.Null
		}
		return names(row)
	}
}

// changeOrigin asks for the right to a kind's own root, except for the fields that change has always had of workloads.
func changeOrigin(record snapshot.Record) placement.Origin {
	c := record.(snapshot.Change)
	isWorkload, isRevision := c.Service != "", c.IsRevision()
	switch {
	case isRevision && isWorkload:
		return placement.Origin{Workload: snapshot.WorkloadKey(c.Namespace, c.Kind, c.Name)}
	case isRevision, isWorkload && c.Field != snapshot.SpecField:
		return placement.Origin{}
	}
	return placement.OriginOf(c.Ref(), isWorkload)
}
