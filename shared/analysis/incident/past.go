package incident

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/problem"
)

// maxSightings bounds the work of one fold. Past it, things that failed further apart are looked at together.
const maxSightings = 300_000

// pastMembers finds the problem of each span that has ended, by looking at all that was failing whenever something began to.
func pastMembers(spans []Span, find Finder) []member {
	order := make([]*Span, len(spans))
	for i := range spans {
		order[i] = &spans[i]
	}
	slices.SortStableFunc(order, func(a, b *Span) int { return a.Started.Compare(b.Started) })
	step := time.Minute
	for step < 24*time.Hour && sweep(order, step, func([]*Span) {}) > maxSightings {
		step *= 2
	}
	found, echoes := map[*Span]member{}, map[*Span]bool{}
	sweep(order, step, func(failing []*Span) {
		accounts := accountsOf(find(fleetOf(failing)))
		for _, span := range failing {
			m, accounted := accounts[span.at()]
			_, known := found[span]
			switch {
			case !accounted:
				echoes[span] = true
			// What a workload shares with others says more than that it failed alone before or after them.
			case !known || m.problem.Type != problem.Workload || len(m.problem.Affected) > len(found[span].problem.Affected):
				m.started, m.ended = span.Started, span.Ended
				found[span] = m
			}
		}
	})
	var members []member
	for _, span := range order {
		if m, known := found[span]; known && !echoes[span] && !span.Ended.IsZero() {
			members = append(members, m)
		}
	}
	return members
}

// sweep visits each step in which a span began, while any that has since ended was failing. It counts the spans that it hands over.
func sweep(order []*Span, step time.Duration, visit func(failing []*Span)) (sightings int) {
	var failing []*Span
	for len(order) > 0 {
		from := order[0].Started
		failing = slices.DeleteFunc(failing, func(s *Span) bool { return !s.Ended.IsZero() && s.Ended.Before(from) })
		for ; len(order) > 0 && order[0].Started.Sub(from) < step; order = order[1:] {
			failing = append(failing, order[0])
		}
		if slices.ContainsFunc(failing, func(s *Span) bool { return !s.Ended.IsZero() }) {
			visit(failing)
			sightings += len(failing)
		}
	}
	return sightings
}

func fleetOf(spans []*Span) problem.Fleet {
	var fleet problem.Fleet
	for _, span := range spans {
		if span.Instance != nil {
			fleet.Instances = append(fleet.Instances, *span.Instance)
		} else {
			fleet.Objects = append(fleet.Objects, *span.Object)
		}
	}
	return fleet
}

// accountsOf gives the worst problem that each thing fails by, or is at fault in.
func accountsOf(problems []*problem.Problem) map[located]member {
	accounts := map[located]member{}
	for _, p := range problems {
		accounts[locate(p.Focus)] = member{problem: p, unlisted: true}
	}
	for _, p := range slices.Backward(problems) {
		for _, a := range p.Affected {
			if failsBy(a) {
				accounts[locate(a.Sighting)] = member{problem: p, affected: a}
			}
		}
	}
	return accounts
}
