package ledger

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
)

const (
	// compactEvery bounds how long a replaced or expired record stays among the live parts.
	compactEvery = 12 * time.Hour
	// A busy source is compacted sooner, which bounds its parts.
	maxEpochWrites = 1500
	maxEpochBytes  = 48 << 20
)

// Stamp is what a commit says of the source as a whole.
type Stamp struct {
	About snapshot.About
	// ObservedAt is ignored when About has a Failure.
	ObservedAt time.Time
	// Clock is the time that the rows of history tables age by. It is ObservedAt, unless that is known to be off.
	Clock time.Time
	// Retention is how long past generations and the rows of history tables are kept.
	// With zero no past generation is kept, and no row expires.
	Retention time.Duration
}

// Committed is the outcome of a commit.
type Committed struct {
	Generation int64
	// Base is what Draft.Base gives from now on, until the next change.
	Base int64
}

// CompactionDue reports whether Commit will write every record again, whatever the edits.
// That is the time when editing many records costs nothing more.
func (d *Draft) CompactionDue() bool {
	h := d.Current.head
	return h.Epoch.First == 0 || d.Damaged() || h.Columns != d.writer.columns ||
		d.now.Sub(time.Unix(h.Epoch.Began, 0)) >= compactEvery ||
		h.Writes >= maxEpochWrites || h.WrittenBytes >= maxEpochBytes
}

// Commit makes the draft the current generation, or changes nothing that a reader can see.
// It gives store.ErrConflict if another writer came between, and a new draft may then succeed.
func (d *Draft) Commit(ctx context.Context, stamp Stamp) (Committed, error) {
	st, source := d.fleet.store, d.Current.Source
	isNew := d.Current.head.version == 0 && !d.headDamaged
	if isNew {
		// The head comes first, so that removing the source finds the parts of a write that was cut off.
		h, err := createHead(ctx, st, source)
		if err != nil {
			return Committed{}, err
		}
		d.Current.head = h
	}
	p, err := d.plan(ctx, stamp)
	if err != nil {
		return Committed{}, err
	}
	if err := d.writeParts(ctx, p); err != nil {
		return Committed{}, fmt.Errorf("write the parts of %s: %w", source, err)
	}
	if err := d.moveHead(ctx, p.head, stamp.Retention); err != nil {
		return Committed{}, err
	}
	next := &Source{head: p.head, partition: d.Current.partition}
	for ref, part := range p.indexes {
		d.writer.cache.Put(partID{next, ref}.cacheKey(cachedPart), part, int64(len(part)))
	}
	if !isNew && p.head.Epoch != d.Current.head.Epoch {
		d.compacted = p
	}
	return Committed{Generation: p.head.Generation, Base: p.head.Changed}, nil
}

// NoteRefusal takes the place of Commit, and changes only what Source.RefusedAt gives.
func (d *Draft) NoteRefusal(ctx context.Context, retention time.Duration) error {
	if d.Damaged() || d.now.Sub(d.Current.RefusedAt()) < time.Minute {
		return nil
	}
	next := d.nextHead()
	next.RefusedAt = d.now.UTC().Truncate(time.Second)
	return d.moveHead(ctx, next, retention)
}

func (d *Draft) nextHead() *head {
	current := d.Current.head
	next := *current
	if next.version++; d.headDamaged {
		next.version = max(next.version, emptyHead().version)
	}
	next.StoredAt = latest(d.now, current.storedAt())
	next.PastStart = cmp.Or(current.pastStart(), next.StoredAt)
	if d.now.Sub(next.RefusedAt) > StaleAfter {
		next.RefusedAt = time.Time{}
	}
	next.Tables, next.Slots = map[snapshot.Table]tableHead{}, map[string]int{}
	maps.Copy(next.Tables, current.Tables)
	maps.Copy(next.Slots, current.Slots)
	return &next
}

