package roots

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const (
	summaryDetail = "summary"
	maxCandidates = 10
	// fetchBytes leaves room to say what a row number or a mark stood for.
	fetchBytes = query.ReplyBytes - 500
)

// Target is what a fetch names.
type Target struct {
	// Frame holds, for a resource, every visible instance, so that drift can be judged.
	Frame
	// rows is the one row, or a resource's instances within the fetch's cluster, namespace and environment, worst first.
	rows    []uint32
	request query.Fetch
	// pod is set when the id was a pod's name.
	pod *namedPod
}

// Address is the fetch that names the target exactly.
func (t Target) Address() query.Fetch {
	address := t.address(t.rows[0])
	if t.root.Merged {
		address.Cluster, address.Namespace, address.Environment = t.request.Cluster, t.request.Namespace, t.request.Environment
	}
	return address
}

// Values lists the distinct values of a text facet in the target's rows.
func (t Target) Values(facet string) []string {
	values := make([]string, len(t.rows))
	for i, row := range t.rows {
		values[i] = t.text(facet, row)
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func (t Target) coverage() *query.Coverage { return t.view.coverage(t.root) }

// Find resolves the id of a fetch.
func (v *View) Find(request query.Fetch) (Target, error) {
	root, err := v.Root("root", request.Root)
	if err != nil {
		return Target{}, err
	}
	if request.ID == "" {
		return Target{}, query.Errorf(query.InvalidQuery, "id", "fetch needs an id; query lists what there is")
	}
	request.Root, request.Detail = root.Name, strings.ToLower(cmp.Or(request.Detail, summaryDetail))
	if err := root.CheckOption("detail", request.Detail, root.Details); err != nil {
		return Target{}, err
	}
	resolve := root.resolve
	if resolve == nil {
		resolve = resolveByName
	}
	target, err := resolve(v, request)
	if missed, ok := errors.AsType[*query.Error](err); ok && missed.Code == query.NotFound && request.Cluster+request.Namespace+request.Environment != "" {
		if elsewhere, failure := resolve(v, query.Fetch{Root: request.Root, ID: request.ID}); failure == nil {
			elsewhere.correct(request, missed)
		}
	}
	target.request = request
	return target, v.outcome(err)
}

// correct says where the target is, in the error of a fetch that looked for it elsewhere.
func (t Target) correct(request query.Fetch, err *query.Error) {
	for _, given := range [][2]string{{"cluster", request.Cluster}, {"environment", request.Environment}, {"namespace", request.Namespace}} {
		facet, wanted := given[0], given[1]
		if wanted == "" || t.root.Find(facet) == nil {
			continue
		}
		var places []string
		for _, row := range t.rows {
			places = slices.AppendSeq(places, t.at(facet, row).Items())
		}
		if slices.Sort(places); len(places) > 0 && !slices.Contains(places, wanted) {
			err.Field, err.DidYouMean = facet, first(slices.Compact(places), maxCandidates, new(int))
			err.Message = query.Quote(request.ID) + " exists, but not in " + facet + " " + query.Quote(wanted)
			return
		}
	}
}

// Fetch answers for one thing.
func (v *View) Fetch(request query.Fetch) (json.RawMessage, error) {
	target, err := v.Find(request)
	if err != nil {
		return nil, err
	}
	level := slices.IndexFunc(target.root.details, func(d detail) bool { return d.Name == target.request.Detail })
	reply, err := target.root.details[level].answer(target)
	if err = v.outcome(err); err != nil {
		return nil, err
	}
	return query.Marshal(reply), nil
}

// resolveByName takes an id, or else a name, bare or after its namespace or cluster.
func resolveByName(v *View, request query.Fetch) (Target, error) {
	f := v.frame(request.Root)
	qualifier, name, _ := strings.Cut(request.ID, "/")
	for _, where := range []query.Where{
		query.Equals(engine.ID, request.ID),
		query.Equals("name", request.ID),
		query.Equals("name", name).And(query.Equals("kind", qualifier)),
		query.Equals("name", name).And(query.Equals("namespace", qualifier)),
		query.Equals("name", name).And(query.Equals("cluster", qualifier)),
	} {
		if slices.ContainsFunc(where.Terms, func(t query.Term) bool { return f.root.Find(t.Field) == nil }) {
			continue
		}
		if rows := f.within(request, f.where(where)); len(rows) > 0 {
			return f.only(request, rows)
		}
	}
	return Target{}, f.notFound(request)
}

// within keeps the rows in the cluster, namespace and environment that a fetch gives.
func (f Frame) within(request query.Fetch, rows []uint32) []uint32 {
	rows = slices.Clone(rows)
	for facet, wanted := range map[string]string{"cluster": request.Cluster, "namespace": request.Namespace, "environment": request.Environment} {
		if wanted == "" || len(rows) == 0 || f.root.Find(facet) == nil {
			continue
		}
		values := f.Column(facet)
		rows = slices.DeleteFunc(rows, func(row uint32) bool { return !hasItem(values.At(int(row)), wanted) })
	}
	return rows
}

func hasItem(cell column.Cell, wanted string) bool {
	for item := range cell.Items() {
		if item == wanted {
			return true
		}
	}
	return false
}

// only is the target of a single row, or says which rows the id could mean.
func (f Frame) only(request query.Fetch, rows []uint32) (Target, error) {
	if len(rows) == 1 {
		return Target{Frame: f, rows: rows}, nil
	}
	candidates := make([]query.Candidate, len(rows))
	for i, row := range rows {
		address := f.address(row)
		candidates[i] = query.Candidate{
			ID: address.ID, Cluster: address.Cluster, Namespace: address.Namespace,
			Status: cmp.Or(f.textIfAny("status", row), f.textIfAny("health_status", row)),
		}
	}
	return Target{}, ambiguous(request, candidates)
}

func ambiguous(request query.Fetch, candidates []query.Candidate) error {
	slices.SortFunc(candidates, func(a, b query.Candidate) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Namespace, b.Namespace))
	})
	err := query.Errorf(query.AmbiguousID, "id", "%s could mean %d things: fetch one by its id, or give cluster or namespace",
		query.Quote(request.ID), len(candidates))
	err.Candidates = candidates[:min(len(candidates), maxCandidates)]
	return err
}

