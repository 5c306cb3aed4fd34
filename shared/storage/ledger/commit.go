package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// compactEvery bounds how long a replaced or expired record stays among the live parts.
	compactEvery = 12 * time.Hour
	// A busy source is compacted sooner, which bounds its parts.
	maxEpochWrites = 1500
	maxEpochBytes  = 32 << 20
)

// Stamp is what a commit says of the source as a whole.
type Stamp struct {
	About snapshot.About
	// ObservedAt is ignored when About has a Failure.
	ObservedAt time.Time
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
	return h.Epoch.First == 0 || d.cleared || h.Columns != d.writer.columns ||
		d.now.Sub(time.Unix(h.Epoch.Began, 0)) >= compactEvery ||
		h.Writes >= maxEpochWrites || h.WrittenBytes >= maxEpochBytes
}

// Commit makes the draft the current generation, or changes nothing that a reader can see.
// It gives store.ErrConflict if another writer came between, and a new draft may then succeed.
func (d *Draft) Commit(ctx context.Context, stamp Stamp) (Committed, error) {
	st, source := d.fleet.store, d.Current.Source
	isNew := d.Current.head.version == 0
	if isNew {
		// The head comes first, so that removing the source finds the parts of a write that was cut off.
		h, err := createHead(ctx, st, source)
		if err != nil {
			return Committed{}, err
		}
		d.Current.head = h
	}
	if err := d.dropIdleEdits(ctx); err != nil {
		return Committed{}, err
	}
	p, err := d.plan(ctx, stamp)
	if err != nil {
		return Committed{}, err
	}
	if err := d.writeParts(ctx, p); err != nil {
		return Committed{}, fmt.Errorf("write the parts of %s: %w", source, err)
	}
	if err := d.swapHead(ctx, p.head); err != nil {
		return Committed{}, err
	}
	if !isNew && p.head.Epoch != d.Current.head.Epoch {
		d.retired = p.head
	}
	return Committed{Generation: p.head.Generation, Base: p.head.Changed}, nil
}

func (d *Draft) swapHead(ctx context.Context, next *head) error {
	item, err := next.item(headKey(d.fleet.store, d.Current.Source))
	if err != nil {
		return err
	}
	if err := d.fleet.store.Swap(ctx, item, d.Current.head.version); err != nil {
		return fmt.Errorf("move the head of %s: %w", d.Current.Source, err)
	}
	return nil
}

func (d *Draft) plan(ctx context.Context, stamp Stamp) (*plan, error) {
	next := *d.Current.head
	next.version++
	next.Tables, next.Slots = map[snapshot.Table]tableHead{}, map[string]int{}
	maps.Copy(next.Tables, d.Current.head.Tables)
	maps.Copy(next.Slots, d.Current.head.Slots)
	p := &plan{draft: d, head: &next}

	about, err := json.Marshal(stamp.About)
	if err != nil {
		return nil, fmt.Errorf("encode what %s says of itself: %w", d.Current.Source, err)
	}
	earlier, _ := json.Marshal(d.Current.About) // It was decoded from JSON.
	aboutChanged, edited := !bytes.Equal(about, earlier), len(d.edits) > 0

	// A dump or checkout may never be pushed again, so what it replaces must expire now.
	compact := d.CompactionDue() || edited && stamp.About.Static
	if compact {
		err = p.compact(ctx, stamp.About.Static)
	} else if edited {
		err = p.extend(ctx)
	}
	if err != nil {
		return nil, err
	}
	wasRead := stamp.About.Failure == ""
	if wasRead {
		next.ObservedAt, next.HeardAt = stamp.ObservedAt.UTC(), d.now.UTC()
		if next.Generation == 0 {
			next.HistoryStart = next.ObservedAt
		}
	}
	if compact || edited || aboutChanged || wasRead && next.Generation == 0 {
		next.Changed = next.version
		if wasRead || next.Generation > 0 {
			next.Generation++
		}
	}
	if compact || aboutChanged {
		next.About, next.AboutPart = &stamp.About, ""
	}
	if err := p.fitHead(about); err != nil {
		return nil, err
	}
	if !compact && len(p.items) > 0 {
		next.Writes++
		for _, item := range p.items {
			next.WrittenBytes += len(item.Value)
		}
	}
	return p, nil
}

// maxInlineAbout bounds what every answer decodes, however well it compresses.
const maxInlineAbout = 2 << 10

// fitHead moves About to a part of its own if the head would be too large with it.
func (p *plan) fitHead(about []byte) error {
	if p.head.About == nil {
		return nil
	}
	item, err := p.head.item(headKey(p.draft.fleet.store, p.draft.Current.Source))
	if err != nil {
		return err
	}
	if len(about) > maxInlineAbout || len(item.Value)+len(item.Sort) > maxHeadBytes {
		p.head.About, p.head.AboutPart = nil, p.add(aboutRole, encodePart(nil, [][]byte{about}))
	}
	return nil
}
