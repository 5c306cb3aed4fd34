package roots

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/shared/analysis/drift"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var resourceDrift = detail{
	engine.Option{Name: "drift", Doc: "What differs within each environment, and between environments."},
	func(t Target) (any, error) {
		found, coverage := compareInstances(t).explain(t.workloads(nil)), t.coverage()
		const mostItems = 200
		return fitted(mostItems, func(most int) any {
			reply := t.heading()
			section, _ := found.write(most, most, most)
			reply.Set("drift", section)
			reply.Set("coverage", coverage)
			return reply
		})
	},
}

// workloads returns a reader of instances' records, which adds some more rows to its first round of requests.
func (t Target) workloads(also []uint32) func(rows ...uint32) []*workload {
	read := map[uint32]*workload{}
	return func(rows ...uint32) []*workload {
		missing := slices.DeleteFunc(slices.Concat(rows, also), func(row uint32) bool { return read[row] != nil })
		slices.Sort(missing)
		missing = slices.Compact(missing)
		all := records[workload](t.Frame, missing)
		for i, row := range missing {
			read[row] = &all[i]
		}
		found := make([]*workload, len(rows))
		for i, row := range rows {
			found[i] = read[row]
		}
		return found
	}
}

// placeOf names an instance as briefly as tells it from the resource's others.
func (t Target) placeOf(row uint32) string {
	depth := frameMemo(t.Frame, "place depth", func() int {
		clusters, namespaces := map[string]bool{}, map[inCluster]bool{}
		for row := range uint32(t.Len()) {
			clusters[t.text("cluster", row)], namespaces[inCluster{t.text("cluster", row), t.text("namespace", row)}] = true, true
		}
		return slices.Index([]int{len(clusters), len(namespaces), t.Len()}, t.Len())
	})
	place := t.text("cluster", row)
	for _, facet := range []string{"namespace", "workload"}[:depth] {
		place += "/" + t.text(facet, row)
	}
	return place
}

// comparison is the plan of what to compare, made from columns so that like instances are read once.
type comparison struct {
	target Target
	// groups are the peers of the fetched instances that differ, each as sets of like instances.
	groups [][][]uint32
	// standards are an instance for each environment, and each unlabelled cluster, of the commonest sort there.
	standards map[string]uint32
	keyIDs    *column.Column
}

// maxStandards bounds the records that are read for a fleet with no environments.
const maxStandards = 8

func compareInstances(t Target) comparison {
	c := comparison{target: t, standards: map[string]uint32{}, keyIDs: digestKeyIDs(t.Frame)}
	asked := map[uint32]bool{}
	for _, row := range t.rows {
		asked[row] = true
	}
	for _, rows := range peerGroups(t.Frame) {
		differs := t.at("image_drift", rows[0]) == column.True || t.at("config_drift", rows[0]) == column.True
		if differs && slices.ContainsFunc(rows, func(row uint32) bool { return asked[row] }) {
			c.groups = append(c.groups, c.alike(rows))
		}
	}
	byEnvironment := map[string][]uint32{}
	for _, row := range t.all() {
		name := cmp.Or(t.text("environment", row), t.placeOf(row))
		byEnvironment[name] = append(byEnvironment[name], row)
	}
	names := slices.SortedFunc(maps.Keys(byEnvironment), func(a, b string) int {
		return cmp.Or(trueFirst(isProduction(a), isProduction(b)), cmp.Compare(a, b))
	})
	for _, name := range names[:min(len(names), maxStandards)] {
		c.standards[name] = c.alike(byEnvironment[name])[0][0]
	}
	return c
}

// alike sorts instances into sets that have the same prints, the largest and then the healthiest first.
func (c comparison) alike(rows []uint32) [][]uint32 {
	t := c.target
	read := [...]*column.Column{t.Column("images"), t.Column(buildPrint), t.Column(configPrint), c.keyIDs}
	var sets [][]uint32
	places := map[[len(read)]uint32]int{}
	for _, row := range t.worstFirst(rows) {
		var codes [len(read)]uint32
		for i, values := range read {
			codes[i] = values.Codes[row]
		}
		if _, seen := places[codes]; !seen {
			places[codes], sets = len(sets), append(sets, nil)
		}
		sets[places[codes]] = append(sets[places[codes]], row)
	}
	slices.SortStableFunc(sets, func(a, b []uint32) int { return cmp.Or(len(b)-len(a), t.countHealthy(b)-t.countHealthy(a)) })
	return sets
}

