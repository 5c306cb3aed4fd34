package view

import (
	"slices"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// clusterSet is some clusters by name, where "" is no cluster. Nil is all of them.
type clusterSet map[string]bool

func (s clusterSet) has(cluster string) bool { return s == nil || s[cluster] }

// among is the clusters that are in the view and, if any are named, among those.
func (v *View) among(named []string) clusterSet {
	if len(named) == 0 {
		return v.only
	}
	set := make(clusterSet, len(named))
	for _, name := range named {
		if name != "" && v.only.has(name) {
			set[name] = true
		}
	}
	return set
}

// reporters lists, in order, the positions of the sources whose tables may hold rows of some clusters that the token allows.
func (v *View) reporters(among clusterSet, tables ...snapshot.Table) []int {
	var positions []int
	if among == nil {
		positions = make([]int, len(v.fleet.Sources))
		for i := range positions {
			positions[i] = i
		}
	} else {
		positions = slices.Clone(v.commonSources())
		for name := range among {
			if i, found := v.clusterPosition(name); found {
				positions = append(positions, i)
			}
		}
		slices.Sort(positions)
	}
	ofOthers := slices.ContainsFunc(tables, speaksOfOthers)
	return slices.DeleteFunc(slices.Compact(positions), func(i int) bool {
		s := v.fleet.Sources[i]
		reports := s.Kind != snapshot.ClusterSource || among.has(s.Name) && auth.Admits(v.Caller.Narrow.Clusters, s.Name) || ofOthers && isHub(s)
		return !reports
	})
}

// commonSources are the positions of those that may speak of any cluster: repositories and hubs.
func (v *View) commonSources() []int {
	return Memo(v.Everywhere(), "common sources", func() (positions []int) {
		for i, source := range v.fleet.Sources {
			if source.Kind != snapshot.ClusterSource || isHub(source) {
				positions = append(positions, i)
			}
		}
		return positions
	})
}

// speaksOfOthers is false for the large tables in which even a hub has only its own rows.
func speaksOfOthers(table snapshot.Table) bool {
	return table != snapshot.ObjectTable && table != snapshot.EdgeTable
}
