package diagnosis

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// asked is the clusters that a query of the past is about, and how far back it reaches: to the zero time, if it does not say.
type asked struct {
	clusters []view.Source
	since    time.Time
}

func askedOf(f view.Frame, request query.Request, timeFacets ...string) asked {
	a := asked{clusters: f.View.Clusters(f.Root.Name)}
	for _, term := range request.Where.Terms {
		switch field := strings.ToLower(term.Field); {
		case field == "cluster" && (term.Op == query.Eq || term.Op == query.In):
			a.clusters = slices.DeleteFunc(a.clusters, func(c view.Source) bool { return !slices.Contains(term.Values, c.Name) })
		case slices.Contains(timeFacets, field) && (term.Op == query.Gt || term.Op == query.Gte) && len(term.Values) == 1:
			if since, ok := engine.ParseTime(strings.TrimSpace(term.Values[0]), f.View.Clock(f.Root)); ok && since.After(a.since) {
				a.since = since
			}
		}
	}
	return a
}

// hint names the clusters that it is true of, unless that is all of them, and gives the latest of their times.
func (a asked) hint(code, message string, holds func(view.Source) (time.Time, bool)) []query.Hint {
	var names []string
	var latest time.Time
	for _, cluster := range a.clusters {
		if at, held := holds(cluster); held && cluster.Reported {
			if names = append(names, cluster.Name); at.After(latest) {
				latest = at
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	hint := query.Hint{Code: code, Message: message}
	if !latest.IsZero() {
		hint.Value = latest.UTC().Format(time.RFC3339)
	}
	if len(names) < len(a.clusters) {
		hint.Count, hint.Clusters = len(names), names[:min(len(names), present.MaxNamed)]
	}
	return []query.Hint{hint}
}

func (a asked) historyStarts(message string, start func(view.Source) time.Time) []query.Hint {
	return a.hint("history_starts", message, func(c view.Source) (time.Time, bool) { return start(c), start(c).After(a.since) })
}

func incidentHints(f view.Frame, request query.Request) []query.Hint {
	return askedOf(f, request, "started", "ended").historyStarts("what was over before then is not known", func(c view.Source) time.Time {
		// A source that an earlier release stored has no spans until its next push.
		if since := cmp.Or(c.About.SpansSince, c.AsOf); since.After(c.HistoryStart) {
			return since
		}
		return c.HistoryStart
	})
}

func changeHints(f view.Frame, request query.Request) []query.Hint {
	a := askedOf(f, request, "time")
	return slices.Concat(
		a.historyStarts("before then, only what the cluster itself remembers is known", func(c view.Source) time.Time { return c.HistoryStart }),
		a.hint("changes_cut", "changes came too fast until then, and the busiest objects lost their oldest", func(c view.Source) (time.Time, bool) {
			return c.About.ChangesCut, c.About.ChangesCut.After(a.since)
		}),
		a.hint("deletions_unknown", "every object of some kind went then; a dump may have left the kind out, so deleted ones may not be listed", func(c view.Source) (time.Time, bool) {
			return c.About.KindWent, c.About.KindWent.After(a.since)
		}),
		a.hint("no_managed_fields", "the dump does not say who wrote what, or when: give kubectl get --show-managed-fields", func(c view.Source) (time.Time, bool) {
			return time.Time{}, c.About.NoManagedFields
		}),
	)
}
