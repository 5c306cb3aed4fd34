package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// MaxSeries bounds each of the gauges that Metrics gives.
const MaxSeries = 2000

const metricsAction = "metrics"

// Gauge is one metric. Each of its series has a value for each label.
type Gauge struct {
	Name, Help string
	Labels     []string
	Series     []Series
}

// Series is one line of a gauge.
type Series struct {
	Labels []string
	Value  int
	// rank decides which series are kept: the highest.
	rank float64
}

// Metrics is the caller's view as gauges. A gauge whose root the caller may not read is left out.
func (c *Catalog) Metrics(ctx context.Context, caller auth.Caller) ([]Gauge, error) {
	var gauges []Gauge
	var audited bool
	_, err := c.serve(ctx, caller, QueryTool, nil, func(c *call) (json.RawMessage, error) {
		audited = c.countAuditedScrapes(ctx, caller, 0) > 0
		c.entry.Action, c.unaudited = metricsAction, audited
		if c.view.May(view.ProblemRoot) {
			gauges = append(gauges, problemGauge(c.view.Frame(view.ProblemRoot)))
		}
		if c.view.May(view.ClusterRoot) {
			gauges = append(gauges, staleGauge(c.view.Frame(view.ClusterRoot)))
		}
		if gauges == nil {
			return nil, query.Errorf(query.Forbidden, "", "metrics come from the roots problem and cluster, and this credential may read neither")
		}
		dropped := Gauge{Name: "rollcall_series_dropped", Help: "Series of a gauge that were left out, the least urgent first.", Labels: []string{"metric"}}
		for i, gauge := range gauges {
			gauges[i].Series = gauge.Series[:min(len(gauge.Series), MaxSeries)]
			dropped.Series = append(dropped.Series, Series{Labels: []string{gauge.Name}, Value: len(gauge.Series) - len(gauges[i].Series)})
			c.entry.Rows += len(gauges[i].Series)
		}
		gauges = append(gauges, dropped)
		return nil, c.view.Outcome(nil)
	})
	if err != nil {
		return nil, err
	}
	if !audited {
		c.countAuditedScrapes(ctx, caller, 1)
	}
	return gauges, nil
}

// countAuditedScrapes adds to a credential's count for this hour, in the store that every instance shares.
// If that fails it gives zero, so that a scrape is audited once too often and never too seldom.
func (c *Catalog) countAuditedScrapes(ctx context.Context, caller auth.Caller, more int64) int64 {
	s, err := c.options.Personal(ctx, caller.Tenant)
	if err != nil {
		return 0
	}
	end := c.options.Now().Truncate(time.Hour).Add(time.Hour)
	count, err := s.Add(ctx, s.Key(store.Limits, fmt.Sprintf("scrape#%s#%d", caller.Credential, end.Unix())), more, end.Add(time.Minute))
	if err != nil {
		return 0
	}
	return count
}

func problemGauge(f view.Frame) Gauge {
	return gaugeOf(f, "rollcall_problem", "Workloads and objects that are failing or at risk.",
		[]facet.Handle{facet.Cluster, facet.Environment, facet.Owner, facet.Cause, facet.Status},
		func(row uint32) (int, float64) { return 1, f.At(facet.Priority, row).Number() })
}

func staleGauge(f view.Frame) Gauge {
	return gaugeOf(f, "rollcall_cluster_stale", "1 for a cluster that has stopped reporting, or never has.",
		[]facet.Handle{facet.Cluster, facet.Environment},
		func(row uint32) (int, float64) {
			if f.At(facet.Status, row) == column.Text("fresh") {
				return 0, 0
			}
			return 1, 1
		})
}

// gaugeOf adds up the rows that have the same labels, and puts the highest ranks first.
func gaugeOf(f view.Frame, name, help string, labels []facet.Handle, measure func(row uint32) (value int, rank float64)) Gauge {
	gauge, byLabels := Gauge{Name: name, Help: help}, map[string]Series{}
	for _, label := range labels {
		gauge.Labels = append(gauge.Labels, label.String())
	}
	for _, row := range f.All() {
		values := make([]string, len(labels))
		for i, label := range labels {
			if values[i] = f.Text(label, row); label != facet.Cluster {
				values[i] = query.Clip(values[i])
			}
		}
		value, rank := measure(row)
		key := fmt.Sprintf("%q", values)
		byLabels[key] = Series{values, byLabels[key].Value + value, max(byLabels[key].rank, rank)}
	}
	gauge.Series = slices.SortedFunc(maps.Values(byLabels), func(a, b Series) int {
		return cmp.Or(cmp.Compare(b.rank, a.rank), slices.Compare(a.Labels, b.Labels))
	})
	return gauge
}
