// Package merged fetches from the derived roots whose rows merge by id.
package merged

import (
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// Only is the target of rows that share one id, or says which ids they have. Each id's rows must
// lie together, the worst first.
func Only(f view.Frame, request query.Fetch, rows []uint32) (view.Target, error) {
	var candidates []query.Candidate
	for i, row := range rows {
		if id := f.Text(facet.ID, row); i == 0 || id != f.Text(facet.ID, rows[i-1]) {
			candidates = append(candidates, query.Candidate{ID: id, Status: f.Text(facet.Status, row)})
		}
	}
	if len(candidates) > 1 {
		return view.Target{}, present.Ambiguous(request, candidates)
	}
	return view.Target{Frame: f, Rows: rows}, nil
}

// Reply answers a fetch of a merged row with as many of its instances as fit.
func Reply(t view.Target, heading, instance view.Projection) (any, error) {
	const mostInstances = 50
	instances := make([]query.Object, len(t.Rows))
	for i, row := range t.Rows[:min(len(t.Rows), mostInstances)] {
		instances[i] = instance.Object(row, engine.DefaultInstances)
	}
	coverage := t.Coverage()
	return present.Fit(mostInstances, func(most int) any {
		reply := heading.Object(t.Rows[0], engine.DefaultInstances)
		if present.SetList(&reply, "instances", instances, most); len(instances) > most {
			where := map[string]string{engine.ID: t.Text(facet.ID, t.Rows[0])}
			reply.Set("more", present.FollowUp{From: t.Root.Name, Where: where, Expand: []string{engine.AllInstances}, Limit: 1})
		}
		reply.Set("coverage", coverage)
		return reply
	})
}
