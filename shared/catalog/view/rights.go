package view

import (
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// May reports whether the caller has the right to a root.
func (v *View) May(name string) bool {
	root := v.Root(name)
	return root != nil && v.allOf(root, func(needed *Root) bool {
		return (needed.Enabled == nil || needed.Enabled(v)) && v.grant.Root(needed.Name, needed.Scope)
	})
}

// allOf puts a test to each root whose rights decide who sees this one's rows.
func (v *View) allOf(root *Root, holds func(*Root) bool) bool {
	if root.GuardedBy == "" && !holds(root) {
		return false
	}
	if guard := v.Root(root.GuardedBy); guard != nil && !v.allOf(guard, holds) {
		return false
	}
	return !slices.ContainsFunc(root.Needs, func(name string) bool { return !holds(v.Root(name)) })
}

// allows puts a question about a place to every policy that bears on a root in this view.
func (v *View) allows(name string, ask func(root string) bool) bool {
	root, holds := v.Root(name), func(needed *Root) bool { return ask(needed.Name) }
	return v.allOf(root, holds) && !slices.ContainsFunc(v.guards, func(guard string) bool { return !v.allOf(v.Root(guard), holds) }) &&
		(root.NeedsAny == nil || slices.ContainsFunc(root.NeedsAny, func(other string) bool { return v.May(other) && ask(other) }))
}

// MaySee reports whether policy shows the caller a root's rows in this place.
func (v *View) MaySee(root, cluster string, place snapshot.Place) bool {
	today := v.placeToday(cluster, place)
	return v.allows(root, func(root string) bool {
		return v.grant.Row(root, cluster, place) && (today == place || v.grant.Row(root, cluster, today))
	})
}

// MayReach reports whether policy could show the caller any of a root's rows in a cluster.
func (v *View) MayReach(root string, cluster Source) bool {
	environment := cluster.About.Environment
	today := v.placeToday(cluster.Name, snapshot.Place{Environment: environment}).Environment
	return v.allows(root, func(root string) bool {
		return v.grant.Reach(root, cluster.Name, environment) && (today == environment || v.grant.Reach(root, cluster.Name, today))
	})
}

// MayReadManifests reports whether the caller's role may read mirrored objects of a kind.
func (v *View) MayReadManifests(group, kind string) bool { return v.grant.Manifest(group, kind) }

// AllowsEveryPlace reports whether MaySee is true wherever it is asked.
func (v *View) AllowsEveryPlace(root string) bool { return v.allows(root, v.grant.Unrestricted) }

// SeesAll reports whether policy hides no row of a root that the caller has.
func (v *View) SeesAll(name string) bool {
	root := v.Root(name)
	hidesSome := func(origin string) bool { return !v.May(origin) || !v.grant.Unrestricted(origin) }
	return v.AllowsEveryPlace(name) && (root.Origin == nil && root.Ends == nil || !slices.ContainsFunc(OriginRoots, hidesSome))
}
