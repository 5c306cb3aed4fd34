package history

import (
	"context"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// spanTables are those whose records can fail.
var spanTables = []snapshot.Table{
	snapshot.WorkloadTable, snapshot.NodeTable, snapshot.ConnectedTable, snapshot.GitOpsTable, snapshot.HelmReleaseTable, snapshot.ObjectTable,
}

// condition is a record's verdict, with the span that it would open. Started is when it came to have that verdict.
type condition struct {
	snapshot.Span
	status snapshot.Status
}

func judged(place snapshot.Place, ref snapshot.Ref, verdict snapshot.Verdict, muted string) condition {
	span := snapshot.Span{Place: place, Ref: ref, Started: verdict.Since, Reason: verdict.Reason, Message: verdict.Message, Muted: muted != ""}
	return condition{span, verdict.Status}
}

func degradedIf(failing bool) snapshot.Status {
	if failing {
		return snapshot.Degraded
	}
	return snapshot.Healthy
}

func keysOf(refs []snapshot.WorkloadRef) (keys []string) {
	for _, ref := range refs {
		keys = append(keys, ref.Key())
	}
	return keys
}

func (a *applier) conditionOf(ctx context.Context, table snapshot.Table, data []byte) (c condition, err error) {
	record, err := table.Decode(data)
	switch r := record.(type) {
	case snapshot.Workload:
		c = judged(r.Place, r.Ref(), r.Verdict, r.Muted)
		c.Service, c.Ready, c.Replicas, c.Image, c.Nodes = r.Service, r.Ready, r.Replicas, r.LeadIssue().Image, r.LeadIssue().Nodes
		c.Links = slices.DeleteFunc(r.Links, func(link snapshot.Link) bool { return link.Status != snapshot.Degraded })
	case snapshot.Node:
		c = judged(r.Place, snapshot.Ref{Kind: "Node", Name: r.Name}, r.Verdict, r.Muted)
		c.Zone = r.Zone
	case snapshot.Connected:
		c = judged(r.Place, snapshot.Ref{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}, r.Verdict, r.Muted)
		c.Workloads, c.Cause = keysOf(r.UsedBy), r.Cause
	case snapshot.GitOps:
		verdict := snapshot.Verdict{Status: degradedIf(r.Stuck || r.HealthStatus == string(snapshot.Degraded)), Reason: r.Reason, Message: r.Message, Since: r.Since}
		c = judged(r.Place, snapshot.Ref{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}, verdict, r.Muted)
		c.Workloads, c.Stuck, c.Destination, c.DestinationNamespace = keysOf(r.Workloads), r.Stuck, r.Destination, r.DestinationNamespace
	case snapshot.HelmRelease:
		verdict := snapshot.Verdict{Status: degradedIf(r.Stuck || r.Status == "failed"), Reason: r.Status, Message: r.Message, Since: r.UpdatedAt}
		c = judged(r.Place, snapshot.Ref{Kind: "Release", Namespace: r.Namespace, Name: r.Name}, verdict, r.Muted)
		c.Workloads = keysOf(r.Workloads)
	case snapshot.Object:
		if c = judged(r.Place, r.Ref(), r.Verdict, r.Muted); c.status == snapshot.Degraded {
			var twice bool
			twice, err = a.hasOwnRecord(ctx, r)
			c.status = degradedIf(!twice)
		}
	}
	return c, err
}

// hasOwnRecord is true for an object whose span comes from another table, which says more of it.
func (a *applier) hasOwnRecord(ctx context.Context, o snapshot.Object) (bool, error) {
	table, key := snapshot.ConnectedTable, snapshot.WorkloadKey(o.Ref().Namespace, o.Kind, o.Name)
	switch {
	case o.Service != "", o.Group == "" && o.Kind == "Node":
		return true, nil
	case o.Group == "argoproj.io", strings.HasSuffix(o.Group, ".toolkit.fluxcd.io"):
		table = snapshot.GitOpsTable
	}
	records, err := a.records.Get(ctx, table, []string{key})
	return len(records) > 0, err
}
