package health

import (
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// SettleTime is how long a failure may last before it counts. Controllers retry within it.
	SettleTime = 2 * time.Minute
	// deletionGrace is how long finalizers may take. Those of cloud resources are slow.
	deletionGrace = 30 * time.Minute
	// clockReach is how old the rest of a dump may be, and still confirm its time. Nodes report every five minutes.
	clockReach = 10 * time.Minute
)

// Sightings keeps the two latest times that different objects mention. The zero value is empty.
type Sightings struct {
	Latest, runnerUp time.Time
	witness          snapshot.Ref
}

// Add takes in an object's latest time.
func (s *Sightings) Add(meta *object.Meta) {
	switch {
	case meta.Ref() == s.witness:
		s.Latest = later(s.Latest, meta.Newest)
	case meta.Newest.After(s.Latest):
		s.Latest, s.runnerUp, s.witness = meta.Newest, s.Latest, meta.Ref()
	default:
		s.runnerUp = later(s.runnerUp, meta.Newest)
	}
}

// SoleWitness names the object, if there is one, that alone says what time it is.
func (s Sightings) SoleWitness() snapshot.Ref {
	if s.Latest.Sub(s.runnerUp) <= clockReach {
		return snapshot.Ref{}
	}
	return s.witness
}

// Clocked reports whether there is a clock other than the object's own.
func (e Evidence) Clocked(meta *object.Meta) bool { return meta.Ref() != e.SoleWitness }

// Fresh reports whether something of an object is known to have begun less than age ago.
func (e Evidence) Fresh(meta *object.Meta, began time.Time, age time.Duration) bool {
	return e.Clocked(meta) && !began.IsZero() && e.Now.Sub(began) < age
}

// JustCreated reports whether an object may still be waiting for those that are applied with it.
func (e Evidence) JustCreated(meta *object.Meta) bool {
	return !e.NewCluster && e.Fresh(meta, meta.Created, SettleTime)
}

// StuckTerminating finds an object that was deleted long ago, and is still there.
func (e Evidence) StuckTerminating(meta *object.Meta) (snapshot.Verdict, bool) {
	if !e.Clocked(meta) || !e.Older(meta.Deletion.At, deletionGrace) {
		return snapshot.Verdict{}, false
	}
	message := "it was deleted, and does not go"
	if len(meta.Finalizers) > 0 {
		message = redact.Text("it was deleted, and waits for the finalizers "+strings.Join(meta.Finalizers, ", "), object.MaxMessage)
	}
	return since(verdict(snapshot.Degraded, reasons.StuckTerminating, message), meta.Deletion.At), true
}
