package present

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/shared/query"
)

// MaxCandidates is how many things an error offers in the place of what was asked for.
const MaxCandidates = 10

// Ambiguous is the error of an id that names several things.
func Ambiguous(request query.Fetch, candidates []query.Candidate) error {
	slices.SortFunc(candidates, func(a, b query.Candidate) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Namespace, b.Namespace))
	})
	err := query.Errorf(query.AmbiguousID, "id", "%s could mean %d things: fetch one by its id, or give cluster or namespace",
		query.Quote(request.ID), len(candidates))
	err.Candidates = candidates[:min(len(candidates), MaxCandidates)]
	return err
}
