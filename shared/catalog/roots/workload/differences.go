package workload

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/shared/analysis/drift"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Drift is a detail of resource.
var Drift = view.Detail{
	Name: "drift", Doc: "What differs within each environment, and between environments.",
	Answer: func(t view.Target) (any, error) {
		found, coverage := CompareInstances(t).Explain(RecordReader(t, nil)), t.Coverage()
		const mostItems = 200
		return present.Fit(mostItems, func(most int) any {
			reply := heading(t)
			section, _ := found.Write(most, most, most)
			reply.Set("drift", section)
			reply.Set("coverage", coverage)
			return reply
		})
	},
}

// Comparison is the plan of what to compare, made from columns so that like instances are read once.
type Comparison struct {
	target view.Target
	// groups are the peers of the fetched instances that differ, each as sets of like instances.
	groups [][][]uint32
	// standards are an instance for each environment, and each unlabelled cluster, of the commonest sort there.
	standards map[string]uint32
	keyIDs    *column.Column
}

// maxStandards bounds the records that are read for a fleet with no environments.
const maxStandards = 8

// CompareInstances plans a comparison of the fetched instances with their peers.
func CompareInstances(t view.Target) Comparison {
	c := Comparison{target: t, standards: map[string]uint32{}, keyIDs: digestKeyIDs(t.Frame)}
	asked := map[uint32]bool{}
	for _, row := range t.Rows {
		asked[row] = true
	}
	for _, rows := range peerGroups(t.Frame) {
		differs := t.At(facet.ImageDrift, rows[0]) == column.True || t.At(facet.ConfigDrift, rows[0]) == column.True
		if differs && slices.ContainsFunc(rows, func(row uint32) bool { return asked[row] }) {
			c.groups = append(c.groups, c.alike(rows))
		}
	}
	byEnvironment := map[string][]uint32{}
	for _, row := range t.All() {
		name := cmp.Or(t.Text(facet.Environment, row), PlaceOf(t, row))
		byEnvironment[name] = append(byEnvironment[name], row)
	}
	names := slices.SortedFunc(maps.Keys(byEnvironment), func(a, b string) int {
		return cmp.Or(present.TrueFirst(IsProduction(a), IsProduction(b)), cmp.Compare(a, b))
	})
	for _, name := range names[:min(len(names), maxStandards)] {
		c.standards[name] = c.alike(byEnvironment[name])[0][0]
	}
	return c
}

// alike sorts instances into sets that have the same prints, the largest and then the healthiest first.
func (c Comparison) alike(rows []uint32) [][]uint32 {
	t := c.target
	read := [...]*column.Column{t.Column(facet.Images), t.Column(facet.BuildPrint), configPrints(t.Frame), c.keyIDs}
	var sets [][]uint32
	places := map[[len(read)]uint32]int{}
	for _, row := range WorstFirst(t.Frame, rows) {
		var codes [len(read)]uint32
		for i, values := range read {
			codes[i] = values.Codes[row]
		}
		if _, seen := places[codes]; !seen {
			places[codes], sets = len(sets), append(sets, nil)
		}
		sets[places[codes]] = append(sets[places[codes]], row)
	}
	slices.SortStableFunc(sets, func(a, b []uint32) int {
		return cmp.Or(len(b)-len(a), countHealthy(t.Frame, b)-countHealthy(t.Frame, a))
	})
	return sets
}

func countHealthy(f view.Frame, rows []uint32) (healthy int) {
	statuses := f.Column(facet.Status)
	for _, row := range rows {
		if statuses.At(int(row)).Text() == string(snapshot.Healthy) {
			healthy++
		}
	}
	return healthy
}

// Needed lists the rows whose records Explain will read.
func (c Comparison) Needed() []uint32 {
	var rows []uint32
	if len(c.standards) > 1 {
		rows = slices.Collect(maps.Values(c.standards))
	}
	for _, set := range slices.Concat(c.groups...) {
		rows = append(rows, set[0])
	}
	return rows
}

// Differences is the drift section, before it is cut to fit.
type Differences struct {
	image, config *bool
	notCompared   string
	within        []driftItem
	between       []drift.Difference
}

type driftItem struct {
	drift.Difference
	environment string
}

