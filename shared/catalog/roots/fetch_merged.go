package roots

import (
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// onlyMerged is the target of rows that share one id, or says which ids they have. Each id's rows must
// lie together, the worst first.
func (f Frame) onlyMerged(request query.Fetch, rows []uint32) (Target, error) {
	var candidates []query.Candidate
	for i, row := range rows {
		if id := f.text(engine.ID, row); i == 0 || id != f.text(engine.ID, rows[i-1]) {
			candidates = append(candidates, query.Candidate{ID: id, Status: f.text("status", row)})
		}
	}
	if len(candidates) > 1 {
		return Target{}, ambiguous(request, candidates)
	}
	return Target{Frame: f, rows: rows}, nil
}

// merged answers a fetch of a merged row with as many of its instances as fit.
func (t Target) merged(heading, instance engine.Projection) (any, error) {
	const mostInstances = 50
	instances := make([]query.Object, len(t.rows))
	for i, row := range t.rows[:min(len(t.rows), mostInstances)] {
		instances[i] = instance.Object(t.Frame, row, engine.DefaultInstances)
	}
	coverage := t.coverage()
	return fitted(mostInstances, func(most int) any {
		reply := heading.Object(t.Frame, t.rows[0], engine.DefaultInstances)
		if setList(&reply, "instances", instances, most); len(instances) > most {
			where := map[string]string{engine.ID: t.text(engine.ID, t.rows[0])}
			reply.Set("more", followUp{From: t.root.Name, Where: where, Expand: []string{engine.AllInstances}, Limit: 1})
		}
		reply.Set("coverage", coverage)
		return reply
	})
}
