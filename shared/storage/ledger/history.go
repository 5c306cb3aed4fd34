package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/cache"
	"github.com/rollcall/rollcall/shared/storage/codec"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// A history table holds only its recent rows. Older ones are sealed into segments, which are written once.
const (
	// sealAge keeps a question about the last hour away from the segments.
	sealAge = time.Hour
	// Fewer rows than minSegmentRows are not worth a segment's items.
	minSegmentRows = 256
	maxSegmentRows = 2048
)

// Segment is some older rows of a history table.
type Segment struct {
	Table snapshot.Table `json:"table"`
	Rows  int            `json:"rows"`
	// Newest is the latest of their dates, in Unix seconds.
	Newest int64   `json:"newest"`
	Epoch  epoch   `json:"epoch"`
	Base   partRef `json:"base"`
}

// manifest lists what a source holds beside its current epoch. It is too long for the head.
type manifest struct {
	// Segments are the newest first.
	Segments []Segment `json:"segments,omitempty"`
	// Epochs are the earlier ones whose banks will be written over, the oldest first.
	Epochs []endedEpoch `json:"epochs,omitempty"`
}

func (m *manifest) since(table snapshot.Table, since time.Time) []Segment {
	var segments []Segment
	for _, s := range m.Segments {
		if s.Table == table && s.Newest >= since.Unix() {
			segments = append(segments, s)
		}
	}
	return segments
}

// HasSegments reports whether any row of a history table that is dated since or later is in a segment.
func (s *Source) HasSegments(table snapshot.Table, since time.Time) bool {
	newest, sealed := s.head.Sealed[table]
	return sealed && newest >= since.Unix()
}

// Segments lists, for each source and newest first, those that hold rows dated since or later.
func (f *Fleet) Segments(ctx context.Context, sources []*Source, table snapshot.Table, since time.Time) ([][]Segment, error) {
	var unread []partID
	for _, s := range sources {
		id := partID{s, s.head.Manifest}
		if _, known := cache.Get[*manifest](f.cache, id.cacheKey(cachedManifest)); !known && s.HasSegments(table, since) {
			unread = append(unread, id)
		}
	}
	if _, err := f.recordParts(ctx, unread); err != nil {
		return nil, err
	}
	segments := make([][]Segment, len(sources))
	for i, s := range sources {
		if s.HasSegments(table, since) {
			m, err := f.manifestOf(ctx, s)
			if err != nil {
				return nil, err
			}
			segments[i] = m.since(table, since)
		}
	}
	return segments, nil
}

func (f *Fleet) manifestOf(ctx context.Context, s *Source) (*manifest, error) {
	id := partID{s, s.head.Manifest}
	m, known := cache.Get[*manifest](f.cache, id.cacheKey(cachedManifest))
	if known {
		return m, nil
	}
	if m = new(manifest); id.ref == "" {
		return m, nil
	}
	bytes, err := f.readDocument(ctx, id, m)
	if err == nil {
		f.cache.Put(id.cacheKey(cachedManifest), m, int64(bytes))
	}
	return m, err
}

// Segment gives the source as if it held only one segment's rows. Within a fleet it is the same each time.
func (f *Fleet) Segment(s *Source, segment Segment) *Source {
	type key struct {
		source  *Source
		segment Segment
	}
	if known, ok := f.segments.Load(key{s, segment}); ok {
		return known.(*Source)
	}
	part := s.unloaded()
	part.parent, part.variant = s, bankPrefix(segment.Epoch.Bank)+string(segment.Base)
	part.head = &head{
		Epoch: segment.Epoch, HistoryStart: s.head.HistoryStart,
		Tables: map[snapshot.Table]tableHead{segment.Table: {Rows: segment.Rows, Base: segment.Base}},
	}
	known, _ := f.segments.LoadOrStore(key{s, segment}, part)
	return known.(*Source)
}

func (f *Fleet) segmentSources(s *Source, segments []Segment) []*Source {
	sources := make([]*Source, len(segments))
	for i, segment := range segments {
		sources[i] = f.Segment(s, segment)
	}
	return sources
}

// loadManifest gives the draft a manifest of its own to change.
func (d *Draft) loadManifest(ctx context.Context) error {
	if d.manifest != nil {
		return nil
	}
	m, err := d.fleet.manifestOf(ctx, d.Current)
	if err == nil {
		d.manifest = &manifest{Segments: slices.Clone(m.Segments), Epochs: slices.Clone(m.Epochs)}
	}
	return err
}

// Recall makes Keys and Get include a history table's sealed records from a time on. Edits to those are dropped.
func (d *Draft) Recall(ctx context.Context, table snapshot.Table, since time.Time) error {
	if !d.Current.HasSegments(table, since) {
		return nil
	}
	if err := d.loadManifest(ctx); err != nil {
		return err
	}
	segments := d.fleet.segmentSources(d.Current, d.manifest.since(table, since))
	if err := d.fleet.Load(ctx, segments, table); err != nil {
		return err
	}
	if d.sealed[table] == nil {
		d.sealed[table] = map[string]Ref{}
	}
	for _, segment := range segments {
		keys := segment.Index(table).Column(KeyColumn)
		for row := range segment.Count(table) {
			d.sealed[table][keys.At(row).Text()] = Ref{segment, table, row}
		}
	}
	return nil
}

func dateOf(table snapshot.Table, record []byte) (time.Time, error) {
	decoded, err := table.Decode(record)
	if err != nil {
		return time.Time{}, fmt.Errorf("%w: %s: %w", ErrUnindexable, table, err)
	}
	return decoded.(snapshot.Dated).Dated(), nil
}

