package roots

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// stateSpread is the usual state of a resource's instances, and those that are in another.
type stateSpread struct {
	baseline, deviating []uint32
}

// stateSpread takes Healthy for the baseline if any instance is, so that a failure is always among the deviations.
func (t Target) stateSpread(ordered []uint32) stateSpread {
	statuses, reasons, stale := t.Column("status"), t.Column("reason"), t.Column("stale")
	healthy := column.Text(snapshot.Healthy)
	stateOf := func(row uint32) [3]column.Cell {
		return [3]column.Cell{statuses.At(int(row)), reasons.At(int(row)), stale.At(int(row))}
	}
	counts := map[[3]column.Cell]int{}
	for _, row := range t.rows {
		counts[stateOf(row)]++
	}
	usual := stateOf(slices.MinFunc(t.rows, func(x, y uint32) int {
		a, b := stateOf(x), stateOf(y)
		return cmp.Or(cmp.Compare(a[2], b[2]), trueFirst(a[0] == healthy, b[0] == healthy), counts[b]-counts[a])
	}))
	var s stateSpread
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
			view := issueView{
				In: b.label(e), Container: issue.Container, Reason: issue.Reason, Recovered: !issue.Active, ExitCode: issue.ExitCode,
				Restarts: issue.Restarts, Pods: issue.Pods, At: issue.At, Message: issue.Message,
			}
			if issue.State != issue.Reason {
				view.State = issue.State
			}
			if issue.Active {
				view.Image = issue.Image
			}
			if issue.MemoryLimit > 0 {
				view.MemoryLimit = snapshot.FormatBytes(issue.MemoryLimit)
			}
			lists[i] = append(lists[i], view)
		}
	}
	all := interleave(lists)
	slices.SortStableFunc(all, func(a, b issueView) int { return trueFirst(b.Recovered, a.Recovered) })
	return all
}

type eventView struct {
	In      string    `json:"in,omitempty"`
	Reason  string    `json:"reason"`
	Count   int       `json:"count"`
	Time    time.Time `json:"time,omitzero"`
	Message string    `json:"message"`
}

