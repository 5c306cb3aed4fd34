package history

import (
	"context"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/fair"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// MaxEvents bounds a cluster's events. Past it a tenth goes: the oldest of the workloads that have the most.
const MaxEvents = 5000

// event is a stored event. Its Count includes repeats that the API server has forgotten.
type event struct {
	snapshot.Event
	// Forgotten is the part of Count that the collector no longer reports.
	Forgotten int `json:"forgotten,omitempty"`
}

func (a *applier) events(ctx context.Context, edits map[string][]byte) error {
	added := false
	err := eachEdit(ctx, a.records, snapshot.EventTable, edits, func(e edit[event]) error {
		remembers := a.Before != nil && e.before != nil && e.before.Type == "Warning" && isRecent(e.before.Last, a.After.At)
		if e.after == nil {
			if !remembers {
				a.records.Delete(snapshot.EventTable, e.key)
			}
			return nil
		}
		added = added || e.before == nil
		e.after.Forgotten = 0
		if remembers {
			e.after.fold(e.before)
		}
		return put(a.records, snapshot.EventTable, e.after)
	})
	if err != nil || !added {
		return err
	}
	return a.capEvents(ctx, edits)
}

// fold counts a reported event on from the stored one. Where their times overlap, the count is the least
// that both allow, so that sending an event again never adds to it.
func (e *event) fold(stored *event) {
	reported, total := e.Count, stored.Count
	switch grown := reported - (stored.Count - stored.Forgotten); {
	case e.First.After(stored.Last):
		total += reported
	case e.Last.After(stored.Last):
		total += max(grown, 1)
	case e.Last.Before(stored.Last):
		// The newest repeat was deleted before an older one.
		e.Event = stored.Event
	case stored.Forgotten == 0:
		total += max(grown, 0)
	}
	e.Count = max(total, reported)
	e.Forgotten = e.Count - reported
	if !stored.First.IsZero() && stored.First.Before(e.First) {
		e.First = stored.First
	}
}

func (a *applier) capEvents(ctx context.Context, reported map[string][]byte) error {
	keys, err := a.records.Keys(ctx, snapshot.EventTable)
	if err != nil || len(keys) <= MaxEvents {
		return err
	}
	type age struct {
		key, share string
		last       time.Time
	}
	var ages []age
	err = eachRecord(ctx, a.records, snapshot.EventTable, func(key string, e *event) error {
		if reported[key] == nil {
			ages = append(ages, age{key, e.ShareOfCap(), e.Last})
		}
		return nil
	})
	slices.SortStableFunc(ages, func(a, b age) int { return b.last.Compare(a.last) })
	kept := map[string]bool{}
	for _, e := range fair.Take(ages, max(0, MaxEvents*9/10-(len(keys)-len(ages))), func(e age) string { return e.share }) {
		kept[e.key] = true
	}
	for _, e := range ages {
		if !kept[e.key] {
			a.records.Delete(snapshot.EventTable, e.key)
		}
	}
	return err
}

func expireEvents(ctx context.Context, records Records, now time.Time) error {
	return eachRecord(ctx, records, snapshot.EventTable, func(key string, e *event) error {
		if !e.Last.IsZero() && !isRecent(e.Last, now) {
			records.Delete(snapshot.EventTable, key)
		}
		return nil
	})
}
