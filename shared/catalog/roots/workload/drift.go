package workload

import (
	"slices"

	"github.com/rollcall/rollcall/shared/analysis/drift"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

func driftFields() []view.Field[snapshot.Workload] {
	return []view.Field[snapshot.Workload]{
		view.Text(facet.BuildPrint, "", func(w *snapshot.Workload) string { return drift.BuildPrint(w, templateImages(w)) }).Hidden(),
		view.Text(facet.ConfigPrint, "", func(w *snapshot.Workload) string { return string(drift.PrintOf(w)) }).Hidden(),
		view.List(facet.SharedConfig, "", func(w *snapshot.Workload) []string { return w.SharedConfig }).Hidden(),
		view.Joined[snapshot.Workload](engine.Boolean, facet.ImageDrift,
			"The instances in its environment differ in an image, or in the digest that one tag runs as.", imageDrift).
			PerID(facet.Cluster, facet.Namespace, facet.Workload, facet.Environment, facet.Images, facet.BuildPrint),
		view.Joined[snapshot.Workload](engine.Boolean, facet.ConfigDrift,
			"They differ in resources, probes, env, arguments, configuration keys or chart version.", configDrift),
	}
}

// peerGroups are the instances that should be alike: those of one id and one environment, or of one id
// and no environment. The frame must hold every visible instance of the ids that it has.
func peerGroups(f view.Frame) [][]uint32 {
	return view.FrameMemo(f, "peer groups", func() [][]uint32 {
		ids, environments := f.Column(facet.ID), f.Column(facet.Environment)
		clusters, namespaces, names := f.Column(facet.Cluster), f.Column(facet.Namespace), f.Column(facet.Workload)
		byID := make([][]uint32, len(ids.Dict))
		for row, code := range ids.Codes {
			byID[code] = append(byID[code], uint32(row))
		}
		// lastSeen holds, for each cluster, the number of the last group that had it.
		lastSeen, number := make([]int, len(clusters.Dict)), 0
		repeatsCluster := func(rows []uint32) bool {
			number++
			return slices.ContainsFunc(rows, func(row uint32) bool {
				seen := lastSeen[clusters.Codes[row]] == number
				lastSeen[clusters.Codes[row]] = number
				return seen
			})
		}
		var groups [][]uint32
		var settle func(rows []uint32, by ...*column.Column)
		settle = func(rows []uint32, by ...*column.Column) {
			for _, part := range splitBy(rows, by[0]) {
				if len(by) > 1 && repeatsCluster(part) {
					settle(part, by[1:]...)
				} else {
					groups = append(groups, part)
				}
			}
		}
		for _, rows := range byID {
			settle(rows, environments, namespaces, names)
		}
		return groups
	})
}

// splitBy sorts rows in place, and cuts them into runs that share a value.
func splitBy(rows []uint32, values *column.Column) [][]uint32 {
	slices.SortFunc(rows, func(a, b uint32) int { return int(values.Codes[a]) - int(values.Codes[b]) })
	var runs [][]uint32
	for start, end := 0, 1; end <= len(rows); end++ {
		if end == len(rows) || values.Codes[rows[end]] != values.Codes[rows[start]] {
			runs, start = append(runs, rows[start:end]), end
		}
	}
	return runs
}

// driftColumn gives every instance the verdict on its group.
func driftColumn(f view.Frame, compare func(rows []uint32) drift.Verdict) *column.Column {
	codes := make([]uint32, f.Len())
	environments, counts := f.Column(facet.Environment), f.Column(facet.InstanceCount)
	cells := column.NewBuilder(0)
	for _, rows := range peerGroups(f) {
		verdict, lead := drift.Same, int(rows[0])
		if environments.At(lead) == column.Null && counts.At(lead).Number() > 1 {
			verdict = drift.Undecided
		} else if len(rows) > 1 {
			verdict = compare(rows)
		}
		if verdict == drift.Undecided {
			continue
		}
		code := cells.Code(column.Bool(verdict == drift.Differs))
		for _, row := range rows {
			codes[row] = code
		}
	}
	return &column.Column{Dict: cells.Column().Dict, Codes: codes}
}

func imageDrift(f view.Frame) *column.Column {
	images, builds := f.Column(facet.Images), f.Column(facet.BuildPrint)
	return driftColumn(f, func(rows []uint32) drift.Verdict {
		var distinct []drift.Images
		seen := map[[2]uint32]bool{}
		for _, row := range rows {
			if codes := [2]uint32{images.Codes[row], builds.Codes[row]}; !seen[codes] {
				seen[codes] = true
				distinct = append(distinct, drift.ImagesOf(slices.Collect(images.At(int(row)).Items()), builds.At(int(row)).Text()))
			}
		}
		return drift.CompareImages(distinct)
	})
}

// configPrints completes the stored prints with the settings that their workloads share.
func configPrints(f view.Frame) *column.Column {
	prints, ids := f.Column(facet.ConfigPrint), f.Column(facet.SharedConfig)
	if !slices.ContainsFunc(ids.Dict, func(cell column.Cell) bool { return cell != column.Null && cell != column.List() }) {
		return prints
	}
	return view.FrameMemo(f, "config prints", func() *column.Column {
		shared := f.SharedConfig(f.All())
		type inSource struct {
			source snapshot.Source
			id     string
		}
		sharedPrints := map[inSource]drift.Print{}
		whole := column.Build(f.Len(), func(row int) column.Cell {
			merged := drift.Print(prints.At(row).Text())
			for id := range ids.At(row).Items() {
				key := inSource{f.Reporter(uint32(row)).Source, id}
				if sharedPrints[key] == "" {
					sharedPrints[key] = drift.PrintOf(&snapshot.Workload{Config: shared(uint32(row), id)})
				}
				merged = merged.With(sharedPrints[key])
			}
			return column.Text(merged)
		})
		if !f.IsPartial() {
			f.View.AddCacheBytes(whole.Bytes())
		}
		return whole
	})
}

func configDrift(f view.Frame) *column.Column {
	prints, keyIDs := configPrints(f), digestKeyIDs(f)
	expected := drift.Expect(f.View.Settings().ExpectedDifferences)
	sums := make([]drift.Sums, len(prints.Dict))
	for code, cell := range prints.Dict {
		sums[code] = drift.Print(cell.Text()).Sums(expected)
	}
	var configs []drift.Config
	return driftColumn(f, func(rows []uint32) drift.Verdict {
		configs = configs[:0]
		for _, row := range rows {
			configs = append(configs, drift.Config{Sums: &sums[prints.Codes[row]], KeyID: keyIDs.At(int(row)).Text()})
		}
		return drift.CompareConfigs(configs)
	})
}

func digestKeyIDs(f view.Frame) *column.Column {
	return view.ByLocation(func(_ *view.View, at view.Location) column.Cell { return column.Text(at.Reporter.About.DigestKeyID) })(f)
}
