package local

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

func describeCall(root string) node.ToolCall {
	return node.ToolCall{Name: "describe_schema", Arguments: `{"root":"` + root + `"}`}
}

func rootNames(t *testing.T, reply string) (names []string) {
	t.Helper()
	for _, root := range rig.Decode[struct{ Roots []struct{ Name string } }](t, reply).Roots {
		names = append(names, root.Name)
	}
	return names
}

// checkSchema holds the tool list and each description to its budget, and runs every query in them.
func checkSchema(t *testing.T, target node.Target) {
	opening := node.Call(t, target, node.ToolCall{Name: "describe_schema", Arguments: "{}"})
	sameSet(t, "the default tools", opening.Tools, []string{"describe_schema", "query", "fetch"})
	roots := rootNames(t, opening.Results[0].Text)
	var calls, offered []node.ToolCall
	for _, root := range roots {
		calls = append(calls, describeCall(root))
	}
	descriptions := answers(t, target, calls...)

	costs := node.Tokens(t, append([]string{opening.ToolList, opening.Results[0].Text}, descriptions...)...)
	t.Logf("tools/list costs %d tokens, the list of roots %d, and the largest root %d", costs[0], costs[1], slices.Max(costs[2:]))
	if costs[0] > 900 || costs[1] > 500 {
		t.Errorf("tools/list costs %d tokens and the list of roots %d, want at most 900 and 500", costs[0], costs[1])
	}
	for i, text := range descriptions {
		if costs[2+i] > 1500 {
			t.Errorf("describing %s costs %d tokens, want at most 1500", roots[i], costs[2+i])
		}
		description := rig.Decode[struct {
			Examples []json.RawMessage
			Facets   []struct {
				ValuesQuery json.RawMessage `json:"values_query"`
			}
		}](t, text)
		if len(description.Examples) == 0 {
			t.Errorf("%s has no example", roots[i])
		}
		for _, example := range description.Examples {
			offered = append(offered, queryCall(string(example)))
		}
		for _, facet := range description.Facets {
			if facet.ValuesQuery != nil {
				offered = append(offered, queryCall(string(facet.ValuesQuery)))
			}
		}
	}
	answers(t, target, offered...)
}

func checkCorrections(t *testing.T, target node.Target) {
	results := node.Call(t, target,
		queryCall(`{"from":"resource","where":{"environment":"production"}}`),
		queryCall(`{"from":"resource","select":["restart_count desc"]}`),
	).Results

	empty := rig.Decode[listing[workload]](t, results[0].Text)
	if empty.Total != 0 || len(empty.Hints) == 0 || empty.Hints[0].Code != "unknown_value" || !slices.Contains(empty.Hints[0].DidYouMean, "prod") {
		t.Errorf("an unused environment gives %s", results[0].Text)
	}
	refusal := rig.Decode[struct {
		Error struct {
			Code       string
			DidYouMean []string `json:"did_you_mean"`
		}
	}](t, results[1].Text).Error
	if !results[1].IsError || refusal.Code != "unknown_field" || !slices.Contains(refusal.DidYouMean, "restart_count") {
		t.Errorf("a sort key as a field gives %s", results[1].Text)
	}
}
