// Package health judges Kubernetes objects. docs/verdicts.md states each rule.
//
// The rules are plain functions of objects, their events and the time. A verdict's text never
// holds the time of judging, so an unchanged object gives an unchanged record.
package health

import (
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Evidence is what the rest of a cluster says of an object.
type Evidence struct {
	Now time.Time
	// SoleWitness is the object of a dump that Now comes from, if no other comes near it.
	SoleWitness snapshot.Ref
	// NewCluster is true in a cluster's first hour. All in it is new then, so that being new explains nothing.
	NewCluster bool
	// Events are newest first.
	Events map[snapshot.Ref][]*object.Event
	// DownNodes are those that are known not to be ready.
	DownNodes map[string]bool
	// LeavingNodes are not ready because they are being removed, and take their pods with them.
	LeavingNodes map[string]bool
}

// eventWindow is how long an event counts as evidence: as long as an API server keeps it by default.
const eventWindow = time.Hour

// events returns the recent events of the object itself, and not of an earlier one of its name.
func (e Evidence) events(about *object.Meta, wanted func(*object.Event) bool) []*object.Event {
	var found []*object.Event
	for _, event := range e.Events[about.Ref()] {
		same := event.About.UID == "" || about.UID == "" || event.About.UID == about.UID
		if same && e.Now.Sub(event.Last) <= eventWindow && wanted(event) {
			found = append(found, event)
		}
	}
	return found
}

// Latest returns the newest recent event that has one of the reasons, or nil.
func (e Evidence) Latest(about *object.Meta, wanted ...object.Word) *object.Event {
	return first(e.events(about, func(event *object.Event) bool { return oneOf(event.Reason, wanted...) }))
}

// Older reports whether t is known, and at least age ago.
func (e Evidence) Older(t time.Time, age time.Duration) bool {
	return !t.IsZero() && e.Now.Sub(t) >= age
}

func first(events []*object.Event) *object.Event {
	if len(events) == 0 {
		return nil
	}
	return events[0]
}

func oneOf(word object.Word, words ...object.Word) bool {
	for _, candidate := range words {
		if strings.EqualFold(string(word), string(candidate)) {
			return true
		}
	}
	return false
}

func verdict(status snapshot.Status, reason, message string) snapshot.Verdict {
	return snapshot.Verdict{Status: status, Reason: reason, Message: message}
}

// FromCondition is a verdict in a condition's words.
func FromCondition(status snapshot.Status, c object.Condition) snapshot.Verdict {
	v := snapshot.Verdict{Status: status, Reason: string(c.Reason), Message: string(c.Message), Since: c.Since}
	if v.Reason == "" && status != snapshot.Healthy {
		v.Reason = reasons.ConditionNotMet
	}
	return v
}

// FromEvent is a verdict in an event's words.
func FromEvent(status snapshot.Status, event *object.Event) snapshot.Verdict {
	return snapshot.Verdict{Status: status, Reason: string(event.Reason), Message: string(event.Message), Since: event.First}
}

func since(v snapshot.Verdict, t time.Time) snapshot.Verdict {
	v.Since = t
	return v
}

var (
	healthy = snapshot.Verdict{Status: snapshot.Healthy}
	// NoStatus is the verdict on an object that no controller has reported on.
	NoStatus = verdict(snapshot.Unknown, reasons.NoStatus, "the object has no status")
)

// Unreadable is the verdict on an object with a malformed field.
func Unreadable(field string) snapshot.Verdict {
	return verdict(snapshot.Unknown, reasons.Unreadable, field+" is absent or has a value that it cannot take")
}
