package cluster

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Object declares the root object. Further details are given, since they are made from other roots too.
func Object(details ...view.Detail) *view.Root {
	return objects(view.Root{
		Schema: engine.Schema{
			Name:    view.ObjectRoot,
			Purpose: "Objects of every kind: status, expiry, last write. from also takes a kind.",
			Default: []string{"cluster", "namespace", "kind", "group", "name", "status", "reason", "at_risk", "stale"},
			Order:   []string{"status"},
			Key:     []string{"cluster", "namespace", "kind", "name", "group"},
			Search:  []string{"name", "kind", "host", "reason"},
			Examples: []string{
				`{"from":"object","where":{"status":"Degraded"}}`,
				`{"from":"object","where":{"changed_at":{"gt":"-2h"}},"select":["changed_by"],"order_by":"changed_at desc"}`,
			},
		},
		Scope:   auth.OperationsRead,
		Alias:   readKind,
		Resolve: resolveObject,
		Details: append([]view.Detail{{Name: "spec", Doc: "The fields that may leave its cluster, such as a Service's selector and ports.", Answer: showSpec}}, details...),
		Hints:   objectHints,
	})
}

// LinkedObjects is the table of objects that a walk over edges reads.
func LinkedObjects() *view.Root {
	return objects(view.Root{Schema: engine.Schema{Name: view.ObjectTable}, GuardedBy: view.ByOrigin})
}

func objects(root view.Root) *view.Root {
	type object = snapshot.Object
	root.NeedsAny, root.FetchID = view.OriginRoots, uniqueID
	root.Bulky = []string{"created", engine.Labels, "changed_by"}
	root.Origin = func(record snapshot.Record) placement.Origin {
		o := record.(object)
		return placement.OriginOf(o.Ref(), o.Service != "")
	}
	// reported is the verdict that says most: that of an object at risk is otherwise Healthy, with no words.
	reported := func(o *object) snapshot.Verdict {
		if o.AtRisk != nil && o.Status != snapshot.Degraded {
			return *o.AtRisk
		}
		return o.Verdict
	}
	return view.Stored(root, snapshot.ObjectTable, slices.Concat([]view.Field[object]{
		view.PerRow[object](engine.String, facet.ID, "Its kind in lower case, a slash, and its name. `fetch` also takes `kind.group/name`.", kindAndName),
		view.Text(facet.Group, "Its API group. Null for the core group.", func(o *object) string { return o.Group }).Optional().Synonyms("api_group", "apiversion"),
		view.Enum(facet.Kind, "Its kind, in full.", func(o *object) string { return o.Kind }).Synonyms("type"),
		view.Text(facet.Name, "Its name.", func(o *object) string { return o.Name }),
		view.Text(facet.Key, "", func(o *object) string { return o.Key() }).Hidden(),
		view.Text(facet.Service, "", func(o *object) string { return o.Service }).Hidden(),
	}, view.PlaceFields[object](), []view.Field[object]{
		view.PerRow[object](engine.String, facet.Owner, "The owner of the workload that it is or that uses it, else its team.", objectOwners).AsOwner(),
		view.Status(func(o *object) snapshot.Status { return o.Status }).Note("null where nothing judged it"),
		view.Text(facet.Reason, "Why it has that status.", func(o *object) string { return o.Reason }).Optional(),
		view.Text(facet.AtRisk, "Why it will soon fail or harms others, although it works now.", func(o *object) string {
			return cmp.Or(o.AtRisk, &snapshot.Verdict{}).Reason
		}).Optional(),
		workload.MessageField("The cluster's words for the reason, or for the risk.", func(o *object) string { return reported(o).Message },
			func(f view.Frame, row uint32, _ string) bool { return workload.MayNameHidden(f.View, RefAt(f, row)) }),
		view.Time(facet.StatusSince, "Since when it has had that status, or been at risk.", func(o *object) time.Time { return reported(o).Since }).Optional(),
		view.Enum(facet.JudgedBy, "What gave it its status: Rollcall's own code, a health rule, or its conditions.",
			func(o *object) snapshot.Judge { return o.JudgedBy }, snapshot.BuiltinJudge, snapshot.RuleJudge, snapshot.ConditionsJudge).Optional(),
		view.Time("created", "When it was created.", func(o *object) time.Time { return o.Created }).Synonyms("age", "created_at"),
		view.Time(facet.ChangedAt, "The last write to anything but its status.", func(o *object) time.Time { return o.ChangedAt }).Synonyms("updated_at", "modified"),
		view.Text(facet.ChangedBy, "The field manager of that write.", func(o *object) string { return o.ChangedBy }).Synonyms("by", "manager"),
		view.Time(facet.ExpiresAt, "When a certificate or another dated thing runs out.", func(o *object) time.Time { return o.ExpiresAt }).Optional().Synonyms("not_after", "expires", "expiry"),
		view.Typed(engine.Number, "quota_used", "The highest percentage that is used of any of a quota's amounts.",
			func(o *object) column.Cell { return column.Maybe(o.QuotaUsed, column.Number) }).Optional(),
		view.Typed(engine.Version, "removed_in", "The Kubernetes version that drops the API under which it was last written, or is in a Helm release.",
			func(o *object) column.Cell { return column.Text(o.RemovedIn) }).Optional().Synonyms("deprecated"),
		view.List(facet.Host, "The host names that it serves.", func(o *object) []string { return o.Hosts }).Synonyms("hosts"),
		view.Labels(func(o *object) map[string]string { return o.Labels }),
		view.Muted(func(o *object) string { return o.Muted }),
	})...)
}

