package history

import (
	"context"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// RemovedEdgeLife is how long a link that went can still lead to a cause.
const RemovedEdgeLife = 6 * time.Hour

func (a *applier) edges(ctx context.Context, edits map[string][]byte) error {
	gone := map[string][]byte{}
	for key, record := range edits {
		if record == nil {
			gone[key] = nil
		} else {
			a.records.Put(snapshot.EdgeTable, key, record)
		}
	}
	return eachEdit(ctx, a.records, snapshot.EdgeTable, gone, func(e edit[snapshot.Edge]) error {
		edge := e.before
		if edge.Removed.IsZero() && a.comparesObjects() && !a.blindTo(edge.From) && !a.blindTo(edge.To) {
			edge.Removed, edge.Absent, edge.Fault = a.when(time.Time{}), false, nil
		}
		if a.Before == nil || a.After.At.Sub(edge.Removed) > RemovedEdgeLife {
			a.records.Delete(snapshot.EdgeTable, e.key)
			return nil
		}
		return put(a.records, snapshot.EdgeTable, edge)
	})
}

func expireEdges(ctx context.Context, records Records, now time.Time) error {
	type removal struct{ Removed time.Time }
	return eachRecord(ctx, records, snapshot.EdgeTable, func(key string, edge *removal) error {
		if !edge.Removed.IsZero() && now.Sub(edge.Removed) > RemovedEdgeLife {
			records.Delete(snapshot.EdgeTable, key)
		}
		return nil
	})
}