// dropSealedEdits keeps a record that is sent again from being stored twice.
func (d *Draft) dropSealedEdits(ctx context.Context, table snapshot.Table) error {
	var oldest time.Time
	for _, key := range putKeys(d.edits[table]) {
		date, err := dateOf(table, d.edits[table][key])
		if err != nil {
			return err
		}
		if !date.IsZero() && (oldest.IsZero() || date.Before(oldest)) {
			oldest = date
		}
	}
	if oldest.IsZero() {
		return nil
	}
	err := d.Recall(ctx, table, oldest)
	maps.DeleteFunc(d.edits[table], func(key string, _ []byte) bool { return d.isSealed(table, key) })
	return err
}

// dates gives the date of each unsealed row that has one, as the draft stands.
func (d *Draft) dates(ctx context.Context, table snapshot.Table) (map[string]time.Time, error) {
	keys, err := d.unsealedKeys(ctx, table)
	if err != nil {
		return nil, err
	}
	dates := make(map[string]time.Time, len(keys))
	// The index of format 1 has no dates.
	var indexed *column.Stored
	if index := d.Current.Index(table); index != nil && d.Current.head.Columns == d.writer.columns {
		indexed = index.Column(dateColumn)
	}
	keys = slices.DeleteFunc(keys, func(key string) bool {
		if indexed == nil || d.edits[table][key] != nil {
			return false
		}
		dates[key] = indexed.At(d.rows[table][key]).Time()
		return true
	})
	records, err := d.Get(ctx, table, keys)
	for key, record := range records {
		if dates[key], err = dateOf(table, record); err != nil {
			break
		}
	}
	maps.DeleteFunc(dates, func(_ string, date time.Time) bool { return date.IsZero() })
	return dates, err
}

func (d *Draft) isSealed(table snapshot.Table, key string) bool {
	return d.sealed[table][key].Source != nil
}

// keepHistory expires and seals the old rows of the history tables that this commit writes to.
// Ages go by the source's own clock, so a dump from last year keeps its history.
func (p *plan) keepHistory(ctx context.Context, clock time.Time, retention time.Duration, compacting bool) error {
	d, h := p.draft, p.head
	var horizon time.Time
	if retention > 0 {
		horizon = clock.Add(-retention)
	}
	for _, table := range snapshot.Tables {
		if !table.IsHistory() || !compacting && len(d.edits[table]) == 0 {
			continue
		}
		dates, err := d.dates(ctx, table)
		if err != nil {
			return err
		}
		var old []string
		for key, date := range dates {
			if date.Before(horizon) {
				d.Delete(table, key)
			} else if date.Before(clock.Add(-sealAge)) {
				old = append(old, key)
			}
		}
		slices.SortFunc(old, func(a, b string) int { return cmp.Or(dates[a].Compare(dates[b]), cmp.Compare(a, b)) })
		if h.HistoryStart.IsZero() && len(old) > 0 {
			h.HistoryStart = dates[old[0]].UTC() // Format 1 did not say.
		}
		if len(old) < minSegmentRows {
			continue
		}
		for keys := range slices.Chunk(old, maxSegmentRows) {
			if err := p.seal(ctx, table, keys, dates[keys[len(keys)-1]]); err != nil {
				return err
			}
		}
	}
	if h.HistoryStart.IsZero() {
		h.HistoryStart = clock.Add(-sealAge)
	}
	if d.historyLostUntil.After(clock) {
		d.historyLostUntil = clock
	}
	h.HistoryStart = latest(h.HistoryStart, latest(horizon, d.historyLostUntil)).Truncate(time.Second)
	if compacting {
		d.manifest.Segments = slices.DeleteFunc(d.manifest.Segments, func(s Segment) bool { return s.Newest < horizon.Unix() })
	}
	return nil
}

// seal moves rows into a segment. It has a bank of its own, since it outlasts the epoch.
func (p *plan) seal(ctx context.Context, table snapshot.Table, keys []string, newest time.Time) error {
	d := p.draft
	entries, err := p.entries(ctx, table, keys)
	if err = errors.Join(err, d.loadManifest(ctx)); err != nil {
		return err
	}
	segment := &plan{draft: d, head: &head{version: p.head.version, Slots: map[string]int{}}}
	segment.head.Epoch = epoch{Bank: p.newBank(), First: p.head.version}
	segment.addRecords(recordsRole, entries, recordPartBytes)
	base := segment.addLayer(baseRole, table, codec.Layer{Block: p.block(table, entries)})
	p.sealed = append(p.sealed, segment.items...)
	d.manifest.Segments = append(d.manifest.Segments, Segment{Table: table, Rows: len(keys), Newest: newest.Unix(), Epoch: segment.head.Epoch, Base: base})
	for _, key := range keys {
		d.Delete(table, key)
	}
	return nil
}

// addManifest stores the draft's manifest, and sums it up in the head.
func (p *plan) addManifest() (err error) {
	h, m := p.head, p.draft.manifest
	slices.SortStableFunc(m.Segments, func(a, b Segment) int { return cmp.Compare(b.Newest, a.Newest) })
	h.Manifest, h.Sealed = "", map[snapshot.Table]int64{}
	for _, s := range slices.Backward(m.Segments) {
		h.Sealed[s.Table] = s.Newest
	}
	if len(m.Segments)+len(m.Epochs) > 0 {
		h.Manifest, err = p.addDocument(manifestRole, m)
	}
	return err
}
