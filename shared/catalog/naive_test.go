package catalog_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// instance is a workload as the naive evaluator sees it: each known facet, as a list of texts.
// Its numbers have one digit, so they compare as text.
type instance map[string][]string

func instancesOf(fleet []*snapshot.Snapshot) (all []instance) {
	for _, s := range fleet {
		for _, w := range s.Workloads {
			i := instance{}
			for facet, value := range map[string]string{
				"id": strings.ToLower(w.Kind) + "/" + w.Service, "name": w.Service, "kind": w.Kind, "cluster": s.Source.Name, "namespace": w.Namespace,
				"environment": w.Environment, "team": w.Team, "status": string(w.Status), "label.tier": w.Labels["tier"],
			} {
				if value != "" {
					i[facet] = []string{value}
				}
			}
			if w.Restarts != nil {
				i["restart_count"] = []string{fmt.Sprint(*w.Restarts)}
			}
			if w.OOMKilled != nil {
				i["oom_killed"] = []string{fmt.Sprint(*w.OOMKilled)}
			}
			for _, c := range w.Template.Containers {
				i["images"] = append(i["images"], c.Image)
			}
			all = append(all, i)
		}
	}
	return all
}

var domains = map[string][]string{
	"name": someServices, "cluster": someClusters, "namespace": someNamespaces, "environment": {"prod", "dev", "qa"}, "team": {"red", "blue"},
	"kind": {"Deployment", "statefulset"}, "status": {"Degraded", "healthy", "UNKNOWN", "Suspended"}, "label.tier": {"1", "2"},
	"restart_count": {"0", "1", "2", "3"}, "oom_killed": {"true", "false"}, "images": someImages,
}

var facets = slices.Sorted(maps.Keys(domains))

// randomWhere gives a condition twice: as JSON, and as a plain function of one instance.
func randomWhere(r *rand.Rand, depth int) (map[string]any, func(instance) bool) {
	where := map[string]any{}
	var tests []func(instance) bool
	for _, i := range r.Perm(len(facets))[:1+r.IntN(2)] {
		term, test := randomTerm(r, facets[i])
		where[facets[i]], tests = term, append(tests, test)
	}
	if depth < 2 && r.IntN(3) == 0 {
		left, a := randomWhere(r, depth+1)
		right, b := randomWhere(r, depth+1)
		where["any_of"], tests = []any{left, right}, append(tests, func(i instance) bool { return a(i) || b(i) })
	}
	return where, func(i instance) bool {
		return !slices.ContainsFunc(tests, func(test func(instance) bool) bool { return !test(i) })
	}
}

func randomTerm(r *rand.Rand, facet string) (any, func(instance) bool) {
	ops := []string{"eq", "ne", "in", "not_in", "exists"}
	switch facet {
	case "restart_count":
		ops = append(ops, "gt", "gte", "lt", "lte")
	case "name", "images":
		ops = append(ops, "contains", "prefix")
	}
	op, a, b := pick(r, ops...), pick(r, domains[facet]...), pick(r, domains[facet]...)
	var operand any = a
	switch op {
	case "in", "not_in":
		operand = []string{a, b}
	case "exists":
		operand = r.IntN(2) == 0
	case "contains":
		a = a[1:2]
		operand = a
	case "prefix":
		a = a[:2]
		operand = a
	}
	return map[string]any{op: operand}, func(i instance) bool {
		values, known := i[facet]
		some := func(test func(string) bool) bool { return slices.ContainsFunc(values, test) }
		is := func(want string) bool { return some(func(v string) bool { return strings.EqualFold(v, want) }) }
		if op == "exists" {
			return known == operand
		}
		return known && map[string]bool{
			"eq": is(a), "ne": !is(a), "in": is(a) || is(b), "not_in": !is(a) && !is(b),
			"gt": values[0] > a, "gte": values[0] >= a, "lt": values[0] < a, "lte": values[0] <= a,
			"contains": some(func(v string) bool { return strings.Contains(v, a) }),
			"prefix":   some(func(v string) bool { return strings.HasPrefix(v, a) }),
		}[op]
	}
}

func rank(status string) int { return slices.Index(snapshot.Statuses, snapshot.Status(status)) }

func worstFirst(a, b instance) int {
	return cmp.Or(rank(a["status"][0])-rank(b["status"][0]), slices.Compare(a["cluster"], b["cluster"]), slices.Compare(a["namespace"], b["namespace"]))
}

// naiveRows writes each merged row as its id, its status and its instances.
func naiveRows(matching []instance, byRestarts bool) (rows []string) {
	byID := map[string][]instance{}
	for _, i := range slices.SortedFunc(slices.Values(matching), worstFirst) {
		byID[i["id"][0]] = append(byID[i["id"][0]], i)
	}
	most := func(id string) (restarts string) {
		for _, i := range byID[id] {
			if byRestarts {
				restarts = max(restarts, strings.Join(i["restart_count"], ""))
			}
		}
		return restarts
	}
	for _, id := range slices.SortedFunc(maps.Keys(byID), func(a, b string) int {
		return cmp.Or(cmp.Compare(most(b), most(a)), rank(byID[a][0]["status"][0])-rank(byID[b][0]["status"][0]), cmp.Compare(a, b))
	}) {
		row := id + " " + byID[id][0]["status"][0]
		if byRestarts {
			slices.SortStableFunc(byID[id], func(a, b instance) int { return slices.Compare(b["restart_count"], a["restart_count"]) })
		}
		for _, i := range byID[id] {
			row += " " + i["cluster"][0] + "/" + i["namespace"][0]
		}
		rows = append(rows, row)
	}
	return rows
}

