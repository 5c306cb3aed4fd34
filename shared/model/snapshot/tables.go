package snapshot

import (
	"encoding/json"
	"fmt"
	"iter"
)

// Tables lists every table. A new one needs a new Format, since ingest refuses tables it does not know.
var Tables = []Table{
	WorkloadTable, NodeTable, EventTable, GitOpsTable, HelmReleaseTable, ConnectedTable, ScanTable,
	ManifestTable, ObjectTable, EdgeTable, ChangeTable, UsageTable, RepositoryTable, EntityTable, DocTable,
}

type tableAccess struct {
	kind    SourceKind
	records func(*Snapshot) iter.Seq[Record]
	decode  func([]byte) (Record, error)
}

var tables = map[Table]tableAccess{
	WorkloadTable:    access(ClusterSource, func(s *Snapshot) []Workload { return s.Workloads }),
	NodeTable:        access(ClusterSource, func(s *Snapshot) []Node { return s.Nodes }),
	EventTable:       access(ClusterSource, func(s *Snapshot) []Event { return s.Events }),
	GitOpsTable:      access(ClusterSource, func(s *Snapshot) []GitOps { return s.GitOps }),
	HelmReleaseTable: access(ClusterSource, func(s *Snapshot) []HelmRelease { return s.HelmReleases }),
	ConnectedTable:   access(ClusterSource, func(s *Snapshot) []Connected { return s.Connected }),
	ScanTable:        access(ClusterSource, func(s *Snapshot) []Scan { return s.Scans }),
	ManifestTable:    access(ClusterSource, func(s *Snapshot) []Manifest { return s.Manifests }),
	ObjectTable:      access(ClusterSource, func(s *Snapshot) []Object { return s.Objects }),
	EdgeTable:        access(ClusterSource, func(s *Snapshot) []Edge { return s.Edges }),
	ChangeTable:      access(ClusterSource, func(s *Snapshot) []Change { return s.Changes }),
	UsageTable:       access(ClusterSource, func(s *Snapshot) []Usage { return s.Usage }),
	RepositoryTable:  access(RepositorySource, func(s *Snapshot) []Repository { return s.Repositories }),
	EntityTable:      access(RepositorySource, func(s *Snapshot) []Entity { return s.Entities }),
	DocTable:         access(RepositorySource, func(s *Snapshot) []Doc { return s.Docs }),
}

func access[R Record](kind SourceKind, field func(*Snapshot) []R) tableAccess {
	return tableAccess{
		kind: kind,
		records: func(s *Snapshot) iter.Seq[Record] {
			return func(yield func(Record) bool) {
				for _, record := range field(s) {
					if !yield(record) {
						return
					}
				}
			}
		},
		decode: func(data []byte) (Record, error) {
			var record R
			err := json.Unmarshal(data, &record)
			return record, err
		},
	}
}

// SourceKind is the kind of source that has the table, or "" if there is no such table.
func (t Table) SourceKind() SourceKind { return tables[t].kind }

// Decode reads one of the table's records. The result is a value, such as a Workload.
func (t Table) Decode(data []byte) (Record, error) {
	table, ok := tables[t]
	if !ok {
		return nil, fmt.Errorf("there is no table %q", t)
	}
	return table.decode(data)
}

// Records yields the records of one of Tables.
func (s *Snapshot) Records(table Table) iter.Seq[Record] { return tables[table].records(s) }
