package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Trace is a detail of resource and object.
var Trace = view.Detail{
	Name: "trace", Doc: "A request's way, hop by hop, with the broken hop marked. The id may be a host name or a URL.",
	Resolve: resolveAddress, Answer: showTrace,
}

// resolveAddress finds the objects that serve a host, those in trouble first. For a host that none serves it gives no row.
func resolveAddress(v *view.View, fetch query.Fetch) (view.Target, bool) {
	request, isAddress := graph.ParseRequest(fetch.ID)
	if !isAddress {
		return view.Target{}, false
	}
	f := v.Scan(view.ObjectTable, nil, facet.Host, func(hosts column.Cell) bool {
		return slices.ContainsFunc(slices.Collect(hosts.Items()), request.Serves)
	})
	if service, internal := request.Service(); internal {
		f = v.Lookup(view.ObjectTable, nil, facet.Key, service.Key())
	} else if name, namespace, _ := strings.Cut(request.Host, "."); f.Len() == 0 && !strings.Contains(namespace, ".") {
		f = v.Lookup(view.ObjectTable, nil, facet.Key, snapshot.Ref{Kind: "Service", Namespace: namespace, Name: name}.Key())
	}
	// A certificate has host names too, and takes no request.
	rows := slices.DeleteFunc(f.Within(fetch, f.All()), func(row uint32) bool { return f.Text(facet.Kind, row) == "Certificate" })
	slices.SortStableFunc(rows, func(a, b uint32) int {
		failing := func(row uint32) bool { return f.Text(facet.Status, row) == string(snapshot.Degraded) }
		return cmp.Or(present.TrueFirst(failing(a), failing(b)), cmp.Compare(f.Text(facet.Cluster, a), f.Text(facet.Cluster, b)), cmp.Compare(f.Text(facet.Key, a), f.Text(facet.Key, b)))
	})
	// An object's name and a kind's group have dots too, and keep their own errors.
	onlyAddress := strings.Contains(fetch.ID, "://") || !strings.Contains(fetch.ID, "/") && v.Lookup(view.ObjectTable, nil, facet.Name, fetch.ID).Len() == 0
	return view.Target{Frame: f, Rows: rows}, len(rows) > 0 || onlyAddress
}

// unknownHost is the error of an address that nothing serves, with the hosts that are most like it.
func unknownHost(v *view.View, fetch query.Fetch) error {
	request, _ := graph.ParseRequest(fetch.ID)
	err := query.Errorf(query.NotFound, "id", "no Ingress, route, Gateway or Service that Rollcall sees has the host %s", query.Quote(request.Host))
	if fetch.Cluster+fetch.Namespace+fetch.Environment != "" {
		err.Message += " within the given cluster, namespace and environment"
	}
	err.Coverage = coverageOf(v)
	f := v.Scan(view.ObjectTable, nil, facet.Host, func(hosts column.Cell) bool { return hosts != column.Null })
	var hosts []string
	for _, row := range f.All() {
		hosts = slices.AppendSeq(hosts, f.At(facet.Host, row).Items())
	}
	slices.Sort(hosts)
	hosts = slices.DeleteFunc(slices.Compact(hosts), func(host string) bool { return host == request.Host })
	near := query.Nearest(request.Host, hosts)
	if len(near) == 0 {
		_, domain, _ := strings.Cut(request.Host, ".")
		near = slices.DeleteFunc(hosts, func(host string) bool { return !strings.HasSuffix("."+host, "."+domain) })
	}
	return err.Suggesting(present.First(near, present.MaxNamed, new(int)))
}

// traced is the way through one cluster.
type traced struct {
	cluster  string
	paths    []*graph.Hop
	suspects []graph.Suspect
}

func (t traced) broken() bool { return slices.ContainsFunc(t.paths, (*graph.Hop).LeadsToBreak) }

func (t traced) likely() bool { return graph.HasLikely(t.suspects) }

