package ledger

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// The log holds each head that a source has had, newest first. An entry's version is when the head was superseded.

func logPartition(st *store.Store, source snapshot.Source) string {
	return st.Partition(store.Catalog, "log/"+source.String())
}

func descending(n int64) string { return fmt.Sprintf("%016x/", math.MaxInt64-n) }

// logCurrent comes before the head moves. So the log holds only heads that were committed, and lacks none.
func (d *Draft) logCurrent(ctx context.Context, until time.Time, retention time.Duration) error {
	h, st := d.Current.head, d.fleet.store
	if retention == 0 || h.storedAt().IsZero() || d.headDamaged {
		return nil
	}
	item, err := h.item(store.Key{Partition: logPartition(st, d.Current.Source), Sort: descending(h.storedAt().UnixNano()) + descending(h.version)})
	if err != nil {
		return err
	}
	item.Version, item.Expires = until.UnixNano(), d.now.Add(retention+supersededLife)
	if err := st.Put(ctx, item); err != nil {
		return fmt.Errorf("log the head of %s: %w", d.Current.Source, err)
	}
	return nil
}

// loggedHead gives the first entry from a key on, or nil if there is none or it is damaged.
func loggedHead(ctx context.Context, st *store.Store, source snapshot.Source, from string) (h *head, until time.Time, err error) {
	entries, err := st.Query(ctx, store.Range{Partition: logPartition(st, source), From: from, Limit: 1})
	if err != nil {
		return nil, until, fmt.Errorf("read the log of %s: %w", source, err)
	}
	if len(entries) == 0 {
		return nil, until, nil
	}
	h, _ = parseHead(entries[0]) // To the caller a damaged entry is one that is not kept.
	return h, time.Unix(0, entries[0].Version), nil
}

// At gives the same sources as they were at a time, by the server's clock. Nothing is read from before oldest.
func (f *Fleet) At(ctx context.Context, at, oldest time.Time) (*Fleet, error) {
	sources := slices.Clone(f.Sources)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(requestsInFlight)
	for i, present := range f.Sources {
		group.Go(func() (err error) {
			sources[i], err = f.sourceAt(groupCtx, present, at, oldest)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	logged := slices.DeleteFunc(slices.Clone(sources), func(s *Source) bool { return s.variant == "" })
	if err := f.loadAbouts(ctx, logged); err != nil {
		return nil, err
	}
	return f.of(sources), nil
}

func (f *Fleet) sourceAt(ctx context.Context, present *Source, at, oldest time.Time) (*Source, error) {
	gap := func(cause string) (*Source, error) {
		s := present.missing(cause)
		s.PastGap = cause
		return s, nil
	}
	since := present.head.storedAt()
	switch start := latest(present.head.pastStart(), oldest); {
	case present.Kind == snapshot.RepositorySource && at.Before(since):
		s := present.unloaded()
		s.PastGap = "a repository keeps no past, so this is what it holds now"
		return s, nil
	case present.Kind == snapshot.RepositorySource, since.IsZero():
		return present, nil
	case at.Before(start):
		// Rounded up, it is a time that can be asked for.
		return gap("its history starts at " + start.Add(time.Second-1).Format(time.RFC3339))
	case !at.Before(since):
		return present, nil
	}
	h, until, err := loggedHead(ctx, f.store, present.Source, descending(at.UnixNano()))
	if err != nil {
		return nil, err
	}
	if h == nil || !at.Before(until) {
		return gap("its report of that time is not kept")
	}
	s := newSource(present.Source, present.partition, h)
	s.variant = "past"
	return s, nil
}
