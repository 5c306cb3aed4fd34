// Package history turns what a cluster reports into what the catalog keeps: it derives the timeline of
// changes from successive snapshots, and remembers trouble after the pods and events that showed it are gone.
// All its state is in the records themselves.
package history

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// TroubleLife is how long OOM kills, restarts, warning events and pod names outlive their pods.
// It spans a weekend.
const TroubleLife = 72 * time.Hour

// Records is a source's stored records, as JSON. Reads see earlier writes.
type Records interface {
	// Keys lists a table's keys in order.
	Keys(ctx context.Context, table snapshot.Table) ([]string, error)
	// Get gives those of the records that exist.
	Get(ctx context.Context, table snapshot.Table, keys []string) (map[string][]byte, error)
	// Recall makes Keys and Get include a history table's records from a time on. Without it they have only the recent ones.
	Recall(ctx context.Context, table snapshot.Table, since time.Time) error
	Put(table snapshot.Table, key string, record []byte)
	Delete(table snapshot.Table, key string)
}

// Edits maps a table's keys to their reported records, or to nil for those that are gone.
type Edits = map[snapshot.Table]map[string][]byte

// Moment is one snapshot's time, and what it could see.
type Moment struct {
	// At is by the server's clock where the collector's is far off: see About.ClockSkew.
	At    time.Time
	About snapshot.About
}

// Step is the move from the stored snapshot to a reported one.
type Step struct {
	// Before is nil when the stored records do not lead up to After: there are none, or they are newer.
	Before *Moment
	After  Moment
	// Retention is how far back the timeline goes. It is zero for a source that keeps no past.
	Retention time.Duration
}

// applier is one Step at work.
type applier struct {
	Step
	records Records
	configs sharedConfigs
	// observed are the changes that the two snapshots show.
	observed []snapshot.Change
	revised  map[snapshot.Ref]*revised
	// unfamiliar are the objects that are neither stored nor new, as after a gap.
	unfamiliar map[snapshot.Ref]bool
	creators   map[snapshot.Ref]string
}

// Apply writes edits to records, with all that follows from them. It returns what is to be stored of the source itself.
func Apply(ctx context.Context, records Records, step Step, edits Edits) (snapshot.About, error) {
	a := &applier{
		Step: step, records: records, configs: sharedConfigs{records, edits[snapshot.SharedConfigTable], map[string][]snapshot.Setting{}},
		revised: map[snapshot.Ref]*revised{}, unfamiliar: map[snapshot.Ref]bool{}, creators: map[snapshot.Ref]string{},
	}
	if a.Before != nil && a.Before.About.ChangesCut.After(a.After.About.ChangesCut) {
		a.After.About.ChangesCut = a.Before.About.ChangesCut
	}
	if a.Before != nil {
		a.After.About.KindWent = a.Before.About.KindWent
	}
	// A workload's record adds to what its object's has shown.
	err := a.objects(ctx, edits[snapshot.ObjectTable])
	for _, table := range snapshot.Tables {
		if err != nil {
			break
		}
		switch table {
		case snapshot.WorkloadTable:
			err = a.workloads(ctx, edits[table])
		case snapshot.EventTable:
			err = a.events(ctx, edits[table])
		case snapshot.GitOpsTable:
			err = compare(ctx, a, table, edits[table], a.gitOpsChanges)
		case snapshot.HelmReleaseTable:
			err = compare(ctx, a, table, edits[table], a.helmChanges)
		case snapshot.EdgeTable:
			err = a.edges(ctx, edits[table])
		case snapshot.UsageTable:
			err = a.usage(ctx, edits[table])
		case snapshot.ObjectTable, snapshot.ChangeTable, snapshot.SpanTable:
		default:
			a.write(table, edits[table])
		}
	}
	if err == nil {
		a.observeRevisions()
		err = a.timeline(ctx, edits[snapshot.ChangeTable])
	}
	if err == nil && a.Retention > 0 {
		err = a.spans(ctx, edits)
	}
	return a.After.About, err
}

// Expire drops what is past its life at now. It reads whole tables, so it is for now and then.
func Expire(ctx context.Context, records Records, now time.Time) error {
	for _, expire := range []func(context.Context, Records, time.Time) error{expireMemory, expireEvents, expireEdges, expireUsage} {
		if err := expire(ctx, records, now); err != nil {
			return err
		}
	}
	return nil
}

func (a *applier) write(table snapshot.Table, edits map[string][]byte) {
	for key, record := range edits {
		if record == nil {
			a.records.Delete(table, key)
		} else {
			a.records.Put(table, key, record)
		}
	}
}

// edit is one key's record before and after. Either is nil where there is none.
type edit[R any] struct {
	key           string
	before, after *R
}

// eachEdit decodes one pair at a time, in key order, so that a whole snapshot is never in memory twice.
func eachEdit[R any](ctx context.Context, records Records, table snapshot.Table, edits map[string][]byte, visit func(edit[R]) error) error {
	keys := slices.Sorted(maps.Keys(edits))
	stored, err := records.Get(ctx, table, keys)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if slices.Equal(stored[key], edits[key]) {
			continue
		}
		before, beforeErr := decode[R](stored[key])
		after, afterErr := decode[R](edits[key])
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return fmt.Errorf("read the %s %q: %w", table, key, err)
		}
		if err := visit(edit[R]{key, before, after}); err != nil {
			return err
		}
	}
	return nil
}

// eachRecord visits a whole table.
func eachRecord[R any](ctx context.Context, records Records, table snapshot.Table, visit func(key string, record *R) error) error {
	keys, err := records.Keys(ctx, table)
	if err != nil {
		return err
	}
	stored, err := records.Get(ctx, table, keys)
	if err != nil {
		return err
	}
	for _, key := range keys {
		record, err := decode[R](stored[key])
		if err != nil {
			return fmt.Errorf("read the %s %q: %w", table, key, err)
		}
		if err := visit(key, record); err != nil {
			return err
		}
	}
	return nil
}

func decode[R any](data []byte) (record *R, err error) {
	if data != nil {
		record = new(R)
		err = json.Unmarshal(data, record)
	}
	return record, err
}

func put(records Records, table snapshot.Table, record snapshot.Record) error {
	data, err := json.Marshal(record)
	if err != nil {
		return fmt.Errorf("encode the %s %q: %w", table, record.Key(), err)
	}
	records.Put(table, record.Key(), data)
	return nil
}

// blindTo reports whether either snapshot missed an object's kind in its namespace.
func (a *applier) blindTo(ref snapshot.Ref) bool {
	return misses(a.Before.About, ref.GroupKind(), ref.Namespace) || misses(a.After.About, ref.GroupKind(), ref.Namespace)
}

// sightChanged reports whether just one of the snapshots missed one of the kinds in a namespace.
func (a *applier) sightChanged(namespace string, kinds ...snapshot.GroupKind) bool {
	return slices.ContainsFunc(kinds, func(kind snapshot.GroupKind) bool {
		return misses(a.Before.About, kind, namespace) != misses(a.After.About, kind, namespace)
	})
}

func misses(about snapshot.About, kind snapshot.GroupKind, namespace string) bool {
	return slices.ContainsFunc(about.Gaps, func(gap snapshot.Gap) bool { return !gap.Thinned && gap.Covers(kind, namespace) })
}
