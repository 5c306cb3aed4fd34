package roots

import (
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/analysis/problem"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

const (
	problemRoot      = "problem"
	maxEvidenceBytes = 160
)

// problemRow is one thing that a problem affects. Rows merge as a resource's instances do, so that
// "prod" and "team a" cannot be met by two different workloads.
type problemRow struct {
	*problem.Problem
	affected *problem.Affected
}

func init() {
	type row = problemRow
	derived(Root{
		Schema: engine.Schema{
			Name:    problemRoot,
			Purpose: "What is failing now, worst first, grouped by cause, with evidence, owner and the fetch to make next. Start here.",
			Merged:  true,
			Default: []string{
				"id", "cause", "subject", "since", "reach", "evidence", "next",
				"cluster", "namespace", "workload", "object", "reason", "ready", "owner", "tier", "stale",
			},
			Order:    []string{"priority desc"},
			Key:      []string{"id", "cluster", "namespace", "workload", "kind", "object"},
			Search:   []string{"subject", "workload", "cause", "evidence"},
			Expands:  []engine.Option{{Name: engine.AllInstances, Doc: "Everything affected that fits, not just ten."}},
			Examples: []string{`{"from":"problem"}`, `{"from":"problem","where":{"environment":"prod","status":"Failing"}}`},
		},
		Scope:      auth.OperationsRead,
		summarizes: true,
		resolve:    resolveProblem,
		details:    []detail{{engine.Option{Name: summaryDetail, Doc: "All that it affects, each with its own evidence."}, showProblem}},
		hints:      problemHints,
	}, problemRows,
		text("id", "The same for as long as the cause is.", func(r *row) string { return r.ID }).shared(),
		text("cause", "What is wrong, such as `OOMKilled` or `MissingConfigMap`.", func(r *row) string { return r.Cause }).shared(),
		text("subject", "The workload, image, node, object or revision at fault.", func(r *row) string { return r.Subject }).shared().tried("name"),
		enum("type", "What sort of thing the subject is.", func(r *row) problem.Type { return r.Type }, problem.Types...).shared(),
		count("priority", "Higher is worse: production, then failing, then tier, no ready pod, and reach.", func(r *row) int { return r.Priority }).shared().tried("rank"),
		moment("since", "When the first of it began.", func(r *row) time.Time { return r.Since }).shared().tried("start", "time", "status_since"),
		structure("reach", "How many workload instances and clusters it affects.", func(r *row) any { return r.Reach }).shared(),
		foreign("evidence", "The cluster's words for the cause, cut short.", func(r *row) string { return r.Evidence }).shared(),
		structure("next", "The arguments of the fetch to make next.", func(r *row) any { return r.Next }).shared(),
		enum("status", "`AtRisk` still serves, but something that it needs is broken.", func(r *row) problem.Status { return r.affected.Status },
			problem.Failing, problem.AtRisk).tried("severity"),
		text("cluster", "The cluster.", func(r *row) string { return r.affected.Cluster }),
		text("namespace", "The namespace.", func(r *row) string { return r.affected.Namespace }).optional().tried("ns"),
		text("environment", "The environment.", func(r *row) string { return r.affected.Environment }).tried("env"),
		text("team", "The team that labels name.", func(r *row) string { return r.affected.Team }),
		text("workload", "The affected workload. Null for an object.", func(r *row) string { return r.affected.Workload }).optional(),
		text("object", "The affected object. A row shows it where it is not the subject.", func(r *row) string { return r.affected.Object }).optional().sameAs("subject"),
		enum("kind", "Its kind, or the subject's.", func(r *row) string { return r.affected.Kind }),
		text("service", "Its service key.", func(r *row) string { return r.affected.Service }).optional(),
		text("reason", "Its own reason. A row shows it where it is not the cause.", func(r *row) string { return r.affected.Reason }).optional().sameAs("cause"),
		text("ready", "Its ready pods of those wanted.", func(r *row) string { return r.affected.Ready }).optional(),
		foreign("message", "The cluster's words for its reason.", func(r *row) string { return r.affected.Message }),
		text("owner", "Whom to call.", func(r *row) string { return r.affected.Owner }).asOwner(),
		text("tier", "Its service's tier.", func(r *row) string { return r.affected.Tier }).asTier(),
		flag("stale", "The cluster has stopped reporting, so this may be over.", func(r *row) bool { return r.affected.Stale }).quiet(),
	)
}

func problemRows(v *View) []problemRow {
	var rows []problemRow
	for _, p := range findings(v).Problems {
		shown := *p
		shown.Evidence = shorten(p.Evidence, maxEvidenceBytes)
		for i := range p.Affected {
			rows = append(rows, problemRow{&shown, &p.Affected[i]})
		}
	}
	return rows
}

// resolveProblem takes an id or a subject.
func resolveProblem(v *View, request query.Fetch) (Target, error) {
	f := v.frame(problemRoot)
	rows := f.within(request, f.where(query.Where{AnyOf: [][]query.Where{{query.Equals(engine.ID, request.ID), query.Equals("subject", request.ID)}}}))
	if len(rows) == 0 {
		err := f.notFound(request)
		err.Message += "; it may be over, or muted"
		return Target{}, err
	}
	return f.onlyMerged(request, rows)
}

func showProblem(t Target) (any, error) {
	heading := t.root.Project("id", "cause", "subject", "type", "status", "priority", "since", "reach", "evidence", "next")
	return t.merged(heading, t.root.Project("cluster", "namespace", "environment", "workload", "object", "kind", "status", "reason", "ready", "owner", "tier", "stale", "message"))
}

// findings are the problems of a view, with what was left out of them.
func findings(v *View) problem.Findings {
	return memo(v, "problems", func() problem.Findings { return problem.Find(observe(v), isProduction) })
}

func problemHints(f Frame) []query.Hint {
	var hints []query.Hint
	if muted := findings(f.view).Muted; len(muted) > 0 {
		hints = append(hints, query.Hint{
			Code: "muted", Count: len(muted), Message: "left out for their rollcall/mute annotation: " + query.Clip(ownership.Some(muted, maxNamed)),
		})
	}
	unjudged := countByCluster(f.view, resourceRoot, "unknown", query.Equals("status", string(snapshot.Unknown)))
	if len(unjudged) > 0 {
		hint := query.Hint{Code: "not_judged", Message: "instances whose status is Unknown, and which may be failing"}
		for _, count := range unjudged {
			hint.Count += count
		}
		hint.Clusters = first(slices.Sorted(maps.Keys(unjudged)), maxNamed, new(int))
		hints = append(hints, hint)
	}
	return hints
}
