package roots

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const scorecardRoot = "scorecard"

// result is ordered so that the greatest of a service's instances decides.
type result uint8

const (
	notApplicable result = iota
	passed
	undecided
	failed
)

func (r result) String() string { return [...]string{"", "pass", "unknown", "fail"}[r] }

// grade is one rule's result for one service.
type grade struct {
	entity *entity
	rule   *rule
	result result
	// rows are those of the entity frame that the service has, and results has one for each.
	firstRow uint32
	results  []result
}

// deciding lists the rows of the entity frame that have the grade's result.
func (g *grade) deciding() []uint32 {
	var rows []uint32
	for i, r := range g.results {
		if r == g.result {
			rows = append(rows, g.firstRow+uint32(i))
		}
	}
	return rows
}

func init() {
	owner := func(g *grade) string { return ownerName(g.entity.Owner) }
	wherever := func(name, doc string) field[grade] {
		return joined[grade](engine.List, name, doc, func(f Frame) *column.Column { return decidingPlaces(f, name) })
	}
	derived(Root{
		Schema: engine.Schema{
			Name:    scorecardRoot,
			Purpose: "Each service's checks (owner, runbook, probes, …): pass, fail or unknown, with evidence and fix. Average score to grade.",
			Default: []string{"entity", "check", "result", "owner", "tier", "fix"},
			Order:   []string{"result"},
			Examples: []string{
				`{"from":"scorecard","where":{"check":"runbook","result":"fail"},"aggregate":{"op":"count","group_by":["owner"]}}`,
				`{"from":"scorecard","aggregate":{"op":"avg","field":"score","group_by":["owner"]}}`,
			},
		},
		Scope:      auth.CatalogRead,
		rests:      onBoth,
		summarizes: true,
		hints:      entityHints,
		extend:     addEvidence,
		resolve:    resolveGrades,
		details:    []detail{{engine.Option{Name: summaryDetail, Doc: "One result in full or, for an entity's id, its score and all its results."}, showGrades}},
	}, grades,
		text("id", "The entity's id, a slash, and the check.", func(g *grade) string { return g.entity.ID() + "/" + g.rule.Name }),
		text("entity", "The service's id.", func(g *grade) string { return g.entity.ID() }).asReference(ownership.Component).tried("name", "service"),
		enum("check", "The rule's name.", func(g *grade) string { return g.rule.Name }).tried("rule"),
		enum("result", "The worst among the instances that the rule applies to.", func(g *grade) string { return g.result.String() },
			failed.String(), undecided.String(), passed.String()).tried("status"),
		typed(engine.Number, "score", "100 for a pass, 0 for a failure and null for unknown, so that `avg` gives a percentage.", func(g *grade) column.Cell {
			return [...]column.Cell{passed: column.Number(100), failed: column.Number(0)}[g.result]
		}).note("avg it by entity or owner"),
		text("owner", "The service's owner.", owner).asOwner(),
		text("team", "The same as `owner`.", owner).asOwner().sameAs("owner"),
		text("tier", "The service's tier.", func(g *grade) string { return g.entity.Tier.Value }).asTier(),
		text("system", "The service's system.", func(g *grade) string { return ownership.Shorten(g.entity.System.Value, ownership.System) }).
			asReference(ownership.System).optional(),
		wherever("cluster", "The clusters of the instances that have this result."),
		wherever("environment", "Their environments."),
		wherever("namespace", "Their namespaces."),
		text("description", "What the rule asks for.", func(g *grade) string { return g.rule.Description }).optional(),
		text("fix", "What to do about a failure.", func(g *grade) string {
			if g.result != failed {
				return ""
			}
			return g.rule.Fix
		}).optional(),
	)
}

func grades(v *View) []grade {
	f := v.frame(entityRoot)
	d, _ := fleetDirectory(f.view)
	rows := items[entityRow](f)
	var all []grade
	for _, written := range rulesOf(v.grant.Settings()) {
		r, err := compileRule(written, v.clock(registry[resourceRoot]))
		results := slices.Repeat([]result{undecided}, len(rows))
		if err != nil {
			// It was valid when it was stored. Unknown results that say why beat a scorecard that fails whole.
			r = &rule{Rule: written}
			r.Description = "The rule cannot be judged: " + err.Error()
		} else {
			r.judge(f, results)
		}
		for start, end := 0, 0; start < len(rows); start = end {
			for end < len(rows) && rows[end].entity == rows[start].entity {
				end++
			}
			g := grade{entity: d.Entities[rows[start].entity], rule: r, firstRow: uint32(start), results: results[start:end]}
			if g.result = slices.Max(g.results); r.perInstance && len(g.entity.Workloads) == 0 {
				g.result, g.results = undecided, nil
			}
			if g.result != notApplicable && isGraded(g.entity, r) {
				all = append(all, g)
			}
		}
		v.kept.bytes.Add(int64(len(results)))
	}
	return all
}

