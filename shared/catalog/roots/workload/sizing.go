package workload

import (
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/sizing"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Usage is the table of samples, which resource reads.
func Usage() *view.Root {
	type usage = snapshot.Usage
	// latest rounds up to a unit, as kubectl top shows them.
	latest := func(kind engine.Type, name string, unit int64, series func(snapshot.ContainerUsage) snapshot.Series) view.Field[usage] {
		return view.Typed(kind, name, "", func(u *usage) column.Cell {
			var total int64
			for _, c := range u.Containers {
				total += series(c).Latest
			}
			return column.Number((total + unit - 1) / unit * unit)
		})
	}
	return view.Stored(view.Root{Schema: engine.Schema{Name: view.UsageTable}, GuardedBy: view.ResourceRoot}, snapshot.UsageTable, slices.Concat(
		view.PlaceFields[usage]("namespace", "environment", "team", "stale"), []view.Field[usage]{
			view.Text(facet.WorkloadKeys, "", func(u *usage) string { return u.Key() }),
			view.Text(facet.Used, "", func(u *usage) string { return string(sizing.UsedBy(u)) }),
			latest(engine.CPU, "cpu_usage", 1, func(c snapshot.ContainerUsage) snapshot.Series { return c.CPU }),
			latest(engine.Memory, "memory_usage", 1<<20, func(c snapshot.ContainerUsage) snapshot.Series { return c.Memory }),
		})...)
}

var usageFacets = []string{"right_sizing", "cpu_usage", "memory_usage"}

func sizingFields() []view.Field[snapshot.Workload] {
	verdicts := make([]string, len(sizing.Verdicts))
	for i, verdict := range sizing.Verdicts {
		verdicts[i] = string(verdict)
	}
	return []view.Field[snapshot.Workload]{
		view.Text(facet.Asked, "", func(w *snapshot.Workload) string { return string(sizing.AskedBy(w)) }).Hidden(),
		view.Joined[snapshot.Workload](engine.Enum, "right_sizing", "Usage against requests and limits. Detail `health` has the figures.", sizingVerdicts).Ranked(verdicts...).PerCluster(),
		view.Joined[snapshot.Workload](engine.CPU, facet.CPUUsage, "Its busiest pod's, at the last sample.", currentUsage(facet.CPUUsage)).Synonyms("cpu").PerCluster(),
		view.Joined[snapshot.Workload](engine.Memory, facet.MemoryUsage, "Its largest pod's, at the last sample.", currentUsage(facet.MemoryUsage)).Synonyms("memory", "mem").PerCluster(),
	}
}

// usageRows has, for each instance, its row of the whole usage frame.
func usageRows(f view.Frame) []uint32 {
	return view.FrameMemo(f, "usage rows", func() []uint32 {
		usage := f.View.Frame(view.UsageTable)
		clusters, keys := usage.Column(facet.Cluster), usage.Column(facet.WorkloadKeys)
		rowOf := make(map[InCluster]uint32, usage.Len())
		for row := range usage.Len() {
			rowOf[InCluster{clusters.At(row).Text(), keys.At(row).Text()}] = uint32(row)
		}
		picks, keyOf := slices.Repeat([]uint32{column.NoRow}, f.Len()), InstanceKeys(f)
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

func sizingVerdicts(f view.Frame) *column.Column {
	asked, used := f.Column(facet.Asked), f.View.Frame(view.UsageTable).Column(facet.Used).Take(usageRows(f))
	unsampled := asked.Map(func(cell column.Cell) column.Cell {
		return column.Text(sizing.Assess(sizing.Asked(cell.Text()), "").Verdict)
	})
	return column.Build(f.Len(), func(row int) column.Cell {
		if used.At(row) == column.Null {
			return unsampled.At(row)
		}
		return column.Text(sizing.Assess(sizing.Asked(asked.At(row).Text()), sizing.Used(used.At(row).Text())).Verdict)
	})
}

// currentUsage leaves out a last sample that no longer speaks of now: of pods that are gone, or from a metrics API that is.
func currentUsage(field facet.Handle) func(view.Frame) *column.Column {
	return func(f view.Frame) *column.Column {
		picks, nodes, replicas, measured := slices.Clone(usageRows(f)), f.Column(facet.Node), f.Column(facet.Replicas), hasMetrics(f)
		noNodes, noReplicas := column.List(), column.Number(0)
		for row := range picks {
			idle := replicas.At(row) == noReplicas || replicas.At(row) == column.Null && nodes.At(row) == noNodes
			if idle || measured.At(row) != column.True {
				picks[row] = column.NoRow
			}
		}
		return f.View.Frame(view.UsageTable).Column(field).Take(picks)
	}
}

func hasMetrics(f view.Frame) *column.Column {
	return view.ByLocation(func(_ *view.View, at view.Location) column.Cell { return column.Bool(at.Reporter.About.Metrics) })(f)
}

const noMetrics = "no metrics API"

// usageHints names the clusters that cannot answer a query about usage.
func usageHints(f view.Frame, request query.Request) []query.Hint {
	if !slices.ContainsFunc(facetsOf(request), func(name string) bool { return slices.Contains(usageFacets, name) }) {
		return nil
	}
	var without []string
	for _, cluster := range f.View.Clusters(view.ResourceRoot) {
		if cluster.Reported && !cluster.About.Metrics {
			without = append(without, cluster.Name)
		}
	}
	if without == nil {
		return nil
	}
	return []query.Hint{{
		Code: "no_metrics", Count: len(without), Clusters: without[:min(len(without), present.MaxNamed)],
		Message: noMetrics + " in these clusters, so their usage is not known",
	}}
}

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

// SizingView is right-sizing as a reply shows it.
type SizingView struct {
	Name              string         `json:"name,omitempty"`
	Verdict           sizing.Verdict `json:"verdict"`
	Window            string         `json:"window,omitempty"`
	Note              string         `json:"note,omitempty"`
	CPU               amountsView    `json:"cpu"`
	Memory            amountsView    `json:"mem"`
	Containers        []SizingView   `json:"containers,omitempty"`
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

// SizingOf gives one pod's figures and, where it has several containers, those of each that should change.
func SizingOf(f view.Frame, row uint32, w *snapshot.Workload) SizingView {
	var used sizing.Used
	if usage := f.View.Lookup(view.UsageTable, []string{f.Text(facet.Cluster, row)}, facet.WorkloadKeys, w.Key()); usage.Len() > 0 {
		used = sizing.Used(usage.Text(facet.Used, 0))
	}
	advice := sizing.Assess(sizing.AskedBy(w), used)
	shown := SizingView{
		Verdict: advice.Verdict,
		CPU:     viewAmounts(sizing.Total(advice.Units, func(u sizing.Unit) sizing.Resource { return u.CPU }), advice.Sampled()),
		Memory:  viewAmounts(sizing.Total(advice.Units, func(u sizing.Unit) sizing.Resource { return u.Memory }), advice.Sampled()),
	}
	for _, u := range advice.Units {
		if len(advice.Units) > 1 && u.Verdict != sizing.RightSized && u.Verdict != sizing.InsufficientData {
			shown.Containers = append(shown.Containers, SizingView{
				Name: u.Name, Verdict: u.Verdict, CPU: viewAmounts(u.CPU, u.Samples > 0), Memory: viewAmounts(u.Memory, u.Samples > 0),
			})
		}
	}
	var notes []string
	if !f.Reporter(row).About.Metrics {
		notes = append(notes, noMetrics+" in this cluster")
	}
	if advice.Sampled() {
		shown.Window = present.ShortDuration(used.Window())
	}
	switch {
	case !advice.Sampled() && notes == nil:
		notes = append(notes, "no samples yet")
	case !advice.Sampled():
	case used.Window() < sizing.MinWindow:
		notes = append(notes, "a verdict needs samples over "+present.ShortDuration(sizing.MinWindow))
	case used.Window() < 24*time.Hour:
		notes = append(notes, "under a day of samples, which may miss the daily peak")
	}
	if advice.CPUHeld && w.ScalesOnCPU == nil {
		notes = append(notes, "autoscalers were not read, so no smaller CPU request is advised")
	} else if advice.CPUHeld {
		notes = append(notes, "an autoscaler scales on CPU, so no smaller CPU request is advised")
	}
	shown.Note = strings.Join(notes, "; ")
	return shown
}
