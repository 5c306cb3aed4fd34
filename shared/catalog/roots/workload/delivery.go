package workload

import (
	"slices"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// SyncStatuses are in their order, the worst first.
var SyncStatuses = []string{"OutOfSync", "Unknown", "Synced"}

func deliveryFields() []view.Field[snapshot.Workload] {
	return []view.Field[snapshot.Workload]{
		view.Typed(engine.List, facet.Manager, "", func(w *snapshot.Workload) column.Cell {
			m := w.Manager
			if m == nil {
				return column.Null
			}
			return column.List(m.Tool, m.Kind, m.Namespace, m.Name, string(column.Bool(m.Weak)))
		}).Hidden(),
		view.Joined[snapshot.Workload](engine.Enum, "gitops_tool", "The tool that deploys it.", gitopsTools).Ranked(snapshot.ArgoCD, snapshot.Flux).Optional().PerCluster(),
		view.Joined[snapshot.Workload](engine.Enum, facet.SyncStatus, "Of the application that deploys it. Null where there is none, or it was not read.",
			func(f view.Frame) *column.Column { return fromDeployer(f, facet.SyncStatus) }).Ranked(SyncStatuses...).PerCluster(),
	}
}

// ManagerOf reads a cell of facet.Manager.
func ManagerOf(cell column.Cell) snapshot.Manager {
	var parts [5]string
	_ = slices.AppendSeq(parts[:0], cell.Items())
	return snapshot.Manager{Tool: parts[0], Kind: parts[1], Namespace: parts[2], Name: parts[3], Weak: parts[4] == string(column.True)}
}

// Deployers has, for each instance of a resource frame, the row of the gitops frame that deploys it.
func Deployers(f view.Frame) []uint32 {
	return view.FrameMemo(f, "deployers", func() []uint32 {
		rows := slices.Repeat([]uint32{column.NoRow}, f.Len())
		index := applicationsOf(f.View)
		if len(index.byName) == 0 {
			return rows
		}
		clusters, namespaces, kinds, names := f.Column(facet.Cluster), f.Column(facet.Namespace), f.Column(facet.Kind), f.Column(facet.Workload)
		managers := f.Column(facet.Manager)
		for row := range rows {
			ref := snapshot.WorkloadRef{Namespace: namespaces.At(row).Text(), Kind: kinds.At(row).Text(), Name: names.At(row).Text()}
			rows[row] = index.deployer(clusters.At(row).Text(), ref, ManagerOf(managers.At(row)))
		}
		return rows
	})
}

type application struct {
	row                              uint32
	tool, kind, namespace, deploysTo string
}

// applications indexes the gitops frame by the cluster that each row deploys to, never the one it lives in.
type applications struct {
	byName     map[InCluster][]application
	byWorkload map[InCluster]uint32
}

func applicationsOf(v *view.View) applications {
	return view.Memo(v, "applications", func() applications {
		f := v.Frame(view.GitOpsRoot)
		v.AddCacheBytes(int64(f.Len()) * view.DerivedRowBytes)
		return indexApplications(f)
	})
}

func indexApplications(f view.Frame) applications {
	index := applications{byName: make(map[InCluster][]application, f.Len()), byWorkload: make(map[InCluster]uint32, f.Len())}
	clusters, names, ids, keys := f.Column(facet.Cluster), f.Column(facet.Name), f.Column(facet.ID), f.Column(facet.WorkloadKeys)
	tools, kinds, namespaces, targets := f.Column(facet.Tool), f.Column(facet.Kind), f.Column(facet.Namespace), f.Column(facet.DestinationNamespace)
	elsewhere := f.Column(facet.Destination)
	// Rows come in no fixed order, so a workload that two applications claim goes to the first by name.
	before := func(a, b uint32) bool {
		return ids.At(int(a))+namespaces.At(int(a)) < ids.At(int(b))+namespaces.At(int(b))
	}
	for row := range f.Len() {
		if elsewhere.At(row) != column.Null {
			continue
		}
		cluster := clusters.At(row).Text()
		name := InCluster{cluster, names.At(row).Text()}
		index.byName[name] = append(index.byName[name], application{
			uint32(row), tools.At(row).Text(), kinds.At(row).Text(), namespaces.At(row).Text(), targets.At(row).Text(),
		})
		for key := range keys.At(row).Items() {
			if other, claimed := index.byWorkload[InCluster{cluster, key}]; !claimed || before(uint32(row), other) {
				index.byWorkload[InCluster{cluster, key}] = uint32(row)
			}
		}
	}
	return index
}

// deployer trusts the workload's own marks first, and then an application's list of what it deploys.
func (a applications) deployer(cluster string, ref snapshot.WorkloadRef, m snapshot.Manager) uint32 {
	var named []application
	for _, app := range a.byName[InCluster{cluster, m.Name}] {
		if app.tool == m.Tool && app.kind == m.Kind && (m.Namespace == "" || m.Namespace == app.namespace) &&
			(!m.Weak || app.deploysTo == "" || app.deploysTo == ref.Namespace) {
			named = append(named, app)
		}
	}
	if len(named) > 1 {
		named = slices.DeleteFunc(named, func(app application) bool { return app.deploysTo != ref.Namespace })
	}
	if len(named) == 1 && !m.Weak {
		return named[0].row
	}
	if row, listed := a.byWorkload[InCluster{cluster, ref.Key()}]; listed {
		return row
	}
	if len(named) == 1 {
		return named[0].row
	}
	return column.NoRow
}

func fromDeployer(f view.Frame, field facet.Handle) *column.Column {
	return f.View.Frame(view.GitOpsRoot).Column(field).Take(Deployers(f))
}

// gitopsTools falls back on the workload's marks, which name the tool even where its hub is not collected.
func gitopsTools(f view.Frame) *column.Column {
	found := fromDeployer(f, facet.Tool)
	marked := f.Column(facet.Manager).Map(func(cell column.Cell) column.Cell {
		if m := ManagerOf(cell); !m.Weak {
			return column.Text(m.Tool)
		}
		return column.Null
	})
	return column.Build(f.Len(), func(row int) column.Cell {
		if tool := found.At(row); tool != column.Null {
			return tool
		}
		return marked.At(row)
	})
}

// DeployersOf is deployers for a few instances. It finds applications by the names in the instances'
// marks and, if thorough, also searches every list of what they deploy, which takes longer.
func DeployersOf(instances view.Frame, rows []uint32, thorough bool) (apps view.Frame, deployer func(row uint32) uint32) {
	keyOf := InstanceKeys(instances)
	var clusters, names []string
	keys := map[string]bool{}
	for _, row := range rows {
		clusters, keys[keyOf(row).Name] = append(clusters, keyOf(row).Cluster), true
		names = append(names, ManagerOf(instances.At(facet.Manager, row)).Name)
	}
	slices.Sort(clusters)
	slices.Sort(names)
	names = slices.Compact(names)
	apps = instances.View.Select(view.GitOpsRoot, slices.Compact(clusters), func(block view.Index) []uint32 {
		found := block.Column(facet.Name).Find(names...)
		if thorough {
			found = column.Union(found, block.Column(facet.WorkloadKeys).KeepRows(nil, column.HasAnyItem(keys)))
		}
		return found
	})
	index := indexApplications(apps)
	return apps, func(row uint32) uint32 {
		ref := snapshot.WorkloadRef{Namespace: instances.Text(facet.Namespace, row), Kind: instances.Text(facet.Kind, row), Name: instances.Text(facet.Workload, row)}
		return index.deployer(instances.Text(facet.Cluster, row), ref, ManagerOf(instances.At(facet.Manager, row)))
	}
}