// isGraded is true for components, and for resources that run in a cluster. A library has no workloads to ask about.
func isGraded(e *entity, r *rule) bool {
	if len(e.Workloads) > 0 {
		return e.Ref.Kind == ownership.Component || e.Ref.Kind == ownership.Resource
	}
	return e.Ref.Kind == ownership.Component && (!r.perInstance || !slices.Contains([]string{"library", "documentation"}, descriptorOf(e).Type))
}

// judge fills in a result for each row of the entity frame.
func (r *rule) judge(f Frame, results []result) {
	checked := slices.Repeat([]result{failed}, len(results))
	holds, mayHold := r.check.Match(ruleRows{f})
	for _, row := range holds {
		checked[row] = passed
	}
	for _, row := range mayHold {
		checked[row] = undecided
	}
	clear(results)
	applies, mayApply := r.where.Match(ruleRows{f})
	for _, row := range applies {
		results[row] = checked[row]
	}
	// Where the rule may not apply, a failure is not proven.
	for _, row := range mayApply {
		results[row] = min(checked[row], undecided)
	}
}

func decidingPlaces(f Frame, facet string) *column.Column {
	all, values := items[grade](f), f.view.frame(entityRoot).Column(facet)
	return column.Build(len(all), func(i int) column.Cell {
		var names []string
		for _, row := range all[i].deciding() {
			names = slices.AppendSeq(names, values.At(int(row)).Items())
		}
		slices.Sort(names)
		return column.List(slices.Compact(names)...)
	})
}

// evidenceItems is how many instances a result shows.
const evidenceItems = 3

// addEvidence shows the facts that a check read, on the instances that decided it.
func addEvidence(f Frame, _ query.Request) engine.Extender {
	return func([]uint32) func(uint32, *query.Object) {
		entities := f.view.frame(entityRoot)
		return func(row uint32, object *query.Object) {
			g := &items[grade](f)[row]
			rows, omitted := entities.worstFirst(g.deciding()), 0
			if len(rows) == 0 {
				object.Set("evidence", []string{"none of its workloads is in sight"})
				return
			}
			place := []string{"cluster", "namespace", "workload"}
			if !g.rule.perInstance {
				rows, place = rows[:1], nil
			}
			most := evidenceItems
			if g.result == passed {
				most = 1
			}
			shown := first(rows, most, &omitted)
			evidence := make([]query.Object, len(shown))
			for i, at := range shown {
				facts := g.rule.evidence
				if g.result == undecided && place != nil && entities.at("environment", at) == column.Null {
					facts = append(slices.Clip(facts), "environment")
				}
				evidence[i] = ruleSchema().Select(slices.Concat(place, facts)...).Object(ruleRows{entities}, at, evidenceItems)
			}
			object.Set("evidence", evidence)
			if omitted > 0 {
				object.Set("evidence_omitted", omitted)
			}
		}
	}
}

func resolveGrades(v *View, request query.Fetch) (Target, error) {
	f := v.frame(scorecardRoot)
	if rows := f.where(query.Equals("entity", request.ID)); len(rows) > 0 {
		all := items[grade](f)
		return Target{Frame: f, rows: slices.SortedFunc(slices.Values(rows), func(a, b uint32) int {
			return cmp.Or(cmp.Compare(all[b].result, all[a].result), cmp.Compare(all[a].rule.Name, all[b].rule.Name))
		})}, nil
	}
	return resolveByName(v, request)
}

func showGrades(t Target) (any, error) {
	if len(t.rows) == 1 {
		return summarize(t)
	}
	extend, coverage := addEvidence(t.Frame, query.Request{})(t.rows), t.coverage()
	results := make([]query.Object, len(t.rows))
	for i, row := range t.rows {
		results[i] = t.root.Project("check", "result", "fix").Object(t.Frame, row, 1)
		if items[grade](t.Frame)[row].result != passed {
			extend(row, &results[i])
		}
	}
	return fitted(len(results), func(most int) any {
		reply := t.root.Project("entity", "owner", "tier").Object(t.Frame, t.rows[0], 1)
		reply.Set("score", scoreOf(t.view, items[grade](t.Frame)[t.rows[0]].entity).Score)
		setList(&reply, "results", results, most)
		reply.Set("coverage", coverage)
		return reply
	})
}
