package rules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/rollcall/rollcall/policies/health"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

var now = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

// fixture is an object called shop/a, and what is to be said of it at now.
type fixture struct {
	// Kind is written Kind.group.
	Kind string
	// Is has the status and reason, and then whatever else the result holds.
	Is                     string
	Metadata, Spec, Status map[string]any
	// Conditions are written Type=Status/Reason, apart by spaces. They have held for Age, or three hours.
	Conditions, Age string
	// Alone is true when the object is its own only clock.
	Alone bool
}

func (f fixture) evaluate(t *testing.T, set *Set) *Result {
	t.Helper()
	age, err := time.ParseDuration(cmp.Or(f.Age, "3h"))
	if err != nil {
		t.Fatal(err)
	}
	metadata, status := map[string]any{"name": "a", "namespace": "shop", "creationTimestamp": now.Add(-age)}, map[string]any{}
	var conditions []map[string]any
	for _, written := range strings.Fields(f.Conditions) {
		name, rest, _ := strings.Cut(written, "=")
		state, reason, _ := strings.Cut(rest, "/")
		conditions = append(conditions, map[string]any{"type": name, "status": state, "reason": reason, "lastTransitionTime": now.Add(-age)})
		status["conditions"] = conditions
	}
	for key, value := range f.Metadata {
		metadata[key] = value
	}
	for key, value := range f.Status {
		status[key] = value
	}
	kind := snapshot.ParseRef("/" + f.Kind + "/").GroupKind()
	raw, err := json.Marshal(map[string]any{"kind": kind.Kind, "metadata": metadata, "spec": f.Spec, "status": status})
	if err != nil {
		t.Fatal(err)
	}
	return set.Evaluate(kind, raw)
}

func summarize(r *Result, clocked bool) string {
	verdict, risk := r.At(now, clocked)
	parts := []string{strings.TrimSpace(cmp.Or(string(verdict.Status), "none") + " " + verdict.Reason)}
	if risk != nil {
		parts = append(parts, "at risk "+risk.Reason)
	}
	if r == nil {
		return parts[0]
	}
	if r.Wanted != nil && r.Ready != nil {
		parts = append(parts, fmt.Sprintf("%d/%d", *r.Ready, *r.Wanted))
	}
	for _, link := range r.References {
		parts = append(parts, string(link.Type)+" "+link.To.Key())
	}
	if r.Series != "" {
		parts = append(parts, "of "+r.Series)
	}
	return strings.Join(append(parts, r.Hosts...), "; ")
}

// Each file of rules has a file of fixtures under the same name.
func TestFixtures(t *testing.T) {
	families, _ := fs.Glob(health.Rules, "*.yaml")
	for _, family := range append(families, "convention.yaml") {
		text, err := os.ReadFile(filepath.Join("testdata", family))
		var fixtures []fixture
		if err := cmp.Or(err, yaml.UnmarshalStrict(text, &fixtures)); err != nil || len(fixtures) == 0 {
			t.Errorf("%s: %d fixtures, %v", family, len(fixtures), err)
		}
		for i, f := range fixtures {
			f.Kind = cmp.Or(f.Kind, "Widget.example.com")
			if got := summarize(f.evaluate(t, nil), !f.Alone); got != f.Is {
				t.Errorf("%s, number %d, %s: got %q, want %q", family, i+1, f.Kind, got, f.Is)
			}
		}
	}
}

func TestNoBuiltinRuleBreaksOnASparseObjectOrCallsAnEmptyOneHealthy(t *testing.T) {
	if faults := Builtin().Faults(); len(faults) > 0 {
		t.Fatal(faults)
	}
	for kind := range Builtin().rules {
		name := cmp.Or(kind.Kind, "Any") + "." + strings.Replace(kind.Group, "*", "any", 1)
		for i, f := range []fixture{
			{}, {Status: map[string]any{"other": 1}}, {Status: map[string]any{"conditions": []any{map[string]any{}}}},
			{Conditions: "Ready=True"}, {Conditions: "Ready=False/Failed"},
		} {
			f.Kind = name
			verdict, _ := f.evaluate(t, nil).At(now, true)
			if strings.HasPrefix(verdict.Reason, "Rule") || verdict.Status == snapshot.Healthy && (i < 2 || i == 4) {
				t.Errorf("%s, %+v: %+v", name, f, verdict)
			}
		}
	}
}

