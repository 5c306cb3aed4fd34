package view

import (
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// SummaryDetail is the level of a fetch that names none.
const SummaryDetail = "summary"

// Target is what a fetch names.
type Target struct {
	// Frame holds, for a resource, every visible instance, so that drift can be judged.
	Frame
	// Rows is the one row, or a resource's instances within the fetch's cluster, namespace and environment, worst first.
	Rows    []uint32
	Request query.Fetch
	// Pod is set when the id was a pod's name.
	Pod *present.Pod
}

// Address is the fetch that names the target exactly.
func (t Target) Address() query.Fetch {
	address := t.Frame.Address(t.Rows[0])
	if t.Root.Merged {
		address.Cluster, address.Namespace, address.Environment = t.Request.Cluster, t.Request.Namespace, t.Request.Environment
	}
	return address
}

// Values lists the distinct values of a text facet in the target's rows.
func (t Target) Values(field facet.Handle) []string {
	values := make([]string, len(t.Rows))
	for i, row := range t.Rows {
		values[i] = t.Text(field, row)
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// Coverage is that of the target's root.
func (t Target) Coverage() *query.Coverage { return t.View.Coverage(t.Root) }

// Find resolves the id of a fetch.
func (v *View) Find(request query.Fetch) (Target, error) {
	root, alias, err := v.findRoot("root", request.Root)
	if err != nil {
		return Target{}, v.Outcome(err)
	}
	if request.ID == "" {
		return Target{}, query.Errorf(query.InvalidQuery, "id", "fetch needs an id; query lists what there is")
	}
	if alias.Kinds != nil && !strings.Contains(request.ID, "/") {
		request.ID = request.Root + "/" + request.ID
	}
	request.Root, request.Detail = root.Name, strings.ToLower(cmp.Or(request.Detail, SummaryDetail))
	if err := root.CheckOption("detail", request.Detail, root.Schema.Details); err != nil {
		return Target{}, err
	}
	resolve := root.Resolve
	if resolve == nil {
		resolve = ResolveByName
	}
	target, err := resolve(v, request)
	if detail := root.detail(request.Detail); err != nil && detail.Resolve != nil {
		if other, found := detail.Resolve(v, request); found {
			target, err = other, nil
		}
	}
	if missed, ok := errors.AsType[*query.Error](err); ok && missed.Code == query.NotFound && request.Cluster+request.Namespace+request.Environment != "" {
		if elsewhere, failure := resolve(v, query.Fetch{Root: request.Root, ID: request.ID}); failure == nil {
			elsewhere.correct(request, missed)
		}
	}
	target.Request = request
	return target, v.Outcome(err)
}

// correct says where the target is, in the error of a fetch that looked for it elsewhere.
func (t Target) correct(request query.Fetch, err *query.Error) {
	for field, wanted := range t.placesGiven(request) {
		var places []string
		for _, row := range t.Rows {
			places = slices.AppendSeq(places, t.At(field, row).Items())
		}
		if slices.Sort(places); len(places) > 0 && !slices.Contains(places, wanted) {
			err.Field, err.DidYouMean = field.String(), present.First(slices.Compact(places), present.MaxCandidates, new(int))
			err.Message = query.Quote(request.ID) + " exists, but not in " + field.String() + " " + query.Quote(wanted)
			if unread := t.unread(request); unread != "" {
				err.Message = query.Quote(request.ID) + " exists elsewhere, and may in " + field.String() + " " + query.Quote(wanted) + " too: " + unread
			}
			return
		}
	}
}

// unread says why the target's absence from the place that a fetch gave proves nothing, or is empty if it does.
func (t Target) unread(request query.Fetch) string {
	known, kind := false, t.TextIfAny(facet.Kind, t.Rows[0])
	for _, cluster := range t.View.Clusters(t.Root.Name) {
		if request.Cluster != "" && cluster.Name != request.Cluster || request.Cluster == "" && request.Environment != "" && cmp.Or(cluster.About.Environment, request.Environment) != request.Environment {
			continue
		}
		namespace := cmp.Or(request.Namespace, t.TextIfAny(facet.Namespace, t.Rows[0]))
		switch known = true; {
		case !cluster.Reported:
			return cluster.Name + " was never read"
		case cluster.Stale:
			return cluster.Name + " has stopped reporting"
		case !cluster.WasRead(kind, namespace) && t.View.MaySee(t.Root.Name, cluster.Name, snapshot.Place{Environment: cluster.About.Environment, Namespace: namespace}):
			return "not all of " + cluster.Name + " was read"
		}
	}
	if request.Cluster != "" && !known {
		return "no cluster of that name was read"
	}
	return ""
}

// Fetch answers for one thing.
func (v *View) Fetch(request query.Fetch) (json.RawMessage, error) {
	target, err := v.Find(request)
	if err != nil {
		return nil, err
	}
	reply, err := v.Root(target.Request.Root).detail(target.Request.Detail).Answer(target)
	if err = v.Outcome(err); err != nil {
		return nil, err
	}
	return query.Marshal(reply), nil
}

func (r *Root) detail(name string) Detail {
	return r.Details[slices.IndexFunc(r.Details, func(d Detail) bool { return d.Name == name })]
}

// ResolveByName takes an id, or else a name, bare or after its namespace or cluster.
func ResolveByName(v *View, request query.Fetch) (Target, error) {
	f := v.Since(AllHistory).Frame(request.Root)
	qualifier, name, _ := strings.Cut(request.ID, "/")
	for _, where := range []query.Where{
		facet.ID.Equals(request.ID),
		facet.Name.Equals(request.ID),
		facet.Name.Equals(name).And(facet.Kind.Equals(qualifier)),
		facet.Name.Equals(name).And(facet.Namespace.Equals(qualifier)),
		facet.Name.Equals(name).And(facet.Cluster.Equals(qualifier)),
	} {
		if slices.ContainsFunc(where.Terms, func(t query.Term) bool { return f.Root.Find(t.Field) == nil }) {
			continue
		}
		if rows := f.Within(request, f.Where(where)); len(rows) > 0 {
			return f.Only(request, rows)
		}
	}
	return Target{}, f.NotFound(request)
}

// Within keeps the rows in the cluster, namespace and environment that a fetch gives.
func (f Frame) Within(request query.Fetch, rows []uint32) []uint32 {
	rows = slices.Clone(rows)
	for field, wanted := range f.placesGiven(request) {
		if len(rows) == 0 {
			break
		}
		values := f.Column(field)
		rows = slices.DeleteFunc(rows, func(row uint32) bool { return !column.HasItem(values.At(int(row)), wanted) })
	}
	return rows
}

// placesGiven yields the cluster, environment and namespace that a fetch gives, of those that the root has.
func (f Frame) placesGiven(request query.Fetch) iter.Seq2[facet.Handle, string] {
	return func(yield func(facet.Handle, string) bool) {
		given := []string{request.Cluster, request.Environment, request.Namespace}
		for i, field := range []facet.Handle{facet.Cluster, facet.Environment, facet.Namespace} {
			if given[i] != "" && f.has(field) && !yield(field, given[i]) {
				return
			}
		}
	}
}

func (f Frame) has(field facet.Handle) bool { return f.Root.Find(field.String()) != nil }

// Only is the target of a single row, or says which rows the id could mean.
func (f Frame) Only(request query.Fetch, rows []uint32) (Target, error) {
	if len(rows) == 1 {
		return Target{Frame: f, Rows: rows}, nil
	}
	candidates := make([]query.Candidate, len(rows))
	for i, row := range rows {
		address := f.Address(row)
		candidates[i] = query.Candidate{
			ID: address.ID, Cluster: address.Cluster, Namespace: address.Namespace,
			Status: cmp.Or(f.TextIfAny(facet.Status, row), f.TextIfAny(facet.HealthStatus, row)),
		}
	}
	return Target{}, present.Ambiguous(request, candidates)
}

// NotFound is the error of an id that names nothing, with the nearest names.
func (f Frame) NotFound(request query.Fetch) *query.Error {
	var names []string
	for _, field := range []facet.Handle{facet.Name, facet.ID} {
		if f.has(field) && (names == nil || strings.Contains(request.ID, "/")) {
			names = append(names, f.Distinct(field)...)
		}
	}
	err := query.Errorf(query.NotFound, "id", "no %s is named %s", f.Root.Name, query.Quote(request.ID))
	if request.Cluster+request.Namespace+request.Environment != "" {
		err.Message += " within the given cluster, namespace and environment"
	}
	err.Coverage = f.View.Coverage(f.Root)
	return err.Suggesting(query.Nearest(request.ID, slices.DeleteFunc(names, func(name string) bool { return name == request.ID })))
}

// TextIfAny is Text, or empty where the root has no such facet.
func (f Frame) TextIfAny(field facet.Handle, row uint32) string {
	if !f.has(field) {
		return ""
	}
	return f.Text(field, row)
}

// Address is the fetch that names a row.
func (f Frame) Address(row uint32) query.Fetch {
	address := query.Fetch{Root: f.Root.Name, ID: f.Text(facet.ID, row)}
	if f.Root.FetchID != nil {
		address.ID = f.Root.FetchID(f, row)
	}
	if !f.Root.Merged {
		address.Cluster, address.Namespace = f.TextIfAny(facet.Cluster, row), f.TextIfAny(facet.Namespace, row)
	}
	return address
}

// PublicFacets lists the facets that a caller may name, and that a test holds for.
func (r *Root) PublicFacets(keep func(*engine.Facet) bool) []facet.Handle {
	var kept []facet.Handle
	for _, field := range r.Public() {
		if keep(field) {
			kept = append(kept, facet.Named(field.Name))
		}
	}
	return kept
}

// Summarize shows every known facet of a row, and what the root's expands would add.
func Summarize(t Target) (any, error) {
	extend := func(uint32, *query.Object) {}
	if t.Root.Extend != nil {
		var request query.Request
		for _, expand := range t.Root.Expands {
			request.Expand = append(request.Expand, expand.Name)
		}
		if extender := t.Root.Extend(t.Frame, request); extender != nil {
			extend = extender(t.Rows)
		}
	}
	coverage := t.Coverage()
	return present.Fit(query.MaxLimit, func(most int) any {
		object := t.Project(t.Root.PublicFacets(func(*engine.Facet) bool { return true })...).Object(t.Rows[0], most)
		extend(t.Rows[0], &object)
		if coverage != nil {
			object.Set("coverage", coverage)
		}
		return object
	})
}
