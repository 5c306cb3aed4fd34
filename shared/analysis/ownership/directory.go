// Package ownership says what a service is and who owns it. It merges Backstage descriptors with
// what workloads' labels imply, and knows nothing of storage or policy: callers hand it only what
// the person asking may see.
package ownership

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Descriptor is an entity as one source describes it.
type Descriptor struct {
	snapshot.Entity
	// Source names the repository or export that holds it.
	Source string
}

// Entity is a service, team, system or the like, described or inferred.
type Entity struct {
	Ref backstage.Ref
	// Descriptor is nil for an entity that only workloads' labels imply.
	Descriptor *Descriptor
	Facts
	// Workloads are the joined ones, by their place in what Build was given.
	Workloads []int
	// Needs and NeededBy follow dependsOn, dependencyOf, and an API from its consumer to its provider.
	Needs, NeededBy []*Entity
	// Owns and Parts run against owner, and against system, domain, parent and memberOf.
	Owns, Parts []*Entity
	// Unresolved are the dependencies that name no entity.
	Unresolved []backstage.Ref
	Problems   []Problem
}

// Problem is a finding about an entity, in the source whose descriptor should change.
type Problem struct {
	snapshot.Finding
	Source string
}

// ID is the shortest reference to the entity.
func (e *Entity) ID() string { return e.Ref.Short(backstage.Component) }

// Membership is where a workload belongs.
type Membership struct {
	// Entity is the service that it is an instance of. JoinedBy says how that is known.
	Entity   *Entity
	JoinedBy string
	// Facts are the descriptor's, else the workload's own. They never come from a namesake: two teams
	// may each run a "redis".
	Facts
}

// Directory is every entity that some descriptors and workloads amount to.
type Directory struct {
	// Entities are sorted by reference.
	Entities []*Entity
	// Members has an item for each workload that Build was given.
	Members []Membership
	byRef   map[backstage.Ref]*Entity
}

// Build merges descriptors and workloads. The result does not depend on the order of either.
func Build(descriptors []*Descriptor, workloads []Workload, names LabelKeys) *Directory {
	d := &Directory{byRef: map[backstage.Ref]*Entity{}, Members: make([]Membership, len(workloads))}
	d.describe(descriptors, names)
	d.sortEntities()
	joins := newJoins(d.Entities)
	for i, workload := range workloads {
		d.join(joins, i, workload, workload.facts(names))
	}
	for _, entity := range d.byRef {
		d.settle(entity, workloads)
	}
	d.sortEntities()
	d.relate()
	return d
}

// Get returns the entity with a reference, or nil.
func (d *Directory) Get(ref backstage.Ref) *Entity { return d.byRef[ref] }

// Find returns what a person may mean by a name or by a reference in any spelling. A bare name
// means the component if there is one.
func (d *Directory) Find(text string) []*Entity {
	const unstated = "*"
	exact, err := backstage.ParseRef(text, backstage.Component, backstage.DefaultNamespace)
	if err != nil {
		return nil
	}
	if entity := d.byRef[exact]; entity != nil {
		return []*Entity{entity}
	}
	ref, _ := backstage.ParseRef(text, unstated, unstated)
	// People write team:payments, and group/payments as kubectl has taught them.
	kinds := map[string]string{"team": backstage.Group, "service": backstage.Component}
	var found []*Entity
	for _, entity := range d.Entities {
		is := entity.Ref
		if is.Name == ref.Name && (ref.Kind == unstated || cmp.Or(kinds[ref.Kind], ref.Kind) == is.Kind) &&
			(ref.Namespace == unstated || ref.Namespace == is.Namespace || cmp.Or(kinds[ref.Namespace], ref.Namespace) == is.Kind) {
			found = append(found, entity)
		}
	}
	return found
}

func compareEntities(a, b *Entity) int {
	return cmp.Or(cmp.Compare(a.Ref.Kind, b.Ref.Kind), cmp.Compare(a.Ref.Namespace, b.Ref.Namespace), cmp.Compare(a.Ref.Name, b.Ref.Name))
}

