package ownership

import (
	"slices"

	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// relate links the entities both ways, and reports references that lead nowhere or in a circle.
func (d *Directory) relate() {
	declared := map[string][]string{}
	for _, e := range d.Entities {
		// Its instances may name other owners and systems than most of them do.
		owners, systems := []string{e.Owner.Value}, []string{e.System.Value}
		for _, index := range e.Workloads {
			if member := d.Members[index]; member.Entity == e {
				owners, systems = append(owners, member.Owner.Value), append(systems, member.System.Value)
			}
		}
		for _, owner := range d.resolveAll(owners...) {
			owner.Owns = append(owner.Owns, e)
		}
		for _, system := range d.resolveAll(systems...) {
			system.Parts = append(system.Parts, e)
		}
		if e.Descriptor != nil {
			d.relateDescribed(e, declared)
		}
	}
	for _, e := range d.Entities {
		for _, list := range []*[]*Entity{&e.Needs, &e.NeededBy, &e.Owns, &e.Parts} {
			slices.SortFunc(*list, compareEntities)
			*list = slices.Compact(*list)
		}
	}
	for _, cycle := range backstage.Cycles(declared) {
		ids := make([]string, len(cycle))
		for i, ref := range cycle {
			ids[i] = Shorten(ref, backstage.Component)
		}
		members := backstage.Some(ids, namesInProblem)
		for _, ref := range cycle {
			d.byRef[backstage.SplitRef(ref)].report(snapshot.DependencyCycle, "a dependency cycle runs through %s", members)
		}
	}
}

// relateDescribed adds to declared the dependencies that can form a cycle. APIs cannot: calling
// one another is what services do.
func (d *Directory) relateDescribed(e *Entity, declared map[string][]string) {
	need := func(from, to *Entity) {
		from.Needs, to.NeededBy = append(from.Needs, to), append(to.NeededBy, from)
	}
	declare := func(from, to *Entity) {
		need(from, to)
		declared[from.Ref.String()] = append(declared[from.Ref.String()], to.Ref.String())
	}
	for _, reference := range backstage.References(&e.Descriptor.Entity) {
		target := d.resolve(reference.Value)
		if target == nil {
			ref := backstage.SplitRef(reference.Value)
			e.report(snapshot.DanglingReference, "%s of %s names %s, which is not in the catalog", reference.From, e.ID(), ref.Short(""))
			if reference.From == "dependsOn" || reference.From == "consumesApis" {
				e.Unresolved = append(e.Unresolved, ref)
			}
			continue
		}
		switch reference.From {
		case "dependsOn":
			declare(e, target)
		case "dependencyOf":
			declare(target, e)
		case "consumesApis":
			need(e, target)
		case "providesApis":
			need(target, e)
		case "domain", "parent", "memberOf":
			target.Parts = append(target.Parts, e)
		case "children", "members":
			e.Parts = append(e.Parts, target)
		}
	}
}

// resolve also lets "resource:orders-db" mean the workload of that name, when nothing describes it.
func (d *Directory) resolve(text string) *Entity {
	ref := backstage.SplitRef(text)
	if e := d.byRef[ref]; e != nil || ref.Kind != backstage.Resource && ref.Kind != backstage.Component {
		return e
	}
	if e := d.byRef[backstage.Ref{Kind: backstage.Component, Namespace: backstage.DefaultNamespace, Name: ref.Name}]; e != nil && e.Descriptor == nil {
		return e
	}
	return nil
}

func (d *Directory) resolveAll(refs ...string) []*Entity {
	slices.Sort(refs)
	var found []*Entity
	for _, ref := range slices.Compact(refs) {
		if e := d.resolve(ref); e != nil {
			found = append(found, e)
		}
	}
	return found
}

// Reached is an entity at the end of a chain of dependencies.
type Reached struct {
	*Entity
	// Via is the chain's first link, or nil when the chain has only one.
	Via *Entity
}

// Dependencies lists all that the entity needs, the nearest first.
func (e *Entity) Dependencies() []Reached {
	return e.reach(func(e *Entity) []*Entity { return e.Needs })
}

// Dependents lists all that needs the entity, the nearest first.
func (e *Entity) Dependents() []Reached {
	return e.reach(func(e *Entity) []*Entity { return e.NeededBy })
}

// Contents lists what a team owns and what a system or domain is made of, down to the last level.
func (e *Entity) Contents() []Reached {
	return e.reach(func(e *Entity) []*Entity {
		if e.Ref.Kind == backstage.Group {
			// What a member owns in person is not the team's.
			return append(slices.DeleteFunc(slices.Clone(e.Parts), func(part *Entity) bool { return part.Ref.Kind == backstage.User }), e.Owns...)
		}
		return slices.Concat(e.Parts, e.Owns)
	})
}

func (e *Entity) reach(next func(*Entity) []*Entity) []Reached {
	queue, seen := []Reached{{Entity: e}}, map[*Entity]bool{e: true}
	for i := 0; i < len(queue); i++ {
		via := queue[i].Via
		if via == nil && i > 0 {
			via = queue[i].Entity
		}
		for _, found := range next(queue[i].Entity) {
			if !seen[found] {
				seen[found] = true
				queue = append(queue, Reached{found, via})
			}
		}
	}
	return queue[1:]
}
