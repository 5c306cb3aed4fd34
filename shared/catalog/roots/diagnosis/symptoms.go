package diagnosis

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/problem"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const degraded = string(snapshot.Degraded)

// sightingBytes is about what a sighting weighs, with its text and its suspect.
const sightingBytes = 1200

// sighting is an instance or an object.
type sighting struct {
	instance *problem.Instance
	object   *problem.Broken
}

// observe gathers all that is wrong in a view. It looks again only at the clusters that have changed.
func observe(v *view.View) problem.Fleet {
	all := view.ByCluster(v, "sightings", sightingBytes, func(v *view.View) map[string][]sighting {
		fleet, byCluster := gather(v), map[string][]sighting{}
		for _, instance := range fleet.Instances {
			instance.ReadMessage()
			byCluster[instance.Cluster] = append(byCluster[instance.Cluster], sighting{instance: &instance})
		}
		for _, object := range fleet.Objects {
			byCluster[object.Cluster] = append(byCluster[object.Cluster], sighting{object: &object})
		}
		return byCluster
	})
	fleet := problem.Fleet{
		Instances: make([]problem.Instance, 0, len(all)),
		Nodes:     func() map[problem.Zone]int { return countNodes(v) },
		Runs:      func(images []string) map[string]int { return countRunning(v, images) },
	}
	for _, s := range all {
		if s.instance != nil {
			fleet.Instances = append(fleet.Instances, *s.instance)
		} else {
			fleet.Objects = append(fleet.Objects, *s.object)
		}
	}
	return fleet
}

// gather reads columns alone. What it finds in a cluster must not depend on which others are in the view.
func gather(v *view.View) problem.Fleet {
	v.Preload(nil, view.ResourceRoot, view.ConnectedRoot, view.NodeRoot, view.GitOpsRoot, view.HelmRoot, view.ObjectTable, view.EdgeTable, view.DescriptorTable)
	isTrue := func(cell column.Cell) bool { return cell == column.True }
	fleet := problem.Fleet{Objects: slices.Concat(
		brokenObjects(v.Lookup(view.NodeRoot, nil, facet.Status, degraded), problem.Node),
		brokenObjects(v.Lookup(view.ConnectedRoot, nil, facet.Status, degraded), problem.Object),
		brokenObjects(v.Scan(view.HelmRoot, nil, facet.Stuck, isTrue), problem.Release),
		brokenObjects(v.Select(view.GitOpsRoot, nil, func(block view.Index) []uint32 {
			return column.Union(block.Column(facet.Stuck).KeepRows(nil, isTrue), block.Column(facet.HealthStatus).Find(degraded))
		}), problem.Application),
	)}
	fleet.Objects = append(fleet.Objects, otherBroken(v, fleet.Objects)...)
	impaired, used := impairedWorkloads(v), map[string][]string{}
	for at := range impaired {
		used[at.cluster] = append(used[at.cluster], at.ref.Name)
	}
	for _, object := range fleet.Objects {
		for _, key := range object.Workloads {
			used[object.Cluster] = append(used[object.Cluster], key[strings.LastIndexByte(key, '/')+1:])
		}
	}
	f := v.Select(view.ResourceRoot, nil, func(block view.Index) []uint32 {
		return column.Union(block.Column(facet.Status).Find(degraded), block.Column(facet.Workload).Find(used[block.Reporter()]...))
	})
	fleet.Instances = involvedInstances(f)
	findSuspects(v, &fleet, impaired)
	return fleet
}

func sightingOf(f view.Frame, row uint32, name, since facet.Handle) problem.Sighting {
	return problem.Sighting{
		Place: f.Placement(row), Cluster: f.Text(facet.Cluster, row), Kind: f.TextIfAny(facet.Kind, row), Name: f.Text(name, row),
		Reason: f.TextIfAny(facet.Reason, row), Message: f.Text(facet.Message, row), Since: f.At(since, row).Time(),
		Muted: f.At(facet.Muted, row) == column.True, Stale: f.At(facet.Stale, row) == column.True,
	}
}

func brokenObjects(f view.Frame, sort problem.Type) []problem.Broken {
	objects := make([]problem.Broken, f.Len())
	for i := range objects {
		row, since := uint32(i), facet.StatusSince
		if sort == problem.Release {
			since = facet.UpdatedAt
		}
		o := problem.Broken{Sighting: sightingOf(f, row, facet.Name, since), Type: sort}
		if sort != problem.Node && f.TextIfAny(facet.Destination, row) == "" {
			o.Workloads = slices.Collect(f.At(facet.WorkloadKeys, row).Items())
		}
		switch sort {
		case problem.Node:
			o.Kind, o.Zone = "Node", f.Text(facet.Zone, row)
		case problem.Release:
			o.Kind, o.Reason = "Release", f.Text(facet.Status, row)
		case problem.Application:
			o.Stuck = f.At(facet.Stuck, row) == column.True
		default:
			o.BrokenBy = f.Text(facet.BrokenBy, row)
		}
		o.Address = f.Address(row)
		objects[i] = o
	}
	return objects
}

func involvedInstances(f view.Frame) []problem.Instance {
	instances := make([]problem.Instance, f.Len())
	var failing []uint32
	for i := range instances {
		row := uint32(i)
		instance := problem.Instance{
			Sighting: sightingOf(f, row, facet.Workload, facet.StatusSince),
			ID:       f.Text(facet.ID, row), Service: f.Text(facet.Name, row), Owner: f.Text(facet.Owner, row), Tier: f.Text(facet.Tier, row),
			Ready: f.Text(facet.Ready, row), Failing: f.Text(facet.Status, row) == degraded,
			Image: f.Text(facet.FailingImage, row), Nodes: slices.Collect(f.At(facet.FailingNodes, row).Items()),
		}
		for item := range f.At(facet.BrokenLinks, row).Items() {
			instance.Links = append(instance.Links, workload.ParseLink(item))
		}
		if instances[i] = instance; instance.Failing && f.At(facet.Manager, row) != column.Null {
			failing = append(failing, row)
		}
	}
	if len(failing) == 0 {
		return instances
	}
	apps, deployer := workload.DeployersOf(f, failing, true)
	for _, row := range failing {
		if app := deployer(row); app != column.NoRow {
			instances[row].Revision, instances[row].DeployedAt = apps.Text(facet.DeployedRevision, app), apps.At(facet.DeployedAt, app).Time()
			instances[row].Application = apps.Text(facet.ID, app)
		}
	}
	return instances
}

func countNodes(v *view.View) map[problem.Zone]int {
	f, counts := v.Frame(view.NodeRoot), map[problem.Zone]int{}
	clusters, zones := f.Column(facet.Cluster), f.Column(facet.Zone)
	for row := range f.Len() {
		counts[problem.Zone{Cluster: clusters.At(row).Text(), Name: zones.At(row).Text()}]++
	}
	return counts
}

// countRunning counts the visible instances that have each image.
func countRunning(v *view.View, images []string) map[string]int {
	wanted, counts := map[string]bool{}, map[string]int{}
	for _, image := range images {
		wanted[image] = true
	}
	if len(wanted) == 0 {
		return counts
	}
	// The fleet's column outlasts a push, where a scan would read the images of every cluster again.
	values := v.Frame(view.ResourceRoot).Column(facet.Images)
	for code, rows := range values.Counts() {
		for image := range values.Dict[code].Items() {
			if wanted[image] {
				counts[image] += rows
			}
		}
	}
	return counts
}
