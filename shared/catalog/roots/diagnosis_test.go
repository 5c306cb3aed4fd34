package roots_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/dump"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/query"
)

var update = flag.Bool("update", false, "write the answers in testdata/diagnosis")

// TestDiagnosis runs each file of testdata/diagnosis through the collector, ingest and the catalog.
// A cluster whose objects hold no time is dated by the real clock. The sections of a file run in order:
//
//	-- cluster NAME [ENVIRONMENT] --        its objects; the same name again is a later snapshot
//	-- settings --                          the tenant's settings
//	-- narrow --                            the caller's narrowing, as JSON
//	-- problems --                          a line for each problem: status, cause, subject, workloads
//	-- query JSON [| MEMBER…] --            the reply, or only those members of it
//	-- fetch ROOT ID [DETAIL [CLUSTER]] [| MEMBER…] --
func TestDiagnosis(t *testing.T) {
	paths, err := filepath.Glob("testdata/diagnosis/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			f, asked := catalogtest.New(t), false
			for i, section := range archive.Files {
				got, isQuestion := runSection(t, f, section)
				if !isQuestion {
					continue
				}
				if asked, archive.Files[i].Data = true, []byte(got); !*update && got != string(section.Data) {
					t.Errorf("%s:\n got %s\nwant %s", section.Name, got, section.Data)
				}
			}
			if !asked {
				t.Error("the file asks nothing")
			}
			if *update {
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func runSection(t *testing.T, f *catalogtest.Fleet, section txtar.File) (answer string, isQuestion bool) {
	t.Helper()
	command, members, _ := strings.Cut(section.Name, " | ")
	verb, rest, _ := strings.Cut(command, " ")
	words := append(strings.Fields(rest), "", "", "")
	switch verb {
	case "cluster":
		options := collector.Options{Cluster: words[0], Environment: words[1], DigestKey: []byte("shared"), Manifests: true}
		snap, _, err := dump.Parse(words[0]+".yaml", append([]byte("---\n"), section.Data...), options)
		if err != nil {
			t.Fatal(err)
		}
		f.Push(snap)
	case "settings":
		settings, err := tenant.Parse(bytes.NewReader(section.Data))
		if err != nil {
			t.Fatal(err)
		}
		f.Configure(settings)
	case "narrow":
		f.Caller.Narrow = decoded[auth.Narrowing](t, string(section.Data))
	case "problems":
		return strings.Join(append(slices.Sorted(slices.Values(problemsOf(t, f, ""))), ""), "\n"), true
	case "query":
		return asLines(t, f.Ask(rest), strings.Fields(members)), true
	case "fetch":
		reply, err := f.Fetch(t.Context(), f.Caller, query.Fetch{Root: words[0], ID: words[1], Detail: words[2], Cluster: words[3]})
		return asLines(t, catalogtest.Wire(reply, err), strings.Fields(members)), true
	default:
		t.Fatalf("there is no section %q", verb)
	}
	return "", false
}

// asLines writes a line for each member of a reply, and for each item of a list, so that a diff is easy to read.
func asLines(t *testing.T, reply string, members []string) string {
	t.Helper()
	var all map[string]json.RawMessage
	if err := json.Unmarshal([]byte(reply), &all); err != nil {
		t.Fatalf("%v in %s", err, reply)
	}
	if all["error"] != nil {
		// The message of an error may list the roots, which is no part of a diagnosis.
		failure := decoded[query.Error](t, string(all["error"]))
		if !slices.Contains(members, "message") {
			failure.Message = ""
		} else {
			failure.Coverage = nil
		}
		return "error: " + string(query.Marshal(failure)) + "\n"
	}
	if len(members) == 0 {
		members = slices.Sorted(maps.Keys(all))
	}
	var lines strings.Builder
	for _, name := range members {
		var items []json.RawMessage
		if json.Unmarshal(all[name], &items) != nil || len(items) == 0 {
			items = []json.RawMessage{all[name]}
		}
		for _, item := range items {
			lines.WriteString(name + ": " + cmp.Or(string(item), "(absent)") + "\n")
		}
	}
	return lines.String()
}
