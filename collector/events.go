package collector

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// EventWindow is how old an event in a snapshot may be.
const EventWindow = 24 * time.Hour

// gatherEvidence indexes what verdicts draw on, and returns the events of the window, newest first.
func (s *survey) gatherEvidence(now time.Time) []*object.Event {
	s.evidence = health.Evidence{Now: now, Events: map[snapshot.Ref][]*object.Event{}, DownNodes: map[string]bool{}, LeavingNodes: map[string]bool{}}
	s.evidence.NewCluster = now.Sub(s.namespace("kube-system").Created) < time.Hour
	if s.options.Static {
		s.evidence.SoleWitness = s.sightings.SoleWitness()
	}
	for _, node := range all[*object.Node](s, kinds.Node) {
		reason := s.evidence.Node(node).Reason
		s.evidence.DownNodes[node.Name], s.evidence.LeavingNodes[node.Name] = reason == reasons.NodeNotReady, reason == reasons.Leaving
	}
	events := slices.DeleteFunc(all[*object.Event](s, kinds.Event), func(e *object.Event) bool {
		return e.About.Name == "" || !e.Last.IsZero() && now.Sub(e.Last) > EventWindow
	})
	slices.SortStableFunc(events, func(a, b *object.Event) int { return b.Last.Compare(a.Last) })
	for _, event := range events {
		about := s.eventSubject(event)
		s.evidence.Events[about] = append(s.evidence.Events[about], event)
	}
	return events
}

// eventSubject trusts only the event's own namespace: whoever may write events in one namespace
// must not be able to put words on another's workloads.
func (s *survey) eventSubject(event *object.Event) snapshot.Ref {
	about := s.Resolve(object.Ref{APIVersion: event.About.APIVersion, Kind: event.About.Kind, Name: event.About.Name}, event.Namespace)
	if event.Namespace != "default" && event.Namespace != "kube-system" {
		about.Namespace = event.Namespace
	}
	return about
}

func (s *survey) foldEvents(events []*object.Event) []snapshot.Event {
	var records []snapshot.Event
	position := map[string]int{}
	for _, event := range events {
		record := s.eventRecord(event)
		i, seen := position[record.ID]
		if !seen {
			position[record.ID], records = len(records), append(records, record)
			continue
		}
		if records[i].Count += record.Count; record.First.Before(records[i].First) {
			records[i].First = record.First
		}
	}
	return s.capEvents(records, events)
}

func (s *survey) eventRecord(event *object.Event) snapshot.Event {
	about := s.eventSubject(event)
	record := snapshot.Event{
		Kind: about.Kind, Name: about.Name, Type: string(event.Type), Reason: string(event.Reason),
		Message: s.gate.Message(string(event.Message)),
		Count:   event.Count, First: event.First, Last: event.Last,
	}
	foldOver := about
	w := s.Workload(about)
	if w == nil {
		if named := s.OwnerByName(about); named != nil && named.Meta != nil {
			w = named
		}
	}
	if w != nil {
		foldOver.Name = w.Record.Kind + "/" + w.Record.Name
	} else if users := s.Users(about); s.isConnected(about) && len(users) == 1 && users[0].Ref.Namespace == about.Namespace {
		w = users[0]
	}
	switch obj := s.Get(about); {
	case w != nil:
		record.Place, record.Workload = w.Record.Place, new(refTo(w))
	case obj != nil:
		record.Place = s.place(obj.Metadata(), nil)
	default:
		record.Place = s.place(&object.Meta{Namespace: about.Namespace}, nil)
	}
	if about.Namespace == "" {
		record.Environment = cmp.Or(record.Environment, s.clusterEnvironment)
	}
	gist := event.Gist
	if record.Message != string(event.Message) {
		// The ID leaves too, and must not be a hash of the secret.
		gist = event.GistOf(record.Message)
	}
	sum := sha256.Sum256([]byte(strings.Join([]string{foldOver.Kind, foldOver.Namespace, foldOver.Name, record.Type, record.Reason, gist}, "\x00")))
	record.ID = hex.EncodeToString(sum[:8])
	return record
}
