package diff

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"
)

var update = flag.Bool("update", false, "rewrite the answers in testdata")

func describe(edits []Edit) string {
	var lines strings.Builder
	for _, e := range edits {
		fmt.Fprintf(&lines, "%s: %s > %s", e.Subject, e.From, e.To)
		if e.By != "" {
			lines.WriteString(" by " + e.By)
		}
		if !e.At.IsZero() {
			lines.WriteString(" at " + e.At.Format(time.TimeOnly))
		}
		if e.Automatic {
			lines.WriteString(" automatic")
		}
		lines.WriteByte('\n')
	}
	return lines.String()
}

// Each file tells a story: an allow-list, an object before and after, and then what is said of them.
func TestStories(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var allow *AllowList
			var before, after *Version
			for i, section := range archive.Files {
				var got string
				switch section.Name {
				case "allow":
					allow = Allow(strings.Fields(string(section.Data))...)
					continue
				case "object":
					raw, err := yaml.YAMLToJSON(section.Data)
					if err != nil {
						t.Fatal(err)
					}
					before, after = after, Read(raw, allow)
					continue
				case "edits":
					got = describe(Compare(before, after))
				case "edits of specs":
					edits, err := CompareSpecs(before.Spec(), after.Spec())
					if got = describe(edits); err != nil {
						t.Fatal(err)
					}
				case "last write":
					got = describe(after.Written(3))
				case "spec":
					got = string(after.Spec()) + "\n"
				default:
					t.Fatalf("there is no section %q", section.Name)
				}
				if archive.Files[i].Data = []byte(got); got != string(section.Data) && !*update {
					t.Errorf("section %d, %s:\n%swant:\n%s", i+1, section.Name, got, section.Data)
				}
				if strings.Contains(got, "PLANTED") || strings.Contains(got, "4711") {
					t.Errorf("a secret left: %s", got)
				}
			}
			if *update {
				if err := os.WriteFile(file, txtar.Format(archive), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func randomValue(r *rand.Rand, depth int) any {
	switch kind := r.IntN(6); {
	case depth == 0 || kind == 0:
		return []any{r.IntN(3), r.IntN(2) == 0, "text", fmt.Sprint("PLANTED", r.IntN(3)), ""}[r.IntN(5)]
	case kind == 1:
		return []any{randomValue(r, depth-1), randomValue(r, depth-1)}
	}
	fields := map[string]any{"always": r.IntN(2)}
	for range r.IntN(4) {
		fields[[]string{"a", "b", "port", "password", "labels", "with.dot"}[r.IntN(6)]] = randomValue(r, depth-1)
	}
	return fields
}

func TestAnyDifferenceGivesAnEditAndNoHiddenValue(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 13))
	for range 3000 {
		was, _ := json.Marshal(map[string]any{"spec": randomValue(r, 3)})
		is, _ := json.Marshal(map[string]any{"spec": randomValue(r, 3)})
		before, after := Read(was, Allow()), Read(is, Allow())
		edits := Compare(before, after)
		told := describe(edits) + string(after.Spec())
		if (len(edits) == 0) != (string(was) == string(is)) || strings.Contains(told, "PLANTED") || !json.Valid(after.Spec()) {
			t.Fatalf("from %s\nto %s\ngave %s", was, is, told)
		}
		if _, err := CompareSpecs(before.Spec(), after.Spec()); err != nil || after.tree().digest != after.digest {
			t.Fatalf("%s does not read back: %v", is, err)
		}
	}
}

func TestAHugeObjectIsBoundedAndItsEditsAreStillSeen(t *testing.T) {
	read := func(last string) *Version {
		rule := `{"alert":"` + strings.Repeat("x", 100) + `","for":"5m","labels":{"severity":"warning"}},`
		deep := strings.Repeat(`{"in":`, 200) + "1" + strings.Repeat("}", 200)
		return Read([]byte(`{"spec":{"deep":`+deep+`,"groups":[{"name":"g","rules":[`+strings.Repeat(rule, 5000)+`{"alert":"`+last+`"}]}]}}`), Allow())
	}
	before, after := read("a"), read("b")
	if got, want := describe(Compare(before, after)), "spec.groups[g].rules: (hidden) > (changed)\n"; got != want || len(after.packed) > 1000 {
		t.Errorf("got %q in %d bytes, want %q", got, len(after.packed), want)
	}
}