// RefAt names the object in a row of object or of its table.
func RefAt(f view.Frame, row uint32) snapshot.Ref {
	return snapshot.ParseRef(f.Cells(facet.Key)(row).Text())
}

func objectHints(f view.Frame) []query.Hint {
	if slices.ContainsFunc(view.OriginRoots, func(root string) bool { return !f.View.May(root) }) {
		return []query.Hint{{Code: "kinds_left_out", Message: "each kind also needs the right to the root that it belongs to, and this caller lacks some"}}
	}
	return nil
}

// objectOwners takes the owner that an object's visible workloads agree on.
func objectOwners(f view.Frame) func(uint32) column.Cell {
	v, clusters := f.View, f.Column(facet.Cluster)
	var resources, connected view.Frame
	if f.IsPartial() {
		in, every := f.ClustersOf(f.All()), func(column.Cell) bool { return true }
		resources, connected = v.Scan(view.ResourceRoot, in, facet.Kind, every), v.Lookup(view.ConnectedRoot, in, facet.Name, f.Distinct(facet.Name)...)
	} else {
		v.Preload(nil, view.ResourceRoot, view.ConnectedRoot, view.DescriptorTable)
		resources, connected = v.Frame(view.ResourceRoot), v.Frame(view.ConnectedRoot)
	}
	owners, instances, uses := resources.Column(facet.Owner), workload.RowsByKey(resources, facet.Workload), workload.RowsByKey(connected, facet.Name)
	teams, services, keys, users := f.Column(facet.Team), f.Cells(facet.Service), f.Cells(facet.Key), connected.Column(facet.WorkloadKeys)
	return func(row uint32) column.Cell {
		ref, cluster := snapshot.ParseRef(keys(row).Text()), clusters.At(int(row)).Text()
		own := workload.InCluster{Cluster: cluster, Name: snapshot.WorkloadKey(ref.Namespace, ref.Kind, ref.Name)}
		var workloads []string
		if services(row) != column.Null {
			workloads = []string{own.Name}
		} else if used, isUsed := uses[own]; isUsed {
			workloads = slices.Collect(users.At(int(used)).Items())
		}
		var found []column.Cell
		for _, key := range workloads {
			if instance, visible := instances[workload.InCluster{Cluster: cluster, Name: key}]; visible {
				found = append(found, owners.At(int(instance)))
			}
		}
		if found = slices.Compact(found); len(found) == 1 && found[0] != column.Null {
			return found[0]
		}
		return column.Text(ownership.Normalize(teams.At(int(row)).Text(), backstage.Group))
	}
}

// showSpec puts the members of the object's spec beside any others of its top level, such as a class's provisioner.
func showSpec(t view.Target) (any, error) {
	var fields map[string]any
	if spec := view.Records[snapshot.Object](t.Frame, t.Rows)[0].Spec; spec != nil {
		decoder := json.NewDecoder(bytes.NewReader(spec))
		decoder.UseNumber()
		t.View.Fail(decoder.Decode(&fields))
	}
	inner, _ := fields["spec"].(map[string]any)
	metadata, _ := fields["metadata"].(map[string]any)
	delete(fields, "spec")
	delete(fields, "metadata")
	maps.Copy(fields, inner)
	coverage := t.Coverage()
	return present.Fit(query.MaxLimit, func(most int) any {
		reply := t.Project(facet.ID, facet.Kind, facet.Group, facet.Name, facet.Cluster, facet.Namespace, facet.Status, facet.Reason, facet.Stale).Object(t.Rows[0], most)
		omitted := 0
		reply.Set("untrusted_content", true)
		if labels := metadata["labels"]; labels != nil {
			reply.Set("labels", prune(labels, most, &omitted))
		}
		var spec any
		if len(fields) > 0 {
			spec = prune(fields, most, &omitted)
		}
		if reply.Set("spec", spec); omitted > 0 {
			reply.Set("spec_omitted", omitted)
		}
		reply.Set("note", "only the fields that may leave the cluster are shown")
		reply.Set("coverage", coverage)
		return reply
	})
}

// prune keeps at most so many items of each list and members of each object in a JSON value.
func prune(value any, most int, omitted *int) any {
	switch value := value.(type) {
	case []any:
		kept := []any{}
		for _, item := range present.First(value, most, omitted) {
			kept = append(kept, prune(item, most, omitted))
		}
		return kept
	case map[string]any:
		kept := map[string]any{}
		for _, name := range present.First(slices.Sorted(maps.Keys(value)), most, omitted) {
			kept[name] = prune(value[name], most, omitted)
		}
		return kept
	}
	return value
}