func (d *Draft) moveHead(ctx context.Context, next *head, retention time.Duration) error {
	if err := d.logCurrent(ctx, next.StoredAt, retention); err != nil {
		return err
	}
	item, err := d.swapHead(ctx, next)
	if err != nil {
		return err
	}
	return announce(ctx, d.fleet.store, item, d.now)
}

func (d *Draft) swapHead(ctx context.Context, next *head) (store.Item, error) {
	item, err := next.item(headKey(d.fleet.store, d.Current.Source))
	if err != nil {
		return item, err
	}
	if err := d.fleet.store.Swap(ctx, item, d.Current.head.version); err != nil {
		return item, fmt.Errorf("move the head of %s: %w", d.Current.Source, err)
	}
	return item, nil
}

func (d *Draft) plan(ctx context.Context, stamp Stamp) (*plan, error) {
	next := d.nextHead()
	p := &plan{draft: d, head: next, retention: stamp.Retention, indexes: map[partRef][]byte{}}
	about, err := json.Marshal(stamp.About)
	if err != nil {
		return nil, fmt.Errorf("encode what %s says of itself: %w", d.Current.Source, err)
	}
	earlier, _ := json.Marshal(d.Current.About) // It was decoded from JSON.
	wasRead, aboutChanged := stamp.About.Failure == "", !bytes.Equal(about, earlier)

	var compacted, edited bool
	if wasRead {
		next.ObservedAt, next.HeardAt = stamp.ObservedAt.UTC(), d.now.UTC()
	}
	// A report of failure leaves the records alone, but may need a bank for its About.
	if wasRead || next.Epoch.First == 0 {
		if compacted, edited, err = p.addTables(ctx, stamp); err != nil {
			return nil, err
		}
	}
	if compacted || edited || aboutChanged || wasRead && next.Generation == 0 {
		next.Changed = next.version
		if wasRead || next.Generation > 0 {
			next.Generation++
		}
	}
	if compacted || aboutChanged {
		next.About, next.AboutPart = &stamp.About, ""
	}
	if err := p.fitHead(len(about)); err != nil {
		return nil, err
	}
	if !compacted && len(p.items) > 0 {
		next.Writes++
		for _, item := range p.items {
			next.WrittenBytes += len(item.Value)
		}
	}
	return p, nil
}

// addTables plans the parts that hold the draft's edits.
func (p *plan) addTables(ctx context.Context, stamp Stamp) (compacted, edited bool, err error) {
	d := p.draft
	clock := cmp.Or(stamp.Clock, stamp.ObservedAt, d.now).UTC()
	if p.head.Generation == 0 {
		p.head.HistoryStart = clock
	}
	if err = d.dropIdleEdits(ctx); err != nil {
		return false, false, err
	}
	// A dump or checkout may never be pushed again, so what it replaces must get its expiry now.
	if compacted = d.CompactionDue() || len(d.edits) > 0 && stamp.About.Static; compacted {
		err = d.loadManifest(ctx)
	}
	if err == nil {
		err = p.keepHistory(ctx, clock, stamp.Retention, compacted)
	}
	d.dropIdleDeletions()
	switch {
	case err != nil:
	case compacted:
		err = p.compact(ctx, stamp)
	case len(d.edits) > 0:
		err = p.extend(ctx)
	}
	if err == nil && (compacted || len(p.sealed) > 0) {
		err = p.addManifest()
	}
	return compacted, len(d.edits)+len(p.sealed) > 0, err
}

// maxInlineAbout bounds what every answer decodes, however well it compresses.
const maxInlineAbout = 2 << 10

// fitHead moves About to a part of its own if the head would be too large with it.
func (p *plan) fitHead(aboutBytes int) error {
	h := p.head
	if h.About == nil {
		return nil
	}
	item, err := h.item(headKey(p.draft.fleet.store, p.draft.Current.Source))
	if err == nil && (aboutBytes > maxInlineAbout || len(item.Value)+len(item.Sort) > maxHeadBytes) {
		h.AboutPart, err = p.addDocument(aboutRole, h.About)
		h.About = nil
	}
	return err
}
