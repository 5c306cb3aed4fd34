package diagnosis

import (
	"cmp"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/incident"
	"github.com/rollcall/rollcall/shared/analysis/problem"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/merged"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const incidentRoot = "incident"

var (
	startedFacet  = facet.Named("started")
	severityFacet = facet.Named("severity")
	endedFacet    = facet.Named("ended")
	durationFacet = facet.Named("duration")
	suspectFacet  = facet.Named("suspect")
)

// incidentRow is one thing that an incident affected. Rows merge as those of problem do.
type incidentRow struct {
	*incident.Incident
	affected *problem.Affected
}

func (r *incidentRow) status() string {
	if r.Ended.IsZero() {
		return "open"
	}
	return "resolved"
}

func (r *incidentRow) severity() problem.Status {
	if r.Failed {
		return problem.Failing
	}
	return problem.AtRisk
}

// Incident declares the root incident.
func Incident() *view.Root {
	type row = incidentRow
	lasted := func(cell func(time.Duration) column.Cell) func(view.Frame) *column.Column {
		return func(f view.Frame) *column.Column {
			rows := view.Items[row](f)
			return column.Build(len(rows), func(i int) column.Cell {
				if rows[i].Started.IsZero() {
					return column.Null
				}
				return cell(max(0, cmp.Or(rows[i].Ended, lastReport(f.View, rows[i].Incident)).Sub(rows[i].Started)))
			})
		}
	}
	return view.Derived(view.Root{
		Schema: engine.Schema{
			Name:    incidentRoot,
			Purpose: "What broke, for how long and why: open and resolved problems.",
			Merged:  true,
			Default: []string{
				"id", "cause", "subject", "severity", "started", "ended", "duration", "reach", "suspect",
				"cluster", "namespace", "workload", "object", "owner", "stale",
			},
			Order:    []string{"started desc"},
			Key:      []string{"id", "cluster", "namespace", "workload", "kind", "object"},
			Search:   []string{"subject", "workload", "cause", "evidence"},
			Expands:  []engine.Option{{Name: engine.AllInstances, Doc: "Everything affected that fits, not just ten."}},
			Examples: []string{`{"from":"incident","where":{"started":{"gt":"-24h"}}}`, `{"from":"incident","where":{"environment":"prod","minutes":{"gt":30}}}`},
		},
		Scope:      auth.OperationsRead,
		Needs:      []string{view.ProblemRoot},
		Summarizes: true,
		// An open incident lasts longer with each report, and a report need not change a record.
		Volatile:   true,
		Resolve:    resolveIncident,
		Details:    []view.Detail{{Name: view.SummaryDetail, Doc: "All that it affected, each with its own reason.", Answer: showIncident}},
		QueryHints: incidentHints,
	}, incidentRows,
		view.Text(facet.ID, "Its problem's id, and its start.", func(r *row) string { return r.ID }).Shared(),
		view.Text(facet.Cause, "What was wrong, as in `problem`.", func(r *row) string { return r.Cause }).Shared(),
		view.Text(facet.Subject, "The workload, image, node, object or revision at fault.", func(r *row) string { return r.Subject }).Shared().Synonyms("name"),
		view.Enum(facet.Status, "`open` until all that it affects has recovered.", (*row).status, "open", "resolved").Synonyms("state"),
		view.Enum(severityFacet, "`AtRisk` if all that it affected kept its pods ready.", (*row).severity, problem.Failing, problem.AtRisk).Shared(),
		view.Time(startedFacet, "When the first of it began.", func(r *row) time.Time { return r.Started }).Shared().Synonyms("time", "since", "start"),
		view.Time(endedFacet, "When the last of it recovered.", func(r *row) time.Time { return r.Ended }).Shared().Optional().Synonyms("end"),
		view.Joined[row](engine.String, durationFacet, "How long it lasted, or has so far, such as `1h5m`. Filter and sort by `minutes`.",
			lasted(func(d time.Duration) column.Cell { return column.Text(present.ShortDuration(d)) })).Shared(),
		view.Joined[row](engine.Number, "minutes", "The same, as a number.", lasted(func(d time.Duration) column.Cell { return column.Number(int(d.Minutes())) })).Shared(),
		view.JSON(facet.Reach, "How many workload instances and clusters it affected.", func(r *row) any { return r.Reach }).Shared(),
		view.UntrustedText(facet.Evidence, "The cluster's words for the cause, cut short.", func(r *row) string { return present.Shorten(r.Evidence, present.MaxEvidenceBytes) }).Shared(),
		view.PerRow[row](engine.Structure, suspectFacet, "The likeliest cause, as in a problem's `suspects`.", firstSuspects).Shared().Optional(),
		view.Text(facet.Cluster, "The cluster.", func(r *row) string { return r.affected.Cluster }),
		view.Text(facet.Namespace, "The namespace.", func(r *row) string { return r.affected.Namespace }).Optional().Synonyms("ns"),
		view.Text(facet.Environment, "The environment.", func(r *row) string { return r.affected.Environment }).Synonyms("env"),
		view.Text(facet.Team, "The team that labels name.", func(r *row) string { return r.affected.Team }),
		view.Text(facet.Workload, "The affected workload. Null for an object.", func(r *row) string { return r.affected.Workload }).Optional(),
		view.Text(facet.Object, "The affected object, where it is not the subject.", func(r *row) string { return r.affected.Object }).Optional().SameAs("subject"),
		view.Enum(facet.Kind, "Its kind.", func(r *row) string { return r.affected.Kind }),
		view.Text(facet.Service, "Its service key.", func(r *row) string { return r.affected.Service }).Optional(),
		view.Text(facet.Reason, "Its own reason, where that is not the cause.", func(r *row) string { return r.affected.Reason }).Optional().SameAs("cause"),
		view.Text(facet.Owner, "Who owns it today.", func(r *row) string { return r.affected.Owner }).AsOwner(),
		view.Bool(facet.Stale, "The cluster has stopped reporting, so an open incident may be over.", func(r *row) bool { return r.affected.Stale && r.Ended.IsZero() }).OmitFalse(),
	)
}

func incidentRows(v *view.View) []incidentRow {
	return view.Memo(v, "incident rows", func() (rows []incidentRow) {
		spans := spansOf(v)
		running := countRunning(v, failingImages(spans))
		find := func(fleet problem.Fleet) []*problem.Problem {
			fleet.Runs = func([]string) map[string]int { return running }
			fleet.Nodes = func() map[problem.Zone]int { return countNodes(v) }
			return problem.Find(fleet, workload.IsProduction).Problems
		}
		folded := foldedCopies(spans)
		findPastSuspects(v, spans, folded)
		for _, found := range incident.Fold(folded, findings(v).Problems, find) {
			for i := range found.Affected {
				rows = append(rows, incidentRow{found, &found.Affected[i]})
			}
		}
		v.AddCacheBytes(int64(len(rows)) * view.DerivedRowBytes)
		return rows
	})
}

func failingImages(spans []*sighted) (images []string) {
	for _, s := range spans {
		if s.Image != "" && !s.Ended.IsZero() {
			images = append(images, s.Image)
		}
	}
	return images
}

// lastReport is how long an open incident is known to have lasted.
func lastReport(v *view.View, open *incident.Incident) time.Time {
	reports := view.CallMemo(v, "last reports", func() map[string]time.Time {
		reports := map[string]time.Time{}
		for _, cluster := range v.Clusters(incidentRoot) {
			reports[cluster.Name] = cluster.AsOf
		}
		return reports
	})
	return cmp.Or(reports[open.Affected[0].Cluster], v.Now)
}

// resolveIncident takes an id or a subject.
func resolveIncident(v *view.View, request query.Fetch) (view.Target, error) {
	f := v.Frame(incidentRoot)
	rows := f.Within(request, f.Where(query.Where{AnyOf: [][]query.Where{{facet.ID.Equals(request.ID), facet.Subject.Equals(request.ID)}}}))
	if len(rows) == 0 {
		return view.Target{}, f.NotFound(request)
	}
	return merged.Only(f, request, rows)
}

func showIncident(t view.Target) (any, error) {
	heading := t.Project(facet.ID, facet.Cause, facet.Subject, facet.Status, severityFacet, startedFacet, endedFacet, durationFacet, facet.Reach, facet.Evidence, suspectFacet)
	return merged.Reply(t, heading, t.Project(facet.Cluster, facet.Namespace, facet.Environment, facet.Workload, facet.Object, facet.Kind, facet.Reason, facet.Owner, facet.Stale))
}
