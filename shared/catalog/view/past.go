package view

import (
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/placement"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// maxClockLead is how far a caller's clock may be ahead of ours.
const maxClockLead = time.Minute

// At is the view of a root as it was at a time, under the caller's rights of today. With no time it is v.
func (v *View) At(text, rootName string) (*View, error) {
	if text = strings.TrimSpace(text); text == "" || v.present != nil {
		return v, nil
	}
	at, ok := engine.ParseTime(text, v.Now)
	if !ok {
		at, ok = engine.ParseTime("-"+strings.TrimSpace(strings.TrimSuffix(strings.ToLower(text), "ago")), v.Now)
	}
	switch root := v.Root(strings.ToLower(rootName)); {
	case !ok:
		return v, query.Errorf(query.InvalidValue, "at", "%s is not an RFC 3339 time with its zone, a date, or a time ago such as -2h", query.Quote(text))
	case at.After(v.Now.Add(maxClockLead)):
		return v, query.Errorf(query.InvalidValue, "at", "%s is in the future: it is now %s", query.Quote(text), v.Now.UTC().Format(time.RFC3339))
	case root != nil && v.May(root.Name) && (root.Sources == FromNeither || root.Name == ProposalRoot):
		return v, query.Errorf(query.InvalidQuery, "at", "%s does not come from a cluster or repository, so it has no past: filter it by time", root.Name)
	}
	return v.at(at), nil
}

func (v *View) at(at time.Time) *View {
	fleet, err := v.fleet.At(v.ctx, at, v.Now.Add(-v.Settings().Retention.Changes()))
	if err != nil {
		v.Fail(err)
		return v
	}
	about := v.Call
	// A container's log can only be read as it is now.
	about.Now, about.Logs = at, nil
	return v.opener.start(v.ctx, about, v.callerGrant, fleet, v.call)
}

// WithoutDamaged gives a view in which the source that this one found damaged is missing, or nil if it found none.
func (v *View) WithoutDamaged() *View {
	if fleet := v.fleet.Without(v.err); fleet != nil {
		return v.opener.start(v.ctx, v.Call, v.callerGrant, fleet, v.present)
	}
	if v.present != nil {
		if today := v.today().WithoutDamaged(); today != nil {
			return today.at(v.Now)
		}
	}
	return nil
}

// today is a past view's counterpart in the present.
func (v *View) today() *View {
	today := *v
	today.call = v.present
	return &today
}

// allowedToday takes out of a past table the rows that have since moved to a place that the caller may not see.
func (v *View) allowedToday(root *Root, block Index, rows []uint32) []uint32 {
	today := v.today()
	hidden := CallMemo(v.Everywhere(), "hidden today "+root.Name+v.since.String(), func() map[snapshot.Source]map[column.Cell]bool {
		hidden := map[snapshot.Source]map[column.Cell]bool{}
		_, sources := today.parts(root, today.only)
		shown := today.Select(root.Name, nil, nil)
		if today.Fail(today.fleet.Load(v.ctx, sources, root.table)); today.err != nil {
			v.Fail(today.err)
			return nil
		}
		visible := map[*ledger.Source]span{}
		for _, s := range shown.spans {
			visible[today.sourceOf(s)] = s
		}
		for _, source := range sources {
			keys, s, next := source.Index(root.table).Column(ledger.KeyColumn), visible[source], 0
			for row := range source.Count(root.table) {
				if next < s.count && s.row(next) == row {
					next++
					continue
				}
				if hidden[source.Source] == nil {
					hidden[source.Source] = map[column.Cell]bool{}
				}
				hidden[source.Source][keys.At(row)] = true
			}
		}
		return hidden
	})[block.source.Source]
	if len(hidden) == 0 {
		return rows
	}
	return block.column(ledger.KeyColumn).KeepRows(rows, func(key column.Cell) bool { return !hidden[key] })
}

// placeToday follows a past place to the environment that its namespace or cluster has now.
// So a row that no longer exists is hidden with the cluster that it was in.
func (v *View) placeToday(cluster string, place snapshot.Place) snapshot.Place {
	if v.present == nil {
		return place
	}
	i, found := v.clusterPosition(cluster)
	if found && place.Environment == placement.EnvironmentOf(&v.fleet.Sources[i].About, place.Namespace) {
		place.Environment = placement.EnvironmentOf(&v.present.fleet.Sources[i].About, place.Namespace)
	}
	return place
}
