package view

import (
	"slices"

	"github.com/rollcall/rollcall/shared/catalog/spelling"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// mayBeUnread reports whether a gap could hold a kind that a word spells. A denied root's name must fare as any other word.
func (v *View) mayBeUnread(word string, isRoot bool) bool {
	return slices.ContainsFunc(v.Clusters(ObjectRoot), func(cluster Source) bool {
		return !cluster.About.Sends(snapshot.ObjectTable) || slices.ContainsFunc(v.VisibleGaps(cluster, ObjectRoot), func(gap snapshot.Gap) bool {
			return gap.Count > 0 || gap.Kind == "" || !isRoot && spelling.Matches(word, snapshot.GroupKind{Kind: gap.Kind})
		})
	})
}
