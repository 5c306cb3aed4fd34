package view

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/ledger"
)

// SharedConfig reads the shared settings that some rows of resource name, and finds them by a row and an id.
// They are a part of those rows' records, so no policy of their own applies.
func (f Frame) SharedConfig(rows []uint32) func(row uint32, id string) []snapshot.Setting {
	type name struct {
		source *ledger.Source
		id     string
	}
	v, ids := f.View, f.Column(facet.SharedConfig)
	settings, sources := map[name][]snapshot.Setting{}, map[*ledger.Source]bool{}
	for _, row := range rows {
		for id := range ids.At(int(row)).Items() {
			source := f.ref(row).Source
			settings[name{source, id}], sources[source] = nil, true
		}
	}
	if v.err == nil {
		v.Fail(v.fleet.Load(v.ctx, slices.Collect(maps.Keys(sources)), snapshot.SharedConfigTable))
	}
	var refs []ledger.Ref
	for source := range sources {
		if index := source.Index(snapshot.SharedConfigTable); index != nil && v.err == nil {
			keys := index.Column(ledger.KeyColumn)
			for row := range index.Rows() {
				if _, wanted := settings[name{source, keys.At(row).Text()}]; wanted {
					refs = append(refs, ledger.Ref{Source: source, Table: snapshot.SharedConfigTable, Row: row})
				}
			}
		}
	}
	records, err := v.fleet.Records(v.ctx, refs)
	v.Fail(err)
	for i, data := range records {
		var config snapshot.SharedConfig
		v.Fail(json.Unmarshal(data, &config))
		settings[name{refs[i].Source, config.ID}] = config.Settings
	}
	return func(row uint32, id string) []snapshot.Setting { return settings[name{f.ref(row).Source, id}] }
}
