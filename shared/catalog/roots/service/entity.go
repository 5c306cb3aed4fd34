// Package service declares the roots of the service catalog: who owns what, and how well it is kept.
package service

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

type entity = ownership.Entity

// entityRow is an entity with one of its instances, so that all terms hold on the same one.
type entityRow struct {
	// entity is a place in the directory. instance is a row of the resource frame, or noPick for an entity with none.
	entity, instance uint32
}

// Entity declares the root entity.
func Entity() *view.Root {
	return view.Derived(view.Root{
		Schema: engine.Schema{
			Name:      view.EntityRoot,
			Purpose:   "Services, teams and systems: owner, tier, runbook, dependencies, workloads. fetch health says whom to call.",
			Merged:    true,
			CountsIDs: true,
			Default:   []string{"id", "name", "kind", "owner", "tier", "lifecycle", "cluster", "namespace", "workload", "status", "reason", "stale"},
			Order:     []string{"status"},
			Key:       []string{"id", "cluster", "namespace", "workload", "resource"},
			Search:    []string{"name", "title", "tags", "description"},
			Expands:   []engine.Option{{Name: engine.AllInstances, Doc: "Every matching instance that fits, not just ten."}},
			Examples: []string{
				`{"from":"entity","where":{"tier":"tier-1","status":"Degraded"}}`,
				`{"from":"entity","where":{"kind":"Component"},"select":["runbook","depends_on"],"limit":5}`,
			},
		},
		Scope:      auth.CatalogRead,
		Sources:    view.FromBoth,
		Summarizes: true,
		Resolve:    resolveEntity,
		Details:    []view.Detail{entitySummary, entityHealth},
		Hints:      entityHints,
	}, entityRows, slices.Concat(identityOfEntity(), ownersOfEntity(), relationsOfEntity(), instancesOfEntity())...)
}

// fleetDirectory has every entity that the caller may see, beside the resource frame that its rows point into.
func fleetDirectory(v *view.View) (*workload.Directory, view.Frame) {
	v.Preload(nil, view.ResourceRoot, view.DescriptorTable)
	resources := v.Frame(view.ResourceRoot)
	return workload.DirectoryOf(resources), resources
}

func entityRows(v *view.View) []entityRow {
	d, resources := fleetDirectory(v)
	rows := make([]entityRow, 0, resources.Len()+len(d.Entities))
	for i, e := range d.Entities {
		if len(e.Workloads) == 0 {
			rows = append(rows, entityRow{uint32(i), column.NoRow})
		}
		for _, instance := range d.Instances(e) {
			rows = append(rows, entityRow{uint32(i), instance})
		}
	}
	return rows
}

func picks(f view.Frame, name string, pick func(entityRow) uint32) []uint32 {
	return view.FrameMemo(f, name, func() []uint32 {
		picked := make([]uint32, f.Len())
		for i, row := range view.Items[entityRow](f) {
			picked[i] = pick(row)
		}
		return picked
	})
}

// perEntity turns a fact of an entity into a facet, working it out once and not for each instance.
func perEntity(fact view.Field[entity]) view.Field[entityRow] {
	return view.Field[entityRow]{Facet: fact.Facet, Build: func(f view.Frame) *column.Column {
		d, _ := fleetDirectory(f.View)
		values := column.Build(len(d.Entities), func(i int) column.Cell { return fact.Value(d.Entities[i]) })
		return values.Take(picks(f, "entities", func(row entityRow) uint32 { return row.entity }))
	}}.Shared()
}

func eachPerEntity(facts ...view.Field[entity]) []view.Field[entityRow] {
	fields := make([]view.Field[entityRow], len(facts))
	for i, fact := range facts {
		fields[i] = perEntity(fact)
	}
	return fields
}

var undescribed snapshot.Entity

// descriptorOf is an empty one for an inferred entity.
func descriptorOf(e *entity) *snapshot.Entity {
	if e.Descriptor == nil {
		return &undescribed
	}
	return &e.Descriptor.Entity
}

var inferredKinds = map[string]string{backstage.Component: "Component", backstage.Group: "Group", backstage.User: "User", backstage.System: "System"}

