package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unique"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// plainRow is the baseline's record. It has every advantage: only the fields that its two questions
// need, interned strings, and instance counts that were worked out beforehand.
type plainRow struct {
	Cluster   string          `json:"cluster"`
	Namespace string          `json:"namespace"`
	Status    snapshot.Status `json:"status"`
	Reason    string          `json:"reason"`
	Ready     string          `json:"ready,omitempty"`

	id, name, kind, environment string
	instances                   int
	noNetworkPolicy             bool
}

func plainRows(im image) []plainRow {
	intern := func(s string) string { return unique.Make(s).Value() }
	var rows []plainRow
	instances := map[string]int{}
	for n := range im.Size.Clusters {
		snap := im.cluster(n).Snapshot()
		for _, w := range snap.Workloads {
			row := plainRow{
				Cluster: snap.Source.Name, Namespace: intern(w.Namespace), Status: w.Status, Reason: w.Reason,
				id: intern(strings.ToLower(w.Kind) + "/" + w.Service), name: intern(w.Service), kind: intern(w.Kind),
				environment: w.Environment, noNetworkPolicy: !*w.Network.Selected,
			}
			if w.Replicas != nil {
				row.Ready = intern(fmt.Sprintf("%d/%d", *w.Ready, *w.Replicas))
			}
			rows = append(rows, row)
			instances[row.id]++
		}
	}
	for i := range rows {
		rows[i].instances = instances[rows[i].id]
	}
	return rows
}

// page is what the baseline and Rollcall must agree on.
type page[Row any] struct {
	Rows  []Row `json:"rows"`
	Total int   `json:"total"`
}

type mergedRow struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Kind      string          `json:"kind"`
	Count     int             `json:"instance_count"`
	Status    snapshot.Status `json:"status"`
	Instances []*plainRow     `json:"instances"`
	Omitted   int             `json:"instances_omitted,omitempty"`
}

// loopFilter answers filter with a page of the given length.
func loopFilter(rows []plainRow, shown int) []byte {
	var matched []*plainRow
	for i := range rows {
		if row := &rows[i]; row.Status == snapshot.Degraded && row.noNetworkPolicy && row.environment == "prod" {
			matched = append(matched, row)
		}
	}
	slices.SortFunc(matched, func(a, b *plainRow) int {
		if a.id != b.id {
			return strings.Compare(a.id, b.id)
		}
		return strings.Compare(a.Cluster, b.Cluster)
	})
	var merged []mergedRow
	for _, row := range matched {
		if len(merged) == 0 || merged[len(merged)-1].ID != row.id {
			merged = append(merged, mergedRow{ID: row.id, Name: row.name, Kind: row.kind, Count: row.instances, Status: row.Status})
		}
		last := &merged[len(merged)-1]
		last.Instances = append(last.Instances, row)
	}
	for i := range merged[:shown] {
		if row := &merged[i]; len(row.Instances) > engine.DefaultInstances {
			row.Instances, row.Omitted = row.Instances[:engine.DefaultInstances], len(row.Instances)-engine.DefaultInstances
		}
	}
	return must(json.Marshal(page[mergedRow]{merged[:shown], len(merged)}))
}

type clusterCount struct {
	Cluster string `json:"cluster"`
	Count   int    `json:"count"`
}

// loopGroupBy answers groupBy.
func loopGroupBy(rows []plainRow, shown int) []byte {
	counts := map[string]int{}
	for i := range rows {
		counts[rows[i].Cluster]++
	}
	groups := make([]clusterCount, 0, len(counts))
	for cluster, count := range counts {
		groups = append(groups, clusterCount{cluster, count})
	}
	slices.SortFunc(groups, func(a, b clusterCount) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Cluster, b.Cluster)) })
	return must(json.Marshal(page[clusterCount]{groups[:shown], len(groups)}))
}