func (f Frame) notFound(request query.Fetch) *query.Error {
	var names []string
	for _, facet := range []string{"name", engine.ID} {
		if f.root.Find(facet) != nil && (names == nil || strings.Contains(request.ID, "/")) {
			names = append(names, f.values(facet)...)
		}
	}
	err := query.Errorf(query.NotFound, "id", "no %s is named %s", f.root.Name, query.Quote(request.ID))
	if request.Cluster+request.Namespace+request.Environment != "" {
		err.Message += " within the given cluster, namespace and environment"
	}
	err.Coverage = f.view.coverage(f.root)
	return err.Suggesting(query.Nearest(request.ID, slices.DeleteFunc(names, func(name string) bool { return name == request.ID })))
}

func (f Frame) textIfAny(facet string, row uint32) string {
	if f.root.Find(facet) == nil {
		return ""
	}
	return f.text(facet, row)
}

func (f Frame) address(row uint32) query.Fetch {
	address := query.Fetch{Root: f.root.Name, ID: f.text(engine.ID, row)}
	if !f.root.Merged {
		address.Cluster, address.Namespace = f.textIfAny("cluster", row), f.textIfAny("namespace", row)
	}
	return address
}

// everyFacet is the projection of all that a caller may name.
func (r *Root) everyFacet() engine.Projection {
	var names []string
	for _, facet := range r.Public() {
		names = append(names, facet.Name)
	}
	return r.Project(names...)
}

// summarize shows every known facet of a row, and what the root's expands would add.
func summarize(t Target) (any, error) {
	extend := func(uint32, *query.Object) {}
	if t.root.extend != nil {
		var request query.Request
		for _, expand := range t.root.Expands {
			request.Expand = append(request.Expand, expand.Name)
		}
		if extender := t.root.extend(t.Frame, request); extender != nil {
			extend = extender(t.rows)
		}
	}
	coverage := t.coverage()
	return fitted(query.MaxLimit, func(most int) any {
		object := t.root.everyFacet().Object(t.Frame, t.rows[0], most)
		extend(t.rows[0], &object)
		if coverage != nil {
			object.Set("coverage", coverage)
		}
		return object
	})
}

// fitted asks for a reply with ever fewer items in its lists, until one fits.
func fitted(most int, reply func(most int) any) (json.RawMessage, error) {
	for ; ; most = most * 3 / 4 {
		if data := query.Marshal(reply(most)); len(data) <= fetchBytes {
			return data, nil
		}
		if most == 0 {
			return nil, query.Errorf(query.LimitExceeded, "id", "this is larger than %d bytes: query it with a limit, which allows %d", query.ReplyBytes, query.LargeReplyBytes)
		}
	}
}