// findEvents gives warnings alone, the newest first.
func (b *bundle) findEvents() []eventView {
	lists := make([][]eventView, len(b.examined))
	for i, e := range b.examined {
		f := b.view.lookup(eventRoot, []string{e.cluster}, workloadKeys, e.Key())
		for _, row := range slices.SortedFunc(slices.Values(f.all()), func(x, y uint32) int { return warningsFirst(f, x, y) }) {
			if f.text("type", row) == "Warning" {
				lists[i] = append(lists[i], eventView{
					b.label(e), f.text("reason", row), int(f.at("count", row).Number()), f.at("time", row).Time(), f.text("message", row),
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
		f := b.view.lookup(changeRoot, []string{e.cluster}, "name", e.Name)
		fields := f.root.Find("field").Values
		for _, row := range f.where(query.Equals("kind", e.Kind)) {
			change := changeView{
				In: b.label(e), Time: f.at("time", row).Time(), Field: f.text("field", row),
				Subject: f.text("subject", row), From: f.text("from", row), To: f.text("to", row),
			}
			if f.text("namespace", row) != e.Namespace || change.Field == string(snapshot.StatusField) {
				continue
			}
			if lead := e.Since.Sub(change.Time); e.Status == snapshot.Degraded && !e.Since.IsZero() {
				if change.After = lead < -noticedLate; !change.After {
					change.Before, change.suspect = shortDuration(max(lead, 0)), lead <= suspectWithin
				}
			}
			lists[i] = append(lists[i], change)
		}
		scaling := func(c changeView) bool { return c.Field == string(snapshot.ReplicasField) }
		slices.SortFunc(lists[i], func(a, b changeView) int {
			// An autoscaler's many changes must not crowd out the one release.
			return cmp.Or(trueFirst(a.suspect, b.suspect), trueFirst(scaling(b), scaling(a)), b.Time.Compare(a.Time),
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
		for item := range b.at(brokenLinks, row).Items() {
			if !b.view.may(connectedRoot) || !b.view.maySee(connectedRoot, b.text("cluster", row), b.placement(row)) {
				break
			}
			if _, seen := places[item]; !seen {
				link := parseLink(item)
				places[item], risks = len(risks), append(risks, riskView{Kind: link.Kind, Name: link.Name, Reason: link.Reason, MissingKeys: link.MissingKeys})
			}
			risks[places[item]].In = append(risks[places[item]].In, b.placeOf(row))
		}
	}
	return risks
}

func (f Frame) placement(row uint32) snapshot.Place {
	return snapshot.Place{Environment: f.text("environment", row), Namespace: f.textIfAny("namespace", row), Team: f.textIfAny("team", row)}
}

// delivery is how the focus is deployed, and the other instances whose deployment is not in order.
type delivery struct {
	focus  *query.Object
	others []query.Object
}

func (b *bundle) findGitOps() delivery {
	var d delivery
	if !b.view.may(gitopsRoot) {
		return d
	}
	focus := b.examined[0]
	apps, deployer := deployersOf(b.Frame, []uint32{focus.row}, true)
	if app := deployer(focus.row); app != noRow {
		d.focus = new(apps.root.Project("name", "tool", "managed_from", "sync_status", "health_status", "auto_sync",
			"revision", "deployed_revision", "suspended", "stuck", "reason").Object(apps, uint32(app), 1))
	} else if m := focus.Manager; m != nil && !m.Weak {
		d.focus = new(query.Object)
		d.focus.Set("name", m.Name)
		d.focus.Set("tool", m.Tool)
		d.focus.Set("sync_status", nil)
	}
	managed := slices.DeleteFunc(slices.Clone(b.ordered[1:]), func(row uint32) bool { return b.at("manager", row) == column.Null })
	if len(managed) == 0 {
		return d
	}
	apps, deployer = deployersOf(b.Frame, managed, false)
	for _, row := range managed {
		if app := deployer(row); app != noRow && (apps.text("sync_status", uint32(app)) == "OutOfSync" || apps.at("stuck", uint32(app)) == column.True) {
			other := apps.root.Project("sync_status", "stuck", "reason").Object(apps, uint32(app), 1)
			other.Set("in", b.placeOf(row))
			d.others = append(d.others, other)
		}
	}
	return d
}

func (b *bundle) findHelm() delivery {
	var d delivery
	ref := b.examined[0].Helm
	if ref == nil || !b.view.may(helmRoot) {
		return d
	}
	releases, keyOf := b.view.lookup(helmRoot, b.clustersOf(b.rows), "name", ref.Name), instanceKeys(b.Frame)
	releaseOf := map[inCluster]uint32{}
	for _, release := range releases.all() {
		for key := range releases.at(workloadKeys, release).Items() {
			releaseOf[inCluster{releases.text("cluster", release), key}] = release
		}
	}
	for i, row := range b.ordered {
		switch release, found := releaseOf[keyOf(row)]; {
		case i == 0 && found:
			d.focus = new(releases.root.Project("name", "chart_name", "chart_version", "revision", "status", "deployed_chart_version").Object(releases, release, 1))
		case i == 0:
			d.focus = new(query.Object)
			d.focus.Set("name", ref.Name)
			d.focus.Set("chart_name", orNull(ref.ChartName))
			d.focus.Set("chart_version", orNull(ref.ChartVersion))
			d.focus.Set("revision", nil)
			d.focus.Set("status", nil)
		case found && !strings.EqualFold(releases.text("status", release), "deployed"):
			other := releases.root.Project("chart_version", "revision", "status").Object(releases, release, 1)
			other.Set("in", b.placeOf(row))
			d.others = append(d.others, other)
		}
	}
	return d
}
