package roots

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

var entitySummary = detail{engine.Option{Name: summaryDetail, Doc: "Every fact that is known, and its instances."}, summarizeEntity}

// resolveEntity takes a reference in any spelling, or anything that names one of the entity's workloads.
func resolveEntity(v *View, request query.Fetch) (Target, error) {
	f := v.frame(entityRoot)
	d, resources := fleetDirectory(f.view)
	found := d.Find(request.ID)
	var pod *namedPod
	if len(found) == 0 {
		named, err := resolveWorkload(f.view, request)
		if failure, ok := errors.AsType[*query.Error](err); ok && failure.Code == query.AmbiguousID {
			return Target{}, err
		}
		for _, row := range named.rows {
			if namespace := named.text("namespace", row); strings.HasPrefix(request.ID, namespace+"/") {
				request.Namespace = namespace
			}
			if pod = named.pod; pod == nil || pod.Namespace == "" || pod.Namespace == named.text("namespace", row) {
				found = append(found, d.Get(directoryOf(named.Frame).member(row).Entity.Ref))
			}
		}
		found = slices.CompactFunc(slices.SortedFunc(slices.Values(found), func(a, b *entity) int { return cmp.Compare(a.ID(), b.ID()) }),
			func(a, b *entity) bool { return a == b })
	}
	if len(found) == 0 || v.err != nil {
		return Target{}, f.notFound(request)
	}
	if len(found) > 1 {
		candidates := make([]query.Candidate, len(found))
		for i, e := range found {
			candidates[i] = query.Candidate{ID: e.ID(), Status: string(stateOf(resources, d.instances(e)).Status)}
		}
		return Target{}, ambiguous(request, candidates)
	}
	rows := f.where(query.Equals(engine.ID, found[0].ID()))
	if len(found[0].Workloads) > 0 {
		if rows = f.worstFirst(f.within(request, rows)); len(rows) == 0 {
			return Target{}, f.notFound(request)
		}
	}
	return Target{Frame: f, rows: rows, pod: pod}, nil
}

// subject is the entity that a fetch names, with its instances in the fetch's cluster, namespace and environment.
type subject struct {
	*entity
	target    Target
	directory *directory
	resources Frame
	// instances are rows of resources, worst first.
	instances []uint32
}

func subjectOf(t Target) subject {
	d, resources := fleetDirectory(t.view)
	rows := items[entityRow](t.Frame)
	s := subject{entity: d.Entities[rows[t.rows[0]].entity], target: t, directory: d, resources: resources}
	for _, row := range t.rows {
		if instance := rows[row].instance; instance != noPick {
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
		member := s.directory.member(row)
		if pod := s.target.pod; pod != nil && pod.Namespace != "" && pod.Namespace != s.resources.text("namespace", row) {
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
	projection := s.resources.root.Project("cluster", "namespace", "environment", "status", "reason", "ready", "image_tag", "stale")
	owner, omitted := s.facts().Owner.Value, 0
	var instances []query.Object
	for _, row := range first(s.instances, max(most, 1), &omitted) {
		instance, member := projection.Object(s.resources, row, 3), s.directory.member(row)
		instance.Set("resource", s.resources.text(engine.ID, row))
		if name := s.resources.text("workload", row); name != s.resources.text("name", row) {
			instance.Set("workload", name)
		}
		if member.Owner.Value != owner {
			setKnown(&instance, "owner", ownerName(member.Owner))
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
			setList(&byStatus, string(status), clusters, most*namesPerItem)
		}
	}
	reply.Set("clusters", byStatus)
	reply.Set("more", query.Marshal(struct {
		From   string            `json:"from"`
		Where  map[string]string `json:"where"`
		Expand []string          `json:"expand"`
		Limit  int               `json:"limit"`
	}{entityRoot, map[string]string{engine.ID: s.ID()}, []string{engine.AllInstances}, 1}))
}

func (s subject) clustersWhoseWorstIs(wanted snapshot.Status) []string {
	clusters, statuses := s.resources.Column("cluster"), s.resources.Column("status")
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

func summarizeEntity(t Target) (any, error) {
	s, coverage := subjectOf(t), t.coverage()
	var names []string
	for _, facet := range t.root.Public() {
		if facet.Shared {
			names = append(names, facet.Name)
		}
	}
	projection := t.root.Project(append(names, "status")...)
	return fitted(query.MaxLimit, func(most int) any {
		reply := projection.Object(t.Frame, t.rows[0], most)
		s.setInstances(&reply, min(most, engine.DefaultInstances))
		reply.Set("coverage", coverage)
		return reply
	})
}