func load(t *testing.T, files map[string]string) *Set {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	set, err := Load(folder)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestARuleMayBeWrittenAsForFlux(t *testing.T) {
	const rule = `- apiVersion: cert-manager.io/v1
  kind: Certificate
  failed: status.conditions.filter(e, e.type == 'Up').all(e, e.status == 'False')
  current: status.conditions.filter(e, e.type == 'Up').all(e, e.status == 'True')
`
	for name, text := range map[string]string{"a.yaml": rule, "A.YML": "\ufeff---\r\n---\r\n" + strings.ReplaceAll(rule, "\n", "\r\n")} {
		set := load(t, map[string]string{name: text, ".hidden.yaml": "{", "README.md": "{"})
		for conditions, want := range map[string]string{
			"Up=True": "Healthy", "Up=False": "Degraded Degraded", "Up=Unknown": "Progressing Progressing", "": "Unknown NoStatus",
		} {
			if got := summarize(fixture{Kind: "Certificate.cert-manager.io", Conditions: conditions}.evaluate(t, set), true); got != want || set.Faults() != nil {
				t.Errorf("%s, %q: got %q, want %q; %v", name, conditions, got, want, set.Faults())
			}
		}
	}
}

func TestABrokenRuleGivesUnknownWithItsCauseAndStopsNothingElse(t *testing.T) {
	long := make([]int, 400)
	for body, want := range map[string]string{
		"current: status.phase ==":                            "Syntax error",
		"current: stats.phase == 'a'":                         "undeclared reference to 'stats'",
		"current: status.phse == 'a'":                         "no such key: phse",
		"current: status.phase":                               "neither true nor false",
		"current: !has(status.phase)":                         "must be quoted",
		"curent: 'true'":                                      `no field "curent"`,
		"checks: [{healthy: 'true', degraded: 'true'}]":       "exactly one of",
		"checks: [~]":                                         "a check is empty",
		"checks: [{degraded: 'true', reason: two words}]":     "not one word",
		"checks: [{degraded: 'true', after: soon}]":           "line 3",
		"references: [{type: loves, to: metadata.name}]":      "a reference needs",
		"current: spec.long.all(a, spec.long.all(b, a == b))": "costs too much",
	} {
		set := load(t, map[string]string{"a.yaml": "- group: example.com\n  kind: Widget\n  " + body + "\n- {group: example.com, kind: Gadget, current: 'true'}", "b.yaml": "{"})
		f := fixture{Kind: "Widget.example.com", Spec: map[string]any{"long": long}, Status: map[string]any{"phase": "Running"}}
		if verdict, _ := f.evaluate(t, set).At(now, true); verdict.Status != snapshot.Unknown || !strings.Contains(verdict.Message, want) || !strings.Contains(verdict.Message, "a.yaml, line 1") {
			t.Errorf("%s: got %+v, want %q", body, verdict, want)
		}
		f.Kind = "Gadget.example.com"
		if got := summarize(f.evaluate(t, set), true); got != "Healthy" || !strings.Contains(fmt.Sprint(set.Faults()), "b.yaml") {
			t.Errorf("%s: its neighbour is %q, and the faults are %v", body, got, set.Faults())
		}
	}
}

func TestARuleThatIsOftenTooCostlyGetsLessToSpend(t *testing.T) {
	set := load(t, map[string]string{"a.yaml": "{group: example.com, current: 'spec.long.all(a, spec.long.all(b, a == b))'}"})
	judge := func(length int) string {
		return summarize(fixture{Kind: "Widget.example.com", Spec: map[string]any{"long": make([]int, length)}}.evaluate(t, set), true)
	}
	set.rules[snapshot.GroupKind{Group: "example.com"}].Current.overruns.Store(maxOverruns - 1)
	if got := []string{judge(50), judge(400), judge(50), judge(5)}; fmt.Sprint(got) != "[Healthy Unknown RuleTooCostly Unknown RuleTooCostly Healthy]" {
		t.Error(got)
	}
}

func TestNoSecretIsSeenOrQuoted(t *testing.T) {
	set := load(t, map[string]string{"a.yaml": "{groups: ['', example.com], checks: [{degraded: 'true', message: status.message, from: status}]}"})
	if got := (fixture{Kind: "Secret"}).evaluate(t, set); got != nil {
		t.Errorf("a Secret gave %+v", got)
	}
	var f fixture
	if err := yaml.Unmarshal([]byte(`
kind: Widget.example.com
spec: {auth: {user: PlantedOne, secretName: db-login}, env: [{name: API_TOKEN, value: planted-two}]}
status: {reason: PlantedOne, message: "PlantedOne and planted-two are refused by db-login"}`), &f); err != nil {
		t.Fatal(err)
	}
	if verdict, _ := f.evaluate(t, set).At(now, true); strings.Contains(strings.ToLower(fmt.Sprint(verdict)), "planted") || !strings.HasSuffix(verdict.Message, "are refused by db-login") {
		t.Errorf("got %+v", verdict)
	}
}

func TestWatchedTroubleIsDatedFromItsStart(t *testing.T) {
	created := map[string]any{"creationTimestamp": "2026-01-01T00:00:00Z"}
	phase := func(phase string) *Result {
		return fixture{Kind: "Widget.example.com", Metadata: created, Status: map[string]any{"phase": phase}}.evaluate(t, nil)
	}
	failing := func(age string) *Result {
		return fixture{Kind: "Widget.example.com", Metadata: created, Conditions: "Ready=False/Failed", Age: age}.evaluate(t, nil)
	}
	for _, c := range []struct {
		earlier, later *Result
		seen           time.Duration
		want           string
	}{
		{phase("Running"), phase("Failed"), settleTime - time.Second, "Progressing Failed"},
		{phase("Running"), phase("Failed"), settleTime, "Degraded Failed"},
		{phase("Failed"), phase("Failed"), 0, "Degraded Failed"},
		{phase("Running"), phase("Updating"), progressDeadline, "Degraded Updating"},
		{failing("1h"), failing("1s"), 0, "Degraded Failed"},
	} {
		if c.later.Follow(c.earlier, now.Add(-c.seen)); summarize(c.later, true) != c.want {
			t.Errorf("seen %s ago: got %q, want %q", c.seen, summarize(c.later, true), c.want)
		}
	}
}
