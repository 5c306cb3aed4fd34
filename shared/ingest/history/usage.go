package history

import (
	"context"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
)

// usage merges samples into the records of the workloads that exist.
func (a *applier) usage(ctx context.Context, edits map[string][]byte) error {
	if len(edits) == 0 {
		return nil
	}
	workloads, err := a.records.Keys(ctx, snapshot.WorkloadTable)
	if err != nil {
		return err
	}
	return eachEdit(ctx, a.records, snapshot.UsageTable, edits, func(e edit[snapshot.Usage]) error {
		if _, exists := slices.BinarySearch(workloads, e.key); !exists || e.after == nil {
			return nil
		}
		if e.before == nil || a.Before == nil {
			return put(a.records, snapshot.UsageTable, e.after)
		}
		return put(a.records, snapshot.UsageTable, usage.Merge(*e.before, *e.after))
	})
}

// moveUsage keeps usage visible to just those who may see its workload.
func (a *applier) moveUsage(ctx context.Context, moved []snapshot.Workload) error {
	keys := make([]string, len(moved))
	for i, w := range moved {
		keys[i] = w.Key()
	}
	stored, err := a.records.Get(ctx, snapshot.UsageTable, keys)
	if err != nil {
		return err
	}
	for _, w := range moved {
		u, err := decode[snapshot.Usage](stored[w.Key()])
		if err == nil && u != nil {
			u.Place, u.Workload.Service = w.Place, w.Service
			err = put(a.records, snapshot.UsageTable, u)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func expireUsage(ctx context.Context, records Records, now time.Time) error {
	return eachRecord(ctx, records, snapshot.UsageTable, func(key string, u *snapshot.Usage) error {
		if now.Sub(u.To) > 2*usage.Period {
			records.Delete(snapshot.UsageTable, key)
		}
		return nil
	})
}
