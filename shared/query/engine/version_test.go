package engine

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rollcall/rollcall/shared/storage/column"
)

func TestTagsSortAndCompareAsVersions(t *testing.T) {
	ascending := []string{"3fa9c1", "build-9", "build-10", "latest", "1.9.0", "v1.10.0-rc.2", "1.10.0-rc.10", "1.10.0", "1.10.0.1", "2", "20260101120000"}
	schema := &Schema{Name: "thing", Key: []string{ID}, Facets: []Facet{
		{Name: ID, Type: String}, {Name: "tag", Type: String, Versioned: true}, {Name: "tags", Type: List, Versioned: true},
	}}
	var rows cells
	for i, tag := range ascending {
		rows = append(rows, map[string]column.Cell{ID: column.Text(fmt.Sprint(50 - i)), "tag": column.Text(tag), "tags": column.List("0", tag)})
	}
	for arguments, want := range map[string][]string{
		`"order_by":"tag"`:                                  ascending,
		`"order_by":"tags","filter":"tags>1"`:               ascending[9:],
		`"order_by":"tag","filter":"tag<1.10.0"`:            ascending[4:7],
		`"order_by":"tag","filter":"tag>1.10.0-rc.2,tag<2"`: ascending[6:9],
		`"filter":"tag=1.10"`:                               nil,
		`"filter":"tag=latest"`:                             {"latest"},
	} {
		result, err := ask(schema, rows, `{"from":"thing",`+arguments+`}`)
		var got []string
		for _, row := range result.Shown {
			got = append(got, ascending[row])
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %q, %v; want %q", arguments, got, err, want)
		}
	}
	result, err := ask(schema, rows[:8], `{"from":"thing","aggregate":{"op":"max","field":"tags"}}`)
	if want := `{"rows":[{"max":"1.10.0"}],"total":1}`; err != nil || string(result.JSON()) != want {
		t.Errorf("%s, %v; want %s", result.JSON(), err, want)
	}
}
