package roots

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/sizing"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const usageTable = "usage"

func init() {
	type usage = snapshot.Usage
	// latest rounds up to a unit, as kubectl top shows them.
	latest := func(kind engine.Type, name string, unit int64, series func(snapshot.ContainerUsage) snapshot.Series) field[usage] {
		return typed(kind, name, "", func(u *usage) column.Cell {
			var total int64
			for _, c := range u.Containers {
				total += series(c).Latest
			}
			return column.Number((total + unit - 1) / unit * unit)
		})
	}
	stored(Root{Schema: engine.Schema{Name: usageTable}, under: resourceRoot}, snapshot.UsageTable, slices.Concat(
		placed[usage]("namespace", "environment", "team", "stale"), []field[usage]{
			text(workloadKeys, "", func(u *usage) string { return u.Key() }),
			text("used", "", func(u *usage) string { return string(sizing.UsedBy(u)) }),
			latest(engine.CPU, "cpu_usage", 1, func(c snapshot.ContainerUsage) snapshot.Series { return c.CPU }),
			latest(engine.Memory, "memory_usage", 1<<20, func(c snapshot.ContainerUsage) snapshot.Series { return c.Memory }),
		})...)
}

var usageFacets = []string{"right_sizing", "cpu_usage", "memory_usage"}

func sizingFields() []field[workload] {
	verdicts := make([]string, len(sizing.Verdicts))
	for i, verdict := range sizing.Verdicts {
		verdicts[i] = string(verdict)
	}
	return []field[workload]{
		text("asked", "", func(w *workload) string { return string(sizing.AskedBy(w)) }).hidden(),
		joined[workload](engine.Enum, "right_sizing", "Usage against requests and limits. Detail `health` has the figures.", sizingVerdicts).ranked(verdicts...),
		joined[workload](engine.CPU, "cpu_usage", "Its busiest pod's, at the last sample.", currentUsage("cpu_usage")).tried("cpu"),
		joined[workload](engine.Memory, "memory_usage", "Its largest pod's, at the last sample.", currentUsage("memory_usage")).tried("memory", "mem"),
	}
}

// usageRows has, for each instance, its row of the whole usage frame.
func usageRows(f Frame) []uint32 {
	return frameMemo(f, "usage rows", func() []uint32 {
		usage := f.view.frame(usageTable)
		clusters, keys := usage.Column("cluster"), usage.Column(workloadKeys)
		rowOf := make(map[inCluster]uint32, usage.rows)
		for row := range usage.rows {
			rowOf[inCluster{clusters.At(row).Text(), keys.At(row).Text()}] = uint32(row)
		}
		picks, keyOf := slices.Repeat([]uint32{noPick}, f.rows), instanceKeys(f)
		for row := range picks {
			if len(rowOf) == 0 {
				break
			}
			if found, sampled := rowOf[keyOf(uint32(row))]; sampled {
				picks[row] = found
			}
		}
		return picks
	})
}

// instanceKeys gives an instance's cluster and the key of its record.
func instanceKeys(f Frame) func(row uint32) inCluster {
	clusters, namespaces, kinds, names := f.Column("cluster"), f.Column("namespace"), f.Column("kind"), f.Column("workload")
	return func(row uint32) inCluster {
		i := int(row)
		return inCluster{clusters.At(i).Text(), snapshot.WorkloadKey(namespaces.At(i).Text(), kinds.At(i).Text(), names.At(i).Text())}
	}
}

func sizingVerdicts(f Frame) *column.Column {
	asked, used := f.Column("asked"), spread(f.view.frame(usageTable).Column("used"), usageRows(f))
	unsampled := asked.Map(func(cell column.Cell) column.Cell {
		return column.Text(sizing.Assess(sizing.Asked(cell.Text()), "").Verdict)
	})
	return column.Build(f.rows, func(row int) column.Cell {
		if used.At(row) == column.Null {
			return unsampled.At(row)
		}
		return column.Text(sizing.Assess(sizing.Asked(asked.At(row).Text()), sizing.Used(used.At(row).Text())).Verdict)
	})
}

// currentUsage leaves out a last sample that no longer speaks of now: of pods that are gone, or from a metrics API that is.
func currentUsage(facet string) func(Frame) *column.Column {
	return func(f Frame) *column.Column {
		picks, nodes, replicas, measured := slices.Clone(usageRows(f)), f.Column("node"), f.Column("replicas"), hasMetrics(f)
		noNodes, noReplicas := column.List(), column.Number(0)
		for row := range picks {
			idle := replicas.At(row) == noReplicas || replicas.At(row) == column.Null && nodes.At(row) == noNodes
			if idle || measured.At(row) != column.True {
				picks[row] = noPick
			}
		}
		return spread(f.view.frame(usageTable).Column(facet), picks)
	}
}

func hasMetrics(f Frame) *column.Column {
	return located(func(_ *View, at location) column.Cell { return column.Bool(at.reporter.About.Metrics) })(f)
}

const noMetrics = "no metrics API"

