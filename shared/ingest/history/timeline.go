package history

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// MaxChanges bounds a cluster's timeline. The oldest go first.
const MaxChanges = 5000

// lag is how far a cluster's own record of a change may be from the moment a collector saw it.
const lag = 30 * time.Second

// timeline adds the seeded changes and the observed ones. A change that is known both ways is kept once:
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
	t := &timeline{records: a.records, topics: map[string][]string{}, justSeeded: map[string]string{}}
	for _, key := range keys {
		t.topics[topicHash(key)] = append(t.topics[topicHash(key)], key)
	}
	// A change dated far ahead would never be the oldest, and so would never go.
	first, last := snapshot.ChangeKeyAt(a.After.At.Add(-keep)), snapshot.ChangeKeyAt(a.After.At.Add(24*time.Hour))
	if len(keys) >= MaxChanges {
		first = max(first, keys[0])
	}
	fresh := slices.DeleteFunc(slices.Sorted(maps.Keys(seeded)), func(key string) bool {
		_, known := slices.BinarySearch(keys, key)
		return known || seeded[key] == nil || key < first || key > last
	})
	for _, key := range fresh[max(0, len(fresh)-MaxChanges):] {
		change, err := decode[snapshot.Change](seeded[key])
		if err == nil {
			err = t.addSeeded(ctx, *change)
		}
		if err != nil {
			return err
		}
	}
	for _, change := range a.observed {
		if err := t.addObserved(ctx, change, a.Before.At); err != nil {
			return err
		}
	}
	return trimTimeline(ctx, a.records, a.After.At.Add(-keep))
}

type timeline struct {
	records Records
	// topics holds keys in order, by the hash of their topic, so that few records have to be read.
	topics map[string][]string
	// justSeeded has the newest To of each topic that this push has seeded.
	justSeeded map[string]string
}

func topicHash(key string) string {
	_, hashes, _ := strings.Cut(key, "-")
	hash, _, _ := strings.Cut(hashes, "-")
	return hash
}

func (t *timeline) addSeeded(ctx context.Context, change snapshot.Change) error {
	change.Seeded = true
	if told, err := t.toldOtherwise(ctx, change, change.Time); told || err != nil {
		return err
	}
	// Nothing goes from A to B twice running, so that is one change whose time was judged anew.
	keys := t.topics[topicHash(change.Key())]
	at, _ := slices.BinarySearch(keys, change.Key())
	for _, key := range slices.Backward(keys[:at]) {
		previous, err := t.read(ctx, key)
		if err != nil {
			return err
		}
		if previous.Topic() != change.Topic() {
			continue
		}
		if previous.From == change.From && previous.To == change.To && change.To != changedValue {
			return nil
		}
		break
	}
	t.justSeeded[change.Topic()] = change.To
	t.topics[topicHash(change.Key())] = slices.Insert(keys, at, change.Key())
	return put(t.records, snapshot.ChangeTable, change)
}

func (t *timeline) addObserved(ctx context.Context, change snapshot.Change, earliest time.Time) error {
	if to, ok := t.justSeeded[change.Topic()]; ok && to == change.To {
		return nil
	}
	if told, err := t.toldOtherwise(ctx, change, earliest); told || err != nil {
		return err
	}
	return put(t.records, snapshot.ChangeTable, change)
}

// toldOtherwise reports whether the other origin has told of the change, at earliest or later.
func (t *timeline) toldOtherwise(ctx context.Context, change snapshot.Change, earliest time.Time) (bool, error) {
	key := change.Key()
	keys, hashes := t.topics[topicHash(key)], key[strings.IndexByte(key, '-'):]
	from, _ := slices.BinarySearch(keys, snapshot.ChangeKeyAt(earliest.Add(-lag)))
	for _, candidate := range keys[from:] {
		if !strings.HasSuffix(candidate, hashes) {
			continue
		}
		if other, err := t.read(ctx, candidate); err != nil || other.Seeded != change.Seeded {
			return err == nil, err
		}
	}
	return false, nil
}

func (t *timeline) read(ctx context.Context, key string) (*snapshot.Change, error) {
	records, err := t.records.Get(ctx, snapshot.ChangeTable, []string{key})
	if err != nil {
		return nil, err
	}
	return decode[snapshot.Change](records[key])
}

func trimTimeline(ctx context.Context, records Records, oldest time.Time) error {
	keys, err := records.Keys(ctx, snapshot.ChangeTable)
	expired, _ := slices.BinarySearch(keys, snapshot.ChangeKeyAt(oldest))
	for _, key := range keys[:max(expired, len(keys)-MaxChanges)] {
		records.Delete(snapshot.ChangeTable, key)
	}
	return err
}
