package collector

import (
	"cmp"
	"iter"
	"slices"

	"github.com/rollcall/rollcall/collector/journal"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// packBatch is how many rows are masked and packed at a time.
const packBatch = 256

// packConnected lets go of the connected records before the other tables are built, if packing is asked for.
func (s *survey) packConnected(snap *snapshot.Snapshot) {
	if !s.options.Pack {
		return
	}
	var connected push.Packed
	masked := snapshot.Snapshot{Connected: snap.Connected}
	s.gate.Snapshot(&masked)
	moveTo(&connected, masked.Connected)
	snap.Connected, snap.Packed = nil, map[snapshot.Table]iter.Seq[snapshot.Record]{snapshot.ConnectedTable: connected.Records()}
}

// addRows fills the tables that grow with every object: objects, edges and changes. It packs them if that is asked for.
func (s *survey) addRows(snap *snapshot.Snapshot) {
	var rows snapshot.Snapshot
	var objects, edges, changes push.Packed
	pack := func(atLeast int) {
		if s.options.Pack && len(rows.Objects)+len(rows.Edges) >= atLeast {
			s.gate.Snapshot(&rows)
			rows.Objects, rows.Edges, rows.Changes = moveTo(&objects, rows.Objects), moveTo(&edges, rows.Edges), moveTo(&changes, rows.Changes)
		}
	}
	recorder := s.options.Journal.Record(journal.Survey{Cluster: s, Static: s.options.Static, Capped: s.capped, Identify: s.identifyGone}, s.changes)
	for record := range s.objectRecords(snap.GitOps) {
		// A volume has no namespace of its own, and belongs to its claim's.
		if !s.watches(record.Namespace) {
			continue
		}
		for _, edge := range s.EdgesFrom(record.Ref()) {
			edge.Place = record.Place
		}
		rows.Changes = append(rows.Changes, recorder.Complete(&record)...)
		rows.Objects = append(rows.Objects, record)
		pack(packBatch)
	}
	for edge := range s.edgeRecords {
		rows.Edges = append(rows.Edges, edge)
		pack(packBatch)
	}
	if pack(0); s.options.Pack {
		snap.Packed[snapshot.ObjectTable], snap.Packed[snapshot.EdgeTable] = objects.Records(), edges.Records()
		snap.Packed[snapshot.ChangeTable] = changes.Records()
	}
	slices.SortFunc(rows.Objects, func(a, b snapshot.Object) int { return a.Ref().Compare(b.Ref()) })
	slices.SortFunc(rows.Edges, func(a, b snapshot.Edge) int {
		return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.Type, b.Type), a.To.Compare(b.To), cmp.Compare(a.Port, b.Port))
	})
	snap.Objects, snap.Edges, snap.Changes = rows.Objects, rows.Edges, byKey(slices.Concat(recorder.Observed(), s.changes, rows.Changes))
}

func moveTo[R snapshot.Record](packed *push.Packed, records []R) []R {
	for _, record := range records {
		packed.Add(record)
	}
	return records[:0]
}
