package diagnosis

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/shared/analysis/graph"
)

// incident is a file of testdata/incidents.
type incident struct {
	name string
	// Symptom is the namespace/name of the Deployment that is complained of, and Cause is Kind/namespace/name.
	Symptom, Cause string
	// Live is true if a real cluster can play it, and NeedsHistory if one dump cannot show it.
	Live         bool
	NeedsHistory bool `json:"needs_history"`
	// Given are made long before, and Edits between the two dumps.
	Given, Edits []edit
	Pods         []podFault
}

// edit with no By is a controller's.
type edit struct {
	Object, By string
	Patch      json.RawMessage
	Create     *unstructured.Unstructured
	Delete     bool
	// Recreate is true if no old pod outlasts it.
	Recreate bool
}

// podFault is what the kubelet, the scheduler or admission does to a Deployment's newest pods.
type podFault struct{ Workload, State, Message string }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode[T any](text string) (value T) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

func readYAML[T any](t *testing.T, path string) (value T) {
	if err := yaml.UnmarshalStrict(must(os.ReadFile(path)), &value); err != nil {
		t.Fatal(path, err)
	}
	return value
}

func incidents(t *testing.T) []incident {
	var all []incident
	for _, path := range must(filepath.Glob("testdata/incidents/*.yaml")) {
		one := readYAML[incident](t, path)
		one.name = strings.TrimSuffix(filepath.Base(path), ".yaml")
		all = append(all, one)
	}
	return all
}

func nameOf(o *unstructured.Unstructured) string {
	return o.GetKind() + "/" + o.GetNamespace() + "/" + o.GetName()
}

// soundCluster has the objects of testdata/cluster.yaml by Kind/namespace/name. A later one replaces an earlier.
func soundCluster(t *testing.T) map[string]*unstructured.Unstructured {
	type app struct {
		Namespace, Name string
		Calls           []string
	}
	var text bytes.Buffer
	err := template.Must(template.New("cluster.yaml").Funcs(template.FuncMap{
		"list": func(items ...string) []string { return items },
		"app":  func(namespace, name string, calls ...string) app { return app{namespace, name, calls} },
	}).ParseFiles("testdata/cluster.yaml")).Execute(&text, nil)
	if err != nil {
		t.Fatal(err)
	}
	objects := map[string]*unstructured.Unstructured{}
	for _, document := range strings.Split(text.String(), "\n---\n")[1:] {
		object := new(unstructured.Unstructured)
		if err := yaml.Unmarshal([]byte(document), object); err != nil {
			t.Fatal(err, document)
		}
		objects[nameOf(object)] = object
	}
	return objects
}

type bundle struct {
	Status, Summary, Subject string
	Suspects                 []graph.Suspect
}

func ask[T any](t *testing.T, args ...string) T {
	t.Helper()
	return rig.Decode[T](t, rig.Run(t, exec.Command(rig.Binary(t, "cmd/rollcall"), append(args, "-o", "json")...)))
}

func (i incident) bundle(t *testing.T, sources ...string) bundle {
	_, name, _ := strings.Cut(i.Symptom, "/")
	return ask[bundle](t, append([]string{"fetch", "resource", name, "--detail", "health"}, sources...)...)
}

func (b bundle) first() string {
	if len(b.Suspects) == 0 {
		return "nothing"
	}
	return b.Suspects[0].Kind + "/" + b.Suspects[0].Namespace + "/" + b.Suspects[0].Name
}

func TestTheCauseIsTheFirstSuspect(t *testing.T) {
	for _, i := range incidents(t) {
		t.Run(i.name, func(t *testing.T) {
			t.Parallel()
			before, after := i.play(t)
			if b := i.bundle(t, "--dump", before, "--dump", after); b.first() != i.Cause {
				t.Errorf("with history it is %s, not %s: %+v", b.first(), i.Cause, b)
			}
			// A fault whose only sign is a change, with no link known to be broken, is no problem.
			problems := ask[struct{ Rows []bundle }](t, "query", "problem", "--dump", before, "--dump", after).Rows
			if len(problems) > 1 || len(problems) == 1 && problems[0].first() != i.Cause || len(problems) == 0 && i.Pods != nil {
				t.Errorf("want one problem that suspects %s: %+v", i.Cause, problems)
			}
			if b := i.bundle(t, "--dump", after); b.first() != i.Cause && !i.NeedsHistory {
				t.Errorf("from one dump it is %s, not %s: %+v", b.first(), i.Cause, b)
			}
		})
	}
}

func TestHarmlessChangesMakeNoLikelySuspectAndNoProblem(t *testing.T) {
	before, after := incident{}.play(t)
	for name, object := range soundCluster(t) {
		if object.GetKind() != "Deployment" {
			continue
		}
		for _, suspect := range (incident{Symptom: "/" + object.GetName()}).bundle(t, "--dump", before, "--dump", after).Suspects {
			if suspect.Confidence == graph.Likely {
				t.Errorf("%s: %+v", name, suspect)
			}
		}
	}
	if problems := ask[struct{ Rows []json.RawMessage }](t, "query", "problem", "--dump", before, "--dump", after).Rows; len(problems) > 0 {
		t.Errorf("problems: %s", problems)
	}
}
