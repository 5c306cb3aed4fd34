package bundle

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// stateGroups is the usual state of a resource's instances, and those that are in another.
type stateGroups struct {
	baseline, deviating []uint32
}

// groupByState takes Healthy for the baseline if any instance is, so that a failure is always among the deviations.
func groupByState(t view.Target, ordered []uint32) stateGroups {
	statuses, reasons, stale := t.Column(facet.Status), t.Column(facet.Reason), t.Column(facet.Stale)
	healthy := column.Text(snapshot.Healthy)
	stateOf := func(row uint32) [3]column.Cell {
		return [3]column.Cell{statuses.At(int(row)), reasons.At(int(row)), stale.At(int(row))}
	}
	counts := map[[3]column.Cell]int{}
	for _, row := range t.Rows {
		counts[stateOf(row)]++
	}
	usual := stateOf(slices.MinFunc(t.Rows, func(x, y uint32) int {
		a, b := stateOf(x), stateOf(y)
		return cmp.Or(cmp.Compare(a[2], b[2]), present.TrueFirst(a[0] == healthy, b[0] == healthy), counts[b]-counts[a])
	}))
	var s stateGroups
	for _, row := range ordered {
		if stateOf(row) == usual {
			s.baseline = append(s.baseline, row)
		} else {
			s.deviating = append(s.deviating, row)
		}
	}
	return s
}

// label names an item's instance, where several were examined.
func (b *bundle) label(e examined) string {
	if len(b.examined) == 1 {
		return ""
	}
	return e.place
}

// interleave takes the first of each list, then the second of each, so that a cut spares every instance's best.
func interleave[T any](lists [][]T) []T {
	var all []T
	for i, more := 0, true; more; i++ {
		more = false
		for _, list := range lists {
			if i < len(list) {
				all, more = append(all, list[i]), true
			}
		}
	}
	return all
}

type issueView struct {
	In          string    `json:"in,omitempty"`
	Container   string    `json:"container,omitempty"`
	Reason      string    `json:"reason"`
	State       string    `json:"state,omitempty"`
	Recovered   bool      `json:"recovered,omitempty"`
	Image       string    `json:"image,omitempty"`
	ExitCode    *int      `json:"exit_code,omitempty"`
	MemoryLimit string    `json:"memory_limit,omitempty"`
	Restarts    int       `json:"restarts,omitempty"`
	Pods        int       `json:"pods,omitempty"`
	At          time.Time `json:"at,omitzero"`
	Message     string    `json:"message,omitempty"`
}

func (b *bundle) findIssues() []issueView {
	lists := make([][]issueView, len(b.examined))
	for i, e := range b.examined {
		// A controller's own failure, such as a refused pod, is in no container.
		if e.Status != snapshot.Healthy && e.Message != "" && (len(e.Issues) == 0 || !e.Issues[0].Active) {
			lists[i] = append(lists[i], issueView{In: b.label(e), Reason: e.Reason, At: e.Since, Message: e.Message})
		}
		for _, issue := range e.Issues {
			shown := issueView{
				In: b.label(e), Container: issue.Container, Reason: issue.Reason, Recovered: !issue.Active, ExitCode: issue.ExitCode,
				Restarts: issue.Restarts, Pods: issue.Pods, At: issue.At, Message: issue.Message,
			}
			if issue.State != issue.Reason {
				shown.State = issue.State
			}
			if issue.Active {
				shown.Image = issue.Image
			}
			if issue.MemoryLimit > 0 {
				shown.MemoryLimit = snapshot.FormatBytes(issue.MemoryLimit)
			}
			lists[i] = append(lists[i], shown)
		}
	}
	all := interleave(lists)
	slices.SortStableFunc(all, func(a, b issueView) int { return present.TrueFirst(b.Recovered, a.Recovered) })
	return all
}

type eventView struct {
	In      string    `json:"in,omitempty"`
	Reason  string    `json:"reason"`
	Count   int       `json:"count"`
	Time    time.Time `json:"time,omitzero"`
	Message string    `json:"message"`
}

// tellsOfTrouble matches the Normal events that explain a failure, such as a preemption or a scale-up that was not made.
var tellsOfTrouble = regexp.MustCompile(`(?i)fail|error|unable|cannot|n't|evict|preempt|wait|not ?(ready|trigger)|insufficient|exceed|denied|no persistent`)

