package service

import (
	"cmp"
	"math"
	"slices"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/backstage"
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

// Scorecard declares the root scorecard.
func Scorecard() *view.Root {
	owner := func(g *grade) string { return workload.OwnerName(g.entity.Owner) }
	wherever := func(name facet.Handle, doc string) view.Field[grade] {
		return view.Joined[grade](engine.List, name, doc, func(f view.Frame) *column.Column { return decidingPlaces(f, name) })
	}
	return view.Derived(view.Root{
		Schema: engine.Schema{
			Name:    scorecardRoot,
			Purpose: "Each service's checks, such as owner and probes, with evidence and fix. Average score to grade.",
			Default: []string{"entity", "check", "result", "owner", "tier", "fix"},
			Order:   []string{"result"},
			Examples: []string{
				`{"from":"scorecard","where":{"check":"runbook","result":"fail"},"aggregate":{"op":"count","group_by":["owner"]}}`,
				`{"from":"scorecard","aggregate":{"op":"avg","field":"score","group_by":["owner"]}}`,
			},
		},
		Scope:      auth.CatalogRead,
		Sources:    view.FromBoth,
		Summarizes: true,
		Hints:      entityHints,
		Extend:     addEvidence,
		Resolve:    resolveGrades,
		Details:    []view.Detail{{Name: view.SummaryDetail, Doc: "One result in full or, for an entity's id, its score and all its results.", Answer: showGrades}},
	}, grades,
		view.Text(facet.ID, "The entity's id, a slash, and the check.", func(g *grade) string { return g.entity.ID() + "/" + g.rule.Name }),
		view.Text(facet.Entity, "The service's id.", func(g *grade) string { return g.entity.ID() }).AsReference(backstage.Component).Synonyms("name", "service"),
		view.Enum(facet.Check, "The rule's name.", func(g *grade) string { return g.rule.Name }).Synonyms("rule"),
		view.Enum(facet.Result, "The worst among the instances that the rule applies to.", func(g *grade) string { return g.result.String() },
			failed.String(), undecided.String(), passed.String()).Synonyms("status"),
		view.Typed(engine.Number, "score", "100 for a pass, 0 for a failure and null for unknown, so that `avg` gives a percentage.", func(g *grade) column.Cell {
			return [...]column.Cell{passed: column.Number(100), failed: column.Number(0)}[g.result]
		}).Note("avg it by entity or owner"),
		view.Text(facet.Owner, "The service's owner.", owner).AsOwner(),
		view.Text(facet.Team, "The same as `owner`.", owner).AsOwner().SameAs("owner"),
		view.Text(facet.Tier, "The service's tier.", func(g *grade) string { return g.entity.Tier.Value }).AsTier(),
		view.Text(facet.System, "The service's system.", func(g *grade) string { return ownership.Shorten(g.entity.System.Value, backstage.System) }).
			AsReference(backstage.System).Optional(),
		wherever(facet.Cluster, "The clusters of the instances that have this result."),
		wherever(facet.Environment, "Their environments."),
		wherever(facet.Namespace, "Their namespaces."),
		view.Text(facet.Description, "What the rule asks for.", func(g *grade) string { return g.rule.Description }).Optional(),
		view.Text(facet.Fix, "What to do about a failure.", func(g *grade) string {
			if g.result != failed {
				return ""
			}
			return g.rule.Fix
		}).Optional(),
	)
}

func grades(v *view.View) []grade {
	f := v.Frame(view.EntityRoot)
	d, _ := fleetDirectory(f.View)
	rows := view.Items[entityRow](f)
	var all []grade
	for _, written := range rulesOf(v.Settings()) {
		r, err := compileRule(written, v.Clock(v.Root(view.ResourceRoot)))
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
		v.AddCacheBytes(int64(len(results)))
	}
	return all
}

// isGraded is true for components, and for resources that run in a cluster. A library has no workloads to ask about.
func isGraded(e *entity, r *rule) bool {
	if len(e.Workloads) > 0 {
		return e.Ref.Kind == backstage.Component || e.Ref.Kind == backstage.Resource
	}
	return e.Ref.Kind == backstage.Component && (!r.perInstance || !slices.Contains([]string{"library", "documentation"}, descriptorOf(e).Type))
}

// judge fills in a result for each row of the entity frame.
func (r *rule) judge(f view.Frame, results []result) {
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

func decidingPlaces(f view.Frame, field facet.Handle) *column.Column {
	all, values := view.Items[grade](f), f.View.Frame(view.EntityRoot).Column(field)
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
func addEvidence(f view.Frame, _ query.Request) engine.Extender {
	return func([]uint32) func(uint32, *query.Object) {
		entities := f.View.Frame(view.EntityRoot)
		return func(row uint32, object *query.Object) {
			g := &view.Items[grade](f)[row]
			rows, omitted := workload.WorstFirst(entities, g.deciding()), 0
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
			shown := present.First(rows, most, &omitted)
			evidence := make([]query.Object, len(shown))
			for i, at := range shown {
				facts := g.rule.evidence
				if g.result == undecided && place != nil && entities.At(facet.Environment, at) == column.Null {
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

func resolveGrades(v *view.View, request query.Fetch) (view.Target, error) {
	f := v.Frame(scorecardRoot)
	if rows := f.Where(facet.Entity.Equals(request.ID)); len(rows) > 0 {
		all := view.Items[grade](f)
		return view.Target{Frame: f, Rows: slices.SortedFunc(slices.Values(rows), func(a, b uint32) int {
			return cmp.Or(cmp.Compare(all[b].result, all[a].result), cmp.Compare(all[a].rule.Name, all[b].rule.Name))
		})}, nil
	}
	return view.ResolveByName(v, request)
}

func showGrades(t view.Target) (any, error) {
	if len(t.Rows) == 1 {
		return view.Summarize(t)
	}
	extend, coverage := addEvidence(t.Frame, query.Request{})(t.Rows), t.Coverage()
	results := make([]query.Object, len(t.Rows))
	for i, row := range t.Rows {
		results[i] = t.Project(facet.Check, facet.Result, facet.Fix).Object(row, 1)
		if view.Items[grade](t.Frame)[row].result != passed {
			extend(row, &results[i])
		}
	}
	return present.Fit(len(results), func(most int) any {
		reply := t.Project(facet.Entity, facet.Owner, facet.Tier).Object(t.Rows[0], 1)
		reply.Set("score", scoreOf(t.View, view.Items[grade](t.Frame)[t.Rows[0]].entity).Score)
		present.SetList(&reply, "results", results, most)
		reply.Set("coverage", coverage)
		return reply
	})
}

// scoreSummary adds up one service's results.
type scoreSummary struct {
	// Score is nil unless most checks could be decided, since two passes beside nine unknowns are no 100.
	Score          *int     `json:"score"`
	Failing        []string `json:"failing,omitempty"`
	FailingOmitted int      `json:"failing_omitted,omitempty"`
	Passed         int      `json:"passed"`
	Unknown        int      `json:"unknown,omitempty"`
}

func (s scoreSummary) cut(most int) scoreSummary {
	s.Failing = present.First(s.Failing, most, &s.FailingOmitted)
	return s
}

func scoresOf(v *view.View) map[backstage.Ref]*scoreSummary {
	return view.Memo(v, "scores", func() map[backstage.Ref]*scoreSummary {
		scores := map[backstage.Ref]*scoreSummary{}
		for _, g := range view.Items[grade](v.Frame(scorecardRoot)) {
			s := cmp.Or(scores[g.entity.Ref], &scoreSummary{})
			switch scores[g.entity.Ref] = s; g.result {
			case failed:
				s.Failing = append(s.Failing, g.rule.Name)
			case passed:
				s.Passed++
			default:
				s.Unknown++
			}
		}
		for _, s := range scores {
			if decided := s.Passed + len(s.Failing); decided > s.Unknown {
				s.Score = new(int(math.Round(100 * float64(s.Passed) / float64(decided))))
			}
		}
		return scores
	})
}

// scoreOf is nil for an entity that is not graded. It is shown under the caller's own right to scorecard.
func scoreOf(v *view.View, e *entity) *scoreSummary { return scoresOf(v.AsCaller())[e.Ref] }

func entityScores(f view.Frame) *column.Column {
	scores := scoresOf(f.View.AsCaller())
	return perEntity(view.NullableInt("", "", func(e *entity) *int { return cmp.Or(scores[e.Ref], &scoreSummary{}).Score })).Build(f)
}
