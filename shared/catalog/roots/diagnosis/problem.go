// Package diagnosis declares the roots that say what is wrong, and what changed.
package diagnosis

import (
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/problem"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/cluster"
	"github.com/rollcall/rollcall/shared/catalog/roots/merged"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var causeOwner, victimOwners = facet.Named("cause_owner"), facet.Named("victim_owners")

// problemRow is one thing that a problem affects. Rows merge as a resource's instances do, so that
// "prod" and "team a" cannot be met by two different workloads.
type problemRow struct {
	*problem.Problem
	affected *problem.Affected
}

// Problem declares the root problem.
func Problem() *view.Root {
	type row = problemRow
	return view.Derived(view.Root{
		Schema: engine.Schema{
			Name:    view.ProblemRoot,
			Purpose: "What is failing now, worst first, by cause, with suspects and owner. Start here.",
			Merged:  true,
			Default: []string{
				"id", "cause", "subject", "since", "reach", "evidence", "suspects", "cause_owner", "victim_owners", "next",
				"cluster", "namespace", "workload", "object", "reason", "ready", "owner", "tier", "stale",
			},
			Order:    []string{"priority desc"},
			Key:      []string{"id", "cluster", "namespace", "workload", "kind", "object"},
			Search:   []string{"subject", "workload", "cause", "evidence"},
			Expands:  []engine.Option{{Name: engine.AllInstances, Doc: "Everything affected that fits, not just ten."}},
			Examples: []string{`{"from":"problem"}`, `{"from":"problem","where":{"environment":"prod","status":"Failing"}}`},
		},
		Scope:      auth.OperationsRead,
		Tables:     []snapshot.Table{snapshot.ObjectTable, snapshot.EdgeTable},
		Bulky:      []string{facet.Suspects.String()},
		Summarizes: true,
		Resolve:    resolveProblem,
		Details:    []view.Detail{{Name: view.SummaryDetail, Doc: "All that it affects, each with its own evidence.", Answer: showProblem}},
		Hints:      problemHints,
	}, problemRows,
		view.Text(facet.ID, "The same for as long as the cause is.", func(r *row) string { return r.ID }).Shared(),
		view.Text(facet.Cause, "What is wrong, such as `OOMKilled` or `MissingConfigMap`.", func(r *row) string { return r.Cause }).Shared(),
		view.Text(facet.Subject, "The workload, image, node, object, revision, registry, endpoint or zone at fault.", func(r *row) string { return r.Subject }).Shared().Synonyms("name"),
		view.Enum(facet.Type, "What sort of thing the subject is.", func(r *row) problem.Type { return r.Type }, problem.Types...).Shared(),
		view.Int(facet.Priority, "Higher is worse: production, then failing, then tier, no ready pod, and reach.", func(r *row) int { return r.Priority }).Shared().Synonyms("rank"),
		view.Time(facet.Since, "When the first of it began.", func(r *row) time.Time { return r.Since }).Shared().Synonyms("start", "time", "status_since"),
		view.JSON(facet.Reach, "How many workload instances and clusters it affects.", func(r *row) any { return r.Reach }).Shared(),
		view.UntrustedText(facet.Evidence, "The cluster's words for the cause, cut short.", func(r *row) string { return r.Evidence }).Shared(),
		view.PerRow[row](engine.Structure, facet.Suspects, "At most three objects that may be behind it, the likeliest first, each with why.", problemSuspects).Shared(),
		view.Text(causeOwner, "Who owns the cause, where other failures were folded under it.", func(r *row) string { return r.CauseOwner }).Shared().Optional(),
		view.Typed(engine.List, victimOwners, "Who owns what was folded under it.", func(r *row) column.Cell {
			if r.VictimOwners == nil {
				return column.Null
			}
			return column.List(r.VictimOwners...)
		}).Shared().Optional(),
		view.JSON(facet.Next, "The arguments of the fetch to make next.", func(r *row) any { return r.Next }).Shared(),
		view.Enum(facet.Status, "`AtRisk` still serves, but something that it needs is broken.", func(r *row) problem.Status { return r.affected.Status },
			problem.Failing, problem.AtRisk).Synonyms("severity"),
		view.Text(facet.Cluster, "The cluster.", func(r *row) string { return r.affected.Cluster }),
		view.Text(facet.Namespace, "The namespace.", func(r *row) string { return r.affected.Namespace }).Optional().Synonyms("ns"),
		view.Text(facet.Environment, "The environment.", func(r *row) string { return r.affected.Environment }).Synonyms("env"),
		view.Text(facet.Team, "The team that labels name.", func(r *row) string { return r.affected.Team }),
		view.Text(facet.Workload, "The affected workload. Null for an object.", func(r *row) string { return r.affected.Workload }).Optional(),
		view.Text(facet.Object, "The affected object. A row shows it where it is not the subject.", func(r *row) string { return r.affected.Object }).Optional().SameAs("subject"),
		view.Enum(facet.Kind, "Its kind, or the subject's.", func(r *row) string { return r.affected.Kind }),
		view.Text("service", "Its service key.", func(r *row) string { return r.affected.Service }).Optional(),
		view.Text(facet.Reason, "Its own reason. A row shows it where it is not the cause.", func(r *row) string { return r.affected.Reason }).Optional().SameAs("cause"),
		view.Text(facet.Ready, "Its ready pods of those wanted.", func(r *row) string { return r.affected.Ready }).Optional(),
		view.UntrustedText(facet.Message, "The cluster's words for its reason.", func(r *row) string { return r.affected.Message }),
		view.Text(facet.Owner, "Whom to call.", func(r *row) string { return r.affected.Owner }).AsOwner(),
		view.Text(facet.Tier, "Its service's tier.", func(r *row) string { return r.affected.Tier }).AsTier(),
		view.Bool(facet.Stale, "The cluster has stopped reporting, so this may be over.", func(r *row) bool { return r.affected.Stale }).OmitFalse(),
	)
}

func problemRows(v *view.View) []problemRow {
	var rows []problemRow
	for _, p := range findings(v).Problems {
		shown := *p
		shown.Evidence = present.Shorten(p.Evidence, present.MaxEvidenceBytes)
		for i := range p.Affected {
			rows = append(rows, problemRow{&shown, &p.Affected[i]})
		}
	}
	return rows
}

// resolveProblem takes an id or a subject.
func resolveProblem(v *view.View, request query.Fetch) (view.Target, error) {
	f := v.Frame(view.ProblemRoot)
	rows := f.Within(request, f.Where(query.Where{AnyOf: [][]query.Where{{facet.ID.Equals(request.ID), facet.Subject.Equals(request.ID)}}}))
	if len(rows) == 0 {
		err := f.NotFound(request)
		err.Message += "; it may be over, or muted"
		return view.Target{}, err
	}
	return merged.Only(f, request, rows)
}

func showProblem(t view.Target) (any, error) {
	heading := t.Project(facet.ID, facet.Cause, facet.Subject, facet.Type, facet.Status, facet.Priority, facet.Since, facet.Reach, facet.Evidence,
		facet.Suspects, causeOwner, victimOwners, facet.Next)
	return merged.Reply(t, heading, t.Project(facet.Cluster, facet.Namespace, facet.Environment, facet.Workload, facet.Object, facet.Kind, facet.Status, facet.Reason, facet.Ready, facet.Owner, facet.Tier, facet.Stale, facet.Message))
}

// findings are the problems of a view, with what was left out of them.
func findings(v *view.View) problem.Findings {
	return view.Memo(v, "problems", func() problem.Findings { return problem.Find(observe(v), workload.IsProduction) })
}

func problemHints(f view.Frame) []query.Hint {
	var hints []query.Hint
	if muted := findings(f.View).Muted; len(muted) > 0 {
		hints = append(hints, query.Hint{
			Code: "muted", Count: len(muted), Message: "left out for their rollcall/mute annotation: " + query.Clip(backstage.Some(muted, present.MaxNamed)),
		})
	}
	unjudged := cluster.CountByCluster(f.View, view.ResourceRoot, "unknown", facet.Status.Equals(string(snapshot.Unknown)))
	if len(unjudged) > 0 {
		hint := query.Hint{Code: "not_judged", Message: "instances whose status is Unknown, and which may be failing"}
		for _, count := range unjudged {
			hint.Count += count
		}
		hint.Clusters = present.First(slices.Sorted(maps.Keys(unjudged)), present.MaxNamed, new(int))
		hints = append(hints, hint)
	}
	return hints
}
