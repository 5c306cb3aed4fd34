package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/cache"
	"github.com/rollcall/rollcall/shared/storage/codec"
)

// ErrDamaged is a head, or a part that one points at, that is gone or cannot be read.
var ErrDamaged = codec.ErrDamaged

// damageError says which source an ErrDamaged is of.
type damageError struct {
	source *Source
	error
}

func (e *damageError) Unwrap() error { return e.error }

func (s *Source) damaged(what any, err error) error {
	return &damageError{s, fmt.Errorf("%v of %s: %w", what, s.Source, err)}
}

// causeOf is for callers, and names no key.
func causeOf(damage error) string {
	if errors.Is(damage, codec.ErrNewerFormat) {
		return codec.ErrNewerFormat.Error() + ": upgrade Rollcall, or push its whole state again"
	}
	return ErrDamaged.Error() + ": its next whole push repairs it, and a collector sends one when it restarts"
}

// Without gives the fleet in which the source that err found damaged is missing, or nil for any other error.
// Unless the damage is to its past alone, the source stays missing for later calls until its head moves.
func (f *Fleet) Without(err error) *Fleet {
	damage, found := errors.AsType[*damageError](err)
	if !found {
		return nil
	}
	i := slices.Index(f.Sources, damage.source.Whole())
	if i < 0 {
		return nil
	}
	sources := slices.Clone(f.Sources)
	sources[i] = sources[i].missing(causeOf(err))

	known := f.tenant.heads.Load()
	if at, found := known.find(damage.source.Source); found && known.sources[at].head == damage.source.head {
		next := *known
		next.sources = slices.Clone(known.sources)
		next.sources[at] = sources[i]
		f.tenant.heads.CompareAndSwap(known, &next)
	}
	return f.of(sources)
}

// Damaged reports whether the draft is known to need a source's whole state, after Repair.
func (d *Draft) Damaged() bool { return d.headDamaged || d.repairing }

// Repair reads all that the current generation holds from the store, not the cache, and leaves out of the draft
// each table and segment that is damaged. It comes before any edit, and reports whether anything was lost.
func (d *Draft) Repair(ctx context.Context) (lost bool, err error) {
	if d.Current.head.Epoch.First == 0 {
		return false, nil
	}
	_, maxBytes := d.writer.cache.Size()
	d.fleet.cache = cache.New(maxBytes)
	isLost := func(failure error) bool {
		if !errors.Is(failure, ErrDamaged) {
			err = errors.Join(err, failure)
			return false
		}
		d.repairing = true
		return true
	}
	isLost(d.fleet.readAbout(ctx, d.Current))
	for _, table := range snapshot.Tables {
		if err == nil && isLost(d.fleet.readAll(ctx, []*Source{d.Current}, table)) {
			if d.lost[table] = true; table.IsHistory() {
				d.historyLostUntil = d.now
			}
		}
	}
	if err == nil && isLost(d.loadManifest(ctx)) {
		d.manifest, d.historyLostUntil = &manifest{}, d.now
	}
	if err != nil {
		return false, err
	}
	// Months of segments would not fit in memory together.
	const segmentsAtOnce = 32
	var intact []Segment
	for batch := range slices.Chunk(d.manifest.Segments, segmentsAtOnce) {
		hasDamage := err == nil && isLost(d.readSegments(ctx, batch...))
		for _, segment := range batch {
			if hasDamage && isLost(d.readSegments(ctx, segment)) {
				d.historyLostUntil = latest(d.historyLostUntil, time.Unix(segment.Newest+1, 0))
			} else {
				intact = append(intact, segment)
			}
		}
	}
	d.manifest.Segments = intact
	return d.repairing, err
}

// readSegments keeps nothing of what it reads.
func (d *Draft) readSegments(ctx context.Context, segments ...Segment) error {
	f := &Fleet{cache: cache.New(0), store: d.fleet.store, tenant: d.fleet.tenant}
	return f.readAll(ctx, f.segmentSources(d.Current, segments), snapshot.Tables...)
}

func (f *Fleet) readAll(ctx context.Context, sources []*Source, tables ...snapshot.Table) error {
	if err := f.Load(ctx, sources, tables...); err != nil {
		return err
	}
	var ids []partID
	for _, s := range sources {
		for _, table := range tables {
			if index := s.Index(table); index != nil {
				refs := index.Column(partColumn)
				for row := range index.Rows() {
					ids = append(ids, partID{s, partRef(refs.At(row).Text())})
				}
				ids = slices.Compact(ids)
			}
		}
	}
	parts, err := f.recordParts(ctx, ids)
	for id, records := range parts {
		// A part that is cut where its records begin still passes its checksum.
		if len(records) == 0 {
			return id.failed(ErrDamaged)
		}
	}
	return err
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a.UTC()
	}
	return b.UTC()
}
