package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/storage/column"
)

func TestSumsDivideARowAmongItsParts(t *testing.T) {
	schema := &Schema{
		Name: "thing", Key: []string{ID}, Split: &Split{Parts: "parts", Keys: []string{"node", "zone"}, Amounts: []string{"cpu"}},
		Facets: []Facet{
			{Name: ID, Type: String}, {Name: "node", Type: List}, {Name: "zone", Type: List}, {Name: "parts", Type: List, Hidden: true},
			{Name: "cpu", Type: Number}, {Name: "restarts", Type: Number},
		},
	}
	on := func(node, zone string, cpu int64) string { return Part([]string{node, zone}, cpu) }
	rows := cells{
		{ID: "sa", "node": column.List("1", "2"), "zone": column.List("x", "y"), "cpu": column.Number(7), "restarts": column.Number(1),
			"parts": column.List(on("1", "x", 1), on("2", "y", 2), on("", "", 4))},
		{ID: "sb", "node": column.List("1"), "zone": column.List("x"), "cpu": column.Number(8), "restarts": column.Number(1), "parts": column.List(on("1", "x", 8))},
		{ID: "sc", "node": column.List("3", "4"), "zone": column.List("z"), "cpu": column.Number(16)},
	}
	for _, c := range []struct{ filter, field, groupBy, want string }{
		{"id!=c", "cpu", "node,zone", `[{"node":"1","zone":"x","sum":9},{"node":null,"zone":null,"sum":4},{"node":"2","zone":"y","sum":2}],"total":3}`},
		{"zone=y", "cpu", "node", `[{"node":"2","sum":2}],"total":1}`},
		{"node=1", "cpu", "", `[{"sum":9}],"total":1}`},
		{"cpu=7,node=2", "cpu", "id", `[{"id":"a","sum":2}],"total":1}`},
		{"id!=c", "cpu", "", `[{"sum":15}],"total":1}`},
		{"id=c", "cpu", "node", `[],"total":0,"hints":[{"code":"unknown_left_out","field":"node","count":1`},
		{"id=a", "restarts", "node", `"code":"counted_in_each"`},
	} {
		result, err := ask(schema, rows, fmt.Sprintf(`{"from":"thing","filter":%q,"aggregate":{"op":"sum","field":%q,"group_by":%q}}`, c.filter, c.field, c.groupBy))
		if err != nil || !strings.Contains(string(result.JSON()), c.want) {
			t.Errorf("%+v: %s, %v", c, result.JSON(), err)
		}
	}
}
