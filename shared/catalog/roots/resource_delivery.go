package roots

import (
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

func deliveryFields() []field[workload] {
	return []field[workload]{
		typed(engine.List, "manager", "", func(w *workload) column.Cell {
			m := w.Manager
			if m == nil {
				return column.Null
			}
			return column.List(m.Tool, m.Kind, m.Namespace, m.Name, string(column.Bool(m.Weak)))
		}).hidden(),
		joined[workload](engine.Enum, "gitops_tool", "The tool that deploys it.", gitopsTools).ranked(snapshot.ArgoCD, snapshot.Flux).optional(),
		joined[workload](engine.Enum, "sync_status", "Of the application that deploys it. Null where there is none, or it was not read.",
			func(f Frame) *column.Column { return fromDeployer(f, "sync_status") }).ranked(syncStatuses...),
	}
}

func managerOf(cell column.Cell) snapshot.Manager {
	var parts [5]string
	_ = slices.AppendSeq(parts[:0], cell.Items())
	return snapshot.Manager{Tool: parts[0], Kind: parts[1], Namespace: parts[2], Name: parts[3], Weak: parts[4] == string(column.True)}
}

// noRow stands in a join for a row that has no partner.
const noRow = -1

// deployers has, for each instance of a resource frame, the row of the gitops frame that deploys it.
func deployers(f Frame) []int32 {
	return frameMemo(f, "deployers", func() []int32 {
		rows := make([]int32, f.rows)
		index := applicationsOf(f.view)
		if len(index.byName) == 0 {
			for row := range rows {
				rows[row] = noRow
			}
			return rows
		}
		clusters, namespaces, kinds, names := f.Column("cluster"), f.Column("namespace"), f.Column("kind"), f.Column("workload")
		managers := f.Column("manager")
		for row := range rows {
			ref := snapshot.WorkloadRef{Namespace: namespaces.At(row).Text(), Kind: kinds.At(row).Text(), Name: names.At(row).Text()}
			rows[row] = index.deployer(clusters.At(row).Text(), ref, managerOf(managers.At(row)))
		}
		return rows
	})
}

// inCluster names something within one cluster.
type inCluster struct{ cluster, name string }

type application struct {
	row                              int32
	tool, kind, namespace, deploysTo string
}

// applications indexes the gitops frame by the cluster that each row deploys to, never the one it lives in.
type applications struct {
	byName     map[inCluster][]application
	byWorkload map[inCluster]int32
}

func applicationsOf(v *View) applications {
	return memo(v, "applications", func() applications {
		f := v.frame(gitopsRoot)
		v.kept.bytes.Add(int64(f.rows) * derivedRowBytes)
		return indexApplications(f)
	})
}

func indexApplications(f Frame) applications {
	index := applications{byName: make(map[inCluster][]application, f.rows), byWorkload: make(map[inCluster]int32, f.rows)}
	clusters, names, ids, keys := f.Column("cluster"), f.Column("name"), f.Column(engine.ID), f.Column(workloadKeys)
	tools, kinds, namespaces, targets := f.Column("tool"), f.Column("kind"), f.Column("namespace"), f.Column("destination_namespace")
	// Rows come in no fixed order, so a workload that two applications claim goes to the first by name.
	before := func(a, b int32) bool {
		return ids.At(int(a))+namespaces.At(int(a)) < ids.At(int(b))+namespaces.At(int(b))
	}
	for row := range f.rows {
		cluster := clusters.At(row).Text()
		name := inCluster{cluster, names.At(row).Text()}
		index.byName[name] = append(index.byName[name], application{
			int32(row), tools.At(row).Text(), kinds.At(row).Text(), namespaces.At(row).Text(), targets.At(row).Text(),
		})
		for key := range keys.At(row).Items() {
			if other, claimed := index.byWorkload[inCluster{cluster, key}]; !claimed || before(int32(row), other) {
				index.byWorkload[inCluster{cluster, key}] = int32(row)
			}
		}
	}
	return index
}

// deployer trusts the workload's own marks first, and then an application's list of what it deploys.
func (a applications) deployer(cluster string, ref snapshot.WorkloadRef, m snapshot.Manager) int32 {
	var named []application
	for _, app := range a.byName[inCluster{cluster, m.Name}] {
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
	if row, listed := a.byWorkload[inCluster{cluster, ref.Key()}]; listed {
		return row
	}
	if len(named) == 1 {
		return named[0].row
	}
	return noRow
}

func fromDeployer(f Frame, facet string) *column.Column {
	rows, values := deployers(f), f.view.frame(gitopsRoot).Column(facet)
	return column.Build(f.rows, func(row int) column.Cell {
		if rows[row] == noRow {
			return column.Null
		}
		return values.At(int(rows[row]))
	})
}

// gitopsTools falls back on the workload's marks, which name the tool even where its hub is not collected.
func gitopsTools(f Frame) *column.Column {
	found := fromDeployer(f, "tool")
	marked := f.Column("manager").Map(func(cell column.Cell) column.Cell {
		if m := managerOf(cell); !m.Weak {
			return column.Text(m.Tool)
		}
		return column.Null
	})
	return column.Build(f.rows, func(row int) column.Cell {
		if tool := found.At(row); tool != column.Null {
			return tool
		}
		return marked.At(row)
	})
}

// deployersOf is deployers for a few instances. It finds applications by the names in the instances'
// marks and, if thorough, also searches every list of what they deploy, which takes longer.
func deployersOf(instances Frame, rows []uint32, thorough bool) (apps Frame, deployer func(row uint32) int32) {
	keyOf := instanceKeys(instances)
	var clusters []string
	names, keys := map[column.Cell]bool{}, map[string]bool{}
	for _, row := range rows {
		clusters, keys[keyOf(row).name] = append(clusters, keyOf(row).cluster), true
		names[column.Text(managerOf(instances.at("manager", row)).Name)] = true
	}
	slices.Sort(clusters)
	apps = instances.view.narrowed(gitopsRoot, slices.Compact(clusters), func(block sourceIndex) []uint32 {
		var found []uint32
		stored := block.Column("name")
		for name := range names {
			if code, exists := slices.BinarySearch(stored.Dict, name); exists {
				found = appendRowsWith(found, stored.Codes, uint32(code))
			}
		}
		if thorough {
			found = append(found, keepRows(block.Column(workloadKeys), nil, hasAnyItem(keys))...)
		}
		slices.Sort(found)
		return slices.Compact(found)
	})
	index := indexApplications(apps)
	return apps, func(row uint32) int32 {
		ref := snapshot.WorkloadRef{Namespace: instances.text("namespace", row), Kind: instances.text("kind", row), Name: instances.text("workload", row)}
		return index.deployer(instances.text("cluster", row), ref, managerOf(instances.at("manager", row)))
	}
}

func hasAnyItem(wanted map[string]bool) func(column.Cell) bool {
	return func(cell column.Cell) bool {
		for item := range cell.Items() {
			if wanted[item] {
				return true
			}
		}
		return false
	}
}
