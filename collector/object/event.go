package object

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// Event is an event of either API. Once it is decoded, the core API's fields hold the facts.
type Event struct {
	Meta         `json:"metadata"`
	About        EventSubject `json:"involvedObject"`
	Type, Reason Word
	Message      Message
	Count        int
	First        time.Time `json:"firstTimestamp"`
	Last         time.Time `json:"lastTimestamp"`
	// Gist is the message without what differs from one pod or repeat to the next.
	Gist string `json:"-"`
	// Thinned is true once a cap has dropped other events of its namespace.
	Thinned bool `json:"-"`

	Regarding                                                    *EventSubject
	Note                                                         Message
	DeprecatedCount                                              int
	EventTime, DeprecatedFirstTimestamp, DeprecatedLastTimestamp time.Time
	Series                                                       struct {
		Count            int
		LastObservedTime time.Time
	}
}

// EventSubject is what an event is about.
type EventSubject struct{ APIVersion, Kind, Namespace, Name, UID, FieldPath string }

// incidental matches UIDs, IP addresses, durations and the node that a pod went to.
var incidental = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|\b[0-9a-f]{64}\b|\d+\.\d+\.\d+\.\d+|\b(?:[\d.]+(?:ms|s|m|h))+\b| to \S+-\S+$`)

// Reduce implements Reducer.
func (e *Event) Reduce(*Decoder) {
	if e.Regarding != nil {
		e.About, e.Regarding = *e.Regarding, nil
	}
	e.Message = cmp.Or(e.Message, e.Note)
	e.Count = max(e.Series.Count, e.Count, e.DeprecatedCount, 1)
	e.First = cmp.Or(e.First, e.DeprecatedFirstTimestamp, e.EventTime)
	e.Last = cmp.Or(e.Series.LastObservedTime, e.Last, e.DeprecatedLastTimestamp, e.First, e.Created)
	if e.First = cmp.Or(e.First, e.Created); e.First.IsZero() || e.First.After(e.Last) {
		e.First = e.Last
	}
	e.Gist = e.GistOf(string(e.Message))
}

// GistOf is what Gist would be if the event had this message.
func (e *Event) GistOf(message string) string {
	return incidental.ReplaceAllString(strings.ReplaceAll(message, e.About.Name, ""), "")
}

// Warning reports whether the event tells of trouble.
func (e *Event) Warning() bool { return e.Type == "Warning" }