// usageHints names the clusters that cannot answer a query about usage.
func usageHints(f Frame, request query.Request) []query.Hint {
	if !slices.ContainsFunc(facetsOf(request), func(name string) bool { return slices.Contains(usageFacets, name) }) {
		return nil
	}
	var without []string
	for _, cluster := range f.view.clusters(resourceRoot) {
		if cluster.Generation > 0 && !cluster.About.Metrics {
			without = append(without, cluster.Name)
		}
	}
	if without == nil {
		return nil
	}
	return []query.Hint{{
		Code: "no_metrics", Count: len(without), Clusters: without[:min(len(without), maxNamed)],
		Message: noMetrics + " in these clusters, so their usage is not known",
	}}
}

// maxNamed is how many things a hint or a sentence spells out.
const maxNamed = 5

func facetsOf(request query.Request) []string {
	names := slices.Clone(request.Select)
	for _, term := range request.Where.AllTerms() {
		names = append(names, term.Field)
	}
	for _, order := range request.OrderBy {
		names = append(names, order.Field)
	}
	if request.Aggregate != nil {
		names = append(append(names, request.Aggregate.Field), request.Aggregate.GroupBy...)
	}
	return names
}

type sizingView struct {
	Name              string         `json:"name,omitempty"`
	Verdict           sizing.Verdict `json:"verdict"`
	Window            string         `json:"window,omitempty"`
	Note              string         `json:"note,omitempty"`
	CPU               amountsView    `json:"cpu"`
	Memory            amountsView    `json:"mem"`
	Containers        []sizingView   `json:"containers,omitempty"`
	ContainersOmitted int            `json:"containers_omitted,omitempty"`
}

// amountsView is in millicores or bytes.
type amountsView struct {
	Request        *int64 `json:"request"`
	Limit          *int64 `json:"limit"`
	P95            *int64 `json:"p95"`
	Peak           int64  `json:"peak,omitempty"`
	Suggested      int64  `json:"suggested,omitempty"`
	SuggestedLimit int64  `json:"suggested_limit,omitempty"`
}

func viewAmounts(r sizing.Resource, sampled bool) amountsView {
	known := func(amount int64, is bool) *int64 {
		if !is {
			return nil
		}
		return &amount
	}
	return amountsView{known(r.Request, r.Request > 0), known(r.Limit, r.Limit > 0), known(r.P95, sampled), r.Peak, r.Suggested, r.SuggestedLimit}
}

// sizingOf gives one pod's figures and, where it has several containers, those of each that should change.
func sizingOf(f Frame, row uint32, w *workload) sizingView {
	var used sizing.Used
	if usage := f.view.lookup(usageTable, []string{f.text("cluster", row)}, workloadKeys, w.Key()); usage.rows > 0 {
		used = sizing.Used(usage.text("used", 0))
	}
	advice := sizing.Assess(sizing.AskedBy(w), used)
	view := sizingView{
		Verdict: advice.Verdict,
		CPU:     viewAmounts(sizing.Total(advice.Units, func(u sizing.Unit) sizing.Resource { return u.CPU }), advice.Sampled()),
		Memory:  viewAmounts(sizing.Total(advice.Units, func(u sizing.Unit) sizing.Resource { return u.Memory }), advice.Sampled()),
	}
	for _, u := range advice.Units {
		if len(advice.Units) > 1 && u.Verdict != sizing.RightSized && u.Verdict != sizing.InsufficientData {
			view.Containers = append(view.Containers, sizingView{
				Name: u.Name, Verdict: u.Verdict, CPU: viewAmounts(u.CPU, u.Samples > 0), Memory: viewAmounts(u.Memory, u.Samples > 0),
			})
		}
	}
	var notes []string
	if !f.reporter(row).About.Metrics {
		notes = append(notes, noMetrics+" in this cluster")
	}
	if advice.Sampled() {
		view.Window = shortDuration(used.Window())
	}
	switch {
	case !advice.Sampled() && notes == nil:
		notes = append(notes, "no samples yet")
	case !advice.Sampled():
	case used.Window() < sizing.MinWindow:
		notes = append(notes, "a verdict needs samples over "+shortDuration(sizing.MinWindow))
	case used.Window() < 24*time.Hour:
		notes = append(notes, "under a day of samples, which may miss the daily peak")
	}
	if advice.CPUHeld && w.ScalesOnCPU == nil {
		notes = append(notes, "autoscalers were not read, so no smaller CPU request is advised")
	} else if advice.CPUHeld {
		notes = append(notes, "an autoscaler scales on CPU, so no smaller CPU request is advised")
	}
	view.Note = strings.Join(notes, "; ")
	return view
}

// shortDuration keeps the two largest units: 45s, 12m, 3h5m, 2d.
func shortDuration(d time.Duration) string {
	part := func(n time.Duration, unit string) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf("%d%s", n, unit)
	}
	const day = 24 * time.Hour
	if d >= day {
		return part(d/day, "d") + part(d%day/time.Hour, "h")
	}
	return cmp.Or(part(d/time.Hour, "h")+part(d%time.Hour/time.Minute, "m"), fmt.Sprintf("%ds", d/time.Second))
}
