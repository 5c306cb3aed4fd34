package roots

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const entityRoot = "entity"

type entity = ownership.Entity

// entityRow is an entity with one of its instances, so that all terms hold on the same one.
type entityRow struct {
	// entity is a place in the directory. instance is a row of the resource frame, or noPick for an entity with none.
	entity, instance uint32
}

func init() {
	derived(Root{
		Schema: engine.Schema{
			Name:      entityRoot,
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
		rests:      onBoth,
		summarizes: true,
		resolve:    resolveEntity,
		details:    []detail{entitySummary, entityHealth},
		hints:      entityHints,
	}, entityRows, slices.Concat(identityOfEntity(), ownersOfEntity(), relationsOfEntity(), instancesOfEntity())...)
}

// fleetDirectory has every entity that the caller may see, beside the resource frame that its rows point into.
func fleetDirectory(v *View) (*directory, Frame) {
	v.preload(nil, resourceRoot, descriptorTable)
	resources := v.frame(resourceRoot)
	return directoryOf(resources), resources
}

func entityRows(v *View) []entityRow {
	d, resources := fleetDirectory(v)
	rows := make([]entityRow, 0, resources.rows+len(d.Entities))
	for i, e := range d.Entities {
		if len(e.Workloads) == 0 {
			rows = append(rows, entityRow{uint32(i), noPick})
		}
		for _, instance := range d.instances(e) {
			rows = append(rows, entityRow{uint32(i), instance})
		}
	}
	return rows
}

func picks(f Frame, name string, pick func(entityRow) uint32) []uint32 {
	return frameMemo(f, name, func() []uint32 {
		picked := make([]uint32, f.rows)
		for i, row := range items[entityRow](f) {
			picked[i] = pick(row)
		}
		return picked
	})
}

// perEntity turns a fact of an entity into a facet, working it out once and not for each instance.
func perEntity(fact field[entity]) field[entityRow] {
	return field[entityRow]{Facet: fact.Facet, join: func(f Frame) *column.Column {
		d, _ := fleetDirectory(f.view)
		values := column.Build(len(d.Entities), func(i int) column.Cell { return fact.cell(d.Entities[i]) })
		return spread(values, picks(f, "entities", func(row entityRow) uint32 { return row.entity }))
	}}.shared()
}

func eachPerEntity(facts ...field[entity]) []field[entityRow] {
	fields := make([]field[entityRow], len(facts))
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

var inferredKinds = map[string]string{ownership.Component: "Component", ownership.Group: "Group", ownership.User: "User", ownership.System: "System"}

func identityOfEntity() []field[entityRow] {
	links := structure("links", "Its descriptor's links.", func(e *entity) any {
		if links := descriptorOf(e).Links; len(links) > 0 {
			return links[:countWithin(links, linkBytes)]
		}
		return nil
	})
	links.Untrusted = true
	return eachPerEntity(
		text("id", "Its reference, less `component:` and `default/`.", (*entity).ID).asReference(ownership.Component),
		text("name", "Its name.", func(e *entity) string { return cmp.Or(descriptorOf(e).Name, e.Ref.Name) }).tried("service"),
		enum("kind", "Backstage's kind. A service is a `Component`, and a team a `Group`.", func(e *entity) string {
			return cmp.Or(descriptorOf(e).Kind, inferredKinds[e.Ref.Kind], e.Ref.Kind)
		}, "Component", "Resource", "API", "System", "Domain", "Group", "User", "Template").note("a service is a Component, a team a Group"),
		enum("type", "Its descriptor's type, such as `service` or `library`.", func(e *entity) string { return descriptorOf(e).Type }),
		enum("lifecycle", "Its descriptor's lifecycle.", func(e *entity) string { return descriptorOf(e).Lifecycle }),
		flag("inferred", "No descriptor describes it: workloads' labels imply it.", func(e *entity) bool { return e.Descriptor == nil }).quiet(),
		foreign("title", "Its title or display name.", func(e *entity) string { return descriptorOf(e).Title }),
		foreign("description", "Its description.", func(e *entity) string { return descriptorOf(e).Description }),
		list("tags", "Its descriptor's tags.", func(e *entity) []string { return descriptorOf(e).Tags }),
		labels(func(e *entity) map[string]string { return descriptorOf(e).Labels }),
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
	for i, problem := range e.Problems {
		reasons[i] = problem.Reason
	}
	return reasons
}

func foreignList[R any](name, doc string, value func(*R) []string) field[R] {
	f := list(name, doc, value)
	f.Untrusted = true
	return f
}

func ownersOfEntity() []field[entityRow] {
	return append(eachPerEntity(
		text("owner", "The team, or `user:` and the person, that owns it.", func(e *entity) string { return ownerName(e.Owner) }).asOwner().tried("team", "owners"),
		text("tier", "How critical it is. `1` equals `tier-1`.", func(e *entity) string { return e.Tier.Value }).asTier(),
		text("runbook", "A URL, or a path in its repository.", func(e *entity) string { return e.Runbook.Value }),
		text("email", "A team's or a person's address.", func(e *entity) string { return descriptorOf(e).Email }).optional(),
		text("repository", "The repository that describes it. An exported entity has its source location.", repositoryOf).tried("repo"),
		structure("sources", "Its descriptor's file, and the field, label or file that gave each fact.", func(e *entity) any { return originsOf(e, e.Facts) }),
		foreignList("problems", "Duplicates, dangling references, cycles, and labels that disagree.", problemsOf),
	), joined[entityRow](engine.Number, "score", "The share of its decided scorecard checks that pass, from 0 to 100. Null unless most are decided.", entityScores).shared().optional())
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
		ids = append(ids, ref.Short(ownership.Component))
	}
	return ids
}

func relationsOfEntity() []field[entityRow] {
	named := func(name, doc, kind string, ref func(*entity) string) field[entity] {
		return text(name, doc, func(e *entity) string { return ownership.Shorten(ref(e), kind) }).asReference(kind).optional()
	}
	listed := func(name, doc, kind string, refs func(*snapshot.Entity) []string) field[entity] {
		return list(name, doc, func(e *entity) (short []string) {
			for _, ref := range refs(descriptorOf(e)) {
				short = append(short, ownership.Shorten(ref, kind))
			}
			return short
		}).asReference(kind)
	}
	return eachPerEntity(
		named("system", "The system that it belongs to.", ownership.System, func(e *entity) string { return e.System.Value }),
		named("domain", "A system's domain.", ownership.Domain, func(e *entity) string { return descriptorOf(e).Domain }),
		named("parent", "The id of the group, component or domain above it.", ownership.Component, func(e *entity) string { return descriptorOf(e).Parent }),
		list("depends_on", "The ids of what it depends on, the APIs that it consumes included.", dependsOn).asReference(ownership.Component).tried("dependencies"),
		list("dependents", "The ids of what depends on it.", func(e *entity) []string { return idsOf(e.NeededBy) }).asReference(ownership.Component).tried("dependants", "used_by"),
		listed("provides_apis", "The APIs that it provides.", ownership.API, func(d *snapshot.Entity) []string { return d.ProvidesAPIs }),
		listed("consumes_apis", "The APIs that it consumes.", ownership.API, func(d *snapshot.Entity) []string { return d.ConsumesAPIs }),
		listed("member_of", "A person's teams.", ownership.Group, func(d *snapshot.Entity) []string { return d.MemberOf }),
		list("parts", "The ids of a system's or domain's parts, or of a team's members and subteams.", func(e *entity) []string { return idsOf(e.Parts) }).asReference(ownership.Component).tried("members", "children"),
		list("owns", "The ids of what a team or person owns.", func(e *entity) []string { return idsOf(e.Owns) }).asReference(ownership.Component),
	)
}

// fromInstances is a facet of resource on the rows of entity.
func fromInstances(f Frame, facet string) *column.Column {
	return spread(f.view.frame(resourceRoot).Column(facet), picks(f, "instances", func(row entityRow) uint32 { return row.instance }))
}

func instancesOfEntity() []field[entityRow] {
	borrow := func(kind engine.Type, name, from, doc string) field[entityRow] {
		return joined[entityRow](kind, name, doc, func(f Frame) *column.Column { return fromInstances(f, from) }).optional()
	}
	state := borrow(engine.Enum, "status", "status", "The worst of its matching instances. Null where it has none that the caller may see.").tried("health")
	state.Values = status[entityRow](nil).Values
	return []field[entityRow]{
		borrow(engine.String, "cluster", "cluster", "An instance's cluster."),
		borrow(engine.String, "namespace", "namespace", "Its Kubernetes namespace."),
		borrow(engine.String, "environment", "environment", "Its environment.").tried("env"),
		borrow(engine.String, "workload", "workload", "Its workload's name.").sameAs("name"),
		borrow(engine.String, "resource", engine.ID, "Its id in the root `resource`."),
		state,
		borrow(engine.String, "reason", "reason", "Why the instance has its status."),
		borrow(engine.String, "ready", "ready", "Its ready pods of those wanted."),
		borrow(engine.Boolean, "stale", "stale", "Its cluster has stopped reporting.").quiet(),
	}
}

// entityHints keeps half an answer from passing for a whole one.
func entityHints(f Frame) []query.Hint {
	v := f.view
	switch {
	case !v.may(resourceRoot):
		return []query.Hint{{Code: "no_cluster_data", Message: "this caller may not read workloads, so their state and the services that only they imply are left out"}}
	case len(v.Caller.Narrow.Clusters)+len(v.Caller.Narrow.Namespaces) > 0:
		return []query.Hint{{Code: "no_descriptors", Message: "a token narrowed to clusters or namespaces reads no repository, so facts come from labels alone"}}
	}
	return nil
}
