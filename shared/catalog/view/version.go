package view

import (
	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/cache"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// A version is a hash of all that a cached value was made from. This file says what that is, for each kind of value.

// sourceVersion changes with a source's records and its About. Rows also say whether they are stale, which needs no push.
func (c *call) sourceVersion(source *ledger.Source) uint64 {
	type state struct {
		source  snapshot.Source
		changed int64
		stale   bool
		past    uint64
	}
	return cache.Version(state{source.Source, source.Changed(), source.IsStale(c.Now), c.pastVersion})
}

// fleetVersion changes with any source, and with a heartbeat, which moves the clock that suspects are judged by.
func (c *call) fleetVersion() (version uint64) {
	for _, source := range c.fleet.Sources {
		version += cache.Combine(c.sourceVersion(source), uint64(asOf(source).Unix()))
	}
	return version
}

// layoutVersion changes with what places one source's rows in another cluster.
func (v *View) layoutVersion() uint64 {
	return Memo(v.Everywhere(), "layout version", func() (version uint64) {
		for i, source := range v.fleet.Sources {
			own := cache.Version([3]string{string(source.Kind), source.Name, source.About.Environment})
			for _, alias := range source.About.Aliases {
				own += cache.Version(alias)
			}
			for namespace, environment := range source.About.NamespaceEnvironments {
				own += cache.Version([2]string{namespace, environment})
			}
			version += cache.Combine(own, uint64(i))
		}
		return version
	})
}

func isHub(source *ledger.Source) bool { return len(source.About.RemoteDestinations) > 0 }

// commonVersion changes with the common sources.
func (v *View) commonVersion() uint64 {
	return Memo(v.Everywhere(), "common version", func() (version uint64) {
		for _, i := range v.commonSources() {
			if source := v.fleet.Sources[i]; isHub(source) {
				version += cache.Combine(v.sourceVersion(source), v.layoutVersion())
			} else {
				version += v.sourceVersion(source)
			}
		}
		return version + v.pastVersion
	})
}

// clusterVersion changes with all that a view of one cluster shows.
func (v *View) clusterVersion(cluster string, common uint64) uint64 {
	source := v.clusterSource(cluster)
	if source == nil {
		return common
	}
	return cache.Version([3]uint64{common, v.sourceVersion(source), uint64(asOf(source).Unix())})
}

// dependence is what the places of a source's rows rest on.
type dependence uint8

const (
	onSource dependence = iota
	// onLayout is for rows that belong to another cluster, or are hidden with one that does.
	onLayout
	// onFleet is for rows that take the place of another cluster's workload.
	onFleet
)

func (i Index) dependence() dependence {
	most := onSource
	if isHub(i.source) {
		most = onLayout
	}
	if !speaksOfOthers(i.table) {
		return most
	}
	i.column(placeColumn).KeepRows(nil, func(place column.Cell) bool {
		if at := placement.Parse(place); at.Destination != "" && at.Origin.Workload != "" {
			most = onFleet
		} else if at.Destination != "" {
			most = max(most, onLayout)
		}
		return false
	})
	return most
}

// spanVersion changes with a span's rows, their places, and which of them the caller sees.
func (v *View) spanVersion(s span) uint64 {
	switch s.dependence {
	case onLayout:
		return cache.Combine(s.id, v.layoutVersion())
	case onFleet:
		return cache.Combine(s.id, v.cached.Version)
	default:
		return s.id
	}
}