// Explain names what differs.
func (c Comparison) Explain(read func(...uint32) []*snapshot.Workload) Differences {
	t := c.target
	read(c.Needed()...)
	shared := t.SharedConfig(c.Needed())
	expected := drift.Expect(t.View.Settings().ExpectedDifferences)
	side := func(row uint32) drift.Side {
		whole := read(row)[0].WithSharedConfig(func(id string) []snapshot.Setting { return shared(row, id) })
		return drift.Side{Workload: whole, KeyID: c.keyIDs.At(int(row)).Text()}
	}
	d := Differences{image: AnyTrue(t, facet.ImageDrift), config: AnyTrue(t, facet.ConfigDrift), notCompared: whyNotCompared(t)}
	slices.SortFunc(c.groups, func(a, b [][]uint32) int {
		x, y := a[0][0], b[0][0]
		return cmp.Or(present.TrueFirst(IsProduction(t.Text(facet.Environment, x)), IsProduction(t.Text(facet.Environment, y))), cmp.Compare(PlaceOf(t, x), PlaceOf(t, y)))
	})
	for _, sets := range c.groups {
		sides := make([]drift.Side, len(sets))
		for i, set := range sets {
			sides[i] = side(set[0])
			sides[i].Healthy = countHealthy(t.Frame, set)
			for _, row := range set {
				sides[i].Names = append(sides[i].Names, PlaceOf(t, row))
			}
		}
		for _, difference := range drift.Explain(sides, expected) {
			d.within = append(d.within, driftItem{difference, t.Text(facet.Environment, sets[0][0])})
		}
	}
	if len(c.standards) > 1 {
		var sides []drift.Side
		for _, name := range slices.Sorted(maps.Keys(c.standards)) {
			standard := side(c.standards[name])
			standard.Names = []string{name}
			sides = append(sides, standard)
		}
		d.between = drift.Explain(sides, expected)
	}
	return d
}

// AnyTrue is true if a facet is for any fetched instance, false if it is false for all, and else unknown.
func AnyTrue(t view.Target, field facet.Handle) *bool {
	values, result := t.Column(field), new(false)
	for _, row := range t.Rows {
		switch values.At(int(row)) {
		case column.True:
			return new(true)
		case column.Null:
			result = nil
		}
	}
	return result
}

func whyNotCompared(t view.Target) string {
	reason := ""
	for _, row := range t.Rows {
		switch {
		case t.At(facet.ConfigDrift, row) != column.Null:
		case t.At(facet.Environment, row) == column.Null:
			return "instances with no environment"
		default:
			reason = "values that need one digest key in all collectors, or ConfigMaps that were not read"
		}
	}
	return reason
}

// Write shows at most so many differences of each sort, and so many names or variants in each.
func (d Differences) Write(within, between, names int) (section query.Object, cut bool) {
	type variantView struct {
		Value     string   `json:"value"`
		In        []string `json:"in"`
		InOmitted int      `json:"in_omitted,omitempty"`
	}
	type itemView struct {
		Environment   string        `json:"environment,omitempty"`
		Field         string        `json:"field"`
		Subject       string        `json:"subject,omitempty"`
		Baseline      string        `json:"baseline,omitempty"`
		Values        []variantView `json:"values"`
		ValuesOmitted int           `json:"values_omitted,omitempty"`
	}
	shown := func(difference drift.Difference, variants []drift.Variant) itemView {
		item := itemView{Field: difference.Field, Subject: difference.Subject}
		for _, variant := range present.First(variants, max(names, 2), &item.ValuesOmitted) {
			shown := variantView{Value: variant.Value}
			shown.In = present.First(variant.Names, max(names, 1), &shown.InOmitted)
			item.Values, cut = append(item.Values, shown), cut || shown.InOmitted > 0
		}
		cut = cut || item.ValuesOmitted > 0
		return item
	}
	section.Set("image", d.image)
	section.Set("config", d.config)
	present.SetKnown(&section, "not_compared", d.notCompared)
	if len(d.within) > 0 {
		items := make([]itemView, len(d.within))
		for i, difference := range d.within[:min(within, len(items))] {
			items[i] = shown(difference.Difference, difference.Variants[1:])
			items[i].Environment, items[i].Baseline = difference.environment, difference.Variants[0].Value
		}
		present.SetList(&section, "items", items, within)
	}
	if len(d.between) > 0 {
		items := make([]itemView, len(d.between))
		for i, difference := range d.between[:min(between, len(items))] {
			items[i] = shown(difference, difference.Variants)
		}
		present.SetList(&section, "between_environments", items, between)
	}
	return section, cut || len(d.within) > within || len(d.between) > between
}
