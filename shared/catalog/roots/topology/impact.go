package topology

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// Impact is a detail of resource, object and node.
var Impact = view.Detail{Name: "impact", Doc: "What depends on it, directly or through others, and whose that is.", Answer: showImpact}

type dependent struct {
	Kind      string          `json:"kind"`
	Group     string          `json:"group,omitempty"`
	Cluster   string          `json:"cluster"`
	Namespace string          `json:"namespace,omitempty"`
	Name      string          `json:"name"`
	Status    snapshot.Status `json:"status,omitempty"`
	Owner     string          `json:"owner,omitempty"`
	Tier      string          `json:"tier,omitempty"`
	Hosts     []string        `json:"hosts,omitempty"`
	Via       string          `json:"via"`

	workload bool
}

func showImpact(t view.Target) (any, error) {
	clusters, others := subjectsOf(t)
	var dependents []dependent
	var owners, hosts []string
	workloads := 0
	for _, s := range clusters {
		for _, d := range s.dependents() {
			if dependents, hosts = append(dependents, d), append(hosts, d.Hosts...); d.workload {
				workloads++
			}
			if d.Owner != "" {
				owners = append(owners, d.Owner)
			}
		}
	}
	// What people notice goes ahead of the Services and accounts that lead to it.
	slices.SortStableFunc(dependents, func(a, b dependent) int {
		return present.TrueFirst(a.workload || a.Hosts != nil, b.workload || b.Hosts != nil)
	})
	slices.Sort(owners)
	slices.Sort(hosts)
	owners, hosts = slices.Compact(owners), slices.Compact(hosts)

	id := t.Address().ID
	summary := "nothing that Rollcall sees depends on " + id
	if len(dependents) > 0 {
		summary = "what depends on " + id + ": " + present.Plural(workloads, "workload") + " and " + present.Plural(len(dependents)-workloads, "other object")
	}
	if len(dependents) >= graph.MaxDependents {
		summary += " or more"
	}
	if len(hosts) > 0 {
		summary += ", serving " + backstage.Some(hosts, present.MaxNamed)
	}
	if len(owners) > 0 {
		summary += "; owned by " + backstage.Some(owners, present.MaxNamed)
	}
	coverage := coverageOf(t.View)
	return present.Fit(query.MaxLimit, func(most int) any {
		var reply query.Object
		reply.Set("id", id)
		reply.Set("summary", summary+".")
		present.SetList(&reply, "dependents", dependents, most)
		present.SetList(&reply, "owners", owners, most)
		return finish(&reply, others, most, coverage)
	})
}

func (s subjects) dependents() []dependent {
	found := graph.Impact(s.Cluster, s.refs...)
	refs := make([]snapshot.Ref, len(found))
	for i, d := range found {
		refs[i] = d.Ref()
	}
	f, rows := s.Instances(refs)
	dependents := make([]dependent, len(found))
	for i, d := range found {
		dependents[i] = dependent{
			Kind: d.Kind, Group: d.Group, Cluster: s.name, Namespace: refs[i].Namespace, Name: d.Name, Status: d.Status, Via: d.Via,
			Hosts: present.First(d.Hosts, present.MaxNamed, new(int)),
		}
		if row, isWorkload := rows[refs[i]]; isWorkload {
			dependents[i].Owner, dependents[i].Tier, dependents[i].workload = cmp.Or(f.Text(facet.Owner, row), d.Team), f.Text(facet.Tier, row), true
		}
	}
	return dependents
}
