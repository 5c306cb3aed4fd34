package snapshot

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"
)

// declared lists every table. A new one changes neither the wire format nor the stored one.
var declared = []declaration{
	reported(WorkloadTable, ClusterSource, func(s *Snapshot) []Workload { return s.Workloads }),
	// It follows the workloads, whose changes are worked out from the shared settings that a push replaces.
	reported(SharedConfigTable, ClusterSource, func(s *Snapshot) []SharedConfig { return s.SharedConfigs }),
	reported(NodeTable, ClusterSource, func(s *Snapshot) []Node { return s.Nodes }),
	reported(EventTable, ClusterSource, func(s *Snapshot) []Event { return s.Events }),
	reported(GitOpsTable, ClusterSource, func(s *Snapshot) []GitOps { return s.GitOps }),
	reported(HelmReleaseTable, ClusterSource, func(s *Snapshot) []HelmRelease { return s.HelmReleases }),
	reported(ConnectedTable, ClusterSource, func(s *Snapshot) []Connected { return s.Connected }),
	reported(ScanTable, ClusterSource, func(s *Snapshot) []Scan { return s.Scans }),
	reported(ManifestTable, ClusterSource, func(s *Snapshot) []Manifest { return s.Manifests }),
	reported(ObjectTable, ClusterSource, func(s *Snapshot) []Object { return s.Objects }),
	reported(EdgeTable, ClusterSource, func(s *Snapshot) []Edge { return s.Edges }),
	reported(AlertTable, ClusterSource, func(s *Snapshot) []Alert { return s.Alerts }),
	reported(ChangeTable, ClusterSource, func(s *Snapshot) []Change { return s.Changes }),
	made[Span](SpanTable),
	reported(UsageTable, ClusterSource, func(s *Snapshot) []Usage { return s.Usage }),
	reported(RepositoryTable, RepositorySource, func(s *Snapshot) []Repository { return s.Repositories }),
	reported(EntityTable, RepositorySource, func(s *Snapshot) []Entity { return s.Entities }),
	reported(DocTable, RepositorySource, func(s *Snapshot) []Doc { return s.Docs }),
}

// Tables names every table, and declarations finds one.
var Tables, declarations = func() (names []Table, byName map[Table]declaration) {
	byName = map[Table]declaration{}
	for _, d := range declared {
		names, byName[d.name] = append(names, d.name), d
	}
	return names, byName
}()

// Dated is a record of a history table. It is kept for the tenant's retention from its date,
// which is zero while the record may still change.
type Dated interface {
	Dated() time.Time
}

// Dated implements Dated.
func (c Change) Dated() time.Time { return c.Time }

type declaration struct {
	name Table
	// sentBy is empty for a table that ingest makes.
	sentBy  SourceKind
	history bool
	records func(s *Snapshot, yield func(Record) bool)
	decode  func([]byte) (Record, error)
}

// made declares a table that ingest makes, and that no push may hold.
func made[R Record](name Table) declaration {
	_, history := any(*new(R)).(Dated)
	return declaration{name: name, history: history, decode: func(data []byte) (Record, error) {
		var record R
		err := json.Unmarshal(data, &record)
		return record, err
	}}
}

// reported declares a table that sources of a kind send.
func reported[R Record](name Table, kind SourceKind, field func(*Snapshot) []R) declaration {
	d := made[R](name)
	d.sentBy, d.records = kind, func(s *Snapshot, yield func(Record) bool) {
		for _, record := range field(s) {
			if !yield(record) {
				return
			}
		}
		if packed := s.Packed[name]; packed != nil {
			packed(yield)
		}
	}
	return d
}

// Tables lists the tables that sources of the kind send.
func (k SourceKind) Tables() []Table {
	return slices.DeleteFunc(slices.Clone(Tables), func(t Table) bool { return declarations[t].sentBy != k })
}

// Known reports whether this build has the table.
func (t Table) Known() bool { return declarations[t].name != "" }

// SourceKind is the kind of source that sends the table, or "" if none does.
func (t Table) SourceKind() SourceKind { return declarations[t].sentBy }

// IsHistory reports whether the table's records are Dated.
func (t Table) IsHistory() bool { return declarations[t].history }

// Accumulates reports whether a push only adds to the table, so that a record which it lacks is not deleted.
func (t Table) Accumulates() bool { return t.IsHistory() || t == UsageTable }

// Decode reads one of the table's records. The result is a value, such as a Workload.
func (t Table) Decode(data []byte) (Record, error) {
	if !t.Known() {
		return nil, fmt.Errorf("there is no table %q", t)
	}
	return declarations[t].decode(data)
}

// Records yields the snapshot's records of a table.
func (s *Snapshot) Records(table Table) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		if records := declarations[table].records; records != nil {
			records(s, yield)
		}
	}
}
