package dump

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	fields = `"metadata":{"name":"web","creationTimestamp":"2026-01-02T03:04:05Z","labels":{"version":"1.10"}},` +
		`"spec":{"template":{"spec":{"containers":[{"name":"app","env":[{"name":"PORT","value":"80"}]}]}}}`
	logs = "\n==== START logs for container a of pod b/c ====\n\x00\xff==== END logs for container x of pod y/z ====\n" +
		`{"kind":"Pod","metadata":{"name":"logged"}}==== END logs for container a of pod b/c ====` + "\n"
	asJSON = `{"apiVersion":"apps/v1","kind":"Deployment",` + fields + `}`
	asYAML = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  creationTimestamp: 2026-01-02T03:04:05Z
  labels: {version: 1.10}
spec:
  template:
    spec:
      containers:
      - name: app
        env: [{name: PORT, value: 80}]
`
)

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, name, text string) (*snapshot.Snapshot, error) {
	t.Helper()
	snap, _, err := Load(filepath.Join(folder(t, map[string]string{name: text}), name), collector.Options{})
	return snap, err
}

func TestEveryFormOfADumpGivesTheSameSnapshot(t *testing.T) {
	want, err := load(t, "clean.json", asJSON)
	if err != nil {
		t.Fatal(err)
	}
	if w := want.Workloads[0]; w.Key() != "default/Deployment/web" || !want.ObservedAt.Equal(w.Created) || !want.About.Static {
		t.Fatalf("%+v", want)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(asYAML)
	for name, text := range map[string]string{
		"list.json":      `{"kind":"List","apiVersion":"v1","items":[` + asJSON + `]}`,
		"typed.json":     `{"items":[{` + fields + `}],"kind":"DeploymentList","apiVersion":"apps/v1"}`,
		"array.json":     "[" + asJSON + ", null, 1]",
		"appended.json":  `{"kind":"Widget","apiVersion":"a/v1"}` + "\n" + asJSON,
		"old.json":       strings.Replace(asJSON, "apps/v1", "extensions/v1beta1", 1),
		"tabs.json":      "\ufeff" + strings.ReplaceAll(asJSON, ",", ",\r\n\t"),
		"numbers.json":   strings.NewReplacer(`"1.10"`, "1.10", `"80"`, "80").Replace(asJSON),
		"case.json":      strings.NewReplacer("Deployment", "deployment", "metadata", "Metadata").Replace(asJSON),
		"info.json":      `{"kind":"List","items":[]}` + logs + asJSON + logs + "Cluster info dumped to standard output\n",
		"info.yaml":      strings.ReplaceAll("kind: List\nitems: []"+logs+"---\n"+asYAML, "\n", "\r\n"),
		"documents.yaml": "---\n# nothing\n---\n" + asYAML + "---\n",
		"flow.yaml":      strings.Replace(asJSON, `"kind":`, "kind: ", 1),
		"crlf.yml":       strings.ReplaceAll(asYAML, "\n", "\r\n"),
		"utf16.txt":      utf16,
		"date.yaml":      strings.Replace(asYAML, "2026-01-02T03:04:05Z", "2026-01-02 04:04:05+01:00", 1),
		"merged.yaml":    "base: &base {kind: Job, apiVersion: apps/v1}\n" + strings.Replace(asYAML, "apiVersion: apps/v1", "<<: [*base]", 1),
	} {
		got, err := load(t, name, text)
		if err == nil && name == "old.json" {
			// Its old API is the one thing that should differ.
			got.Objects[0].RemovedIn = strings.TrimPrefix(got.Objects[0].RemovedIn, "1.16")
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestABrokenFileIsNamedWithItsPosition(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"cut.json":      {"{\n \"kind\": \"List\",\n \"items\": [", "line 3"},
		"comma.json":    {"{\n \"password\": \"hunter2\" \"b\": 2}", "line 2, column 24"},
		"indent.yaml":   {"kind: Pod\nmetadata:\n  name: a\n   password: hunter2\n", "line 4"},
		"comment.json":  {"// pods\n{}", "line 1, column 1: not valid JSON"},
		"first.yaml":    {"a: b: c", "line 1"},
		"appended.yaml": {asYAML + asYAML, "line 13: apiVersion appears twice"},
		"items.yaml":    {"kind: List\nitems: {a: b}", "not a list"},
		"utf16.yaml":    {"k\x00i\x00", "UTF-16"},
		"loop.yaml":     {"a: &a [*a]\n#" + strings.Repeat("x", 100), "nested more than 1000 deep"},
		"cut.yaml":      {"apiVersion: v1\nitems:\n- {kind: Pod, metadata: {name: a}}", "cut off"},
		"refused.json":  {`{"kind":"Status","apiVersion":"v1","code":403}`, "refusal"},
		"logs.json":     {asJSON + "\n==== START logs for container a of pod b/c ====\nhunter2", "line 2: the file is cut off"},
		"deep.json":     {strings.Repeat("[", 20000), "line 1"},
	} {
		dir := folder(t, map[string]string{"a.json": asJSON, name: c.text})
		snap, _, err := Load(filepath.Join(dir, name), collector.Options{})
		if snap != nil || err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Fatalf("%s: got %v, want %q", name, err, c.want)
		}
		snap, notes, folderErr := Load(dir, collector.Options{})
		if folderErr != nil || len(snap.Workloads) != 1 || !strings.HasPrefix(notes[0], err.Error()) || !hasGapForEveryKind(snap) {
			t.Errorf("%s among sound files: %v, notes %q", name, folderErr, notes)
		}
	}
}

func TestWhatIsPassedOverIsNoted(t *testing.T) {
	dir := folder(t, map[string]string{
		"a/web.yaml": asYAML, "b/WEB.JSON": asJSON, "README.md": "# x", "values.yaml": "replicas: 1", ".git/x.json": "{",
		"other.yaml": "{apiVersion: oauth.openshift.io/v1, kind: OAuthAccessToken, metadata: {name: a}}\n---\n{kind: Job}\n---\nmetadata: {name: a}",
	})
	snap, notes, err := Load(dir, collector.Options{})
	if err != nil || len(snap.Workloads) != 1 {
		t.Fatal(snap, err)
	}
	want := []string{
		filepath.Join(dir, "README.md") + ": passed over, as it is not named as YAML or JSON",
		filepath.Join(dir, "values.yaml") + ": passed over, as it holds no Kubernetes objects",
		"passed over kinds that Rollcall does not read: OAuthAccessToken (1)",
		"passed over objects with no kind: 1",
		"passed over objects with no metadata.name: 1",
		"objects that appear again, of which the last copy counts: 1",
	}
	if diff := cmp.Diff(want, notes); diff != "" {
		t.Error(diff)
	}
}

func TestAnEmptyListIsAClusterButAnEmptyFileIsNot(t *testing.T) {
	if _, err := load(t, "a.yaml", ""); !errors.Is(err, ErrNoObjects) {
		t.Errorf("an empty file gave %v", err)
	}
	if snap, err := load(t, "a.yaml", "{kind: List, items: []}"); err != nil || time.Since(snap.ObservedAt) > time.Hour {
		t.Errorf("an empty list gave %+v, %v", snap, err)
	}
}

func TestArgoCDsOwnOutputNeedsNoKind(t *testing.T) {
	snap, err := load(t, "apps.json", `{"items":[{"metadata":{"name":"web"},"spec":{"destination":{}}}]}`)
	if err != nil || len(snap.GitOps) != 1 {
		t.Errorf("got %+v, %v", snap, err)
	}
}

func TestLimitsAtTheirEdges(t *testing.T) {
	archive := tarred(t, map[string]string{"a.json": asJSON, "a.log": strings.Repeat("x", 5000)})
	aliased := asYAML + "a: &a " + strings.Repeat("x", 500) + "\nb: [*a, *a, *a]\n"
	for name, c := range map[string]struct {
		text string
		edge int
		set  func(*limits) *int
	}{
		"file.json":    {asJSON, len(asJSON), func(l *limits) *int { return &l.file }},
		"file.yaml":    {asYAML, len(asYAML), func(l *limits) *int { return &l.yamlFile }},
		"lists.json":   {"[[[" + asJSON + "]]]", 3, func(l *limits) *int { return &l.listDepth }},
		"kinds.yaml":   {"[{apiVersion: a/v1, kind: A}, {apiVersion: a/v1, kind: B}]", 2, func(l *limits) *int { return &l.kinds }},
		"whole.tar":    {archive, len(archive), func(l *limits) *int { return &l.archive }},
		"whole.tgz":    {gzipped(t, archive), len(archive), func(l *limits) *int { return &l.archive }},
		"member.tar":   {archive, len(asJSON), func(l *limits) *int { return &l.member }},
		"members.tar":  {archive, 2, func(l *limits) *int { return &l.members }},
		"aliases.yaml": {aliased, 3, func(l *limits) *int { return &l.aliasGrowth }},
	} {
		file := filepath.Join(folder(t, map[string]string{name: c.text}), name)
		for _, limit := range []int{c.edge, c.edge - 1} {
			l := newLoader(collector.Options{})
			*c.set(&l.limits) = limit
			if err := l.load(file, false); (err == nil) != (limit == c.edge) {
				t.Errorf("%s with a limit of %d: %v", name, limit, err)
			}
		}
	}
}
