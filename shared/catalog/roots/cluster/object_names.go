package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/catalog/spelling"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// readKind takes a built-in kind, or else all the kinds that a word spells among the visible objects and gaps.
func readKind(v *view.View, word string) (spelling.KindAlias, bool) {
	spelled := func(kinds snapshot.Kinds) snapshot.Kinds {
		return slices.DeleteFunc(slices.Clone(kinds), func(kind snapshot.GroupKind) bool { return !spelling.Matches(word, kind) })
	}
	mayRead := func(kind snapshot.GroupKind) bool { return v.May(placement.OriginOf(kind.Ref("", ""), false).Root) }
	if kinds := spelled(spelling.BuiltinKinds); len(kinds) > 0 {
		return spelling.KindAlias{Kinds: kinds}, mayRead(kinds[0])
	}
	kinds := spelled(kindsIn(v.Frame(view.ObjectRoot)))
	for _, cluster := range v.Clusters(view.ObjectRoot) {
		for _, gap := range v.VisibleGaps(cluster, view.ObjectRoot) {
			name, group, isCustom := strings.Cut(gap.Kind, ".")
			if kind := (snapshot.GroupKind{Group: group, Kind: name}); isCustom && spelling.Matches(word, kind) && mayRead(kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	slices.SortFunc(kinds, func(a, b snapshot.GroupKind) int { return cmp.Compare(a.String(), b.String()) })
	return spelling.KindAlias{Kinds: slices.Compact(kinds)}, len(kinds) > 0
}

func kindsIn(f view.Frame) snapshot.Kinds {
	return view.FrameMemo(f, "kinds", func() snapshot.Kinds {
		groups, kinds, seen := f.Column(facet.Group), f.Column(facet.Kind), map[snapshot.GroupKind]bool{}
		for row := range f.Len() {
			seen[snapshot.GroupKind{Group: groups.At(row).Text(), Kind: kinds.At(row).Text()}] = true
		}
		return slices.Collect(maps.Keys(seen))
	})
}

// resolveObject takes a name, bare or after its kind in any spelling, or else after its namespace.
func resolveObject(v *view.View, request query.Fetch) (view.Target, error) {
	qualifier, name, qualified := strings.Cut(request.ID, "/")
	if !qualified {
		name = request.ID
	}
	f := v.Lookup(view.ObjectRoot, nil, facet.Name, name)
	rows := f.Within(request, f.All())
	if qualified {
		ofKind := slices.DeleteFunc(slices.Clone(rows), func(row uint32) bool { return !spelling.Matches(qualifier, RefAt(f, row).GroupKind()) })
		if rows = slices.DeleteFunc(rows, func(row uint32) bool { return f.Text(facet.Namespace, row) != qualifier }); len(ofKind) > 0 {
			rows = ofKind
		}
	}
	if len(rows) == 0 {
		return view.Target{}, v.Frame(view.ObjectRoot).NotFound(request)
	}
	return f.Only(request, rows)
}

// uniqueID is kind.group/name where a kind of another group has the same id in the same namespace.
func uniqueID(f view.Frame, row uint32) string {
	ref := RefAt(f, row)
	namesakes := f.View.Lookup(f.Root.Name, []string{f.Text(facet.Cluster, row)}, facet.Name, ref.Name)
	for other := range uint32(namesakes.Len()) {
		if namesake := RefAt(namesakes, other); namesake.ID() == ref.ID() && namesake.Namespace == ref.Namespace && namesake.Group != ref.Group {
			return strings.ToLower(ref.Kind) + "." + cmp.Or(ref.Group, "core") + "/" + ref.Name
		}
	}
	return ref.ID()
}
