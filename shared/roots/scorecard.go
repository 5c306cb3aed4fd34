package roots

import (
	"cmp"
	"math"
	"slices"

	"github.com/rollcall/rollcall/shared/auth"
	"github.com/rollcall/rollcall/shared/column"
	"github.com/rollcall/rollcall/shared/engine"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/services"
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
	}, grades,
		text("id", "The entity's id, a slash, and the check.", func(g *grade) string { return g.entity.ID() + "/" + g.rule.Name }),
		text("entity", "The service's id.", func(g *grade) string { return g.entity.ID() }).asReference(services.Component).tried("name", "service"),
		enum("check", "The rule's name.", func(g *grade) string { return g.rule.Name }).tried("rule"),
		enum("result", "The worst among the instances that the rule applies to.", func(g *grade) string { return g.result.String() },
			failed.String(), undecided.String(), passed.String()).tried("status"),
		typed(engine.Number, "score", "100 for a pass, 0 for a failure and null for unknown, so that `avg` gives a percentage.", func(g *grade) column.Cell {
			if g.result == undecided {
				return column.Null
			}
			return column.Number(percent(g.result == passed))
		}).note("avg it by entity or owner"),
		text("owner", "The service's owner.", owner).asOwner(),
		text("team", "The same as `owner`.", owner).asOwner().sameAs("owner"),
		text("tier", "The service's tier.", func(g *grade) string { return g.entity.Tier.Value }).asTier(),
		text("system", "The service's system.", func(g *grade) string { return services.Shorten(g.entity.System.Value, services.System) }).
			asReference(services.System).optional(),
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

func percent(all bool) int {
	if all {
		return 100
	}
	return 0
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
		return e.Ref.Kind == services.Component || e.Ref.Kind == services.Resource
	}
	return e.Ref.Kind == services.Component && (!r.perInstance || !slices.Contains([]string{"library", "documentation"}, descriptorOf(e).Type))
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

// scoreSummary adds up one service's results.
type scoreSummary struct {
	// Score is nil when no check could be decided.
	Score          *int     `json:"score"`
	Failing        []string `json:"failing,omitempty"`
	FailingOmitted int      `json:"failing_omitted,omitempty"`
	Passed         int      `json:"passed"`
	Unknown        int      `json:"unknown,omitempty"`
}

func (s scoreSummary) cut(most int) scoreSummary {
	s.Failing = first(s.Failing, most, &s.FailingOmitted)
	return s
}

func scoresOf(v *View) map[services.Ref]*scoreSummary {
	return memo(v, "scores", func() map[services.Ref]*scoreSummary {
		scores := map[services.Ref]*scoreSummary{}
		for _, g := range items[grade](v.frame(scorecardRoot)) {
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
			if decided := s.Passed + len(s.Failing); decided > 0 {
				s.Score = new(int(math.Round(100 * float64(s.Passed) / float64(decided))))
			}
		}
		return scores
	})
}

// scoreOf is nil for an entity that is not graded. It is shown under the caller's own right to scorecard.
func scoreOf(v *View, e *entity) *scoreSummary { return scoresOf(v.own())[e.Ref] }

func entityScores(f Frame) *column.Column {
	scores := scoresOf(f.view.own())
	return perEntity(maybeCount("", "", func(e *entity) *int { return cmp.Or(scores[e.Ref], &scoreSummary{}).Score })).join(f)
}
