package problem

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// inCluster names an object across the fleet.
type inCluster struct {
	cluster string
	ref     snapshot.Ref
}

func (s *Sighting) object() inCluster { return inCluster{s.Cluster, s.Ref} }

func (s *Sighting) hasRef() bool { return s.Ref != snapshot.Ref{} }

// origin follows likely suspects from one thing in trouble to the next, and returns the last.
// Those that suspect each other in a circle stay apart.
func (f *finder) origin(start *Sighting) *Sighting {
	last := start
	for range len(f.troubled) + 1 {
		if last.Suspect == nil {
			return last
		}
		next := f.troubled[inCluster{last.Cluster, last.Suspect.Ref()}]
		if next == nil || next.Ref == last.Ref || next.Muted {
			return last
		}
		if last = next; last.Ref == start.Ref {
			break
		}
	}
	return start
}

// move takes a victim from one problem to another.
type move struct {
	victim   Affected
	from, to cause
	// culprit is the cause behind it, if that is no problem by itself, as an edited policy is not.
	culprit *Broken
}

// foldVictims moves what fails because of something else into that one's problem. A cause that is no problem
// by itself becomes one if that joins several, or tells of a workload whose pods are all ready.
func (f *finder) foldVictims() {
	var moves []move
	for c, g := range f.groups {
		for _, a := range g.affected {
			if start := f.blamedOn(a, g); start != nil && start.Suspect != nil {
				moves = append(moves, f.plan(move{victim: *a, from: c, to: c}, start))
			}
		}
	}
	for i := range f.Instances {
		if instance := &f.Instances[i]; !instance.Failing && instance.Suspect != nil {
			a := instance.affected(AtRisk)
			a.Reason, a.Message, a.Since = "", "", instance.Suspect.Time
			moves = append(moves, f.plan(move{victim: a}, &instance.Sighting))
		}
	}
	moves = slices.DeleteFunc(moves, func(m move) bool { return m.to == m.from && m.culprit == nil })
	slices.SortFunc(moves, func(a, b move) int {
		return cmp.Or(compareSightings(&a.victim.Sighting, &b.victim.Sighting), cmp.Compare(b.from.subject, a.from.subject), cmp.Compare(a.from.class, b.from.class))
	})
	first, joins := map[cause]cause{}, map[cause]bool{}
	for _, m := range moves {
		if m.culprit != nil {
			c := m.culprit.cause()
			first[c] = cmp.Or(first[c], m.from)
			joins[c] = joins[c] || m.from != first[c] || m.from == cause{}
		}
	}
	for i, m := range moves {
		if m.culprit != nil && joins[m.culprit.cause()] {
			moves[i].to = m.culprit.cause()
			f.group(moves[i].to).objects = append(f.group(moves[i].to).objects, m.culprit)
		}
		if moves[i].to != m.from {
			delete(f.group(m.from).affected, m.victim.at())
		}
	}
	for _, m := range moves {
		if m.victim.Victim = true; m.to != m.from {
			f.add(m.to, m.victim)
		}
	}
}

// blamedOn is what brought something into its group: its own trouble, or else the group's object. It may be nil.
func (f *finder) blamedOn(a *Affected, g *group) *Sighting {
	own := f.troubled[a.object()]
	if own != nil && a.Reason != "" && (a.Workload == "" || f.origin(own) != own) {
		return own
	}
	if at := slices.IndexFunc(g.objects, func(o *Broken) bool { return o.Cluster == a.Cluster }); at >= 0 {
		return &g.objects[at].Sighting
	}
	return own
}

func (f *finder) plan(m move, start *Sighting) move {
	origin := f.origin(start)
	home, isProblem := f.homes[f.troubled[origin.object()]]
	if isProblem && origin != start {
		m.to = home
	}
	if suspect := origin.Suspect; suspect != nil && f.troubled[inCluster{origin.Cluster, suspect.Ref()}] == nil && (isProblem || suspect.Changed) {
		m.culprit = suspect.asBroken()
	}
	return m
}

// asBroken stands for a suspect that has no trouble of its own to report.
func (s *Suspect) asBroken() *Broken {
	o := &Broken{Type: Object, Sighting: Sighting{
		Place: snapshot.Place{Namespace: s.Namespace, Team: s.Team}, Cluster: s.Cluster, Ref: s.Ref(), Kind: s.Kind, Name: s.Name,
		Reason: s.Reason, Message: s.Why, Since: s.Time,
	}}
	if o.Reason == "" {
		o.Reason = "Changed"
	}
	switch {
	case slices.Contains(snapshot.WorkloadKinds, s.Ref().GroupKind()):
		o.Type = Workload
	case s.Ref().GroupKind() == snapshot.GroupKind{Kind: "Node"}:
		o.Type = Node
	}
	return o
}

// foldZones makes one problem of the nodes of a zone, where most of a cluster's nodes there are down.
func (f *finder) foldZones() {
	down := map[Zone][]*Broken{}
	for i := range f.Objects {
		if o := &f.Objects[i]; o.Type == Node && o.Reason == reasons.NodeNotReady && o.Zone != "" {
			down[Zone{o.Cluster, o.Zone}] = append(down[Zone{o.Cluster, o.Zone}], o)
		}
	}
	maps.DeleteFunc(down, func(_ Zone, nodes []*Broken) bool { return len(nodes) < 2 })
	if len(down) == 0 || f.Nodes == nil {
		return
	}
	sizes := f.Nodes()
	for zone, nodes := range down {
		if 2*len(nodes) > sizes[zone] {
			for _, node := range nodes {
				f.merge(node.cause(), cause{sort: LostZone, subject: "zone/" + zone.Name})
			}
		}
	}
}

func (f *finder) merge(from, into cause) {
	g := f.group(from)
	delete(f.groups, from)
	f.group(into).objects = append(f.group(into).objects, g.objects...)
	for _, a := range g.affected {
		f.add(into, *a)
	}
}

// installer finds the Flux HelmRelease that a Helm release is the work of.
func (f *finder) installer(release *Broken) *Broken {
	for _, o := range f.helmReleases[release.Cluster] {
		// Flux puts the target namespace before the name, unless it is given a name for the release.
		sameName := release.Name == o.Name && release.Namespace == o.Namespace || release.Name == release.Namespace+"-"+o.Name
		if sameName || slices.ContainsFunc(release.Workloads, func(key string) bool { return slices.Contains(o.Workloads, key) }) {
			return o
		}
	}
	return nil
}

// owners names whom to call about a folded problem: the cause's owner, and the victims'.
func (p *Problem) owners(causeOwner string) {
	const maxOwners = 10
	folded := slices.ContainsFunc(p.Affected, func(a Affected) bool { return a.Victim })
	external := slices.Contains([]Type{Registry, Endpoint, LostZone}, p.Type)
	if !folded && !external {
		return
	}
	var victims []string
	for _, a := range p.Affected {
		if (a.Victim || external) && a.Owner != "" {
			victims = append(victims, a.Owner)
		}
	}
	slices.Sort(victims)
	victims = slices.Compact(victims)
	if p.VictimOwners = victims[:min(len(victims), maxOwners)]; !external {
		p.CauseOwner = causeOwner
	}
}
