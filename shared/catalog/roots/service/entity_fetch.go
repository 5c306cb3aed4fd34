package service

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var entitySummary = view.Detail{
	Name: view.SummaryDetail, Doc: "Every fact that is known, and its instances.",
	Answer: summarizeEntity,
}

// resolveEntity takes a reference in any spelling, or anything that names one of the entity's workloads.
func resolveEntity(v *view.View, request query.Fetch) (view.Target, error) {
	f := v.Frame(view.EntityRoot)
	d, resources := fleetDirectory(f.View)
	found := d.Find(request.ID)
	var pod *present.Pod
	if len(found) == 0 {
		named, err := workload.Resolve(f.View, request)
		if failure, ok := errors.AsType[*query.Error](err); ok && failure.Code == query.AmbiguousID {
			return view.Target{}, err
		}
		for _, row := range named.Rows {
			if namespace := named.Text(facet.Namespace, row); strings.HasPrefix(request.ID, namespace+"/") {
				request.Namespace = namespace
			}
			if pod = named.Pod; pod == nil || pod.Namespace == "" || pod.Namespace == named.Text(facet.Namespace, row) {
				found = append(found, d.Get(workload.DirectoryOf(named.Frame).Member(row).Entity.Ref))
			}
		}
		found = slices.CompactFunc(slices.SortedFunc(slices.Values(found), func(a, b *entity) int { return cmp.Compare(a.ID(), b.ID()) }),
			func(a, b *entity) bool { return a == b })
	}
	if len(found) == 0 || v.Outcome(nil) != nil {
		return view.Target{}, f.NotFound(request)
	}
	if len(found) > 1 {
		candidates := make([]query.Candidate, len(found))
		for i, e := range found {
			candidates[i] = query.Candidate{ID: e.ID(), Status: string(stateOf(resources, d.Instances(e)).Status)}
		}
		return view.Target{}, present.Ambiguous(request, candidates)
	}
	rows := f.Where(facet.ID.Equals(found[0].ID()))
	if len(found[0].Workloads) > 0 {
		if rows = workload.WorstFirst(f, f.Within(request, rows)); len(rows) == 0 {
			return view.Target{}, f.NotFound(request)
		}
	}
	return view.Target{Frame: f, Rows: rows, Pod: pod}, nil
}

// subject is the entity that a fetch names, with its instances in the fetch's cluster, namespace and environment.
type subject struct {
	*entity
	target    view.Target
	directory *workload.Directory
	resources view.Frame
	// instances are rows of resources, worst first.
	instances []uint32
}

func subjectOf(t view.Target) subject {
	d, resources := fleetDirectory(t.View)
	rows := view.Items[entityRow](t.Frame)
	s := subject{entity: d.Entities[rows[t.Rows[0]].entity], target: t, directory: d, resources: resources}
	for _, row := range t.Rows {
		if instance := rows[row].instance; instance != column.NoRow {
			s.instances = append(s.instances, instance)
		}
	}
	return s
}

// facts are the entity's, unless the instances that were asked about agree on others: a fetch of
// one team's "redis" must not name the team that runs more of them.
func (s subject) facts() ownership.Facts {
	var agreed *ownership.Facts
	for _, row := range s.instances {
		member := s.directory.Member(row)
		if pod := s.target.Pod; pod != nil && pod.Namespace != "" && pod.Namespace != s.resources.Text(facet.Namespace, row) {
			continue
		}
		if member.Entity != s.entity || agreed != nil && agreed.Owner.Value != member.Owner.Value {
			return s.Facts
		}
		agreed = cmp.Or(agreed, &member.Facts)
	}
	if agreed == nil || agreed.Owner.Value == s.Owner.Value {
		return s.Facts
	}
	return *agreed
}

// setInstances lists the worst instances and, if that is not all, names the clusters in each state.
func (s subject) setInstances(reply *query.Object, most int) {
	if len(s.instances) == 0 {
		return
	}
	projection := s.resources.Project(facet.Cluster, facet.Namespace, facet.Environment, facet.Status, facet.Reason, facet.Ready, facet.ImageTag, facet.Stale)
	owner, omitted := s.facts().Owner.Value, 0
	var instances []query.Object
	for _, row := range present.First(s.instances, max(most, 1), &omitted) {
		instance, member := projection.Object(row, 3), s.directory.Member(row)
		instance.Set("resource", s.resources.Text(facet.ID, row))
		if name := s.resources.Text(facet.Workload, row); name != s.resources.Text(facet.Name, row) {
			instance.Set("workload", name)
		}
		if member.Owner.Value != owner {
			present.SetKnown(&instance, "owner", workload.OwnerName(member.Owner))
		}
		if member.JoinedBy != ownership.ByServiceKey {
			instance.Set("joined_by", member.JoinedBy)
		}
		instances = append(instances, instance)
	}
	reply.Set("instance_count", len(s.instances))
	reply.Set("instances", instances)
	if omitted == 0 {
		return
	}
	reply.Set("instances_omitted", omitted)
	var byStatus query.Object
	for _, status := range snapshot.Statuses {
		if clusters := s.clustersWhoseWorstIs(status); len(clusters) > 0 {
			const namesPerItem = 10
			present.SetList(&byStatus, string(status), clusters, most*namesPerItem)
		}
	}
	reply.Set("clusters", byStatus)
	reply.Set("more", present.FollowUp{From: view.EntityRoot, Where: map[string]string{engine.ID: s.ID()}, Expand: []string{engine.AllInstances}, Limit: 1})
}

func (s subject) clustersWhoseWorstIs(wanted snapshot.Status) []string {
	clusters, statuses := s.resources.Column(facet.Cluster), s.resources.Column(facet.Status)
	seen := map[uint32]bool{}
	var names []string
	for _, row := range s.instances {
		if code := clusters.Codes[row]; !seen[code] {
			if seen[code] = true; statuses.At(int(row)).Text() == string(wanted) {
				names = append(names, clusters.Dict[code].Text())
			}
		}
	}
	return names
}

func summarizeEntity(t view.Target) (any, error) {
	s, coverage := subjectOf(t), t.Coverage()
	projection := t.Project(append(t.Root.PublicFacets(func(f *engine.Facet) bool { return f.Shared }), facet.Status)...)
	return present.Fit(query.MaxLimit, func(most int) any {
		reply := projection.Object(t.Rows[0], most)
		s.setInstances(&reply, min(most, engine.DefaultInstances))
		reply.Set("coverage", coverage)
		return reply
	})
}
