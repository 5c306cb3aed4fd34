package ingest

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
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
	retention, err := retentionOf(ctx, st, p.Source)
	if err != nil {
		return push.Reply{}, err
	}
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.Multiplier = retryPause, 2
	return backoff.Retry(ctx, func() (push.Reply, error) {
		draft, err := s.writer.Begin(ctx, st, p.Source, s.now())
		if err != nil {
			return push.Reply{}, backoff.Permanent(err)
		}
		older := isOlderDump(draft.Current, p, s.now())
		committed, err := s.commit(ctx, st, draft, p, retention)
		switch {
		case err == nil:
			if err := draft.Sweep(ctx); err != nil {
				s.logger.WarnContext(ctx, "old parts stay until the next compaction", "tenant", st.Tenant(), "error", err)
			}
		case errors.Is(err, ledger.ErrDamaged) && p.Base != 0:
			err = backoff.Permanent(askForWhole(draft.Current))
		case !errors.Is(err, store.ErrConflict) && !errors.Is(err, ledger.ErrDamaged):
			err = backoff.Permanent(err)
		}
		return push.Reply{Generation: committed.Generation, Base: committed.Base, Older: older}, err
	}, backoff.WithBackOff(pause), backoff.WithMaxTries(maxAttempts))
}

func askForWhole(current *ledger.Source) error {
	return push.Refuse(push.BaseMismatch, "the push builds on another generation than %d: send the whole state", current.Generation)
}

func (s *Service) commit(ctx context.Context, st *store.Store, draft *ledger.Draft, p *push.Push, retention time.Duration) (ledger.Committed, error) {
	current, now := draft.Current, s.now()
	replaced := isAnotherCluster(current.About, p.About)
	if replaced && !current.IsStale(now) {
		s.logger.WarnContext(ctx, "two clusters push under one name", "tenant", st.Tenant(), "source", p.Source.String())
		return ledger.Committed{}, cmp.Or[error](draft.NoteRefusal(ctx, retention), push.Refuse(push.OtherCluster,
			"another cluster is reporting as %s, since the uid of kube-system differs: give each cluster a name of its own", p.Source.Name))
	}
	if p.Base != 0 && (p.Base != draft.Base() || draft.Damaged() || slices.ContainsFunc(current.About.UnknownTables, snapshot.Table.Known)) {
		return ledger.Committed{}, askForWhole(current)
	}
	if err := checkOrder(current, p, now); err != nil {
		return ledger.Committed{}, err
	}
	if p.About.Failure != "" {
		return commitFailure(ctx, draft, p, retention)
	}
	lost := false
	if p.Base == 0 {
		var err error
		if lost, err = draft.Repair(ctx); err != nil {
			return ledger.Committed{}, err
		}
		if draft.Damaged() {
			s.logger.ErrorContext(ctx, "a source was damaged, and is rebuilt from its whole state", "tenant", st.Tenant(), "source", p.Source.String())
		}
	}

	step := history.Step{
		After:     history.Arrival(p.ObservedAt, now, p.About, current.About),
		Retention: retention,
	}
	if current.Generation > 0 && !lost && !replaced && !isOlderDump(current, p, now) {
		step.Before = new(history.Stored(current.ObservedAt, current.HeardAt, current.About))
	}
	if step.Before != nil && draft.CompactionDue() {
		if err := history.Expire(ctx, draft, step.After.At); err != nil {
			return ledger.Committed{}, err
		}
	}
	edits, err := withDeletions(ctx, draft, p)
	if err != nil {
		return ledger.Committed{}, err
	}
	about, err := history.Apply(ctx, draft, step, edits)
	if err != nil {
		return ledger.Committed{}, err
	}
	about = withUnknownTables(p, about, current.About)
	if about.ClusterUID == "" && !about.Static && !current.About.Static {
		about.ClusterUID = current.About.ClusterUID
	}
	return draft.Commit(ctx, ledger.Stamp{About: about, ObservedAt: p.ObservedAt, Clock: step.After.At, Retention: retention})
}

// isOlderDump is true for one that replaces a newer snapshot. What tells them apart did not happen.
func isOlderDump(current *ledger.Source, p *push.Push, now time.Time) bool {
	stored := history.Stored(current.ObservedAt, current.HeardAt, current.About)
	return p.About.Static && !current.ObservedAt.IsZero() && history.Arrival(p.ObservedAt, now, p.About, current.About).At.Before(stored.At)
}

// isAnotherCluster is false where either is a dump, or does not say which cluster it is.
func isAnotherCluster(stored, pushed snapshot.About) bool {
	return !stored.Static && !pushed.Static && stored.ClusterUID != "" && pushed.ClusterUID != "" && stored.ClusterUID != pushed.ClusterUID
}

// commitFailure records why a source cannot be read. Its records stay, so what was said of them stays too.
func commitFailure(ctx context.Context, draft *ledger.Draft, p *push.Push, retention time.Duration) (ledger.Committed, error) {
	if draft.Damaged() {
		// It is missing already, and only its whole state can repair it.
		return ledger.Committed{Base: -1}, nil
	}
	about := p.About
	if draft.Current.Generation > 0 {
		about = draft.Current.About
		about.Failure = p.About.Failure
	}
	return draft.Commit(ctx, ledger.Stamp{About: about, Retention: retention})
}

// withUnknownTables gives a gap to each table that was left out since the last whole push.
func withUnknownTables(p *push.Push, about, stored snapshot.About) snapshot.About {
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

// retentionOf is zero for a repository, which keeps no past.
func retentionOf(ctx context.Context, st *store.Store, source snapshot.Source) (time.Duration, error) {
	if source.Kind == snapshot.RepositorySource {
		return 0, nil
	}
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
