package view

import (
	"slices"
	"sync"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// What is made from one source or one cluster outlasts the pushes of the others. It is made again in a view
// of only the clusters that have changed, by the same code that would make it for all.

// clustersPerPass bounds the memory that making something for a whole fleet takes.
const clustersPerPass = 100

// within is a view of only the rows that belong to some clusters, where "" is no cluster. What it works out is not cached.
func (v *View) within(clusters []string) *View {
	inner, narrowed := *v.call, *v
	inner.outer, inner.only, inner.cached, inner.forCall = v.call, map[string]bool{}, &cacheEntry{}, new(memos)
	for _, cluster := range clusters {
		inner.only[cluster] = true
	}
	inner.fleet = v.fleet.Scratch(func(s *ledger.Source) bool { return s.Kind == snapshot.ClusterSource && inner.only[s.Name] })
	narrowed.call = &inner
	return &narrowed
}

// Everywhere is the view of all clusters, for code that ByCluster or a PerCluster facet may run in a narrower one.
func (v *View) Everywhere() *View {
	if v.outer == nil {
		return v
	}
	whole := *v
	whole.call = v.outer
	return &whole
}

func (v *View) entry(name string, version uint64) *cacheEntry {
	return v.opener.cache.entry(cacheKey{v.signature, name}, version, entryBytes)
}

// kept works out a value and its weight once for an entry.
func kept[T any](v *View, entry *cacheEntry, key string, build func() (T, int64)) T {
	return memoIn(v, &entry.memos, v.prefix+key, func() T {
		value, bytes := build()
		v.opener.cache.weigh(entry, bytes)
		return value
	})
}

// ClusterMemo is Memo for a value that is made only from one cluster's rows and from repositories, or with no cluster,
// from repositories alone. It outlasts other clusters' pushes. Build also gives about how many bytes it takes.
func ClusterMemo[T any](v *View, cluster, key string, build func() (T, int64)) T {
	return kept(v, v.clusterEntry(cluster, v.commonVersion()), key, build)
}

func (v *View) clusterEntry(cluster string, common uint64) *cacheEntry {
	return v.entry("cluster "+cluster, v.clusterVersion(cluster, common))
}

// ByCluster is ClusterMemo for every cluster, and for the rows that belong to none. Build is given a view of some
// that have changed, and returns their items by cluster. They are joined in no particular order.
func ByCluster[T any](v *View, key string, itemBytes int64, build func(*View) map[string][]T) []T {
	v = v.Everywhere()
	// Callers take turns, so that each finds what the last has made.
	turn := kept(v, v.entry("turns", 0), key, func() (*sync.Mutex, int64) { return new(sync.Mutex), 0 })
	turn.Lock()
	defer turn.Unlock()

	clusters, common := []string{""}, v.commonVersion()
	for _, source := range v.fleet.Sources {
		if source.Kind == snapshot.ClusterSource {
			clusters = append(clusters, source.Name)
		}
	}
	entries, made := make([]*cacheEntry, len(clusters)), map[string][]T{}
	var changed []string
	for i, cluster := range clusters {
		if entries[i] = v.clusterEntry(cluster, common); !entries[i].memos.holds(v.prefix + key) {
			changed = append(changed, cluster)
		}
	}
	for some := range slices.Chunk(changed, clustersPerPass+1) {
		items := build(v.within(some))
		for _, cluster := range some {
			made[cluster] = items[cluster]
		}
	}
	if v.err != nil {
		return nil
	}
	all := make([][]T, len(clusters))
	for i, cluster := range clusters {
		all[i] = kept(v, entries[i], key, func() ([]T, int64) { return made[cluster], int64(len(made[cluster])) * itemBytes })
	}
	return slices.Concat(all...)
}

// state is a value that is brought up to date in place, by one call at a time.
type state[T any] struct {
	mu    sync.Mutex
	value T
	bytes int64
}

// update runs change on what the last call left under a name and version, or on a zero value. Change gives its new weight.
func update[T any](v *View, name string, version uint64, change func(*T) int64) {
	entry := v.entry(v.prefix+name, version)
	s := kept(v, entry, "", func() (*state[T], int64) { return new(state[T]), 0 })
	s.mu.Lock()
	defer s.mu.Unlock()
	bytes := change(&s.value)
	v.opener.cache.weigh(entry, bytes-s.bytes)
	s.bytes = bytes
}

// allRows is filterRows for a whole table. It reads only the sources that have changed since the last frame of that name.
func (v *View) allRows(root *Root, name string) *contents {
	c := &contents{Root: root, name: name}
	parts, sources := v.parts(root, nil)
	update(v, "rows of "+name, 0, func(known *map[uint64]span) (bytes int64) {
		var changed []*ledger.Source
		for i, part := range parts {
			part.id = hashOf([3]uint64{v.sourceVersion(v.fleet.Sources[part.source]), hashOf(part.segment), hashOf(v.prefix)})
			if before, exists := (*known)[part.id]; exists && before.version == v.spanVersion(before) {
				before.source = part.source
				part, sources[i] = before, nil
			} else {
				changed = append(changed, sources[i])
			}
			parts[i] = part
		}
		if *known = make(map[uint64]span, len(parts)); !v.load(changed, root.table) {
			return 0
		}
		seesAll, peers := v.SeesAll(root.Name), func() []*ledger.Source { return changed }
		for i, part := range parts {
			if sources[i] != nil {
				block := Index{v, root.table, sources[i], peers}
				part.show(block, block.visible(root, seesAll, nil, nil))
				part.dependence = block.dependence()
				part.version = v.spanVersion(part)
			}
			if c.add(part); v.err == nil {
				(*known)[part.id], bytes = part, bytes+spanBytes+int64(4*cap(part.rows))
			}
		}
		return bytes
	})
	return c
}

// spanBytes is about what a span weighs in a map and in a frame.
const spanBytes = 400

// reach is what a facet's cell is made from.
type reach uint8

const (
	// wholeFleet is the default, which is right for any facet.
	wholeFleet reach = iota
	ownRow
	ownCluster
)

// spliced builds a column for only the spans that have changed since the last frame of the same name.
func (f Frame) spliced(name string) (values *column.Column) {
	v, version := f.View, uint64(0)
	if f.Root.reach[name] == ownCluster {
		version = v.commonVersion()
	}
	update(v, "column "+name+" of "+f.name, version, func(splicer *column.Splicer) int64 {
		runs := make([]column.Run, len(f.spans))
		var changed []span
		for i, s := range f.spans {
			if runs[i] = (column.Run{Version: s.version, Rows: s.count}); !splicer.Has(runs[i]) {
				changed = append(changed, s)
			}
		}
		var fresh []*column.Column
		for len(changed) > 0 && v.err == nil {
			part := f.part(changed)
			fresh, changed = append(fresh, engineRows{part}.Column(name)), changed[len(part.spans):]
		}
		if v.err != nil {
			values = column.Nulls(f.rows)
		} else {
			values = splicer.Splice(runs, fresh)
		}
		return splicer.Bytes()
	})
	return values
}

// part is a frame of as many of the spans as one pass takes, in a view of their sources' clusters.
func (f Frame) part(spans []span) Frame {
	c := &contents{Root: f.Root, partial: true}
	var clusters []string
	for _, s := range spans {
		if name := f.View.fleet.Sources[s.source].Name; !slices.Contains(clusters, name) {
			if len(clusters) == clustersPerPass {
				break
			}
			clusters = append(clusters, name)
		}
		c.add(s)
	}
	return Frame{f.View.within(clusters), c}
}
