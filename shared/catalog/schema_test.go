package catalog_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/collector/demo"
	"github.com/rollcall/rollcall/shared/access/policy"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

var update = flag.Bool("update", false, "write docs/roots.md from the code")

func demoFleet(t *testing.T) *catalogtest.Fleet {
	t.Helper()
	snapshots, err := demo.Snapshots(catalogtest.Start)
	if err != nil {
		t.Fatal(err)
	}
	return catalogtest.New(t, snapshots...)
}

func TestAllThatDescribeSchemaOffersRuns(t *testing.T) {
	for _, f := range []*catalogtest.Fleet{demoFleet(t), hubAndSpokes(t), catalogtest.New(t)} {
		for _, root := range roots.All() {
			var described struct {
				Examples []json.RawMessage
				Facets   []struct {
					Name        string
					Type        engine.Type
					Values      []string
					ValuesQuery json.RawMessage `json:"values_query"`
				}
			}
			text := catalogtest.Wire(f.Describe(context.Background(), f.Caller, root.Name))
			if err := json.Unmarshal([]byte(text), &described); err != nil || len(described.Examples) == 0 || len(text) > query.ReplyBytes {
				t.Fatalf("%s: %v in %s", root.Name, err, text)
			}
			for _, example := range described.Examples {
				has(t, f.Ask(string(example)), `{"rows":`)
			}
			for _, facet := range described.Facets {
				if facet.ValuesQuery != nil {
					has(t, f.Ask(string(facet.ValuesQuery)), `{"rows":`)
				} else if facet.Values == nil && (facet.Type == engine.String || facet.Type == engine.Enum) {
					t.Errorf("%s.%s has neither values nor a query for them", root.Name, facet.Name)
				}
				for _, value := range facet.Values {
					if root.Required == nil {
						has(t, f.Ask(fmt.Sprintf(`{"from":%q,"where":{%q:%s}}`, root.Name, facet.Name, query.Marshal(value))), `{"rows":[{`)
					}
				}
			}
		}
	}
}

func TestEveryRowOfAListingCanBeFetchedByItsNumber(t *testing.T) {
	f := demoFleet(t)
	f.Restart(catalog.Options{Audit: true})
	has(t, propose(f, "checkout", `{"spec":{"replicas":9}}`), "!error")
	for _, root := range roots.All() {
		if root.Required != nil {
			continue
		}
		rows := read(t, f.Ask(`{"from":"`+root.Name+`","select":["id"],"limit":25,"remember":true}`)).Rows
		if len(rows) == 0 {
			t.Errorf("%s has no row to fetch", root.Name)
		}
		for n, row := range rows {
			for _, detail := range root.Details {
				got := f.Get(root.Name, fmt.Sprint("#", n+1), detail.Name)
				if !strings.HasPrefix(got, fmt.Sprintf(`{"resolved":{"from":"#%d","id":%s`, n+1, query.Marshal(query.Clip(row["id"].(string))))) || !json.Valid([]byte(got)) || len(got) > query.ReplyBytes {
					t.Errorf("%s #%d %s gave %d bytes: %.300s", root.Name, n+1, detail.Name, len(got), got)
				}
			}
		}
	}
}

func TestPolicyKnowsEveryRoot(t *testing.T) {
	var names []string
	for _, root := range roots.All() {
		names = append(names, root.Name)
	}
	if slices.Sort(names); !slices.Equal(names, slices.Sorted(slices.Values(policy.Roots()))) {
		t.Errorf("the roots are %q, and policies/ knows %q", names, policy.Roots())
	}
}

func TestTheReferenceOfRootsIsCurrent(t *testing.T) {
	const path = "../../docs/roots.md"
	want := reference()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/roots.md is out of date (%v): run go test ./shared/catalog -run Reference -update", err)
	}
}

func reference() string {
	page := []string{
		"# Roots", "",
		"<!-- Generated from shared/catalog/roots by `go test ./shared/catalog -run Reference -update`. -->", "",
		"Every root and its facets. [Queries](query.md) explains the types. Facets in **bold** are in the default projection.", "",
		"| Root | Scope | Holds |", "|---|---|---|",
	}
	add := func(format string, args ...any) { page = append(page, fmt.Sprintf(format, args...)) }
	for _, root := range roots.All() {
		add("| [`%s`](#%[1]s) | `%s` | %s |", root.Name, root.Scope, root.Purpose)
	}
	for _, root := range roots.All() {
		add("\n## %s\n\n```json\n%s\n```\n\n| Facet | Type | Meaning |\n|---|---|---|", root.Name, strings.Join(root.Examples, "\n"))
		for _, facet := range root.Public() {
			name, doc := "`"+facet.Name+"`", facet.Doc
			if slices.Contains(root.Default, facet.Name) {
				name = "**" + name + "**"
			}
			if len(facet.Values) > 0 {
				doc += " In order: `" + strings.Join(facet.Values, "`, `") + "`."
			}
			if facet.Untrusted {
				doc += " Untrusted content."
			}
			add("| %s | %s | %s |", name, facet.Type, doc)
		}
		if root.Find(engine.Labels) != nil {
			add("| `label.<key>` | string | A label's value. |")
		}
		add("")
		if len(root.Search) > 0 {
			add("- `search` reads `%s`.", strings.Join(root.Search, "`, `"))
		}
		for _, expand := range root.Expands {
			add("- Expand `%s`: %s", expand.Name, expand.Doc)
		}
		for _, detail := range root.Details {
			add("- Detail `%s`: %s", detail.Name, detail.Doc)
		}
	}
	return strings.Join(page, "\n") + "\n"
}
