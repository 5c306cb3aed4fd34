package history

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/snapshot"
)

// MaxChanges bounds a cluster's timeline. The oldest go first.
const MaxChanges = 5000

// lag is how far a cluster's own record of a change may be from the moment a collector saw it.
const lag = 30 * time.Second

// timeline adds the observed changes and the seeded ones. A change that is known both ways is kept once:
// as seeded if both come at once, since that has the better time, and otherwise as it came first.
func (a *applier) timeline(ctx context.Context, seeded map[string][]byte) error {
	if len(seeded)+len(a.observed) == 0 {
		return nil
	}
	keep, err := a.KeepChanges()
	if err != nil {
		return err
	}
	keys, err := a.records.Keys(ctx, snapshot.ChangeTable)
	if err != nil {
		return err
	}
	t := timeline{records: a.records, alike: map[string][]string{}}
	for _, key := range keys {
		t.note(key)
	}
	seededKeys := slices.Sorted(maps.Keys(seeded))
	for _, key := range seededKeys[max(0, len(seededKeys)-MaxChanges):] {
		if _, known := slices.BinarySearch(keys, key); known || seeded[key] == nil {
			continue
		}
		change, err := decode[snapshot.Change](seeded[key])
		if err != nil {
			return err
		}
		// A change dated ahead would never be the oldest, and so would never go.
		if change.Time.After(a.After.At.Add(24 * time.Hour)) {
			continue
		}
		change.Seeded = true
		if err := t.add(ctx, *change, change.Time); err != nil {
			return err
		}
	}
	for _, change := range a.observed {
		if err := t.add(ctx, change, a.Before.At); err != nil {
			return err
		}
	}
	return trimTimeline(ctx, a.records, a.After.At.Add(-keep))
}

type timeline struct {
	records Records
	// alike groups the keys of changes that differ only in time and origin.
	alike map[string][]string
}

func likeness(key string) string { return key[strings.LastIndexByte(key, '-')+1:] }

func (t timeline) note(key string) { t.alike[likeness(key)] = append(t.alike[likeness(key)], key) }

// add skips a change that the other origin has already told of, at earliest or later.
func (t timeline) add(ctx context.Context, change snapshot.Change, earliest time.Time) error {
	key, from := change.Key(), snapshot.ChangeKeyAt(earliest.Add(-lag))
	recent := slices.DeleteFunc(slices.Clone(t.alike[likeness(key)]), func(other string) bool { return other < from })
	others, err := t.records.Get(ctx, snapshot.ChangeTable, recent)
	if err != nil {
		return err
	}
	for _, data := range others {
		other, err := decode[snapshot.Change](data)
		if err != nil {
			return err
		}
		if other.Seeded != change.Seeded {
			return nil
		}
	}
	t.note(key)
	return put(t.records, snapshot.ChangeTable, change)
}

func trimTimeline(ctx context.Context, records Records, oldest time.Time) error {
	keys, err := records.Keys(ctx, snapshot.ChangeTable)
	expired, _ := slices.BinarySearch(keys, snapshot.ChangeKeyAt(oldest))
	for _, key := range keys[:max(expired, len(keys)-MaxChanges)] {
		records.Delete(snapshot.ChangeTable, key)
	}
	return err
}
