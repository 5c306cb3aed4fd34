package collector

import (
	"maps"
	"slices"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/fair"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// MaxEvents is how many events an Inventory holds.
	MaxEvents = 20_000
	// MaxEventRecords is how many folded events a snapshot holds.
	MaxEventRecords = 2000
	// maxThinnedNamespaces is how many get a gap each, before one gap stands for the cluster.
	maxThinnedNamespaces = 3
)

// shareEvents keeps warnings before other events, and takes from each subject in turn. The events come newest first.
func shareEvents[E any, S comparable](events []E, limit int, isWarning func(E) bool, subject func(E) S) []E {
	warnings := fair.Take(slices.DeleteFunc(slices.Clone(events), func(e E) bool { return !isWarning(e) }), limit, subject)
	return append(warnings, fair.Take(slices.DeleteFunc(slices.Clone(events), isWarning), limit-len(warnings), subject)...)
}

// trimEvents drops a quarter at a time, so that a flood of events costs few sorts.
func trimEvents(objects map[name]object.Object) {
	events := sorted[*object.Event](objects)
	slices.SortStableFunc(events, func(a, b *object.Event) int { return b.Last.Compare(a.Last) })
	kept := shareEvents(events, MaxEvents*3/4, (*object.Event).Warning, func(e *object.Event) [3]string {
		return [3]string{e.Namespace, e.About.Kind, e.About.Name}
	})
	lost := map[string]int{}
	for _, event := range events {
		lost[event.Namespace]++
	}
	clear(objects)
	for _, event := range kept {
		objects[nameOf(event)] = event
		lost[event.Namespace]--
	}
	for _, event := range kept {
		event.Thinned = event.Thinned || lost[event.Namespace] > 0
	}
}

// capEvents notes the namespaces that lose events, here or in the inventory.
func (s *survey) capEvents(records []snapshot.Event, held []*object.Event) []snapshot.Event {
	kept := shareEvents(records, MaxEventRecords, func(e snapshot.Event) bool { return e.Type == "Warning" }, snapshot.Event.ShareOfCap)
	lost := map[string]int{}
	for _, record := range records {
		lost[record.Namespace]++
	}
	for _, record := range kept {
		lost[record.Namespace]--
	}
	for _, event := range held {
		if event.Thinned {
			lost[event.Namespace]++
		}
	}
	maps.DeleteFunc(lost, func(_ string, count int) bool { return count == 0 })
	if s.thinned = slices.Sorted(maps.Keys(lost)); len(s.thinned) > maxThinnedNamespaces {
		s.thinned = []string{""}
	}
	return kept
}

func (s *survey) eventGaps() (gaps []snapshot.Gap) {
	for _, namespace := range s.thinned {
		gaps = append(gaps, snapshot.Gap{
			Kind: kinds.Event.Kind, Namespace: namespace, Thinned: true, Cause: "too many events: each workload keeps its newest, warnings first",
		})
	}
	return gaps
}