// findEvents gives warnings, the newest first, and then the other events that explain an instance's trouble.
func (b *bundle) findEvents() []eventView {
	lists := make([][]eventView, len(b.examined))
	for i, e := range b.examined {
		f := b.View.Lookup(view.EventRoot, []string{e.cluster}, facet.WorkloadKeys, e.Key())
		for _, row := range slices.SortedFunc(slices.Values(f.All()), func(x, y uint32) int { return workload.WarningsFirst(f, x, y) }) {
			explains := e.Status != snapshot.Healthy && tellsOfTrouble.MatchString(f.Text(facet.Reason, row)+" "+f.Text(facet.Message, row))
			if f.Text(facet.Type, row) == "Warning" || explains {
				lists[i] = append(lists[i], eventView{
					b.label(e), f.Text(facet.Reason, row), int(f.At(facet.Count, row).Number()), f.At(facet.Time, row).Time(), f.Text(facet.Message, row),
				})
			}
		}
	}
	return interleave(lists)
}

type changeView struct {
	In      string    `json:"in,omitempty"`
	Time    time.Time `json:"time"`
	Field   string    `json:"field"`
	Subject string    `json:"subject,omitempty"`
	From    string    `json:"from,omitempty"`
	To      string    `json:"to,omitempty"`
	// Before is how long before the trouble began. After is true for what may have been a remedy.
	Before string `json:"before_trouble,omitempty"`
	After  bool   `json:"after_trouble,omitempty"`

	suspect bool
}

const (
	// noticedLate allows for a change being dated when a collector saw it, which may be after its pods failed.
	noticedLate = 2 * time.Minute
	// suspectWithin is how soon after a change trouble must begin for the summary to name the change.
	suspectWithin = 6 * time.Hour
)

// findChanges puts first what came just before the trouble, then what was done since, then the older.
func (b *bundle) findChanges() []changeView {
	lists := make([][]changeView, len(b.examined))
	for i, e := range b.examined {
		f := b.View.Lookup(view.ChangeRoot, []string{e.cluster}, facet.Name, e.Name)
		fields := f.Root.Find("field").Values
		for _, row := range f.Where(facet.Kind.Equals(e.Kind)) {
			change := changeView{
				In: b.label(e), Time: f.At(facet.Time, row).Time(), Field: f.Text(facet.Field, row),
				Subject: f.Text(facet.Subject, row), From: f.Text(facet.From, row), To: f.Text(facet.To, row),
			}
			if f.Text(facet.Namespace, row) != e.Namespace || change.Field == string(snapshot.StatusField) {
				continue
			}
			if lead := e.Since.Sub(change.Time); e.Status == snapshot.Degraded && !e.Since.IsZero() {
				if change.After = lead < -noticedLate; !change.After {
					change.Before, change.suspect = present.ShortDuration(max(lead, 0)), lead <= suspectWithin
				}
			}
			lists[i] = append(lists[i], change)
		}
		scaling := func(c changeView) bool { return c.Field == string(snapshot.ReplicasField) }
		slices.SortFunc(lists[i], func(a, b changeView) int {
			// An autoscaler's many changes must not crowd out the one release.
			return cmp.Or(present.TrueFirst(a.suspect, b.suspect), present.TrueFirst(scaling(b), scaling(a)), b.Time.Compare(a.Time),
				slices.Index(fields, a.Field)-slices.Index(fields, b.Field), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.To, b.To))
		})
	}
	return interleave(lists)
}

type riskView struct {
	Kind        string   `json:"kind"`
	Name        string   `json:"name"`
	Reason      string   `json:"reason"`
	MissingKeys []string `json:"missing_keys,omitempty"`
	In          []string `json:"in"`
	InOmitted   int      `json:"in_omitted,omitempty"`
}

