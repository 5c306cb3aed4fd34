package repository

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

type tree map[string]string

func mapFS(files tree) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func load(t *testing.T, files tree) (*snapshot.Snapshot, string) {
	t.Helper()
	snap, notes, err := LoadFS(mapFS(files), Options{Name: "shop"})
	if err != nil {
		t.Fatal(err)
	}
	return snap, strings.Join(notes, "\n")
}

func component(name string, spec ...string) string {
	return "apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata:\n  name: " + name + "\nspec: {" + strings.Join(spec, ", ") + "}\n"
}

func location(targets ...string) string {
	return "apiVersion: backstage.io/v1alpha1\nkind: Location\nmetadata: {name: all}\nspec:\n  targets: ['" + strings.Join(targets, "', '") + "']\n"
}

func wantNames(t *testing.T, snap *snapshot.Snapshot, want ...string) {
	t.Helper()
	var got []string
	for _, entity := range snap.Entities {
		got = append(got, entity.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("entities = %v, want %v", got, want)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

const checkoutYAML = `apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: Checkout
  namespace: shop
  description: Takes the café's orders
  annotations:
    rollcall/tier: 1
    backstage.io/kubernetes-id: 404
    pagerduty.com/integration-key: 0123456789abcdef
  links:
    - {url: "https://wiki.example/checkout?view=1#oom", title: On-call runbook}
spec:
  type: service
  lifecycle: Production
  owner: Group:default/Payments
  system: store
  dependsOn: [resource:orders-db, component:default/cart, tax, default/mail]
  providesApis: orders
`

const checkoutJSON = "{\n\t\"apiVersion\": \"backstage.io\\/v1alpha1\",\n\t\"kind\": \"component\",\n\t\"metadata\": " +
	`{"name": "Checkout", "namespace": "shop", "description": "Takes the caf\u00e9's orders",
	"annotations": {"rollcall/tier": 1, "backstage.io/kubernetes-id": 404},
	"links": [{"url": "https://wiki.example/checkout?view=1#oom", "title": "On-call runbook"}]},
	"spec": {"type": "service", "lifecycle": "production", "owner": "default/payments", "system": "system:shop/store", "domain": null,
	"dependsOn": ["resource:shop/orders-db", "default/cart", "Component:tax", "default/mail"], "providesApis": ["api:orders"]}}`

func TestEveryWayOfSavingADescriptorGivesTheSameEntity(t *testing.T) {
	want := []snapshot.Entity{{
		Place: snapshot.Place{Team: "payments"}, Ref: "component:shop/checkout", Kind: "Component", Name: "Checkout",
		Description: "Takes the café's orders", Type: "service", Lifecycle: "production", File: "catalog-info.yaml",
		Owner:        snapshot.Fact{Value: "group:default/payments", From: "spec.owner"},
		Tier:         snapshot.Fact{Value: "tier-1", From: "annotation rollcall/tier"},
		Runbook:      snapshot.Fact{Value: "https://wiki.example/checkout?view=1#oom", From: "metadata.links"},
		System:       "system:shop/store",
		DependsOn:    []string{"component:default/cart", "component:default/mail", "component:shop/tax", "resource:shop/orders-db"},
		ProvidesAPIs: []string{"api:shop/orders"},
		Annotations:  map[string]string{"backstage.io/kubernetes-id": "404"},
		Links:        []snapshot.EntityLink{{URL: "https://wiki.example/checkout?view=1#oom", Title: "On-call runbook"}},
	}}
	crlf := strings.ReplaceAll(checkoutYAML, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(checkoutJSON)
	for name, text := range map[string]string{
		"clean": checkoutYAML, "CRLF": crlf, "BOM": "\uFEFF" + checkoutYAML, "UTF-16LE": little, "UTF-16BE JSON": big,
		"JSON with tabs":  checkoutJSON,
		"empty documents": "%YAML 1.2\n---\n# nothing\n--- \n" + checkoutYAML + "...\n---\n",
		"quoted tier":     strings.Replace(checkoutYAML, "tier: 1", `tier: "Tier 1"`, 1),
	} {
		t.Run(name, func(t *testing.T) {
			snap, notes := load(t, tree{"catalog-info.yaml": text})
			if diff := cmp.Diff(want, snap.Entities); diff != "" || snap.Repositories[0].FindingCount > 0 {
				t.Errorf("%s\n%s", diff, notes)
			}
		})
	}
}

func TestABadDescriptorIsNamedAndItsNeighboursLoad(t *testing.T) {
	noMark, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(component("x"))
	wide := component("x") + "extra:\n"
	for i := range maxKeys + 1 {
		wide += fmt.Sprintf("  k%d: v\n", i)
	}
	for want, text := range map[string]string{
		`metadata.name "two words" must be`:                       component("two words"),
		"metadata.name is missing":                                component(""),
		"apiVersion is missing":                                   "kind: Component\n",
		"cannot be indented with tabs":                            "kind: Component\nmetadata:\n\tname: x\n",
		"line 5: a list stands where a single value belongs":      component("x", "owner: [a, b]"),
		"line 2: a single value stands where a mapping belongs":   "kind: Component\nmetadata: x\n",
		`spec.dependsOn: "resource:" is not an entity reference`:  component("x", "dependsOn: ['resource:']"),
		`mapping key "spec" already defined at line 5`:            component("x") + "spec: {}\n",
		"a no-break space":                                        "kind:\u00a0Component\nspec: {}\n",
		"Markdown fence":                                          "```yaml\n" + component("x") + "```",
		"it is empty":                                             "\n",
		"not valid JSON":                                          `{"kind": "Component"`,
		"UTF-16 with no byte order mark":                          noMark,
		"larger than 1 MiB":                                       strings.Repeat("#", maxFileBytes+1),
		"more than 2000 keys":                                     wide,
		"apps/v1 Deployment is not a Backstage kind":              "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: x}\n",
		"its names, links and references are larger than 128 KiB": strings.Replace(component("x"), "spec", "  tags: ["+strings.Repeat("abcdef,", 20000)+"]\nspec", 1),
	} {
		t.Run(want, func(t *testing.T) {
			snap, notes := load(t, tree{"bad/catalog-info.yaml": text, "catalog-info.yaml": component("cart")})
			wantNames(t, snap, "cart")
			wantText(t, notes, "bad/catalog-info.yaml", want)
			wantText(t, snap.Repositories[0].Findings[0].Reason, want)
		})
	}
}

func TestAFileAtTheSizeLimitLoads(t *testing.T) {
	text := component("cart")
	snap, _ := load(t, tree{"catalog-info.yaml": text + strings.Repeat("#", maxFileBytes-len(text))})
	wantNames(t, snap, "cart")
}

func TestASyntaxErrorCostsOneDocumentAndGivesTheFilesLine(t *testing.T) {
	snap, notes := load(t, tree{"catalog-info.yaml": component("a") + "---\nkind: a: b\n---\n" + component("c")})
	wantNames(t, snap, "a", "c")
	wantText(t, notes, "line 7")
}

func TestLocations(t *testing.T) {
	snap, notes := load(t, tree{
		"catalog-info.yaml":   location("./.hidden/all.yaml", "https://example.com/x.yaml", "../up.yaml", "gone.yaml", "apps/**/*.yml"),
		".hidden/all.yaml":    location("a.yaml", "../catalog-info.yaml"),
		".hidden/a.yaml":      component("a"),
		".hidden/b.yaml":      component("unreached"),
		"apps/deep/b.yml":     "apiVersion: backstage.example/v1\nkind: Component\nmetadata: {name: b}\n",
		"org/teams.yaml":      component("c"),
		"deploy/app.yaml":     "kind: Deployment\n{{ not yaml",
		"vendor/x/thing.yaml": component("vendored"),
	})
	wantNames(t, snap, "a", "b", "c")
	wantText(t, notes, "remote Locations are not fetched", "../up.yaml: it is outside the repository", "gone.yaml: file does not exist")
	if got := snap.Repositories[0].FindingCount; got != 3 {
		t.Errorf("%d findings, want 3:\n%s", got, notes)
	}
}

func TestDuplicatesDanglingReferencesAndCyclesAreReported(t *testing.T) {
	snap, notes := load(t, tree{
		"catalog-info.yaml":   component("a", "dependsOn: [b, ghost]", "dependencyOf: [b]") + "---\n" + component("b"),
		"a/catalog-info.yaml": component("A", "owner: late"),
	})
	wantNames(t, snap, "a", "b")
	wantText(t, notes, "a/catalog-info.yaml:1: duplicate_name: component:default/a is already described in catalog-info.yaml",
		"dependency cycle: component:default/a, component:default/b", "has them: component:default/ghost")
}

func TestFindingsAreBoundedWithInvalidDescriptorsFirst(t *testing.T) {
	files := tree{"z/catalog-info.yaml": component("not valid")}
	for i := range maxFindings {
		files[fmt.Sprintf("d%d/catalog-info.yaml", i)] = "\x00"
	}
	snap, notes := load(t, files)
	got := snap.Repositories[0]
	if len(got.Findings) != maxFindings || got.FindingCount != maxFindings+1 || got.Findings[0].Code != snapshot.InvalidDescriptor {
		t.Errorf("%d of %d findings, the first %v", len(got.Findings), got.FindingCount, got.Findings[0])
	}
	wantText(t, notes, "1 more findings")
}

func TestCodeOwnersOwnWhatNamesNoOwner(t *testing.T) {
	snap, _ := load(t, tree{
		".github/CODEOWNERS": "# all\r\n* @acme/platform\r\n/apps/ dev@example.com @acme/apps # why\r\n/apps/c/\r\n" +
			"/e/* @acme/shallow\r\n[Data][2] @acme/data\r\nf\\ g/\r\n",
		"CODEOWNERS":               "* @acme/overridden",
		"catalog-info.yaml":        component("a"),
		"apps/b/catalog-info.yaml": component("b"),
		"apps/c/catalog-info.yaml": component("c"),
		"apps/d/catalog-info.yaml": component("d", "owner: named"),
		"e/deep/catalog-info.yaml": component("e"),
		"x/f g/catalog-info.yaml":  component("f"),
	})
	var got []string
	for _, entity := range snap.Entities {
		got = append(got, entity.Team)
	}
	if diff := cmp.Diff([]string{"platform", "apps", "", "named", "platform", "data"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRunbooksAreFoundByNameAndPlace(t *testing.T) {
	snap, _ := load(t, tree{
		"catalog-info.yaml":    component("a") + "---\n" + component("b"),
		"runbooks/a.md":        "# A",
		"RUNBOOK.md":           "# Of neither for sure",
		"c1/catalog-info.yaml": component("c"),
		"c1/docs/runbook.md":   "# C",
		"d/catalog-info.yaml":  strings.Replace(component("d"), "spec", "  annotations: {rollcall/runbook: './ops.md#pager'}\nspec", 1),
		"d/ops.md":             "# Pager",
	})
	var got []string
	for _, entity := range snap.Entities {
		got = append(got, entity.Runbook.Value)
	}
	if diff := cmp.Diff([]string{"runbooks/a.md", "", "c1/docs/runbook.md", "d/ops.md#pager"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestExports(t *testing.T) {
	const cart = `{"apiVersion":"backstage.io/v1alpha1","kind":"Component","metadata":{"name":"cart","uid":"1","annotations":
		{"backstage.io/source-location":"url:https://github.com/acme/cart/tree/main/"}},"spec":{},
		"relations":[{"type":"ownedBy","targetRef":"group:default/shop"},{"type":"dependsOn","targetRef":"resource:default/db"}]}`
	read := func(text string) (*snapshot.Snapshot, []string, error) {
		file := filepath.Join(t.TempDir(), "My Catalog.json")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return LoadEntities(file, Options{})
	}
	for text, note := range map[string]string{
		"[" + cart + "]": "",
		`{"items":[` + cart + `],"pageInfo":{"nextCursor":"a"}} {"items":[],"pageInfo":{}}`: "",
		`{"items":[` + cart + `],"pageInfo":{"nextCursor":"a"}}`:                            "lacks the pages after it",
		"[" + cart + `,{"apiVersion":"v1"}]`:                                                "item 2: kind is missing",
	} {
		snap, notes, err := read(text)
		if err != nil {
			t.Fatal(err)
		}
		got := snap.Entities[0]
		if snap.Source.Name != "my-catalog" || got.Team != "shop" || got.SourceURL != "https://github.com/acme/cart" || got.DependsOn[0] != "resource:default/db" {
			t.Errorf("%s: %+v", snap.Source, got)
		}
		if wantText(t, strings.Join(notes, "\n"), note); note == "" && snap.Repositories[0].FindingCount > 0 {
			t.Errorf("unexpected findings: %v", notes)
		}
	}
	for _, text := range []string{"", "[]", `{"error":{"name":"AuthenticationError"}}`, "[" + cart} {
		if _, _, err := read(text); err == nil || !strings.Contains(err.Error(), "holds no Backstage entity") {
			t.Errorf("%q: error = %v", text, err)
		}
	}
}

func TestATemplatesSkeletonIsPassedOverAndItsTemplateLoads(t *testing.T) {
	snap, notes := load(t, tree{
		"skeleton/catalog-info.yaml": component("${{ values.name | dump }}\n  {%- if values.description %}"),
		"template.yaml":              "apiVersion: scaffolder.backstage.io/v1beta3\nkind: Template\nmetadata:\n  name: go\nspec:\n  input:\n    name: ${{ parameters.name }}\n",
	})
	wantNames(t, snap, "go")
	if want := "skeleton/catalog-info.yaml: skipped: it is a template: metadata.name holds a placeholder"; notes != want {
		t.Errorf("notes are %q, want %q", notes, want)
	}
}

func TestKubernetesObjectsAreNoExport(t *testing.T) {
	file := filepath.Join(t.TempDir(), "pods.json")
	if err := os.WriteFile(file, []byte(`{"items":[{"apiVersion":"v1","kind":"Pod","metadata":{"name":"cart"}}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, _, err := LoadEntities(file, Options{}); err == nil || !strings.Contains(err.Error(), "standard Backstage kind") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestABrokenSelectorIsNotedAndItsEntityLoads(t *testing.T) {
	snap, notes := load(t, tree{"catalog-info.yaml": component("cart\n  annotations: {backstage.io/kubernetes-label-selector: 'app in (cart'}")})
	wantNames(t, snap, "cart")
	if want := "catalog-info.yaml: invalid_descriptor: the label selector of cart cannot be read"; !strings.HasPrefix(notes, want) {
		t.Errorf("notes are %q, want %q", notes, want)
	}
}
