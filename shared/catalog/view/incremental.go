package view

import (
	"slices"
	"sync"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/cache"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// What is made from one source or one cluster outlasts the pushes of the others. It is made again in a view
// of only the clusters that have changed, by the same code that would make it for all.

// clustersPerPass bounds the memory that making something for a whole fleet takes.
const clustersPerPass = 50

// InClusters is a view of only the rows that belong to some clusters, where "" is no cluster. What it works out is not cached,
// and what it reads is not held for the rest of the call.
func (v *View) InClusters(clusters []string) *View {
	inner, narrowed := *v.call, *v
	inner.outer, inner.only, inner.cached, inner.forCall = v.call, clusterSet{}, new(cache.Entry), new(cache.Memos)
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

// entry is a place in the cache that outlasts the fleet's version.
func (v *View) entry(name string, version uint64) *cache.Entry {
	return v.opener.caches.Columns.Entry(entryKey{v.signature, v.prefix + name}, version, entryBytes)
}

// findingsEntry is an entry for what is costly to make again.
func (v *View) findingsEntry(name string, version uint64) *cache.Entry {
	return v.opener.caches.Findings.Entry(entryKey{v.signature, v.prefix + name}, version, entryBytes)
}

const entryBytes = 256

// kept works out a value and its weight once for an entry.
func kept[T any](v *View, entry *cache.Entry, key string, build func() (T, int64)) T {
	return memoIn(v, &entry.Memos, key, func() T {
		value, bytes := build()
		entry.Weigh(bytes)
		return value
	})
}

// ClusterMemo is Memo for a value that is made only from one cluster's rows and from repositories, or with no cluster,
// from repositories alone. It outlasts other clusters' pushes. Build also gives about how many bytes it takes.
func ClusterMemo[T any](v *View, cluster, key string, build func() (T, int64)) T {
	return kept(v, v.clusterEntry(cluster, v.commonVersion()), key, build)
}

func (v *View) clusterEntry(cluster string, common uint64) *cache.Entry {
	return v.findingsEntry("cluster "+cluster, v.clusterVersion(cluster, common))
}

// ByCluster is ClusterMemo for every cluster, and for the rows that belong to none. Build is given a view of some
// that have changed, and returns their items by cluster. They are joined in no particular order.
func ByCluster[T any](v *View, key string, itemBytes int64, build func(*View) map[string][]T) []T {
	v = v.Everywhere()
	// Callers take turns, so that each finds what the last has made.
	turn := kept(v, v.findingsEntry("turns", 0), key, func() (*sync.Mutex, int64) { return new(sync.Mutex), 0 })
	turn.Lock()
	defer turn.Unlock()

	clusters, common := []string{""}, v.commonVersion()
	for _, source := range v.fleet.Sources {
		if source.Kind == snapshot.ClusterSource {
			clusters = append(clusters, source.Name)
		}
	}
	entries := make(map[string]*cache.Entry, len(clusters))
	keep := func(cluster string, items []T) []T {
		return kept(v, entries[cluster], key, func() ([]T, int64) { return items, int64(len(items)) * itemBytes })
	}
	var changed []string
	for _, cluster := range clusters {
		if entries[cluster] = v.clusterEntry(cluster, common); !entries[cluster].Holds(key) {
			changed = append(changed, cluster)
		}
	}
	// Each pass is kept as it ends, so that a call which runs out of time leaves less to the next.
	for some := range slices.Chunk(changed, clustersPerPass+1) {
		items := build(v.InClusters(some))
		if v.err != nil {
			return nil
		}
		for _, cluster := range some {
			keep(cluster, items[cluster])
		}
	}
	if v.err != nil {
		return nil
	}
	all := make([][]T, len(clusters))
	for i, cluster := range clusters {
		all[i] = keep(cluster, nil)
	}
	return slices.Concat(all...)
}

// allRows is filterRows for a whole table. It reads only the sources that have changed since the last frame of that name.
func (v *View) allRows(root *Root, name string) *contents {
	c := &contents{Root: root, name: name}
	parts, sources := v.parts(root, nil)
	cache.Update(v.entry("rows of "+name, 0), func(known *map[uint64]span) (bytes int64) {
		var changed []*ledger.Source
		for i, part := range parts {
			part.id = cache.Version([3]uint64{v.sourceVersion(v.fleet.Sources[part.source]), cache.Version(sources[i].TableVersion(root.table)), cache.Version(v.prefix)})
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
				part.dependence, part.lineage = block.dependence(), sources[i].Index(root.table).Lineage(part.rows)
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
	// ownCell is a stored facet's.
	ownCell
	ownRow
	ownCluster
	ownID
)

// Pieces implements engine.Pieced.
func (f engineRows) Pieces(name string) *column.Spliced {
	if reach := f.Root.reach[name]; f.name == "" || f.View.err != nil || reach == wholeFleet || reach == ownID {
		return nil
	}
	return memoIn(f.View, f.memosOf(name), frameMemoKey(name), func() *column.Spliced { return f.spliced(name) })
}

// splicedColumn is a column as it was made for the last frame of a name.
type splicedColumn struct {
	column.Splicer
	values *column.Spliced
	frame  uint64
}

// spliced builds a column for only the spans that have changed since the last frame of the same name. It is nil after a failed read.
func (f Frame) spliced(name string) (values *column.Spliced) {
	v, version := f.View, uint64(0)
	if f.Root.reach[name] == ownCluster {
		version = v.commonVersion()
	}
	cache.Update(v.entry("column "+name+" of "+f.name, version), func(last *splicedColumn) int64 {
		splicer := &last.Splicer
		if values = last.values; values != nil && last.frame == f.version {
			return splicer.Bytes()
		}
		var changed []span
		runs := f.runs(f.Root.reach[name] == ownCell)
		for i, s := range f.spans {
			if rows, all := splicer.Lacks(runs[i]); all {
				changed = append(changed, s)
			} else if len(rows) > 0 {
				changed = append(changed, s.only(rows))
			}
		}
		var fresh []*column.Column
		for len(changed) > 0 && v.err == nil {
			part := f.part(changed)
			fresh, changed = append(fresh, engineRows{part}.Column(name)), changed[len(part.spans):]
		}
		if values = nil; v.err == nil {
			values = splicer.Splice(runs, fresh)
			last.values, last.frame = values, f.version
		}
		return splicer.Bytes()
	})
	return values
}

// regrouped builds a column for only the ids that have a row that has changed since the last frame of the same name.
func (f Frame) regrouped(name string) (values *column.Column) {
	fields := append([]facet.Handle{facet.ID}, f.Root.inputs[name]...)
	inputs := make([]*column.Column, len(fields))
	for i, field := range fields {
		inputs[i] = f.Column(field)
	}
	if f.View.err != nil {
		return column.Nulls(f.rows)
	}
	cache.Update(f.View.entry("column "+name+" of "+f.name, 0), func(regrouper *column.Regrouper) int64 {
		values = regrouper.Update(f.runs(false), inputs, func(rows []uint32) *column.Column {
			some := Frame{f.View, &contents{Root: f.Root, rows: len(rows), partial: true}}
			for i, field := range fields {
				memoIn(f.View, &some.memos, field.String(), func() *column.Column { return inputs[i].Take(rows) })
			}
			return engineRows{some}.Column(name)
		})
		return regrouper.Bytes()
	})
	return values
}

func (f Frame) runs(withLineage bool) []column.Run {
	runs := make([]column.Run, len(f.spans))
	for i, s := range f.spans {
		if runs[i] = (column.Run{Version: s.version, Rows: s.count}); withLineage {
			runs[i].Lineage = s.lineage
		}
	}
	return runs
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
	return Frame{f.View.InClusters(clusters), c}
}