func identityOfEntity() []view.Field[entityRow] {
	links := view.JSON(facet.Links, "Its descriptor's links.", func(e *entity) any {
		if links := descriptorOf(e).Links; len(links) > 0 {
			return links[:present.CountWithin(links, linkBytes)]
		}
		return nil
	}).Untrusted()
	return eachPerEntity(
		view.Text(facet.ID, "Its reference, less `component:` and `default/`.", (*entity).ID).AsReference(backstage.Component),
		view.Text(facet.Name, "Its name.", func(e *entity) string { return cmp.Or(descriptorOf(e).Name, e.Ref.Name) }).Synonyms("service"),
		view.Enum(facet.Kind, "Backstage's kind. A service is a `Component`, and a team a `Group`.", func(e *entity) string {
			return cmp.Or(descriptorOf(e).Kind, inferredKinds[e.Ref.Kind], e.Ref.Kind)
		}, "Component", "Resource", "API", "System", "Domain", "Group", "User", "Template").Note("a service is a Component, a team a Group"),
		view.Enum(facet.Type, "Its descriptor's type, such as `service` or `library`.", func(e *entity) string { return descriptorOf(e).Type }),
		view.Enum(facet.Lifecycle, "Its descriptor's lifecycle.", func(e *entity) string { return descriptorOf(e).Lifecycle }),
		view.Bool(facet.Inferred, "No descriptor describes it: workloads' labels imply it.", func(e *entity) bool { return e.Descriptor == nil }).OmitFalse(),
		view.UntrustedText("title", "Its title or display name.", func(e *entity) string { return descriptorOf(e).Title }),
		view.UntrustedText(facet.Description, "Its description.", func(e *entity) string { return descriptorOf(e).Description }),
		view.List("tags", "Its descriptor's tags.", func(e *entity) []string { return descriptorOf(e).Tags }),
		view.Labels(func(e *entity) map[string]string { return descriptorOf(e).Labels }),
		links,
	)
}

// linkBytes leaves most of a reply to the rest, however many links there are.
const linkBytes = 3000

// origins says where each fact came from.
type origins struct {
	Descriptor string `json:"descriptor,omitempty"`
	Owner      string `json:"owner,omitempty"`
	Tier       string `json:"tier,omitempty"`
	Runbook    string `json:"runbook,omitempty"`
	System     string `json:"system,omitempty"`
}

func originsOf(e *entity, facts ownership.Facts) origins {
	from := origins{Owner: facts.Owner.From, Tier: facts.Tier.From, Runbook: facts.Runbook.From, System: facts.System.From}
	if e.Descriptor != nil {
		from.Descriptor = e.Descriptor.Source + "/" + e.Descriptor.File
	}
	return from
}

// repositoryOf is the repository that describes an entity or, for an exported one, the address of its code.
func repositoryOf(e *entity) string {
	if e.Descriptor == nil || e.Descriptor.Exported {
		return descriptorOf(e).SourceURL
	}
	return e.Descriptor.Source
}

func problemsOf(e *entity) []string {
	reasons := make([]string, len(e.Problems))
	for i, found := range e.Problems {
		reasons[i] = found.Reason
	}
	return reasons
}

func ownersOfEntity() []view.Field[entityRow] {
	return append(eachPerEntity(
		view.Text(facet.Owner, "The team, or `user:` and the person, that owns it.", func(e *entity) string { return workload.OwnerName(e.Owner) }).AsOwner().Synonyms("team", "owners"),
		view.Text(facet.Tier, "How critical it is. `1` equals `tier-1`.", func(e *entity) string { return e.Tier.Value }).AsTier(),
		view.Text("runbook", "A URL, or a path in its repository.", func(e *entity) string { return e.Runbook.Value }),
		view.Text("email", "A team's or a person's address.", func(e *entity) string { return descriptorOf(e).Email }).Optional(),
		view.Text(facet.Repository, "The repository that describes it. An exported entity has its source location.", repositoryOf).Synonyms("repo"),
		view.JSON("sources", "Its descriptor's file, and the field, label or file that gave each fact.", func(e *entity) any { return originsOf(e, e.Facts) }),
		view.List(facet.Problems, "Duplicates, dangling references, cycles, and labels that disagree.", problemsOf).Untrusted(),
	), view.Joined[entityRow](engine.Number, "score", "The share of its decided scorecard checks that pass, from 0 to 100. Null unless most are decided.", entityScores).Shared().Optional())
}

func idsOf(entities []*entity) []string {
	ids := make([]string, len(entities))
	for i, e := range entities {
		ids[i] = e.ID()
	}
	return ids
}

func dependsOn(e *entity) []string {
	ids := idsOf(e.Needs)
	for _, ref := range e.Unresolved {
		ids = append(ids, ref.Short(backstage.Component))
	}
	return ids
}