func (f Frame) countHealthy(rows []uint32) (healthy int) {
	statuses := f.Column("status")
	for _, row := range rows {
		if statuses.At(int(row)).Text() == string(snapshot.Healthy) {
			healthy++
		}
	}
	return healthy
}

func (c comparison) needed() []uint32 {
	var rows []uint32
	if len(c.standards) > 1 {
		rows = slices.Collect(maps.Values(c.standards))
	}
	for _, set := range slices.Concat(c.groups...) {
		rows = append(rows, set[0])
	}
	return rows
}

// differences is the drift section, before it is cut to fit.
type differences struct {
	image, config *bool
	notCompared   string
	within        []driftItem
	between       []drift.Difference
}

type driftItem struct {
	drift.Difference
	environment string
}

func (c comparison) explain(read func(...uint32) []*workload) differences {
	t := c.target
	read(c.needed()...)
	expected := drift.Expect(t.view.grant.Settings().ExpectedDifferences)
	side := func(row uint32) drift.Side {
		return drift.Side{Workload: read(row)[0], KeyID: c.keyIDs.At(int(row)).Text()}
	}
	d := differences{image: t.anyTrue("image_drift"), config: t.anyTrue("config_drift"), notCompared: t.whyNotCompared()}
	slices.SortFunc(c.groups, func(a, b [][]uint32) int {
		x, y := a[0][0], b[0][0]
		return cmp.Or(trueFirst(isProduction(t.text("environment", x)), isProduction(t.text("environment", y))), cmp.Compare(t.placeOf(x), t.placeOf(y)))
	})
	for _, sets := range c.groups {
		sides := make([]drift.Side, len(sets))
		for i, set := range sets {
			sides[i] = side(set[0])
			sides[i].Healthy = t.countHealthy(set)
			for _, row := range set {
				sides[i].Names = append(sides[i].Names, t.placeOf(row))
			}
		}
		for _, difference := range drift.Explain(sides, expected) {
			d.within = append(d.within, driftItem{difference, t.text("environment", sets[0][0])})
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

// anyTrue is true if a facet is for any fetched instance, false if it is false for all, and else unknown.
func (t Target) anyTrue(facet string) *bool {
	values, result := t.Column(facet), new(false)
	for _, row := range t.rows {
		switch values.At(int(row)) {
		case column.True:
			return new(true)
		case column.Null:
			result = nil
		}
	}
	return result
}

func (t Target) whyNotCompared() string {
	reason := ""
	for _, row := range t.rows {
		switch {
		case t.at("config_drift", row) != column.Null:
		case t.at("environment", row) == column.Null:
			return "instances with no environment"
		default:
			reason = "values that need one digest key in all collectors, or ConfigMaps that were not read"
		}
	}
	return reason
}

// write shows at most so many differences of each sort, and so many names or variants in each.
func (d differences) write(within, between, names int) (section query.Object, cut bool) {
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
	view := func(difference drift.Difference, variants []drift.Variant) itemView {
		item := itemView{Field: difference.Field, Subject: difference.Subject}
		for _, variant := range first(variants, max(names, 2), &item.ValuesOmitted) {
			shown := variantView{Value: variant.Value}
			shown.In = first(variant.Names, max(names, 1), &shown.InOmitted)
			item.Values, cut = append(item.Values, shown), cut || shown.InOmitted > 0
		}
		cut = cut || item.ValuesOmitted > 0
		return item
	}
	section.Set("image", d.image)
	section.Set("config", d.config)
	setKnown(&section, "not_compared", d.notCompared)
	if len(d.within) > 0 {
		items := make([]itemView, len(d.within))
		for i, difference := range d.within[:min(within, len(items))] {
			items[i] = view(difference.Difference, difference.Variants[1:])
			items[i].Environment, items[i].Baseline = difference.environment, difference.Variants[0].Value
		}
		setList(&section, "items", items, within)
	}
	if len(d.between) > 0 {
		items := make([]itemView, len(d.between))
		for i, difference := range d.between[:min(between, len(items))] {
			items[i] = view(difference, difference.Variants)
		}
		setList(&section, "between_environments", items, between)
	}
	return section, cut || len(d.within) > within || len(d.between) > between
}
