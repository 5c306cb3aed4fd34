package diagnosis

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/incident"
	"github.com/rollcall/rollcall/shared/analysis/problem"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const spanTable = "span"

// remoteFacet is true of a span that belongs to another cluster than its reporter.
var remoteFacet = facet.Named("remote")

// Spans is the table of the times during which workloads and objects failed. A row needs the right to what it is about.
func Spans() *view.Root {
	return view.Stored(view.Root{
		Schema: engine.Schema{Name: spanTable}, GuardedBy: view.ByOrigin, NeedsAny: view.OriginRoots, Origin: spanOrigin,
	}, snapshot.SpanTable, append(view.PlaceFields[snapshot.Span](),
		view.Located[snapshot.Span](engine.Boolean, remoteFacet, "", func(at view.Location) column.Cell { return column.Bool(at.Cluster != at.Reporter.Name) }).Hidden(),
		// Folding needs every span whole, so the index holds them.
		view.JSON(facet.Record, "", func(s *snapshot.Span) any { return s }).Hidden(),
	)...)
}

func spanOrigin(record snapshot.Record) placement.Origin {
	switch span := record.(snapshot.Span); span.Table {
	case snapshot.GitOpsTable:
		return placement.Origin{Root: view.GitOpsRoot}
	case snapshot.HelmReleaseTable:
		return placement.Origin{Root: view.HelmRoot}
	default:
		return placement.OriginOf(span.Ref, span.Table == snapshot.WorkloadTable)
	}
}

// sighted is a visible span, placed as the caller's fleet places it.
type sighted struct {
	snapshot.Span
	cluster string
	stale   bool
	folded  incident.Span
}

// spanBytes is about what a sighted span weighs.
const spanBytes = 2000

// spansOf reads again only the clusters that have changed, and the few remote spans, which outlast their reporter's being a hub.
func spansOf(v *view.View) []*sighted {
	return view.Memo(v, "spans", func() []*sighted {
		spans := append(view.ByCluster(v, "spans", spanBytes, func(v *view.View) map[string][]*sighted {
			byCluster := map[string][]*sighted{}
			for _, s := range readSpans(v, false) {
				byCluster[s.cluster] = append(byCluster[s.cluster], s)
			}
			return byCluster
		}), readSpans(v, true)...)
		v.AddCacheBytes(int64(len(spans)) * 8)
		return spans
	})
}

func readSpans(v *view.View, remote bool) []*sighted {
	f := v.Since(view.AllHistory).Frame(spanTable)
	rows := f.Column(remoteFacet).KeepRows(nil, func(cell column.Cell) bool { return cell == column.Bool(remote) })
	if len(rows) == 0 {
		return nil
	}
	spans, records := make([]*sighted, len(rows)), f.Cells(facet.Record)
	for i, row := range rows {
		s := new(sighted)
		spans[i] = s
		if err := json.Unmarshal([]byte(records(row).Text()), &s.Span); err != nil {
			v.Fail(fmt.Errorf("a span of %s: %w", f.Reporter(row).Source, err))
		}
		s.Place, s.cluster, s.stale = f.Placement(row), f.Text(facet.Cluster, row), f.At(facet.Stale, row) == column.True
		if s.Table == snapshot.GitOpsTable && workload.NamesHidden(f, row, s.Workloads, s.Message) {
			s.Message = ""
		}
	}
	for i, folded := range forFolding(v, spans) {
		spans[i].folded = folded
	}
	return spans
}

// foldedCopies may be changed, unlike what the spans share with other calls.
func foldedCopies(spans []*sighted) []incident.Span {
	copies := make([]incident.Span, len(spans))
	for i := range spans {
		if copies[i] = spans[i].folded; copies[i].Instance != nil {
			copies[i].Instance = new(*copies[i].Instance)
		} else {
			copies[i].Object = new(*copies[i].Object)
		}
	}
	return copies
}

var problemTypes = map[snapshot.Table]problem.Type{
	snapshot.NodeTable: problem.Node, snapshot.GitOpsTable: problem.Application, snapshot.HelmReleaseTable: problem.Release,
}

