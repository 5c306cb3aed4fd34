// Package incident folds the spans during which things failed into problems, each with its beginning and its end.
// It is given only what one caller may see, and never reads a clock.
package incident

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/problem"
)

// pause is how long a problem may be gone, and be the same incident when it returns.
const pause = 5 * time.Minute

// Span is a time during which one instance or one object failed. It has one of the two.
type Span struct {
	Instance *problem.Instance
	Object   *problem.Broken
	Started  time.Time
	// Ended is zero while it lasts.
	Ended time.Time
}

// Incident is a problem for as long as it lasted. Its ID is the problem's and its start.
type Incident struct {
	problem.Problem
	Started time.Time
	// Ended is zero while the problem is there.
	Ended time.Time
	// Failed is false if all that it affected was only at risk.
	Failed bool
}

// member is one thing's part in an incident.
type member struct {
	problem        *problem.Problem
	affected       problem.Affected
	started, ended time.Time
	// unlisted is true for the object at fault, where the problem lists what that affects in its place.
	unlisted bool
}

// located tells the things of a fleet apart.
type located struct{ cluster, namespace, kind, name string }

func locate(s problem.Sighting) located { return located{s.Cluster, s.Namespace, s.Kind, s.Name} }

// Sighting is the instance's or the object's.
func (s *Span) Sighting() *problem.Sighting {
	if s.Instance != nil {
		return &s.Instance.Sighting
	}
	return &s.Object.Sighting
}

func (s *Span) at() located { return locate(*s.Sighting()) }

// Finder groups what was failing at one moment, as problem.Find does.
type Finder func(problem.Fleet) []*problem.Problem

// Fold gives the incidents, newest first. The open ones are the present problems.
func Fold(spans []Span, present []*problem.Problem, find Finder) []*Incident {
	byProblem := map[string][]member{}
	for _, m := range slices.Concat(pastMembers(spans, find), presentMembers(spans, present)) {
		byProblem[m.problem.ID] = append(byProblem[m.problem.ID], m)
	}
	var incidents []*Incident
	for _, id := range slices.Sorted(maps.Keys(byProblem)) {
		members := byProblem[id]
		slices.SortStableFunc(members, func(a, b member) int { return a.started.Compare(b.started) })
		for len(members) > 0 {
			count, ended := overlapping(members)
			incidents, members = append(incidents, join(members[:count], ended)), members[count:]
		}
	}
	slices.SortStableFunc(incidents, func(a, b *Incident) int { return b.Started.Compare(a.Started) })
	return incidents
}

func presentMembers(spans []Span, present []*problem.Problem) []member {
	open := map[located]time.Time{}
	for i := range spans {
		if spans[i].Ended.IsZero() {
			open[spans[i].at()] = spans[i].Started
		}
	}
	var members []member
	for _, p := range present {
		began, spanned := open[locate(p.Focus)]
		if spanned {
			members = append(members, member{problem: p, started: began, unlisted: true})
		}
		for _, a := range p.Affected {
			m := member{problem: p, affected: a, started: cmp.Or(began, a.Since, p.Since)}
			if failsBy(a) {
				m.started = cmp.Or(open[locate(a.Sighting)], m.started)
			}
			members = append(members, m)
		}
	}
	return members
}

// failsBy is false for a workload that a problem merely touches, which has no reason of its own there.
func failsBy(a problem.Affected) bool { return a.Workload == "" || a.Reason != "" }

// overlapping counts the first members that follow each other without a pause, and says when the last of them ended.
func overlapping(members []member) (count int, ended time.Time) {
	ended = members[0].ended
	for ; count < len(members) && (ended.IsZero() || members[count].started.Sub(ended) <= pause); count++ {
		if next := members[count].ended; !ended.IsZero() && (next.IsZero() || next.After(ended)) {
			ended = next
		}
	}
	return count, ended
}

// join describes an incident as it is now or, if it is over, as it was at its worst.
func join(members []member, ended time.Time) *Incident {
	slices.SortStableFunc(members, func(a, b member) int {
		if a.ended.IsZero() != b.ended.IsZero() {
			return a.ended.Compare(b.ended)
		}
		return b.problem.Priority - a.problem.Priority
	})
	incident := &Incident{Problem: *members[0].problem, Ended: ended}
	incident.Affected, incident.Reach = nil, problem.Reach{}
	seen, clusters := map[located]bool{}, map[string]bool{}
	for _, m := range members {
		if incident.Started.IsZero() || !m.started.IsZero() && m.started.Before(incident.Started) {
			incident.Started = m.started
		}
		incident.Failed = incident.Failed || m.affected.Status == problem.Failing
		if at := locate(m.affected.Sighting); !seen[at] && !m.unlisted {
			m.affected.Since, seen[at], clusters[at.cluster] = m.started, true, true
			if incident.Affected = append(incident.Affected, m.affected); m.affected.Workload != "" {
				incident.Reach.Instances++
			}
		}
	}
	if len(incident.Affected) == 0 {
		// What it affected has yet to recover, and is in another incident by now.
		incident.Affected, clusters[incident.Focus.Cluster] = []problem.Affected{{Sighting: incident.Focus, Status: problem.AtRisk, Owner: incident.Focus.Team}}, true
	}
	if incident.Reach.Clusters = len(clusters); !incident.Started.IsZero() {
		incident.ID += "-" + incident.Started.UTC().Format("20060102T1504")
	}
	return incident
}
