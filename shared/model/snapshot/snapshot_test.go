package snapshot

import (
	"reflect"
	"strings"
	"testing"
)

func TestEveryListOfRecordsIsATable(t *testing.T) {
	var snap Snapshot
	lists := 0
	for _, field := range reflect.ValueOf(&snap).Elem().Fields() {
		if field.Kind() == reflect.Slice {
			field.Set(reflect.MakeSlice(field.Type(), 1, 1))
			lists++
		}
	}
	types := map[reflect.Type]bool{}
	for _, table := range Tables {
		for record := range snap.Records(table) {
			decoded, err := table.Decode([]byte("{}"))
			if err != nil || reflect.TypeOf(decoded) != reflect.TypeOf(record) {
				t.Errorf("%s holds %T and decodes %T, %v", table, record, decoded, err)
			}
			types[reflect.TypeOf(record)] = true
		}
	}
	if len(types) != lists {
		t.Errorf("tables cover %d of the snapshot's %d lists", len(types), lists)
	}
}

func TestParseSource(t *testing.T) {
	for text, valid := range map[string]bool{
		"cluster/prod-eu-1":                                    true,
		"cluster/arn:aws:eks:eu-west-1:1:cluster/prod":         true,
		"repository/plattform/größe":                           true,
		"cluster/" + strings.Repeat("a", MaxSourceNameBytes):   true,
		"cluster/" + strings.Repeat("a", MaxSourceNameBytes+1): false,
		"cluster/": false, "prod": false, "node/a": false, "cluster/a\x1b[2J": false, "cluster/a\xff": false,
	} {
		source, err := ParseSource(text)
		if (err == nil) != valid || valid && source.String() != text {
			t.Errorf("%q gave %v, %v", text, source, err)
		}
	}
}

func TestQuantities(t *testing.T) {
	for bytes, want := range map[int64]string{0: "0", 512 << 20: "512Mi", 1536 << 20: "1536Mi", 2 << 30: "2Gi", 500e6: "500M", 1e9: "1G", 1000 << 20: "1000Mi", 1234567: "1234567"} {
		if got := FormatBytes(bytes); got != want {
			t.Errorf("%d bytes are %s, want %s", bytes, got, want)
		}
	}
	for millicores, want := range map[int64]string{250: "250m", 1500: "1500m", 2000: "2"} {
		if got := FormatCPU(millicores); got != want {
			t.Errorf("%d millicores are %s, want %s", millicores, got, want)
		}
	}
}
