package history

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// relapseWithin is how soon after a recovery trouble counts as the same, so that a crash loop is one span.
	relapseWithin = 5 * time.Minute
	// longestGrace is how long trouble may have lasted before a verdict admits it.
	longestGrace = 15 * time.Minute
)

// spans opens a span for each record that has begun to fail, and ends that of each which has stopped. It runs once the records are written.
func (a *applier) spans(ctx context.Context, edits Edits) error {
	first := a.Before == nil || a.Before.About.SpansSince.IsZero()
	if a.After.About.SpansSince = a.After.At.UTC().Truncate(time.Second); !first {
		a.After.About.SpansSince = a.Before.About.SpansSince
	}
	// What a gap hid may be gone for good, with no edit to say so.
	unhidden := !first && !slices.EqualFunc(a.Before.About.Gaps, a.After.About.Gaps, func(x, y snapshot.Gap) bool { return x.Kind == y.Kind && x.Namespace == y.Namespace })
	if !first && !unhidden && !slices.ContainsFunc(spanTables, func(table snapshot.Table) bool { return len(edits[table]) > 0 }) {
		return nil
	}
	stored, err := a.records.Keys(ctx, snapshot.SpanTable)
	if err != nil {
		return err
	}
	for _, table := range spanTables {
		var keys []string
		for key, record := range edits[table] {
			if _, open := slices.BinarySearch(stored, snapshot.OpenSpanKey(table, key)); open || mayFail(record) {
				keys = append(keys, key)
			}
		}
		for _, key := range stored {
			if record, ofTable := strings.CutPrefix(key, snapshot.OpenSpanKey(table, "")); ofTable && (unhidden || first) {
				keys = append(keys, record)
			}
		}
		if first && a.Before != nil {
			// An earlier release stored these.
			if keys, err = a.records.Keys(ctx, table); err != nil {
				return err
			}
		}
		if err := a.followSpans(ctx, table, slices.Compact(slices.Sorted(slices.Values(keys))), stored); err != nil {
			return err
		}
	}
	return nil
}

// mayFail spares most records from being decoded.
func mayFail(record []byte) bool {
	return bytes.Contains(record, []byte(`"Degraded"`)) || bytes.Contains(record, []byte(`"stuck"`)) || bytes.Contains(record, []byte(`"failed"`))
}

func (a *applier) followSpans(ctx context.Context, table snapshot.Table, keys, stored []string) error {
	records, err := a.records.Get(ctx, table, keys)
	if err != nil {
		return err
	}
	spanKeys := map[string]string{}
	for _, key := range keys {
		// The span that is open, or else the one that ended last.
		open := snapshot.OpenSpanKey(table, key)
		if _, found := slices.BinarySearch(stored, open); found {
			spanKeys[key] = open
		} else if i, _ := slices.BinarySearch(stored, open+snapshot.SpanEnd+":"); i > 0 && strings.HasPrefix(stored[i-1], open+snapshot.SpanEnd) {
			spanKeys[key] = stored[i-1]
		}
	}
	spans, err := a.records.Get(ctx, snapshot.SpanTable, slices.Collect(maps.Values(spanKeys)))
	if err != nil {
		return err
	}
	for _, key := range keys {
		var now condition
		last, err := decode[snapshot.Span](spans[spanKeys[key]])
		if data := records[key]; err == nil && data != nil && (last != nil || mayFail(data)) {
			now, err = a.conditionOf(ctx, table, data)
		}
		if err == nil {
			now.Table, now.Record = table, key
			err = a.followSpan(last, now)
		}
		if err != nil {
			return fmt.Errorf("follow the %s %q: %w", table, key, err)
		}
	}
	return nil
}

func (a *applier) followSpan(last *snapshot.Span, now condition) error {
	open := last != nil && last.Ended.IsZero()
	switch {
	case open && a.Before == nil:
		// An older dump has taken the place of the one that it was seen in.
		a.records.Delete(snapshot.SpanTable, last.Key())
		return a.followSpan(nil, now)
	case open && now.status == snapshot.Degraded:
		if worse, changed := worsened(*last, now.Span); changed {
			return put(a.records, snapshot.SpanTable, worse)
		}
	case open && now.status == snapshot.Unknown && misses(a.After.About, snapshot.BarePod, last.Namespace),
		open && now.Ref.Name == "" && misses(a.After.About, last.Ref.GroupKind(), last.Ref.Namespace):
		// Nothing shows that it is over.
	case open:
		a.records.Delete(snapshot.SpanTable, last.Key())
		last.Ended = a.firstSeen(now.Started)
		return put(a.records, snapshot.SpanTable, last)
	case now.status == snapshot.Degraded:
		now.Started = a.began(now)
		if last != nil && a.Before != nil && now.Started.Sub(last.Ended) <= relapseWithin {
			if now.Started = last.Ended; a.After.At.Sub(last.Ended) <= 2*longestGrace {
				a.records.Delete(snapshot.SpanTable, last.Key())
				now.Started = last.Started
			}
		}
		return put(a.records, snapshot.SpanTable, now.Span)
	}
	return nil
}

// began does not take a time at which the record was long since seen to be well.
func (a *applier) began(now condition) time.Time {
	at := a.corrected(now.Started)
	watched := a.Before != nil && !a.Before.About.SpansSince.IsZero() && !a.blindTo(now.Ref) && !a.verdictsShifted(now.Namespace)
	if at.IsZero() || at.After(a.After.At) || watched && a.Before.At.Sub(at) > longestGrace {
		at = a.After.At
	}
	return at.UTC().Truncate(time.Second)
}

// worsened takes up a new cause or fewer ready pods. A new message alone is not worth a write.
func worsened(span, now snapshot.Span) (worse snapshot.Span, changed bool) {
	now.Started = span.Started
	fewer := now.Ready != nil && (span.Ready == nil || *now.Ready < *span.Ready)
	if !fewer {
		now.Ready, now.Replicas = span.Ready, span.Replicas
	}
	// What broke it may be mended some time before it recovers.
	for _, link := range span.Links {
		if !slices.ContainsFunc(now.Links, func(other snapshot.Link) bool { return other.Kind == link.Kind && other.Name == link.Name }) {
			now.Links = append(now.Links, link)
		}
	}
	return now, fewer || now.Reason != span.Reason || now.Place != span.Place || now.Muted != span.Muted ||
		now.Image != span.Image && now.Image != "" || len(now.Links) > len(span.Links) || len(now.Workloads) > len(span.Workloads)
}