// allPages follows the cursor to the end.
func allPages(t *testing.T, f *catalogtest.Fleet, request map[string]any) (rows []map[string]any) {
	t.Helper()
	for request["cursor"] = ""; ; {
		page := read(t, f.Ask(string(query.Marshal(request))))
		if page.Error.Code != "" {
			t.Fatalf("%s: %+v", query.Marshal(request), page.Error)
		}
		rows, request["cursor"] = append(rows, page.Rows...), page.NextCursor
		if page.NextCursor == "" {
			if page.Total != len(rows) {
				t.Fatalf("%s: total is %d, but the pages held %d", query.Marshal(request), page.Total, len(rows))
			}
			return rows
		}
	}
}

func forRandomConditions(t *testing.T, check func(r *rand.Rand, f *catalogtest.Fleet, where map[string]any, matching []instance)) {
	matched := 0
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 1))
		fleet := randomFleet(r)
		f, all := catalogtest.New(t, fleet...), instancesOf(fleet)
		for range 60 {
			where, holds := randomWhere(r, 0)
			matching := slices.DeleteFunc(slices.Clone(all), func(i instance) bool { return !holds(i) })
			matched += min(len(matching), 1)
			check(r, f, where, matching)
		}
	}
	if matched < 400 {
		t.Errorf("only %d conditions matched anything, which proves little", matched)
	}
}

func TestPagedRowsEqualANaiveEvaluatorsInstanceByInstance(t *testing.T) {
	forRandomConditions(t, func(r *rand.Rand, f *catalogtest.Fleet, where map[string]any, matching []instance) {
		request := map[string]any{"from": "resource", "where": where, "limit": r.IntN(6), "expand": "instances"}
		byRestarts := r.IntN(2) == 0
		if byRestarts {
			request["order_by"] = "restart_count desc"
		}
		var got []string
		for _, row := range allPages(t, f, request) {
			line := fmt.Sprint(row["id"], " ", row["status"])
			for _, i := range row["instances"].([]any) {
				line += fmt.Sprint(" ", i.(map[string]any)["cluster"], "/", i.(map[string]any)["namespace"])
			}
			got = append(got, line)
		}
		if want := naiveRows(matching, byRestarts); !slices.Equal(got, want) {
			t.Fatalf("%s\n got %q\nwant %q", query.Marshal(request), got, want)
		}
	})
}

func naiveFold(op, field string, group []instance) string {
	var values []string
	sum := 0.0
	for _, i := range group {
		for _, value := range i[field] {
			values, sum = append(values, value), sum+float64(value[0]-'0')
		}
	}
	slices.Sort(values)
	switch {
	case op == "count":
		return fmt.Sprintf("%.2f", float64(len(group)))
	case op == "count_distinct":
		return fmt.Sprintf("%.2f", float64(len(slices.Compact(values))))
	case len(values) == 0:
		return "<nil>"
	}
	return map[string]string{
		"sum": fmt.Sprintf("%.2f", sum), "avg": fmt.Sprintf("%.2f", math.Round(sum/float64(len(values))*1000)/1000),
		"min": values[0] + ".00", "max": values[len(values)-1] + ".00",
	}[op]
}

func TestPagedAggregatesEqualANaiveEvaluators(t *testing.T) {
	forRandomConditions(t, func(r *rand.Rand, f *catalogtest.Fleet, where map[string]any, matching []instance) {
		op := string(pick(r, query.Folds...))
		field := cmp.Or(map[string]string{"count": "*", "count_distinct": pick(r, facets...)}[op], "restart_count")
		var groupBy []string
		for _, i := range r.Perm(len(facets))[:r.IntN(4)] {
			groupBy = append(groupBy, facets[i])
		}
		groups := map[string][]instance{"": matching}
		for _, facet := range groupBy {
			finer := map[string][]instance{}
			for key, group := range groups {
				for _, i := range group {
					for _, value := range append([]string{"<nil>"}, i[facet]...)[min(len(i[facet]), 1):] {
						finer[key+value+" "] = append(finer[key+value+" "], i)
					}
				}
			}
			groups = finer
		}
		var got, want []string
		for key, group := range groups {
			want = append(want, key+naiveFold(op, field, group))
		}
		request := map[string]any{
			"from": "resource", "where": where, "limit": r.IntN(20), "aggregate": map[string]any{"op": op, "field": field, "group_by": groupBy},
		}
		for _, row := range allPages(t, f, request) {
			line := ""
			for _, facet := range groupBy {
				line += fmt.Sprint(row[facet]) + " "
			}
			if value, known := row[op].(float64); known {
				got = append(got, fmt.Sprintf("%s%.2f", line, value))
			} else {
				got = append(got, line+"<nil>")
			}
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("%s\n got %q\nwant %q", query.Marshal(request), got, want)
		}
	})
}

func TestACursorSurvivesAPush(t *testing.T) {
	named := func(names ...string) *snapshot.Snapshot {
		s := cluster("eu", "prod")
		for _, name := range names {
			s.Workloads = append(s.Workloads, deployment("shop", name, snapshot.Healthy))
		}
		return s
	}
	f := catalogtest.New(t, named("b", "d", "f", "h"))
	cursor := read(t, f.Ask(`{"from":"resource","limit":2}`)).NextCursor
	f.Push(named("a", "e", "f", "h"))
	if got := read(t, f.Ask(`{"from":"resource","cursor":"`+cursor+`"}`)).columnOf("name"); got != "[e f h]" {
		t.Errorf("after d came %s", got)
	}
	if got := read(t, f.Ask(`{"from":"resource","filter":"name=f","cursor":"`+cursor+`"}`)).Error.Code; got != query.InvalidValue {
		t.Errorf("another query's cursor gave %q", got)
	}
}
