// Package audit records who asked what, for whom and with what outcome, and each change of access.
package audit

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Kind tells calls from changes of access. They are read apart, so that calls cannot crowd the others out.
type Kind string

// The kinds of record.
const (
	Call   Kind = "call"
	Access Kind = "access"
)

// The outcomes that are not error codes.
const (
	OK = "ok"
	// Started is left only if the record could not be written again once the outcome was known.
	Started = "started"
)

// MaxRecent is how many records of each kind Recent returns.
const MaxRecent = 10_000

const (
	format = 1
	// These keep a usual record within DynamoDB's one write unit.
	maxRequestBytes = 500
	maxNameBytes    = 100
	maxUnknown      = 5
	sortableTime    = "20060102T150405.000000000"
)

// Entry is what happened. Its texts may come from the caller: Write masks and bounds them.
type Entry struct {
	// Kind defaults to Call.
	Kind Kind `json:"kind"`
	// Action is a tool's name, or a change such as token.create.
	Action  string `json:"action"`
	Root    string `json:"root,omitempty"`
	Request string `json:"request,omitempty"`
	// Outcome defaults to OK.
	Outcome string `json:"outcome"`
	// Unknown lists what was asked for and does not exist, such as "field:restarts" or "environment=production".
	Unknown []string `json:"unknown,omitempty"`
	Rows    int      `json:"rows,omitempty"`
	// Keep is the tenant's retention; zero is the default.
	Keep time.Duration `json:"-"`

	// id is that of the record which Begin wrote.
	id string
}

// Record is an Entry with its caller and time.
type Record struct {
	Format     int       `json:"format"`
	ID         string    `json:"-"`
	Time       time.Time `json:"time"`
	Subject    string    `json:"subject"`
	Person     string    `json:"person"`
	Credential string    `json:"credential"`
	Agent      bool      `json:"agent,omitempty"`
	Entry
}

// Log is every tenant's audit log.
type Log struct {
	open store.Opener
	now  func() time.Time
}

// New makes a Log. A nil now is the real clock.
func New(open store.Opener, now func() time.Time) *Log {
	if now == nil {
		now = time.Now
	}
	return &Log{open: open, now: now}
}

// Begin records a write before it is made, for a tenant whose audit is required: afterwards it
// would be too late to refuse. Write then replaces that record.
func (l *Log) Begin(ctx context.Context, caller auth.Caller, entry *Entry) error {
	started := *entry
	started.id, started.Outcome = newID(cmp.Or(entry.Kind, Call), l.now()), Started
	if err := l.Write(ctx, caller, started); err != nil {
		return errors.Join(Unrecorded(), err)
	}
	entry.id = started.id
	return nil
}

// Begun reports whether Begin has recorded the entry.
func (e Entry) Begun() bool { return e.id != "" }

func newID(kind Kind, now time.Time) string {
	return fmt.Sprintf("%s-%s-%s", kind, now.UTC().Format(sortableTime), strings.ToLower(rand.Text()[:8]))
}

// Unrecorded refuses a call of a tenant whose audit is required.
func Unrecorded() *query.Error {
	return query.Errorf(query.Unavailable, "", "this tenant requires an audit record of each call, and none can be written now; try again shortly")
}

// Write stores an entry with one request.
func (l *Log) Write(ctx context.Context, caller auth.Caller, entry Entry) error {
	s, err := l.open(ctx, caller.Tenant)
	if err != nil {
		return err
	}
	now := l.now().UTC()
	entry.Kind, entry.Outcome = cmp.Or(entry.Kind, Call), cmp.Or(entry.Outcome, OK)
	entry.Root, entry.Request = redact.Text(entry.Root, maxNameBytes), redact.Text(entry.Request, maxRequestBytes)
	entry.Unknown = slices.Clone(entry.Unknown[:min(len(entry.Unknown), maxUnknown)])
	for i, name := range entry.Unknown {
		entry.Unknown[i] = redact.Text(name, maxNameBytes)
	}
	value, err := json.Marshal(Record{
		Format: format, Time: now, Entry: entry,
		Subject: caller.Subject, Person: caller.Person, Credential: caller.Credential, Agent: caller.Agent,
	})
	if err != nil {
		return err
	}
	id := cmp.Or(entry.id, newID(entry.Kind, now))
	keep := cmp.Or(entry.Keep, tenant.Retention{}.Audit())
	return s.Put(ctx, store.Item{Key: s.Key(store.Audit, id), Value: value, Expires: now.Add(keep)})
}

// History is the newest part of a tenant's log.
type History struct {
	// Records run from newest to oldest.
	Records []Record
	// CutAt, unless zero, is the time before which records were left out for being too many.
	CutAt time.Time
}

// Recent returns up to MaxRecent calls and as many changes of access.
func (l *Log) Recent(ctx context.Context, tenantID string) (History, error) {
	s, err := l.open(ctx, tenantID)
	if err != nil {
		return History{}, err
	}
	var history History
	for _, kind := range []Kind{Call, Access} {
		items, err := s.Query(ctx, store.Range{
			Partition: s.Partition(store.Audit, ""), Prefix: string(kind) + "-", Descending: true, Limit: MaxRecent + 1,
		})
		if err != nil {
			return History{}, err
		}
		for _, item := range items[:min(len(items), MaxRecent)] {
			record := Record{ID: item.Sort}
			if err := json.Unmarshal(item.Value, &record); err != nil {
				return History{}, fmt.Errorf("reading audit record %s: %w", item.Sort, err)
			}
			history.Records = append(history.Records, record)
		}
		if len(items) > MaxRecent {
			if oldest := history.Records[len(history.Records)-1].Time; oldest.After(history.CutAt) {
				history.CutAt = oldest
			}
		}
	}
	slices.SortStableFunc(history.Records, func(a, b Record) int { return b.Time.Compare(a.Time) })
	return history, nil
}
