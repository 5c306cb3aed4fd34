package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/fair"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// MaxChanges is how many changes one push may add. Past it, the objects with the most lose their oldest.
	MaxChanges = 20_000
	// maxAhead refuses a change that would stay the newest for days.
	maxAhead = 24 * time.Hour
)

// timeline adds the changes of a push. They come in three ways: a collector saw them happen, the cluster's own
// histories tell of them (seeded), or the two snapshots differ (observed). One that comes in several is kept once.
func (a *applier) timeline(ctx context.Context, pushed map[string][]byte) error {
	if len(pushed)+len(a.observed) == 0 {
		return nil
	}
	var told []snapshot.Change
	for _, key := range slices.Sorted(maps.Keys(pushed)) {
		change, err := decode[snapshot.Change](pushed[key])
		if err != nil {
			return fmt.Errorf("read the change %q: %w", key, err)
		}
		if change == nil {
			continue
		}
		if change.Time = a.corrected(change.Time); !change.Time.Before(a.After.At.Add(-a.Retention)) && change.Time.Before(a.After.At.Add(maxAhead)) {
			told = append(told, *change)
		}
	}
	changes := a.reconcile(told)
	if len(changes) == 0 {
		return nil
	}
	slices.SortStableFunc(changes, func(x, y arrival) int { return x.Time.Compare(y.Time) })
	t, err := openTimeline(ctx, a.records, slices.MinFunc(changes, func(x, y arrival) int { return x.earliest.Compare(y.earliest) }).earliest)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(c arrival) bool { return t.has(c.Key()) })
	if len(changes) > MaxChanges {
		slices.Reverse(changes)
		changes, a.After.About.ChangesCut = fair.Take(changes, MaxChanges, arrival.ShareOfCap), a.After.At.UTC().Truncate(time.Second)
		slices.Reverse(changes)
	}
	for _, change := range changes {
		if err := t.add(ctx, change); err != nil {
			return err
		}
	}
	return nil
}

// timeline is the stored changes from some time on.
type timeline struct {
	records Records
	// stored has the keys that were there before the push, in order.
	stored []string
	// topics holds keys in order, by the hash of their topic, so that few records have to be read.
	topics map[string][]string
	// objects has, for each minute that was asked about, the objects with a stored edit in it.
	objects map[time.Time]map[snapshot.Ref]bool
}

func openTimeline(ctx context.Context, records Records, since time.Time) (*timeline, error) {
	// The automatic steps that a new one may be folded into lie within the hour.
	if err := records.Recall(ctx, snapshot.ChangeTable, since.Add(-time.Hour)); err != nil {
		return nil, err
	}
	keys, err := records.Keys(ctx, snapshot.ChangeTable)
	t := &timeline{records: records, stored: keys, topics: map[string][]string{}, objects: map[time.Time]map[snapshot.Ref]bool{}}
	for _, key := range keys {
		t.topics[topicHash(key)] = append(t.topics[topicHash(key)], key)
	}
	return t, err
}

func topicHash(key string) string {
	_, hashes, _ := strings.Cut(key, "-")
	hash, _, _ := strings.Cut(hashes, "-")
	return hash
}

func (t *timeline) has(key string) bool {
	_, found := slices.BinarySearch(t.stored, key)
	return found
}

