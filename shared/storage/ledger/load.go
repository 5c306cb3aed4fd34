package ledger

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/cache"
	"github.com/rollcall/rollcall/shared/storage/codec"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// basesPerRound bounds the replies that are in memory at once, each several times its size while it is decoded.
// It counts the items of bases, beside which the other layers are small.
const basesPerRound = 100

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

// LoadLean is Load that may leave bulky columns out: see Stack.Has. A later Load adds them, and keeps the rows' order.
func (f *Fleet) LoadLean(ctx context.Context, sources []*Source, tables ...snapshot.Table) error {
	return f.load(ctx, sources, tables, false)
}

func (f *Fleet) load(ctx context.Context, sources []*Source, tables []snapshot.Table, whole bool) error {
	var tasks []loadTask
	for _, s := range sources {
		for _, table := range tables {
			if task := (loadTask{source: s, table: table, whole: whole}); s.Count(table) > 0 && !f.fromCache(&task) {
				tasks = append(tasks, task)
			}
		}
	}
	for len(tasks) > 0 {
		done, err := f.loadRound(ctx, tasks)
		if err != nil {
			return err
		}
		tasks = tasks[done:]
	}
	return nil
}

// fromCache reports whether a task needs no read. If it does, the task gets the view that it can build on.
func (f *Fleet) fromCache(t *loadTask) bool {
	pinned := t.source.view(t.table).Load()
	if pinned.serves(t.source, t.table, t.whole) {
		return true
	}
	latest, _ := cache.Get[*view](f.cache, viewKey(t.source, t.table))
	if latest.serves(t.source, t.table, t.whole) {
		t.source.pin(t.table, latest)
		return true
	}
	t.earlier = cmp.Or(pinned, latest)
	return false
}

// loadRound does the first of the tasks. A tenant's callers take turns, so that each finds what the last has read.
func (f *Fleet) loadRound(ctx context.Context, waiting []loadTask) (done int, err error) {
	if err := f.tenant.loading.Acquire(ctx, 1); err != nil {
		return 0, store.Unavailable(err)
	}
	defer f.tenant.loading.Release(1)
	var tasks []loadTask
	var ids []partID
	for bases := 0; done < len(waiting) && bases < basesPerRound; done++ {
		task := waiting[done]
		if f.fromCache(&task) {
			continue
		}
		// Who wanted the bulky columns of one generation will want those of the next, and is spared a round.
		task.whole = task.whole || task.earlier != nil && task.earlier.whole
		tasks = append(tasks, task)
		epoch, t := task.source.head.Epoch, task.source.head.Tables[task.table]
		for _, ref := range t.layers() {
			l, known := task.earlier.layerOf(epoch, ref)
			if !known {
				ids = append(ids, partID{task.source, ref})
			}
			if task.whole && ref.bulk() != "" && (!known || l.Lean) {
				ids = append(ids, partID{task.source, ref.bulk()})
			}
		}
		if !task.earlier.hasBase(epoch, t, task.whole) {
			bases += t.Base.items(task.whole)
		}
	}
	parts, err := f.fetch(ctx, ids)
	if err != nil {
		return 0, err
	}
	return done, inParallel(len(tasks), func(i int) error {
		t := tasks[i]
		v, err := newView(t.source, t.table, t.earlier, t.whole, parts)
		if err != nil {
			return t.source.damaged("the "+t.table+" index", err)
		}
		f.keep(t.source, t.table, v)
		return nil
	})
}

// viewKey names no generation, so a newer view takes the place of the one it supersedes.
func viewKey(s *Source, table snapshot.Table) cacheKey {
	return cacheKey{kind: cachedView, partition: s.partition, name: string(table), variant: s.variant}
}

func (f *Fleet) keep(s *Source, table snapshot.Table, v *view) {
	s.pin(table, v)
	// A call that began before a push must not undo the work of one that began after it.
	if other, _ := cache.Get[*view](f.cache, viewKey(s, table)); other == nil || other.changed <= v.changed || s.variant != "" {
		f.cache.Put(viewKey(s, table), v, v.bytes())
	}
}

// Ref is one row of a loaded table.
type Ref struct {
	Source *Source
	Table  snapshot.Table
	Row    int
}

// Records gives each row's record as JSON, in one round of requests. The caller must not change the bytes.
func (f *Fleet) Records(ctx context.Context, refs []Ref) ([][]byte, error) {
	type locators struct{ parts, places *column.Stored }
	opened := map[*column.Stack]locators{}
	ids, places := make([]partID, len(refs)), make([]int, len(refs))
	for i, ref := range refs {
		index := ref.Source.Index(ref.Table)
		if index == nil || ref.Row < 0 || ref.Row >= index.Rows() {
			return nil, fmt.Errorf("no row %d is loaded in the %s table of %s", ref.Row, ref.Table, ref.Source.Source)
		}
		at, known := opened[index]
		if !known {
			at = locators{index.Column(partColumn), index.Column(placeColumn)}
			opened[index] = at
		}
		ids[i], places[i] = partID{ref.Source, partRef(at.parts.At(ref.Row).Text())}, int(at.places.At(ref.Row).Number())
	}
	parts, err := f.recordParts(ctx, ids)
	if err != nil {
		return nil, err
	}
	records := make([][]byte, len(refs))
	for i, place := range places {
		part := parts[ids[i]]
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
		records, ok := cache.Get[[][]byte](f.cache, id.cacheKey(cachedRecords))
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
		if parsed[i], err = codec.ParseRecords(parts[missing[i]]); err != nil {
			return missing[i].failed(err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, id := range missing {
		found[id] = parsed[i]
		f.cache.Put(id.cacheKey(cachedRecords), parsed[i], int64(totalBytes(parsed[i])+24*len(parsed[i])))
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
