package ledger

import (
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// rowsPerRound bounds the replies that are in memory at once, each several times its size while it is decoded.
const rowsPerRound = 25_000

// loadTask is one index to read.
type loadTask struct {
	source  *Source
	table   snapshot.Table
	earlier *view
	whole   bool
}

// Load reads the indexes of some tables, in one round of requests unless they are very large, and none if they are cached.
func (f *Fleet) Load(ctx context.Context, sources []*Source, tables ...snapshot.Table) error {
	return f.load(ctx, sources, tables, true)
}

// LoadLean is Load that may leave bulky columns out: see Block.Has. A later Load adds them, and keeps the rows' order.
func (f *Fleet) LoadLean(ctx context.Context, sources []*Source, tables ...snapshot.Table) error {
	return f.load(ctx, sources, tables, false)
}

func (f *Fleet) load(ctx context.Context, sources []*Source, tables []snapshot.Table, whole bool) error {
	var tasks []loadTask
	var ids []partID
	rows := 0
	for _, s := range sources {
		for _, table := range tables {
			t, exists := s.head.Tables[table]
			earlier := s.view(table).Load()
			if !exists || earlier != nil && (earlier.whole || !whole) {
				continue
			}
			if earlier == nil {
				earlier, _ = cached[*view](f.cache, viewKey(s, table))
			}
			if earlier.shows(s.head.Epoch.First, t) && (earlier.whole || !whole) {
				f.keep(s, table, earlier)
				continue
			}
			// Who wanted the bulky columns of one generation will want those of the next, and is spared a round.
			next := loadTask{s, table, earlier, whole || earlier != nil && earlier.whole}
			tasks = append(tasks, next)
			for _, ref := range t.layers() {
				l, known := earlier.layerOf(s.head.Epoch.First, ref)
				if !known {
					ids = append(ids, partID{s, ref})
				}
				if next.whole && ref.bulk() != "" && (!known || l.lean) {
					ids = append(ids, partID{s, ref.bulk()})
				}
			}
			if !earlier.hasBase(s.head.Epoch.First, t, next.whole) {
				rows += t.Rows
			}
			if rows >= rowsPerRound {
				if err := f.read(ctx, tasks, ids); err != nil {
					return err
				}
				tasks, ids, rows = nil, nil, 0
			}
		}
	}
	return f.read(ctx, tasks, ids)
}

func (f *Fleet) read(ctx context.Context, tasks []loadTask, ids []partID) error {
	if len(tasks) == 0 {
		return nil
	}
	parts, err := f.fetch(ctx, ids)
	if err != nil {
		return err
	}
	return inParallel(len(tasks), func(i int) error {
		t := tasks[i]
		v, err := newView(t.source, t.table, t.earlier, t.whole, parts)
		if err != nil {
			return fmt.Errorf("the %s index of %s: %w", t.table, t.source.Source, err)
		}
		f.keep(t.source, t.table, v)
		return nil
	})
}

// viewKey names no generation, so a newer view takes the place of the one it supersedes.
func viewKey(s *Source, table snapshot.Table) cacheKey {
	return cacheKey{kind: cachedView, partition: s.partition, name: string(table)}
}

// keep also weighs a cached view again, since it grows as its columns are used.
func (f *Fleet) keep(s *Source, table snapshot.Table, v *view) {
	if v.whole {
		s.view(table).Store(v)
	} else {
		s.view(table).CompareAndSwap(nil, v)
	}
	f.cache.put(viewKey(s, table), v, v.bytes())
}

// Ref is one row of a loaded table.
type Ref struct {
	Source *Source
	Table  snapshot.Table
	Row    int
}

// Records gives each row's record as JSON, in one round of requests. The caller must not change the bytes.
func (f *Fleet) Records(ctx context.Context, refs []Ref) ([][]byte, error) {
	ids := make([]partID, len(refs))
	for i, ref := range refs {
		block := ref.Source.Block(ref.Table)
		if block == nil || ref.Row < 0 || ref.Row >= block.Rows() {
			return nil, fmt.Errorf("no row %d is loaded in the %s table of %s", ref.Row, ref.Table, ref.Source.Source)
		}
		ids[i] = partID{ref.Source, partRef(block.Column(partColumn).At(ref.Row).Text())}
	}
	parts, err := f.recordParts(ctx, ids)
	if err != nil {
		return nil, err
	}
	records := make([][]byte, len(refs))
	for i, ref := range refs {
		part := parts[ids[i]]
		place := int(ref.Source.Block(ref.Table).Column(placeColumn).At(ref.Row).Number())
		if place < 0 || place >= len(part) {
			return nil, ids[i].failed(ErrDamaged)
		}
		records[i] = part[place]
	}
	return records, nil
}

func (f *Fleet) recordParts(ctx context.Context, ids []partID) (map[partID][][]byte, error) {
	found := make(map[partID][][]byte)
	var missing []partID
	for _, id := range ids {
		if _, seen := found[id]; seen {
			continue
		}
		records, ok := cached[[][]byte](f.cache, id.cacheKey(cachedRecords))
		if found[id] = records; !ok {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return found, nil
	}
	parts, err := f.fetch(ctx, missing)
	if err != nil {
		return nil, err
	}
	parsed := make([][][]byte, len(missing))
	err = inParallel(len(missing), func(i int) (err error) {
		if parsed[i], err = parseRecords(parts[missing[i]]); err != nil {
			return missing[i].failed(err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, id := range missing {
		found[id] = parsed[i]
		f.cache.put(id.cacheKey(cachedRecords), parsed[i], int64(totalBytes(parsed[i])+24*len(parsed[i])))
	}
	return found, nil
}

func totalBytes(records [][]byte) int {
	total := 0
	for _, record := range records {
		total += len(record)
	}
	return total
}

// inParallel spreads work that needs only the CPU over its cores.
func inParallel(n int, work func(i int) error) error {
	var group errgroup.Group
	workers := min(n, runtime.GOMAXPROCS(0))
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < n; i += workers {
				if err := work(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
