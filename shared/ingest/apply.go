package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/ingest/history"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
)

const (
	// maxAttempts bounds the tries at a head that other writers keep moving.
	maxAttempts = 8
	retryPause  = 5 * time.Millisecond
	// reorderWindow is longer than a request can be under way. After it, an earlier time is taken
	// for a clock that was set back, which must not lock a collector out.
	reorderWindow = 3 * time.Minute
)

func validate(p *push.Push) error {
	if p.About.Failure != "" {
		return nil
	}
	if p.ObservedAt.IsZero() && !p.About.Static {
		return push.Refuse(push.Malformed, "the push does not say when it was observed")
	}
	for key, data := range p.Edits[snapshot.UsageTable] {
		if data == nil {
			continue
		}
		record, err := snapshot.UsageTable.Decode(data)
		if err == nil {
			err = usage.Validate(record.(snapshot.Usage))
		}
		if err != nil {
			return push.Refuse(push.InvalidRecord, "the usage of %q: %v", key, err)
		}
	}
	return nil
}

func (s *Service) apply(ctx context.Context, st *store.Store, p *push.Push) (push.Reply, error) {
	// damaged is the generation that could not be read. No generation has the base -1.
	damaged := int64(-1)
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.Multiplier = retryPause, 2
	return backoff.Retry(ctx, func() (push.Reply, error) {
		draft, err := s.writer.Begin(ctx, st, p.Source, s.now())
		if err != nil {
			return push.Reply{}, backoff.Permanent(err)
		}
		committed, err := s.commit(ctx, st, draft, p, draft.Base() == damaged)
		switch {
		case err == nil:
			if err := draft.Sweep(ctx); err != nil {
				s.logger.WarnContext(ctx, "old parts stay until the next compaction", "tenant", st.Tenant(), "error", err)
			}
		case errors.Is(err, ledger.ErrDamaged):
			damaged = draft.Base()
		case !errors.Is(err, store.ErrConflict):
			err = backoff.Permanent(err)
		}
		return push.Reply(committed), err
	}, backoff.WithBackOff(pause), backoff.WithMaxTries(maxAttempts))
}

func (s *Service) commit(ctx context.Context, st *store.Store, draft *ledger.Draft, p *push.Push, damaged bool) (ledger.Committed, error) {
	current, now := draft.Current, s.now()
	if p.Base != 0 && (p.Base != draft.Base() || damaged || slices.ContainsFunc(current.About.UnknownTables, snapshot.Table.Known)) {
		return ledger.Committed{}, push.Refuse(push.BaseMismatch, "the push builds on another generation than %d: send the whole state", current.Generation)
	}
	if err := checkOrder(current, p, now); err != nil {
		return ledger.Committed{}, err
	}
	if p.About.Failure != "" {
		about := p.About
		if current.Generation > 0 {
			// The records stay, so what was said of them stays too.
			about = current.About
			about.Failure = p.About.Failure
		}
		return draft.Commit(ctx, ledger.Stamp{About: about})
	}
	if damaged {
		s.logger.ErrorContext(ctx, "a source was damaged and starts again without its history", "tenant", st.Tenant(), "source", p.Source.String())
		draft.Clear()
	}

	step := history.Step{
		After:       history.Moment{At: trusted(p.ObservedAt, now), About: p.About},
		KeepChanges: sync.OnceValues(func() (time.Duration, error) { return keepChanges(ctx, st) }),
	}
	// An older dump replaces a newer one, but what tells them apart did not happen.
	rewinds := p.About.Static && p.ObservedAt.Before(current.ObservedAt) && !p.ObservedAt.IsZero()
	if current.Generation > 0 && !damaged && !rewinds {
		step.Before = &history.Moment{At: trusted(current.ObservedAt, current.HeardAt), About: current.About}
	}
	if step.Before != nil && draft.CompactionDue() {
		keep, err := step.KeepChanges()
		if err == nil {
			err = history.Expire(ctx, draft, step.After.At, keep)
		}
		if err != nil {
			return ledger.Committed{}, err
		}
	}
	edits, err := withDeletions(ctx, draft, p)
	if err != nil {
		return ledger.Committed{}, err
	}
	if err := history.Apply(ctx, draft, step, edits); err != nil {
		return ledger.Committed{}, err
	}
	return draft.Commit(ctx, ledger.Stamp{About: withUnknownTables(p, current.About), ObservedAt: p.ObservedAt})
}

// withUnknownTables gives a gap to each table that was left out since the last whole push.
func withUnknownTables(p *push.Push, stored snapshot.About) snapshot.About {
	about := p.About
	if p.Base != 0 {
		about.UnknownTables = slices.Concat(about.UnknownTables, stored.UnknownTables)
	}
	about.UnknownTables = slices.Compact(slices.Sorted(slices.Values(about.UnknownTables)))
	about.UnknownTables = about.UnknownTables[:min(len(about.UnknownTables), push.MaxUnknownTables)]
	for _, table := range about.UnknownTables {
		about.Gaps = append(slices.Clip(about.Gaps), snapshot.Gap{Kind: string(table), Cause: "the server is older than the collector: upgrade the server"})
	}
	return about
}

// checkOrder refuses a push that was overtaken on its way.
func checkOrder(current *ledger.Source, p *push.Push, now time.Time) error {
	if !p.About.Static && !current.About.Static && !p.ObservedAt.IsZero() &&
		p.ObservedAt.Before(current.ObservedAt) && now.Sub(current.HeardAt) < reorderWindow {
		return push.Refuse(push.OutOfOrder, "the push was observed at %s, before the stored snapshot of %s: does %s have two collectors?",
			p.ObservedAt.UTC().Format(time.RFC3339), current.ObservedAt.Format(time.RFC3339), p.Source)
	}
	return nil
}

// trusted keeps a clock that runs ahead from expiring history. A dump with no time in it is as of its arrival.
func trusted(observed, heard time.Time) time.Time {
	if observed.IsZero() || observed.After(heard.Add(reorderWindow)) {
		return heard
	}
	return observed
}

func keepChanges(ctx context.Context, st *store.Store) (time.Duration, error) {
	t, err := tenant.Load(ctx, st)
	if errors.Is(err, tenant.ErrNotFound) {
		err = nil
	}
	return t.Settings.Retention.Changes(), err
}

// withDeletions turns a whole state into edits, and holds a source to its limit.
func withDeletions(ctx context.Context, draft *ledger.Draft, p *push.Push) (history.Edits, error) {
	if p.Base != 0 {
		held, added := 0, 0
		for _, table := range snapshot.Tables {
			held, added = held+draft.Current.Count(table), added+len(p.Edits[table])
		}
		// The whole state is then checked against the limit, and replaces what deltas have piled up.
		if added > 0 && held+added > push.MaxRecords {
			return nil, push.Refuse(push.BaseMismatch, "%s may pass %d records: send the whole state", p.Source, push.MaxRecords)
		}
		return p.Edits, nil
	}
	edits := history.Edits{}
	for _, table := range p.Source.Kind.Tables() {
		edits[table] = map[string][]byte{}
		if !table.Accumulates() {
			keys, err := draft.Keys(ctx, table)
			if err != nil {
				return nil, err
			}
			for _, key := range keys {
				edits[table][key] = nil
			}
		}
		maps.Copy(edits[table], p.Edits[table])
	}
	return edits, nil
}
