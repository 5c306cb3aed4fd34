package roots

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/problem"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const (
	mutedFacet  = "muted"
	brokenLinks = "broken_links"
)

func muted[R any](annotation func(*R) string) field[R] {
	return flag(mutedFacet, "", func(r *R) bool { return annotation(r) != "" }).hidden()
}

// symptomFields let problems be found without reading a record. They are null for what is well, and so cost little.
func symptomFields() []field[workload] {
	leadIssue := func(w *workload) snapshot.ContainerIssue {
		if len(w.Issues) == 0 || !w.Issues[0].Active {
			return snapshot.ContainerIssue{}
		}
		return w.Issues[0]
	}
	unlessEmpty := func(name string, items func(*workload) []string) field[workload] {
		return typed(engine.List, name, "", func(w *workload) column.Cell {
			if found := items(w); len(found) > 0 {
				return column.List(found...)
			}
			return column.Null
		}).hidden()
	}
	return []field[workload]{
		muted(func(w *workload) string { return w.Muted }),
		text("failing_image", "", func(w *workload) string { return leadIssue(w).Image }).hidden(),
		unlessEmpty("failing_nodes", func(w *workload) []string { return leadIssue(w).Nodes }),
		unlessEmpty(brokenLinks, func(w *workload) (links []string) {
			for _, link := range w.Links {
				if link.Status == snapshot.Degraded {
					links = append(links, strings.Join(append([]string{link.Kind, link.Name, link.Reason}, link.MissingKeys...), " "))
				}
			}
			return links
		}),
	}
}

func parseLink(item string) snapshot.Link {
	words := append(strings.Split(item, " "), "", "")
	return snapshot.Link{Kind: words[0], Name: words[1], Reason: words[2], MissingKeys: slices.DeleteFunc(words[3:], func(key string) bool { return key == "" })}
}

func isText[S ~string](wanted S) func(column.Cell) bool {
	return func(cell column.Cell) bool { return cell.Text() == string(wanted) }
}

// observe gathers all that is wrong in a view, from columns alone.
func observe(v *View) problem.Fleet {
	v.preload(nil, resourceRoot, connectedRoot, nodeRoot, gitopsRoot, helmRoot, descriptorTable)
	degraded := isText(snapshot.Degraded)
	fleet := problem.Fleet{Objects: slices.Concat(
		brokenObjects(v.scan(nodeRoot, nil, "status", degraded), problem.Node),
		brokenObjects(v.scan(connectedRoot, nil, "status", degraded), problem.Object),
		brokenObjects(v.scan(helmRoot, nil, "stuck", func(cell column.Cell) bool { return cell == column.True }), problem.Release),
		brokenObjects(v.narrowed(gitopsRoot, nil, func(block sourceIndex) []uint32 {
			stuck, health := block.Column("stuck"), block.Column("health_status")
			return rowsWhere(block, func(row int) bool { return stuck.At(row) == column.True || degraded(health.At(row)) })
		}), problem.Application),
	)}
	used := map[string]bool{}
	for _, object := range fleet.Objects {
		for _, key := range object.Workloads {
			used[key[strings.LastIndexByte(key, '/')+1:]] = true
		}
	}
	f := v.narrowed(resourceRoot, nil, func(block sourceIndex) []uint32 {
		statuses, names := block.Column("status"), block.Column("workload")
		return rowsWhere(block, func(row int) bool { return degraded(statuses.At(row)) || used[names.At(row).Text()] })
	})
	fleet.Instances = involvedInstances(f)
	fleet.Runs = func(images []string) map[string]int { return countRunning(v, images) }
	return fleet
}

func rowsWhere(block sourceIndex, holds func(row int) bool) []uint32 {
	var rows []uint32
	for row := range block.Rows() {
		if holds(row) {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

func sightingOf(f Frame, row uint32, name, since string) problem.Sighting {
	return problem.Sighting{
		Place: f.placement(row), Cluster: f.text("cluster", row), Kind: f.textIfAny("kind", row), Name: f.text(name, row),
		Reason: f.textIfAny("reason", row), Message: f.text("message", row), Since: f.at(since, row).Time(),
		Muted: f.at(mutedFacet, row) == column.True, Stale: f.at("stale", row) == column.True,
	}
}

func brokenObjects(f Frame, sort problem.Type) []problem.Broken {
	objects := make([]problem.Broken, f.rows)
	for i := range objects {
		row, since := uint32(i), "status_since"
		if sort == problem.Release {
			since = "updated_at"
		}
		o := problem.Broken{Sighting: sightingOf(f, row, "name", since), Type: sort}
		if sort != problem.Node {
			o.Workloads = slices.Collect(f.at(workloadKeys, row).Items())
		}
		switch sort {
		case problem.Node:
			o.Kind = "Node"
		case problem.Release:
			o.Kind, o.Reason = "Release", f.text("status", row)
		case problem.Application:
			o.Stuck = f.at("stuck", row) == column.True
		default:
			o.BrokenBy = f.text("broken_by", row)
		}
		o.Address = f.address(row)
		objects[i] = o
	}
	return objects
}

func involvedInstances(f Frame) []problem.Instance {
	instances := make([]problem.Instance, f.rows)
	var failing []uint32
	for i := range instances {
		row := uint32(i)
		instance := problem.Instance{
			Sighting: sightingOf(f, row, "workload", "status_since"),
			ID:       f.text(engine.ID, row), Service: f.text("name", row), Owner: f.text("owner", row), Tier: f.text("tier", row),
			Ready: f.text("ready", row), Failing: f.text("status", row) == string(snapshot.Degraded),
			Image: f.text("failing_image", row), Nodes: slices.Collect(f.at("failing_nodes", row).Items()),
		}
		for item := range f.at(brokenLinks, row).Items() {
			instance.Links = append(instance.Links, parseLink(item))
		}
		if instances[i] = instance; instance.Failing && f.at("manager", row) != column.Null {
			failing = append(failing, row)
		}
	}
	if len(failing) < 2 {
		return instances
	}
	apps, deployer := deployersOf(f, failing, false)
	for _, row := range failing {
		if app := deployer(row); app != noRow {
			instances[row].Revision, instances[row].DeployedAt = apps.text("deployed_revision", uint32(app)), apps.at("deployed_at", uint32(app)).Time()
			instances[row].Application = apps.text(engine.ID, uint32(app))
		}
	}
	return instances
}

// countRunning counts the visible instances that have each image.
func countRunning(v *View, images []string) map[string]int {
	wanted, counts := map[string]bool{}, map[string]int{}
	for _, image := range images {
		wanted[image] = true
	}
	f := v.scan(resourceRoot, nil, "images", hasAnyItem(wanted))
	values := f.Column("images")
	for row := range f.rows {
		for image := range values.At(row).Items() {
			counts[image]++
		}
	}
	return counts
}