func showTrace(t view.Target) (any, error) {
	if len(t.Rows) == 0 {
		return nil, unknownHost(t.View, t.Request)
	}
	id, byAddress := t.Request.ID, t.Root.Name == view.ObjectTable
	if !byAddress {
		id = t.Address().ID
	}
	clusters, others := subjectsOf(t)
	all := make([]traced, len(clusters))
	for i, s := range clusters {
		var routed []snapshot.Edge
		if request, _ := graph.ParseRequest(id); byAddress {
			s.refs, routed = request.Routed(s.Cluster, s.refs)
		}
		all[i] = s.trace(routed)
	}
	slices.SortStableFunc(all, func(a, b traced) int {
		return cmp.Or(present.TrueFirst(a.likely(), b.likely()), present.TrueFirst(a.broken(), b.broken()))
	})
	var paths []*graph.Hop
	for _, one := range all {
		paths = append(paths, one.paths...)
	}
	coverage := coverageOf(t.View)
	const widest = 12
	return present.Fit(widest, func(most int) any {
		var reply query.Object
		reply.Set("id", id)
		reply.Set("summary", summarizeTrace(query.Clip(id), all))
		reply.Set("suspects", all[0].suspects)
		// One cluster's way says what the others' would, unless it is broken too.
		shown, _ := graph.Prune(paths, most)
		shown = shown[:min(len(shown), max(most/4, 1))]
		if reply.Set("paths", append([]*graph.Hop{}, shown...)); len(shown) < len(paths) {
			reply.Set("paths_omitted", len(paths)-len(shown))
		}
		return finish(&reply, others, most, coverage)
	})
}

func (s subjects) trace(routed []snapshot.Edge) traced {
	t := traced{cluster: s.name, paths: graph.Trace(s.Cluster, s.refs, routed), suspects: []graph.Suspect{}}
	var hops []*graph.Hop
	var refs []snapshot.Ref
	for pending := slices.Clone(t.paths); len(pending) > 0; pending = pending[1:] {
		hops, refs, pending = append(hops, pending[0]), append(refs, pending[0].Ref()), append(pending, pending[0].Next...)
	}
	f, rows := s.Instances(refs)
	for _, hop := range hops {
		if row, isWorkload := rows[hop.Ref()]; isWorkload {
			hop.Ready = f.Text(facet.Ready, row)
		}
	}
	for _, path := range t.paths {
		path.Cluster = s.name
	}
	for _, ref := range s.refs {
		var suspects []graph.Suspect
		for _, suspect := range s.Suspects(ref) {
			// A route's other backends have no part in this request.
			elsewhere := func(edge snapshot.Edge) bool {
				return routed != nil && !slices.Contains(refs, edge.To) && (suspect.Ref() == edge.To || slices.Contains(suspect.Path, edge.To))
			}
			if !slices.ContainsFunc(s.From(ref, snapshot.Routes), elsewhere) {
				suspects = append(suspects, suspect)
			}
		}
		if len(suspects) > 0 && (len(t.suspects) == 0 || !t.likely() && graph.HasLikely(suspects)) {
			t.suspects = suspects
		}
	}
	return t
}

func summarizeTrace(id string, all []traced) string {
	var broken, sound []string
	for _, t := range all {
		if t.broken() {
			broken = append(broken, t.cluster)
		} else if len(t.paths) > 0 {
			sound = append(sound, t.cluster)
		}
	}
	summary := "no route takes " + id
	switch {
	case len(broken) > 0:
		first := all[slices.IndexFunc(all, traced.broken)].paths[0]
		for !first.Broken {
			first = first.Next[0]
		}
		summary = fmt.Sprintf("%s is broken at %s (%s) in %s", id, first.Ref().ID(), cmp.Or(first.Reason, string(graph.Missing)), broken[0])
		if len(broken) > 1 {
			summary += ", and broken in " + backstage.Some(broken[1:], present.MaxNamed)
		}
		if len(sound) > 0 {
			summary += "; no hop is known to be broken in " + backstage.Some(sound, present.MaxNamed)
		}
	case len(sound) > 0:
		summary = "no hop of " + id + " is known to be broken in " + backstage.Some(sound, present.MaxNamed)
	}
	if all[0].likely() {
		summary += "; " + all[0].suspects[0].String()
	}
	return summary + "."
}