func (t *timeline) add(ctx context.Context, change arrival) error {
	if change.IsLastWrite() {
		if known, err := t.editedAbout(ctx, change.Change); known || err != nil {
			return err
		}
		return t.put(change.Change)
	}
	previous, later, err := t.around(ctx, change.Change)
	if err != nil {
		return err
	}
	same := func(other snapshot.Change) bool {
		// Nothing goes from A to B twice running, so that is one change whose time was judged anew.
		return change.Seeded && other.From == change.From && other.To == change.To && change.To != snapshot.ChangedValue
	}
	toldOtherwise := func(other snapshot.Change) bool {
		return other.Seeded != change.Seeded && other.To == change.To && !other.IsLastWrite() && !other.Time.Before(change.earliest.Add(-lag))
	}
	// However the cluster dates it, what it has only now told of is what has only now been seen.
	justSeeded := previous != nil && previous.Seeded && !change.Seeded && !previous.IsLastWrite() && !t.has(previous.Key()) &&
		previous.To == change.To && change.To != snapshot.ChangedValue
	switch {
	case justSeeded, previous != nil && (same(*previous) || toldOtherwise(*previous)), len(later) > 0 && same(later[0]), slices.ContainsFunc(later, toldOtherwise):
		return nil
	case change.Automatic && len(later) > 0:
		return nil // It was sent again, and has been folded.
	case change.Automatic && previous != nil && previous.Automatic && previous.Time.Truncate(time.Hour).Equal(change.Time.Truncate(time.Hour)):
		return t.fold(*previous, change.Change)
	}
	return t.put(change.Change)
}

// fold keeps of an hour's automatic steps only their net change, so that they do not bury what people did.
func (t *timeline) fold(previous, step snapshot.Change) error {
	key := previous.Key()
	t.records.Delete(snapshot.ChangeTable, key)
	t.topics[topicHash(key)] = slices.DeleteFunc(t.topics[topicHash(key)], func(other string) bool { return other == key })
	if step.From = previous.From; step.From == step.To {
		return nil
	}
	return t.put(step)
}

func (t *timeline) put(change snapshot.Change) error {
	key := change.Key()
	keys := t.topics[topicHash(key)]
	// Changes are added in order, which within one second is not that of their keys.
	at, _ := slices.BinarySearch(keys, snapshot.ChangeKeyAt(change.Time.Add(time.Second)))
	t.topics[topicHash(key)] = slices.Insert(keys, at, key)
	return put(t.records, snapshot.ChangeTable, change)
}

// around gives the last change to the same thing that is not after this one, and those that are.
func (t *timeline) around(ctx context.Context, change snapshot.Change) (previous *snapshot.Change, later []snapshot.Change, err error) {
	for _, key := range slices.Backward(t.topics[topicHash(change.Key())]) {
		others, err := t.read(ctx, []string{key})
		if err != nil {
			return nil, nil, err
		}
		if len(others) == 0 || others[0].Topic() != change.Topic() {
			continue
		}
		if !others[0].Time.After(change.Time) {
			previous = &others[0]
			break
		}
		later = append(later, others[0])
	}
	slices.Reverse(later)
	return previous, later, nil
}

// editedAbout reports whether an edit to the object was stored at about the time of its last write, or at the push after it.
func (t *timeline) editedAbout(ctx context.Context, write snapshot.Change) (bool, error) {
	for minute := write.Time.Add(-lag).UTC().Truncate(time.Minute); minute.Before(write.Time.Add(maxTransit)); minute = minute.Add(time.Minute) {
		if t.objects[minute] == nil {
			from, _ := slices.BinarySearch(t.stored, snapshot.ChangeKeyAt(minute))
			to, _ := slices.BinarySearch(t.stored, snapshot.ChangeKeyAt(minute.Add(time.Minute)))
			changes, err := t.read(ctx, t.stored[from:to])
			if err != nil {
				return false, err
			}
			t.objects[minute] = map[snapshot.Ref]bool{}
			for _, change := range changes {
				t.objects[minute][change.Ref()] = t.objects[minute][change.Ref()] || isEdit(change) && !change.IsLastWrite()
			}
		}
		if t.objects[minute][write.Ref()] {
			return true, nil
		}
	}
	return false, nil
}

func (t *timeline) read(ctx context.Context, keys []string) ([]snapshot.Change, error) {
	records, err := t.records.Get(ctx, snapshot.ChangeTable, keys)
	var changes []snapshot.Change
	for _, key := range keys {
		change, decodeErr := decode[snapshot.Change](records[key])
		if err = cmp.Or(err, decodeErr); change != nil {
			changes = append(changes, *change)
		}
	}
	return changes, err
}