// forFolding gives spans as the problem root would have seen them, with the owners of today.
func forFolding(v *view.View, spans []*sighted) []incident.Span {
	names := map[string][]string{}
	for _, s := range spans {
		if s.Table == snapshot.WorkloadTable && !slices.Contains(names[s.cluster], s.Ref.Name) {
			names[s.cluster] = append(names[s.cluster], s.Ref.Name)
		}
	}
	instances := v.Select(view.ResourceRoot, nil, func(block view.Index) []uint32 { return block.Column(facet.Workload).Find(names[block.Reporter()]...) })
	rows := map[workload.InCluster]uint32{}
	keyOf := workload.InstanceKeys(instances)
	for row := range uint32(instances.Len()) {
		rows[keyOf(row)] = row
	}
	synced := syncsOf(v, names)
	folded := make([]incident.Span, len(spans))
	for i, s := range spans {
		folded[i] = incident.Span{Started: s.Started, Ended: s.Ended}
		sighting := problem.Sighting{
			Place: s.Place, Cluster: s.cluster, Kind: s.Ref.Kind, Name: s.Ref.Name,
			Reason: s.Reason, Message: s.Message, Since: s.Started, Muted: s.Muted, Stale: s.stale,
		}
		if s.Table != snapshot.WorkloadTable {
			o := &problem.Broken{
				Sighting: sighting, Type: cmp.Or(problemTypes[s.Table], problem.Object), BrokenBy: s.Cause, Zone: s.Zone,
				Stuck: s.Stuck, Down: s.Table == snapshot.ObjectTable,
			}
			if folded[i].Object = o; s.Destination == "" {
				o.Workloads = s.Workloads
			}
			continue
		}
		key := workload.InCluster{Cluster: s.cluster, Name: s.Record}
		instance := &problem.Instance{
			Sighting: sighting, ID: snapshot.Ref{Kind: s.Ref.Kind, Name: s.Service}.ID(), Service: s.Service, Owner: s.Team,
			Failing: true, Image: s.Image, Nodes: s.Nodes, Links: s.Links,
		}
		if s.Ready != nil && s.Replicas != nil {
			instance.Ready = strconv.Itoa(*s.Ready) + "/" + strconv.Itoa(*s.Replicas)
		}
		if row, exists := rows[key]; exists {
			instance.Owner, instance.Tier = instances.Text(facet.Owner, row), instances.Text(facet.Tier, row)
		}
		for _, sync := range synced[key] {
			if sync.Time.After(instance.DeployedAt) && sync.Time.Sub(s.Started) <= syncTakes {
				instance.Application, instance.Revision, instance.DeployedAt = sync.Subject, sync.To, sync.Time
			}
		}
		instance.ReadMessage()
		folded[i].Instance = instance
	}
	return folded
}

// syncTakes allows for an application being dated when its sync ends.
const syncTakes = 5 * time.Minute

// syncsOf lists the revisions that were deployed to workloads, which are given by cluster and name.
func syncsOf(v *view.View, names map[string][]string) map[workload.InCluster][]snapshot.Change {
	syncs := map[workload.InCluster][]snapshot.Change{}
	if len(names) == 0 {
		return syncs
	}
	f := v.Select(view.ChangeRoot, nil, func(block view.Index) []uint32 {
		wanted := names[block.Reporter()]
		if block.IsHub() {
			wanted = slices.Concat(slices.Collect(maps.Values(names))...)
		}
		isRevision := func(field column.Cell) bool { return field.Text() == string(snapshot.GitOpsRevisionField) }
		if rows := block.Column(facet.Name).Find(wanted...); len(rows) > 0 {
			return block.Column(facet.Field).KeepRows(rows, isRevision)
		}
		return nil
	})
	for _, row := range f.All() {
		key := snapshot.WorkloadKey(f.Text(facet.Namespace, row), f.Text(facet.Kind, row), f.Text(facet.Name, row))
		at := workload.InCluster{Cluster: f.Text(facet.Cluster, row), Name: key}
		syncs[at] = append(syncs[at], snapshot.Change{Time: f.At(facet.Time, row).Time(), Subject: f.Text(facet.Subject, row), To: f.Text(facet.To, row)})
	}
	return syncs
}