func (d *Directory) sortEntities() {
	d.Entities = slices.SortedFunc(maps.Values(d.byRef), compareEntities)
}

func (d *Directory) describe(descriptors []*Descriptor, names LabelKeys) {
	descriptors = slices.SortedFunc(slices.Values(descriptors), func(a, b *Descriptor) int { return cmp.Compare(a.Source, b.Source) })
	// An export yields to a repository, which is where Backstage got its descriptors.
	for _, exported := range []bool{false, true} {
		for _, descriptor := range descriptors {
			if descriptor.Exported != exported {
				continue
			}
			ref := backstage.SplitRef(descriptor.Ref)
			switch kept := d.byRef[ref]; {
			case kept == nil:
				d.byRef[ref] = &Entity{Ref: ref, Descriptor: descriptor, Facts: describedFacts(&descriptor.Entity, names)}
			case kept.Descriptor.Exported == exported:
				kept.Problems = append(kept.Problems, Problem{Source: descriptor.Source, Finding: snapshot.Finding{
					Code: snapshot.DuplicateName, File: descriptor.File,
					Reason: fmt.Sprintf("%s is described in both %s and %s; the first is used", kept.ID(), kept.Descriptor.Source, descriptor.Source),
				}})
			}
		}
	}
}

// infer returns the entity with a reference, which it adds if need be.
func (d *Directory) infer(ref backstage.Ref) *Entity {
	if d.byRef[ref] == nil {
		d.byRef[ref] = &Entity{Ref: ref}
	}
	return d.byRef[ref]
}

func (e *Entity) report(code snapshot.FindingCode, format string, args ...any) {
	problem := Problem{Finding: snapshot.Finding{Code: code, Reason: fmt.Sprintf(format, args...)}}
	if e.Descriptor != nil {
		problem.Source, problem.File = e.Descriptor.Source, e.Descriptor.File
	}
	e.Problems = append(e.Problems, problem)
}

// namesInProblem is how many names a problem spells out.
const namesInProblem = 4

// settle gives an entity each fact that its descriptor lacks from the most of its instances.
func (d *Directory) settle(e *Entity, workloads []Workload) {
	for i, fact := range e.all() {
		if fact.Value != "" {
			continue
		}
		votes, origins := map[string]int{}, map[string]string{}
		for _, index := range e.Workloads {
			if member := &d.Members[index]; member.Entity == e && member.all()[i].Value != "" {
				claim := member.all()[i]
				votes[claim.Value] += workloads[index].Instances
				origins[claim.Value] = min(cmp.Or(origins[claim.Value], claim.From), claim.From)
			}
		}
		if len(votes) == 0 {
			continue
		}
		values := slices.SortedFunc(maps.Keys(votes), func(a, b string) int { return cmp.Or(cmp.Compare(votes[b], votes[a]), cmp.Compare(a, b)) })
		*fact = snapshot.Fact{Value: values[0], From: origins[values[0]]}
		if len(values) > 1 {
			for n, value := range values {
				if fact == &e.Owner || fact == &e.System {
					value = backstage.SplitRef(value).Name
				}
				values[n] = fmt.Sprintf("%s (%d)", value, votes[values[n]])
			}
			e.report(snapshot.ConflictingLabels, "its instances disagree on the %s: %s", factNames[i], backstage.Some(values, namesInProblem))
		}
	}
}

// Shorten spells a full reference as briefly as a field of that kind allows.
func Shorten(ref, defaultKind string) string { return backstage.SplitRef(ref).Short(defaultKind) }

// Normalize spells a reference that a person typed as Shorten would.
func Normalize(text, defaultKind string) string {
	ref, err := backstage.ParseRef(text, defaultKind, backstage.DefaultNamespace)
	if err != nil {
		return strings.ToLower(text)
	}
	return ref.Short(defaultKind)
}
