package roots

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var resourceHealth = detail{
	engine.Option{Name: "health", Doc: "One bundle: where it fails and why, what changed before, drift, sizing, whom to call, and where the logs are."},
	showHealth,
}

const (
	bundleTokens = 3000
	// maxExamined is how many instances have their containers, events and changes read.
	maxExamined = 4
)

// bundle is all that the health of a resource is written from, at whatever length fits.
type bundle struct {
	Target
	// examined are the instances that are looked into. The first is the focus, of which the sections with one value speak.
	examined []examined
	// unexamined is true if there were more instances in trouble.
	unexamined bool
	// ordered are all of them, by concern.
	ordered  []uint32
	coverage *query.Coverage

	spread    stateSpread
	ownership func(withSection bool) query.Object
	issues    []issueView
	events    []eventView
	changes   []changeView
	risks     []riskView
	gitops    delivery
	helm      delivery
	sizing    sizingView
	drift     differences
	logs      logPointers
}

type examined struct {
	*workload
	row            uint32
	cluster, place string
}

func showHealth(t Target) (any, error) {
	b := gatherHealth(t)
	for _, r := range rooms() {
		fitCoverage(b.coverage, r.coverageBytes)
		if data := b.write(r).JSON(); len(data) <= fetchBytes && tokensAtMost(data) <= bundleTokens {
			return data, nil
		}
	}
	return nil, query.Errorf(query.LimitExceeded, "id", "its names alone are too long for a health bundle: query it with a limit")
}

// gatherHealth makes three rounds of requests: records, then the indexes of the examined clusters, then of all.
func gatherHealth(t Target) *bundle {
	ordered, plan := t.byConcern(), compareInstances(t)
	troubled := t.inTrouble(ordered)
	rows := troubled[:min(len(troubled), maxExamined)]
	read := t.workloads(plan.needed())
	b := &bundle{Target: t, coverage: t.coverage(), spread: t.stateSpread(ordered), ordered: ordered, unexamined: len(troubled) > len(rows)}
	var clusters []string
	for i, w := range read(rows...) {
		b.examined = append(b.examined, examined{w, rows[i], t.text("cluster", rows[i]), t.placeOf(rows[i])})
		clusters = append(clusters, b.examined[i].cluster)
	}
	t.view.preload(clusters, eventRoot, changeRoot, usageTable, gitopsRoot, descriptorTable)
	focus := b.examined[0]
	if focus.Helm != nil {
		t.view.preload(t.clustersOf(t.rows), gitopsRoot, helmRoot)
	}
	b.issues, b.events, b.changes, b.risks = b.findIssues(), b.findEvents(), b.findChanges(), b.findRisks()
	b.gitops, b.helm = b.findGitOps(), b.findHelm()
	b.sizing, b.drift, b.logs = sizingOf(t.Frame, focus.row, focus.workload), plan.explain(read), pointToLogs(t, focus.row, focus.workload)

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
		return t.root.Project("owner", "tier").Object(t.Frame, focus.row, 1)
	}
	return b
}

func (f Frame) clustersOf(rows []uint32) []string {
	clusters := make([]string, len(rows))
	for i, row := range rows {
		clusters[i] = f.text("cluster", row)
	}
	slices.Sort(clusters)
	return slices.Compact(clusters)
}

// byConcern orders the instances by how much someone on call would want to hear of each.
func (t Target) byConcern() []uint32 {
	statuses, environments, ooms, restarts := t.Column("status"), t.Column("environment"), t.Column("oom_killed"), t.Column("restart_count")
	links, clusters, namespaces := t.Column(brokenLinks), t.Column("cluster"), t.Column("namespace")
	named := func(row int) bool {
		return t.pod != nil && clusters.At(row).Text() == t.pod.Cluster && namespaces.At(row).Text() == t.pod.Namespace
	}
	rank := func(row int) int { return slices.Index(snapshot.Statuses, snapshot.Status(statuses.At(row).Text())) }
	production := environments.Map(func(cell column.Cell) column.Cell { return column.Bool(isProduction(cell.Text())) })
	return slices.SortedStableFunc(slices.Values(t.rows), func(x, y uint32) int {
		a, b := int(x), int(y)
		return cmp.Or(trueFirst(named(a), named(b)), rank(a)-rank(b), cmp.Compare(production.At(b), production.At(a)),
			trueFirst(links.At(a) != column.Null, links.At(b) != column.Null),
			trueFirst(ooms.At(a) == column.True, ooms.At(b) == column.True), cmp.Compare(restarts.At(b), restarts.At(a)))
	})
}

// focus is the instance of the pod that was named, or else the one of most concern.
func (t Target) focus() uint32 { return t.byConcern()[0] }

// inTrouble is the focus and then the instances in trouble, taking each reason once before any twice.
func (t Target) inTrouble(ordered []uint32) []uint32 {
	seen := map[column.Cell]bool{t.at("reason", ordered[0]): true}
	var novel, alike, recovered []uint32
	for _, row := range ordered[1:] {
		switch status, reason := snapshot.Status(t.text("status", row)), t.at("reason", row); {
		case status == snapshot.Healthy || status == snapshot.Suspended:
			if t.at("oom_killed", row) == column.True {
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

// isProduction knows prod, production, prd and live, alone or as a word of a name such as eu-prod.
func isProduction(environment string) bool {
	words := strings.FieldsFunc(strings.ToLower(environment), func(r rune) bool { return r < 'a' || r > 'z' })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return has("prod", "production", "prd", "live") && !has("non", "pre")
}

func trueFirst(a, b bool) int { return cmp.Compare(column.Bool(b), column.Bool(a)) }
