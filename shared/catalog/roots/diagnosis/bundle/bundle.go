// Package bundle writes the health of a resource: one reply with all that a diagnosis needs.
package bundle

import (
	"slices"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/service/doc"
	"github.com/rollcall/rollcall/shared/catalog/roots/topology"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// whomToCall says whom to call about one instance of a resource frame, and which section of the
// runbook speaks of these failures. It is empty when nothing is known.
func whomToCall(f view.Frame, row uint32, reasons ...string) query.Object {
	member := workload.DirectoryOf(f).Member(row)
	var object query.Object
	present.SetKnown(&object, "owner", workload.OwnerName(member.Owner))
	present.SetKnown(&object, "tier", member.Tier.Value)
	present.SetKnown(&object, "runbook", member.Runbook.Value)
	if section, found := doc.RunbookSection(f.View, member.Entity, member.Runbook, reasons); found {
		object.Set("runbook_section", section)
	}
	return object
}

// Health is a detail of resource.
var Health = view.Detail{
	Name: "health", Doc: "One bundle: where it fails and why, what changed before, drift, sizing, whom to call, and where the logs are.",
	Answer: showHealth,
}

const (
	bundleTokens = 3000
	// maxExamined is how many instances have their containers, events and changes read.
	maxExamined = 4
)

// bundle is all that the health of a resource is written from, at whatever length fits.
type bundle struct {
	view.Target
	// examined are the instances that are looked into. The first is the focus, of which the sections with one value speak.
	examined []examined
	// unexamined is true if there were more instances in trouble.
	unexamined bool
	// ordered are all of them, by concern.
	ordered  []uint32
	coverage *query.Coverage

	suspects  []graph.Suspect
	states    stateGroups
	ownership func(withSection bool) query.Object
	issues    []issueView
	events    []eventView
	firing    firing
	changes   []changeView
	risks     []riskView
	gitops    delivery
	helm      delivery
	sizing    workload.SizingView
	drift     workload.Differences
	logs      workload.LogPointers
}

type examined struct {
	*snapshot.Workload
	row            uint32
	cluster, place string
}

func showHealth(t view.Target) (any, error) {
	b := gatherHealth(t)
	for _, r := range limitSteps() {
		present.FitCoverage(b.coverage, r.coverageBytes)
		if data := b.write(r).JSON(); len(data) <= present.FetchBytes && present.TokensAtMost(data) <= bundleTokens {
			return data, nil
		}
	}
	return nil, query.Errorf(query.LimitExceeded, "id", "its names alone are too long for a health bundle: query it with a limit")
}

// gatherHealth makes three rounds of requests: records, then the indexes of the examined clusters, then of all.
func gatherHealth(t view.Target) *bundle {
	ordered, plan := workload.ByConcern(t), workload.CompareInstances(t)
	if t.Pod == nil {
		ordered = ByConcern(t.Frame, ordered)
	}
	troubled := inTrouble(t, ordered)
	rows := troubled[:min(len(troubled), maxExamined)]
	needed := plan.Needed()
	peer, hasPeer := wellPeer(t, rows[0])
	if hasPeer {
		needed = append(needed, peer)
	}
	read := workload.RecordReader(t, needed)
	b := &bundle{Target: t, coverage: t.Coverage(), states: groupByState(t, ordered), ordered: ordered, unexamined: len(troubled) > len(rows)}
	var clusters []string
	for i, w := range read(rows...) {
		b.examined = append(b.examined, examined{w, rows[i], t.Text(facet.Cluster, rows[i]), workload.PlaceOf(t, rows[i])})
		clusters = append(clusters, b.examined[i].cluster)
	}
	t.View.Preload(clusters, view.EventRoot, view.ChangeRoot, view.UsageTable, view.GitOpsRoot, view.DescriptorTable, view.ObjectTable, view.EdgeTable)
	focus := b.examined[0]
	if focus.Helm != nil {
		t.View.Preload(t.ClustersOf(t.Rows), view.GitOpsRoot, view.HelmRoot)
	}
	b.issues, b.events, b.changes, b.risks = b.findIssues(), b.findEvents(), b.findChanges(), b.findRisks()
	b.firing = b.findAlerts()
	b.gitops, b.helm = b.findGitOps(), b.findHelm()
	b.sizing, b.drift, b.logs = workload.SizingOf(t.Frame, focus.row, focus.Workload), plan.Explain(read), workload.PointToLogs(t, focus.row, focus.Workload)

	var unlike []graph.Difference
	if hasPeer {
		unlike = differences(t, focus.row, peer, read)
	}
	b.suspects = topology.SuspectsOf(t.Frame, focus.row, unlike...)

	var reasons []string
	for _, e := range b.examined {
		if e.Status == snapshot.Degraded {
			reasons = append(reasons, e.Reason)
		}
	}
	if len(reasons) > 0 && len(focus.Issues) > 0 && focus.Issues[0].State == "CrashLoopBackOff" {
		reasons = append(reasons, focus.Issues[0].State)
	}
	whole := whomToCall(t.Frame, focus.row, reasons...)
	b.ownership = func(withSection bool) query.Object {
		if withSection {
			return whole
		}
		return t.Project(facet.Owner, facet.Tier).Object(focus.row, 1)
	}
	return b
}

// inTrouble is the focus and then the instances in trouble, taking each reason once before any twice.
func inTrouble(t view.Target, ordered []uint32) []uint32 {
	seen := map[column.Cell]bool{t.At(facet.Reason, ordered[0]): true}
	var novel, alike, recovered []uint32
	for _, row := range ordered[1:] {
		switch status, reason := snapshot.Status(t.Text(facet.Status, row)), t.At(facet.Reason, row); {
		case status == snapshot.Healthy || status == snapshot.Suspended:
			if t.At(facet.OOMKilled, row) == column.True {
				recovered = append(recovered, row)
			}
		case seen[reason]:
			alike = append(alike, row)
		default:
			seen[reason], novel = true, append(novel, row)
		}
	}
	return slices.Concat(ordered[:1], novel, alike, recovered)
}

// ShortHealth is the core of a failing instance's bundle, for other roots to embed.
type ShortHealth struct {
	Untrusted bool        `json:"untrusted_content"`
	Cluster   string      `json:"cluster"`
	Issue     *issueView  `json:"issue,omitempty"`
	Change    *changeView `json:"change,omitempty"`
	Next      query.Fetch `json:"next"`
}

// Short is nil for an instance that is not Degraded, or that the caller may not fetch.
func Short(resources view.Frame, row uint32) *ShortHealth {
	if resources.Text(facet.Status, row) != string(snapshot.Degraded) || !resources.View.AsCaller().May(view.ResourceRoot) {
		return nil
	}
	b := bundle{Target: view.Target{Frame: resources.AsCaller()}}
	b.examined = []examined{{Workload: &view.Records[snapshot.Workload](resources, []uint32{row})[0], row: row, cluster: resources.Text(facet.Cluster, row)}}
	short := &ShortHealth{
		Untrusted: true, Cluster: b.examined[0].cluster,
		Next: query.Fetch{Root: view.ResourceRoot, ID: resources.Text(facet.ID, row), Detail: "health"},
	}
	if issues := b.findIssues(); len(issues) > 0 {
		short.Issue = &issues[0]
		short.Issue.Message = present.Shorten(short.Issue.Message, present.MaxEvidenceBytes)
	}
	if changes := b.findChanges(); len(changes) > 0 && changes[0].suspect {
		short.Change = &changes[0]
	}
	return short
}
