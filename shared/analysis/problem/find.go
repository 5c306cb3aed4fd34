package problem

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// cause is what problems are told apart by. Where is empty for a cause that clusters can share.
type cause struct {
	sort           Type
	where, subject string
	// class parts causes of one subject, such as a workload's crashes from its lack of memory.
	class string
}

// group is a problem in the making.
type group struct {
	// objects are the subject, in each cluster that has it. A workload or an image has none.
	objects  []*Broken
	affected map[located]*Affected
}

type located struct{ cluster, key string }

func (s Sighting) at() located {
	return located{s.Cluster, snapshot.WorkloadKey(s.Namespace, s.Kind, s.Name)}
}

type finder struct {
	Fleet
	instances map[located]*Instance
	objects   map[located]*Broken
	groups    map[cause]*group
	// silenced has the causes that would have had more rows but for an annotation.
	silenced map[cause]bool
	// troubled has the failing instances and the broken objects, and homes the problem that a sighting has by itself.
	troubled map[inCluster]*Sighting
	homes    map[*Sighting]cause
	// helmReleases has each cluster's broken HelmReleases of Flux.
	helmReleases map[string][]*Broken
}

// Find groups and ranks. The order of what it is given does not matter.
func Find(fleet Fleet, isProduction func(environment string) bool) Findings {
	all := len(fleet.Instances) + len(fleet.Objects)
	f := &finder{
		Fleet: fleet, instances: make(map[located]*Instance, len(fleet.Instances)), objects: make(map[located]*Broken, len(fleet.Objects)),
		groups: map[cause]*group{}, silenced: map[cause]bool{},
		troubled: make(map[inCluster]*Sighting, all), homes: make(map[*Sighting]cause, all), helmReleases: map[string][]*Broken{},
	}
	for i := range fleet.Instances {
		instance := &fleet.Instances[i]
		if f.instances[instance.at()] = instance; instance.Failing && instance.hasRef() {
			f.troubled[instance.object()] = &instance.Sighting
		}
	}
	for i := range fleet.Objects {
		o := &fleet.Objects[i]
		if f.objects[o.at()] = o; o.hasRef() && f.troubled[o.object()] == nil {
			f.troubled[o.object()] = &o.Sighting
		}
		if o.Type == Application && o.Kind == "HelmRelease" {
			f.helmReleases[o.Cluster] = append(f.helmReleases[o.Cluster], o)
		}
	}
	f.blameFailures()
	for i := range fleet.Objects {
		f.addObject(&fleet.Objects[i])
	}
	f.foldVictims()
	f.foldZones()
	var found Findings
	for c, g := range f.groups {
		if len(g.affected) > 0 {
			found.Problems = append(found.Problems, g.finish(c, isProduction))
			delete(f.silenced, c)
		}
	}
	for c := range maps.Keys(f.silenced) {
		found.Muted = append(found.Muted, c.subject)
	}
	slices.Sort(found.Muted)
	slices.SortFunc(found.Problems, func(a, b *Problem) int { return cmp.Or(b.Priority-a.Priority, cmp.Compare(a.ID, b.ID)) })
	return found
}

func (f *finder) group(c cause) *group {
	g := f.groups[c]
	if g == nil {
		g = &group{affected: map[located]*Affected{}}
		f.groups[c] = g
	}
	return g
}

// add keeps the graver of two accounts of one thing.
func (f *finder) add(c cause, a Affected) {
	if a.Muted {
		f.silenced[c] = true
		return
	}
	g, at := f.group(c), a.at()
	held, has := g.affected[at]
	if !has || held.Status == AtRisk && a.Status == Failing || held.Status == a.Status && held.Reason == "" {
		g.affected[at] = &a
	}
}

// blame makes a cause that of a failing instance.
func (f *finder) blame(c cause, i *Instance) {
	f.homes[&i.Sighting] = c
	f.add(c, i.affected(Failing))
}

func (i *Instance) affected(status Status) Affected {
	return Affected{Sighting: i.Sighting, Status: status, ID: i.ID, Workload: i.Name, Service: i.Service, Owner: i.Owner, Tier: i.Tier, Ready: i.Ready}
}

func (o *Broken) cause() cause {
	c := cause{sort: o.Type, where: o.Namespace, subject: strings.ToLower(o.Kind) + "/" + o.Name}
	if o.Type == Node {
		c.where = o.Cluster
	}
	if o.Type == Object {
		c.class = o.Reason
	}
	return c
}

// awaited is how Flux names the dependency that holds an object up.
var awaited = regexp.MustCompile(`^dependency '([^/']+)/([^/']+)'`)

// root follows a route to the object that breaks it, a Helm release to the Flux object that installs it, and
// that to the dependency that it waits for.
func (f *finder) root(o *Broken) *Broken {
	if o.Type == Release {
		o = cmp.Or(f.installer(o), o)
	}
	for seen := map[*Broken]bool{}; o.Reason == "DependencyNotReady" && !seen[o]; {
		seen[o] = true
		if name := awaited.FindStringSubmatch(o.Message); name != nil {
			o = cmp.Or(f.objects[located{o.Cluster, snapshot.WorkloadKey(name[1], o.Kind, name[2])}], o)
		}
	}
	return cmp.Or(f.objects[located{o.Cluster, o.BrokenBy}], f.objects[located{o.Cluster, o.Namespace + "/" + o.BrokenBy}], o)
}

// users are the visible workloads that a broken object matters to.
func (f *finder) users(o *Broken) []*Instance {
	var users []*Instance
	for _, key := range o.Workloads {
		user := f.instances[located{o.Cluster, key}]
		// Those that read only the keys that are there are not affected.
		if user != nil && (o.Reason != reasons.MissingKey || slices.ContainsFunc(user.Links, o.is)) {
			users = append(users, user)
		}
	}
	return users
}

func (o *Broken) is(link snapshot.Link) bool { return link.Kind == o.Kind && link.Name == o.Name }

func (f *finder) addObject(o *Broken) {
	users := f.users(o)
	if o.echoes(users) {
		return
	}
	root := f.root(o)
	c := root.cause()
	if f.homes[&o.Sighting] = c; root == o {
		f.group(c).objects = append(f.group(c).objects, o)
	}
	if o.Muted || root.Muted {
		f.silenced[c] = true
		return
	}
	status := AtRisk
	if o.takesDown() {
		status = Failing
	}
	if len(users) == 0 {
		f.add(c, Affected{Sighting: o.Sighting, Status: status, Owner: o.Team, Object: o.cause().subject, address: o.Address})
	}
	for _, user := range users {
		// A workload's own reason and start belong here only if this object is what fails it, which is already on record.
		a := user.affected(status)
		a.Reason, a.Message, a.Since = "", "", o.Since
		f.add(c, a)
	}
}

// echoes is true for an object whose trouble only repeats that its workloads fail.
func (o *Broken) echoes(users []*Instance) bool {
	derivative := reasons.Of(o.Reason).Echo || o.Type == Application && !o.Stuck || o.Kind == "HorizontalPodAutoscaler" && strings.HasPrefix(o.Reason, "FailedGet")
	return derivative && slices.ContainsFunc(users, func(user *Instance) bool { return user.Failing })
}

// takesDown is true where something is out of service already, whatever any workload says.
func (o *Broken) takesDown() bool {
	return o.Down || o.Type == Application && !o.Stuck || reasons.Of(o.Reason).Outage
}
