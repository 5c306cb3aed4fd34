package rules

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// MaxMessage is how many bytes of a message leave a cluster.
const MaxMessage = 600

const (
	// settleTime is how long a failure may last before it counts. Controllers retry within it.
	settleTime = 2 * time.Minute
	// progressDeadline is how long work may go on before it is stuck.
	progressDeadline = 30 * time.Minute
)

// Reference is a link from the object to another.
type Reference struct {
	Type snapshot.EdgeType
	To   snapshot.Ref
}

// Result is all that is kept of an evaluation. Its text is bounded and masked.
type Result struct {
	// JudgedBy is empty when the object has no verdict.
	JudgedBy snapshot.Judge
	// Newest is the latest time of a condition, or of a field such as status.lastScheduleTime.
	Newest time.Time
	*Details

	created    time.Time
	current    finding
	superseded bool
}

// Details are what few objects have. The others share noDetails.
type Details struct {
	ExpiresAt time.Time
	// Wanted and Ready count the pods of a controller. Either may be nil.
	Wanted, Ready *int
	Hosts         []string
	References    []Reference
	// Series is shared by the runs of one schedule or pipeline, of which only the latest outcome matters.
	Series string
	// others are risks, and failures that begin when a time has passed.
	others []finding
}

var noDetails = &Details{}

// finding is a verdict that time may change.
type finding struct {
	snapshot.Verdict
	// wait counts from Since. A failure is Progressing before its end, and progress is stuck after it, unless it is zero.
	wait time.Duration
	// due is true when Since is a deadline, and nothing is wrong before it.
	due    bool
	atRisk bool
}

func found(status snapshot.Status, reason string) finding {
	f := finding{Verdict: snapshot.Verdict{Status: status, Reason: reason}}
	switch status {
	case snapshot.Degraded:
		f.wait = settleTime
	case snapshot.Progressing:
		f.wait = progressDeadline
	}
	return f
}

// because takes the time and message of a condition, and its reason if that is one word.
func (f finding) because(c condition) finding {
	f.Since, f.Message = c.since, c.message
	if OneWord.MatchString(c.reason) {
		f.Reason = c.reason
	} else if f.Message == "" {
		f.Message = c.reason
	}
	return f
}

// OneWord matches a reason that can be shown as Rollcall's own text.
var OneWord = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,47}$`)

// At gives the verdict at a time, and what puts a working object at risk. clocked is false when
// the time is only the object's own, which cannot tell how long a state has lasted.
func (r *Result) At(now time.Time, clocked bool) (verdict snapshot.Verdict, atRisk *snapshot.Verdict) {
	if r == nil {
		return verdict, nil
	}
	verdict = r.current.Verdict
	switch wait := r.current.wait; {
	case r.superseded:
		verdict.Status, verdict.Reason = snapshot.Suspended, "Superseded"
	case !clocked || wait == 0:
	case verdict.Status == snapshot.Degraded && now.Sub(cmp.Or(verdict.Since, r.created)) < wait:
		verdict.Status = snapshot.Progressing
	case verdict.Status == snapshot.Progressing && !verdict.Since.IsZero() && now.Sub(verdict.Since) >= wait:
		verdict.Status = snapshot.Degraded
	}
	if verdict.Status == snapshot.Suspended {
		return verdict, nil
	}
	for _, f := range r.others {
		switch {
		case (f.due || clocked) && now.Sub(f.Since) < f.wait:
		case f.atRisk:
			atRisk = cmp.Or(atRisk, &f.Verdict)
		case verdict.Status != snapshot.Degraded:
			verdict = f.Verdict
		}
	}
	if verdict.Status == snapshot.Degraded {
		return verdict, nil
	}
	return verdict, atRisk
}

// Follow dates trouble by what was watched, for a live object that has just changed from earlier.
// A phase has no time of its own, and some operators date a condition anew at each retry.
func (r *Result) Follow(earlier *Result, now time.Time) {
	if r == nil || earlier == nil || !r.created.Equal(earlier.created) {
		return
	}
	switch was, is := earlier.current, &r.current; {
	case is.Status != snapshot.Degraded && is.Status != snapshot.Progressing:
	case was.Status != is.Status:
		is.Since = cmp.Or(is.Since, now.UTC().Truncate(time.Second))
	case is.Since.IsZero() || is.Status == snapshot.Degraded && !was.Since.IsZero() && was.Since.Before(is.Since):
		is.Since = was.Since
	}
}

// Supersede marks, among the runs of one series, the failures that a later success has made good.
func Supersede(runs []*Result) {
	var success time.Time
	for _, run := range runs {
		if run.current.Status == snapshot.Healthy && run.created.After(success) {
			success = run.created
		}
	}
	for _, run := range runs {
		run.superseded = run.current.Status == snapshot.Degraded && run.created.Before(success)
	}
}

// weighReplicas lets the counts speak where nothing worse is known.
func (r *Result) weighReplicas() {
	switch status := r.current.Status; {
	case r.Wanted == nil || status != "" && status != snapshot.Healthy:
	case *r.Wanted == 0 && r.Ready != nil && *r.Ready == 0:
		r.current = found(snapshot.Suspended, "ScaledToZero")
	case r.Ready == nil:
	case *r.Ready < *r.Wanted:
		r.current = found(snapshot.Progressing, "ReplicasNotReady")
		r.current.Message = fmt.Sprintf("%d of %d replicas are ready", *r.Ready, *r.Wanted)
	case status == "":
		r.current = found(snapshot.Healthy, "")
	}
}

// weighGeneration withholds Healthy from a status that is about an earlier spec. A failure stands,
// since many controllers record the generation only when they succeed.
func (r *Result) weighGeneration(doc document) {
	generation, _ := asNumber(doc.metadata("generation"))
	observed, known := asNumber(doc.status("observedGeneration"))
	if !known {
		for _, c := range doc.conditions() {
			observed = max(observed, c.generation)
		}
	}
	if r.current.Status == snapshot.Healthy && 0 < observed && observed < generation {
		r.current = found(snapshot.Progressing, "NotReconciled")
		r.current.wait = 0 // some controllers record the generation only when it matters to them
		r.current.Message = fmt.Sprintf("its status is about generation %d, and its spec is at %d", observed, generation)
	}
}

// finish takes the times from the object, and makes the text fit to leave.
func (r *Result) finish(doc document) {
	r.created = asTime(doc.metadata("creationTimestamp"))
	for _, c := range doc.conditions() {
		r.Newest = slices.MaxFunc([]time.Time{r.Newest, c.since, c.updated}, time.Time.Compare)
	}
	fields, _ := doc["status"].(map[string]any)
	for name, value := range fields {
		if t := asTime(value); strings.HasPrefix(name, "last") && t.After(r.Newest) {
			r.Newest = t
		}
	}
	if r.current.Status == snapshot.Healthy {
		r.current.Reason, r.current.Message = "", ""
	}
	for i, host := range r.Hosts {
		r.Hosts[i] = redact.Without(host, doc.secrets())
	}
	if reflect.ValueOf(*r.Details).IsZero() {
		r.Details = noDetails
	}
	r.current.mask(doc)
	for i := range r.others {
		r.others[i].mask(doc)
	}
}

func (f *finding) mask(doc document) {
	if f.Reason == "" && f.Message == "" {
		return
	}
	secrets := doc.secrets()
	f.Message = redact.Text(strings.TrimSpace(redact.Without(f.Message, secrets)), MaxMessage)
	if f.Reason != "" && !OneWord.MatchString(redact.Text(redact.Without(f.Reason, secrets), MaxMessage)) {
		f.Reason = "Other"
	}
}
