package spelling

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// KindAlias is how a root reads a kind that a caller gave in the place of a root.
type KindAlias struct {
	// Kinds narrows the root's rows by their facets kind and group. Nil is all of them.
	Kinds  snapshot.Kinds
	Expand string
}

// Rewrite turns a request for a kind into one for its root, and says so. One that named the root stays as it is.
func (a KindAlias) Rewrite(request *query.Request, root string) []query.Hint {
	if strings.EqualFold(request.From, root) {
		return nil
	}
	hint := query.Hint{Code: "read_as", Field: "from", Value: query.Clip(request.From), Message: "read as the root " + root}
	var branches []query.Where
	var names []string
	for _, kind := range a.Kinds {
		group := facet.Group.Equals(kind.Group)
		if kind.Group == "" {
			group.Terms = []query.Term{{Field: facet.Group.String(), Op: query.Exists, Values: []string{"false"}}}
		}
		branches, names = append(branches, facet.Kind.Equals(kind.Kind).And(group)), append(names, kind.String())
	}
	if branches != nil {
		request.Where = request.Where.And(query.Where{AnyOf: [][]query.Where{branches}})
		hint.Message += ", of kind " + query.Clip(strings.Join(names, " or "))
	}
	if a.Expand != "" && request.Aggregate == nil && !slices.Contains(request.Expand, a.Expand) {
		request.Expand, hint.Message = append(request.Expand, a.Expand), hint.Message+", with "+a.Expand+" expanded"
	}
	if a.Expand != "" {
		hint.Message += ": rows and counts are of workloads"
	}
	request.From = root
	return []query.Hint{hint}
}
