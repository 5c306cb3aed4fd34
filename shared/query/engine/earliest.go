package engine

import (
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/query"
)

// Earliest is how far back a where asks of a time facet, or zero if that is over 128 hours. It is rounded back
// to a power of two hours, so that few frames of one table are cached.
func Earliest(where query.Where, facet string, clock time.Time) time.Time {
	for _, term := range where.Terms {
		if !strings.EqualFold(term.Field, facet) || term.Op != query.Gt && term.Op != query.Gte || len(term.Values) != 1 {
			continue
		}
		if earliest, ok := ParseTime(strings.TrimSpace(term.Values[0]), clock); ok {
			for back := time.Hour; back <= 128*time.Hour; back *= 2 {
				if !earliest.Before(clock.Add(-back)) {
					return clock.Add(-back)
				}
			}
		}
	}
	return time.Time{}
}
