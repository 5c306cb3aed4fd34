package present

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// Source is what a root may know of a cluster or repository, apart from its rows.
type Source struct {
	snapshot.Source
	About *snapshot.About
	// Reported is false for one that is expected and was never read.
	Reported bool
	Stale    bool
	// AsOf is the moment that its records speak of.
	AsOf time.Time
	// HistoryStart is the time from which its changes and incidents are complete. It is zero if unknown.
	HistoryStart time.Time
	// Contested is true while another cluster's pushes under its name are being refused.
	Contested bool
	// PastGap says why, in a view of the past, it is not as it was then.
	PastGap string
}

// WasRead reports whether a kind was read in a namespace, or with no namespace, anywhere in the cluster.
func (source Source) WasRead(kind, namespace string) bool {
	return source.Reported && !slices.ContainsFunc(source.About.Gaps, func(gap snapshot.Gap) bool {
		return (gap.Kind == "" || gap.Kind == kind) && (gap.Namespace == "" || gap.Namespace == namespace) &&
			!slices.Contains(gap.Except, namespace) && (namespace != "" || len(gap.Except) == 0)
	})
}

// CountIn adds the source to a coverage, or says there why it is missing or stale.
func (source Source) CountIn(c *query.Coverage) {
	cause := source.About.Failure
	if cause != "" {
		cause = redact.Text(cause, MaxCauseBytes)
	}
	if source.PastGap != "" {
		if c.Gaps = append(c.Gaps, query.Shortfall{Cluster: source.Name, Cause: source.PastGap}); !source.Reported {
			return
		}
	}
	if !source.Reported {
		if cause == "" {
			cause = "it has never reported"
		}
		c.Missing = append(c.Missing, query.Shortfall{Cluster: source.Name, Cause: cause})
		return
	}
	if source.Kind == snapshot.ClusterSource {
		c.Clusters++
	} else {
		c.Repositories++
	}
	// A checkout's age says nothing of how fresh the clusters' facts are.
	if at := source.AsOf; !at.IsZero() && (c.AsOf.IsZero() || at.Before(c.AsOf)) && (source.Kind == snapshot.ClusterSource || c.Clusters == 0) {
		c.AsOf = at
	}
	if source.Stale {
		c.Stale = append(c.Stale, query.Shortfall{Cluster: source.Name, Cause: cause, AsOf: source.AsOf})
	}
}