func relationsOfEntity() []view.Field[entityRow] {
	named := func(name, doc, kind string, ref func(*entity) string) view.Field[entity] {
		return view.Text(name, doc, func(e *entity) string { return ownership.Shorten(ref(e), kind) }).AsReference(kind).Optional()
	}
	listed := func(name, doc, kind string, refs func(*snapshot.Entity) []string) view.Field[entity] {
		return view.List(name, doc, func(e *entity) (short []string) {
			for _, ref := range refs(descriptorOf(e)) {
				short = append(short, ownership.Shorten(ref, kind))
			}
			return short
		}).AsReference(kind)
	}
	return eachPerEntity(
		named("system", "The system that it belongs to.", backstage.System, func(e *entity) string { return e.System.Value }),
		named("domain", "A system's domain.", backstage.Domain, func(e *entity) string { return descriptorOf(e).Domain }),
		named("parent", "The id of the group, component or domain above it.", backstage.Component, func(e *entity) string { return descriptorOf(e).Parent }),
		view.List("depends_on", "The ids of what it depends on, the APIs that it consumes included.", dependsOn).AsReference(backstage.Component).Synonyms("dependencies"),
		view.List("dependents", "The ids of what depends on it.", func(e *entity) []string { return idsOf(e.NeededBy) }).AsReference(backstage.Component).Synonyms("dependants", "used_by"),
		listed("provides_apis", "The APIs that it provides.", backstage.API, func(d *snapshot.Entity) []string { return d.ProvidesAPIs }),
		listed("consumes_apis", "The APIs that it consumes.", backstage.API, func(d *snapshot.Entity) []string { return d.ConsumesAPIs }),
		listed("member_of", "A person's teams.", backstage.Group, func(d *snapshot.Entity) []string { return d.MemberOf }),
		view.List("parts", "The ids of a system's or domain's parts, or of a team's members and subteams.", func(e *entity) []string { return idsOf(e.Parts) }).AsReference(backstage.Component).Synonyms("members", "children"),
		view.List("owns", "The ids of what a team or person owns.", func(e *entity) []string { return idsOf(e.Owns) }).AsReference(backstage.Component),
	)
}

// fromInstances is a facet of resource on the rows of entity.
func fromInstances(f view.Frame, field facet.Handle) *column.Column {
	return f.View.Frame(view.ResourceRoot).Column(field).Take(picks(f, "instances", func(row entityRow) uint32 { return row.instance }))
}

func instancesOfEntity() []view.Field[entityRow] {
	borrow := func(kind engine.Type, name string, from facet.Handle, doc string) view.Field[entityRow] {
		return view.Joined[entityRow](kind, name, doc, func(f view.Frame) *column.Column { return fromInstances(f, from) }).Optional()
	}
	state := borrow(engine.Enum, "status", facet.Status, "The worst of its matching instances. Null where it has none that the caller may see.").Synonyms("health")
	state.Values = view.Status[entityRow](nil).Values
	return []view.Field[entityRow]{
		borrow(engine.String, "cluster", facet.Cluster, "An instance's cluster."),
		borrow(engine.String, "namespace", facet.Namespace, "Its Kubernetes namespace."),
		borrow(engine.String, "environment", facet.Environment, "Its environment.").Synonyms("env"),
		borrow(engine.String, "workload", facet.Workload, "Its workload's name.").SameAs("name"),
		borrow(engine.String, "resource", facet.ID, "Its id in the root `resource`."),
		state,
		borrow(engine.String, "reason", facet.Reason, "Why the instance has its status."),
		borrow(engine.String, "ready", facet.Ready, "Its ready pods of those wanted."),
		borrow(engine.Boolean, "stale", facet.Stale, "Its cluster has stopped reporting.").OmitFalse(),
	}
}

// entityHints keeps half an answer from passing for a whole one.
func entityHints(f view.Frame) []query.Hint {
	v := f.View
	switch {
	case !v.May(view.ResourceRoot):
		return []query.Hint{{Code: "no_cluster_data", Message: "this caller may not read workloads, so their state and the services that only they imply are left out"}}
	case len(v.Caller.Narrow.Clusters)+len(v.Caller.Narrow.Namespaces) > 0:
		return []query.Hint{{Code: "no_descriptors", Message: "a token narrowed to clusters or namespaces reads no repository, so facts come from labels alone"}}
	}
	return nil
}
