package ledger

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// The feed holds a numbered copy of each head that has lately moved, so that a reader need not list them all.
const (
	// feedCounter numbers the entries. It sorts before the heads, so a listing reads it first.
	feedCounter = "#feed"
	feedLife    = 10 * time.Minute
	// relistEvery bounds how long a reader misses a head whose writer died before it could add an entry.
	relistEvery = time.Minute
	// smallFleet is how many heads cost little more to list than the feed does to read.
	smallFleet = 32
	// maxPastHole is how many entries are read again behind one that is late, before it is given up for lost.
	maxPastHole = 64
)

func feedPartition(st *store.Store) string { return st.Partition(store.Catalog, "feed") }

func feedPrefix(sequence int64) string { return fmt.Sprintf("%016x/", sequence) }

// announce follows a write of a head, and comes before its acknowledgement. With no value it has readers list again.
func announce(ctx context.Context, st *store.Store, head store.Item, now time.Time) error {
	sequence, err := st.Add(ctx, st.Key(store.Catalog, feedCounter), 1, time.Time{})
	if err == nil {
		head.Key, head.Expires = store.Key{Partition: feedPartition(st), Sort: feedPrefix(sequence) + head.Sort}, now.Add(feedLife)
		err = st.Put(ctx, head)
	}
	if err != nil {
		return fmt.Errorf("add to the feed: %w", err)
	}
	return nil
}

// Follow is Open for a caller who comes often: of a large fleet it reads only the heads that have moved.
// It sees every write that was acknowledged before it began.
func (r *Reader) Follow(ctx context.Context, st *store.Store, now time.Time) (*Fleet, error) {
	f := r.emptyFleet(st)
	known := f.tenant.heads.Load()
	if known.sources != nil && len(known.sources) <= smallFleet {
		return f.with(f.list(ctx, now))
	}
	if h, err := f.catchUp(ctx, known, now); h != nil || err != nil {
		return f.with(h, err)
	}
	if err := f.tenant.listing.Acquire(ctx, 1); err != nil {
		return nil, store.Unavailable(err)
	}
	if listed := f.tenant.heads.Load(); listed != known {
		f.tenant.listing.Release(1)
		if h, err := f.catchUp(ctx, listed, now); h != nil || err != nil {
			return f.with(h, err)
		}
	} else {
		defer f.tenant.listing.Release(1)
	}
	return f.with(f.list(ctx, now))
}

// catchUp gives nil if the heads have to be listed.
func (f *Fleet) catchUp(ctx context.Context, known *heads, now time.Time) (*heads, error) {
	if len(known.sources) <= smallFleet || now.Sub(known.listedAt).Abs() >= relistEvery {
		return nil, nil
	}
	entries, err := f.store.Query(ctx, store.Range{Partition: feedPartition(f.store), From: feedPrefix(known.sequence + 1), Limit: 2 * len(known.sources)})
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the feed: %w", err)
	case len(entries) == 0:
		return known, nil
	case len(entries) == 2*len(known.sources):
		return nil, nil
	}
	next := &heads{sources: slices.Clone(known.sources), sequence: known.sequence, listedAt: known.listedAt}
	var moved []*Source
	for _, entry := range entries {
		number, name, _ := strings.Cut(entry.Sort, "/")
		sequence, _ := strconv.ParseInt(number, 16, 64)
		source, _ := snapshot.ParseSource(name)
		i, found := next.find(source)
		h, damage := parseHead(entry)
		if !found || damage != nil || sequence > next.sequence+maxPastHole {
			return nil, nil
		}
		if sequence == next.sequence+1 {
			next.sequence++
		}
		if h.version > next.sources[i].head.version {
			next.sources[i] = newSource(source, next.sources[i].partition, h)
			moved = append(moved, next.sources[i])
		}
	}
	return next, f.share(ctx, next, moved)
}
