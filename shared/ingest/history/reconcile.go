package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// arrival is a change on its way into the timeline.
type arrival struct {
	snapshot.Change
	// earliest is when it may have happened: for one that two snapshots show, the time of the first.
	earliest time.Time
}

// isEdit is true for a change that someone wrote to the object itself.
func isEdit(c snapshot.Change) bool {
	return c.Field != snapshot.StatusField && !c.IsRevision() && !c.Automatic
}

// reconcile keeps one account of each change within a push. What a collector saw happen comes first, then the
// cluster's own histories, and last what the two snapshots show. Between two dumps a manager may have written again, and then the histories have the better times.
func (a *applier) reconcile(told []snapshot.Change) []arrival {
	accounts := map[snapshot.Ref][]*snapshot.Change{}
	for i := range told {
		// Older history cannot be about what has changed since the last snapshot.
		if change := &told[i]; a.Before != nil && (!change.Seeded || !change.Time.Before(a.Before.At.Add(-lag))) {
			accounts[change.Ref()] = append(accounts[change.Ref()], change)
		}
	}
	dropped := map[*snapshot.Change]bool{}
	for _, changes := range accounts {
		for _, seen := range changes {
			switch seeded := seededTwin(changes, *seen); {
			case seeded == nil:
			case seeded.From == seen.From && (!a.After.About.Static || !seen.Time.After(seeded.Time)):
				dropped[seeded] = true
			default:
				seeded.By, dropped[seen] = cmp.Or(seen.By, seeded.By), true
			}
		}
	}
	var arrivals []arrival
	for _, change := range a.observed {
		others := accounts[change.Ref()]
		if seeded := seededTwin(others, change); seeded != nil {
			seeded.By = cmp.Or(seeded.By, change.By)
		} else if !slices.ContainsFunc(others, func(other *snapshot.Change) bool { return accountsFor(*other, change) }) {
			arrivals = append(arrivals, arrival{withLastWrite(change, others), a.Before.At})
		}
	}
	for i := range told {
		// Of an object that was stored, the comparison says more than its last write does.
		if change := &told[i]; !dropped[change] && (!change.IsLastWrite() || !a.comparesObjects() || a.unfamiliar[change.Ref()]) {
			arrivals = append(arrivals, arrival{*change, change.Time})
		}
	}
	return arrivals
}

// seededTwin is the newest seeded change that brought the same thing to the same value, or nil.
func seededTwin(changes []*snapshot.Change, change snapshot.Change) *snapshot.Change {
	for _, other := range slices.Backward(changes) {
		if !change.Seeded && other.Seeded && !other.IsLastWrite() && other.To == change.To && other.Subject == change.Subject && other.Topic() == change.Topic() {
			return other
		}
	}
	return nil
}

// accountsFor reports whether a change that the collector tells of leaves nothing to say of an observed one.
// The collector sees hidden values, and so may name a longer path than two Specs can.
func accountsFor(told, observed snapshot.Change) bool {
	switch {
	case told.IsLastWrite():
		return false
	case !told.Seeded && told.Topic() == observed.Topic():
		return true
	case !told.Seeded && strings.HasSuffix(told.Subject, " more"):
		return told.Field == observed.Field
	case observed.Field != snapshot.SpecField || !isEdit(told) && !told.Automatic:
		return false
	}
	was, _, _ := strings.Cut(told.Subject, "[")
	is, _, _ := strings.Cut(observed.Subject, "[")
	if told.Field != snapshot.SpecField {
		// It stands for some path in a container or a volume.
		return is == "" || strings.HasSuffix(is, "ontainers") || strings.HasSuffix(is, ".volumes")
	}
	return strings.HasPrefix(was, is) || strings.HasPrefix(is, was)
}

// withLastWrite adds what the last writer's few fields tell: who set one of them, or which hidden value changed.
func withLastWrite(observed snapshot.Change, told []*snapshot.Change) snapshot.Change {
	writes := slices.DeleteFunc(slices.Clone(told), func(c *snapshot.Change) bool { return !c.IsLastWrite() || c.Subject == "" })
	if observed.Field != snapshot.SpecField {
		return observed
	}
	if observed.Subject == "" && observed.By != "" && len(writes) == 1 && writes[0].To == snapshot.HiddenValue {
		observed.Subject = writes[0].Subject
	}
	if i := slices.IndexFunc(writes, func(c *snapshot.Change) bool { return c.Subject == observed.Subject }); i >= 0 {
		observed.By = writes[i].By
	}
	return observed
}