// findRisks lists the broken objects of every instance, healthy ones too.
func (b *bundle) findRisks() []riskView {
	var risks []riskView
	places := map[string]int{}
	for _, row := range b.ordered {
		for item := range b.At(facet.BrokenLinks, row).Items() {
			if !b.View.May(view.ConnectedRoot) || !b.View.MaySee(view.ConnectedRoot, b.Text(facet.Cluster, row), b.Placement(row)) {
				break
			}
			if _, seen := places[item]; !seen {
				link := workload.ParseLink(item)
				places[item], risks = len(risks), append(risks, riskView{Kind: link.Kind, Name: link.Name, Reason: link.Reason, MissingKeys: link.MissingKeys})
			}
			risks[places[item]].In = append(risks[places[item]].In, workload.PlaceOf(b.Target, row))
		}
	}
	return risks
}

// delivery is how the focus is deployed, and the other instances whose deployment is not in order.
type delivery struct {
	focus  *query.Object
	others []query.Object
	// stuck has the places where it is a problem.
	stuck []string
}

func (b *bundle) findGitOps() delivery {
	var d delivery
	if !b.View.May(view.GitOpsRoot) {
		return d
	}
	focus := b.examined[0]
	apps, deployer := workload.DeployersOf(b.Frame, []uint32{focus.row}, true)
	if app := deployer(focus.row); app != column.NoRow {
		d.note(apps, app, focus.place)
		d.focus = new(apps.Project(facet.Name, facet.Tool, facet.ManagedFrom, facet.SyncStatus, facet.HealthStatus, facet.AutoSync,
			facet.Revision, facet.DeployedRevision, facet.Suspended, facet.Stuck, facet.Reason).Object(app, 1))
	} else if m := focus.Manager; m != nil && !m.Weak {
		d.focus = new(query.Object)
		d.focus.Set("name", m.Name)
		d.focus.Set("tool", m.Tool)
		d.focus.Set("sync_status", nil)
	}
	managed := slices.DeleteFunc(slices.Clone(b.ordered[1:]), func(row uint32) bool { return b.At(facet.Manager, row) == column.Null })
	if len(managed) == 0 {
		return d
	}
	apps, deployer = workload.DeployersOf(b.Frame, managed, false)
	for _, row := range managed {
		if app := deployer(row); app != column.NoRow && (apps.Text(facet.SyncStatus, app) == "OutOfSync" || apps.At(facet.Stuck, app) == column.True) {
			other := apps.Project(facet.SyncStatus, facet.Stuck, facet.Reason).Object(app, 1)
			other.Set("in", workload.PlaceOf(b.Target, row))
			d.others = append(d.others, other)
			d.note(apps, app, workload.PlaceOf(b.Target, row))
		}
	}
	return d
}

func (d *delivery) note(f view.Frame, row uint32, place string) {
	if f.At(facet.Stuck, row) == column.True {
		d.stuck = append(d.stuck, place)
	}
}

func (b *bundle) findHelm() delivery {
	var d delivery
	ref := b.examined[0].Helm
	if ref == nil || !b.View.May(view.HelmRoot) {
		return d
	}
	releases, keyOf := b.View.Lookup(view.HelmRoot, b.ClustersOf(b.Rows), facet.Name, ref.Name), workload.InstanceKeys(b.Frame)
	releaseOf := map[workload.InCluster]uint32{}
	for _, release := range releases.All() {
		for key := range releases.At(facet.WorkloadKeys, release).Items() {
			releaseOf[workload.InCluster{Cluster: releases.Text(facet.Cluster, release), Name: key}] = release
		}
	}
	for i, row := range b.ordered {
		release, found := releaseOf[keyOf(row)]
		if found {
			d.note(releases, release, workload.PlaceOf(b.Target, row))
		}
		switch {
		case i == 0 && found:
			d.focus = new(releases.Project(facet.Name, facet.ChartName, facet.ChartVersion, facet.Revision, facet.Status, facet.DeployedChartVersion).Object(release, 1))
		case i == 0:
			d.focus = new(query.Object)
			d.focus.Set("name", ref.Name)
			d.focus.Set("chart_name", present.OrNull(ref.ChartName))
			d.focus.Set("chart_version", present.OrNull(ref.ChartVersion))
			d.focus.Set("revision", nil)
			d.focus.Set("status", nil)
		case found && !strings.EqualFold(releases.Text(facet.Status, release), "deployed"):
			other := releases.Project(facet.ChartVersion, facet.Revision, facet.Status).Object(release, 1)
			other.Set("in", workload.PlaceOf(b.Target, row))
			d.others = append(d.others, other)
		}
	}
	return d
}
