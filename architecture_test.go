// Package rollcall holds the tree to the rules in docs/architecture.md.
package rollcall

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	module          = "github.com/rollcall/rollcall/"
	maxPackageLines = 3000
)

// allowedImports says which of our packages a folder may import, besides its own.
var allowedImports = map[string][]string{
	"shared/model":    nil,
	"shared/storage":  {"shared/model", "shared/query", "shared/analysis/proposal"},
	"shared/query":    {"shared/model", "shared/storage/column"},
	"shared/analysis": {"shared/model", "shared/query"},
	"shared":          {"policies", "infra/clients"},
	"collector":       {"shared/model", "policies"},
}

// notInLambdas are too large for a Lambda's cold start, or need a disk or a cluster.
var notInLambdas = []string{
	"k8s.io/client-go", "k8s.io/component-helpers", "k8s.io/pod-security-admission", "github.com/google/cel-go",
	"modernc.org/sqlite", "shared/storage/store/sqlite",
}

var ledgerWrite = regexp.MustCompile(`\bledger\.(NewWriter|Writer|Draft|Expect|Remove|RemoveAll)\b`)

type goPackage struct {
	ImportPath, Dir        string
	GoFiles, Imports, Deps []string
}

func under(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

func mayImport(importer, imported string) bool {
	path, ours := strings.CutPrefix(imported, module)
	switch {
	case !ours:
		return !under(path, "k8s.io/client-go") || under(importer, "collector")
	case under(importer, "shared/catalog") && under(path, "shared/storage/ledger", "shared/access/policy"):
		// So that a root cannot read a row that policy has not passed.
		return under(importer, "shared/catalog/view")
	}
	for folder, allowed := range allowedImports {
		if under(importer, folder) && !under(path, folder) && !under(path, allowed...) {
			return false
		}
	}
	return true
}

func (p goPackage) violations(t *testing.T) (found []string) {
	name := strings.TrimPrefix(p.ImportPath, module)
	for _, imported := range p.Imports {
		if !mayImport(name, imported) {
			found = append(found, name+" imports "+strings.TrimPrefix(imported, module))
		}
	}
	for _, heavy := range notInLambdas {
		if under(name, "functions") && slices.ContainsFunc(p.Deps, func(dep string) bool { return under(strings.TrimPrefix(dep, module), heavy) }) {
			found = append(found, name+" links "+heavy)
		}
	}
	lines := 0
	for _, file := range p.GoFiles {
		source, err := os.ReadFile(filepath.Join(p.Dir, file))
		if err != nil {
			t.Fatal(err)
		}
		lines += bytes.Count(source, []byte("\n"))
		if write := ledgerWrite.Find(source); write != nil && !under(name, "shared/ingest", "shared/storage/ledger") {
			found = append(found, fmt.Sprintf("%s writes catalog data with %s", name, write))
		}
	}
	if lines > maxPackageLines {
		found = append(found, fmt.Sprintf("%s has %d lines, and the limit is %d", name, lines, maxPackageLines))
	}
	return found
}

func TestPackagesKeepToTheArchitecture(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-json=ImportPath,Dir,GoFiles,Imports,Deps", "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		for _, violation := range p.violations(t) {
			t.Error(violation)
		}
	}
}

func TestTheRulesCatchWhatTheyForbid(t *testing.T) {
	for _, p := range []goPackage{
		{ImportPath: "shared/model/push", Imports: []string{module + "shared/query"}},
		{ImportPath: "shared/storage/ledger", Imports: []string{module + "shared/access/auth"}},
		{ImportPath: "shared/analysis/drift", Imports: []string{module + "shared/storage/store"}},
		{ImportPath: "shared/catalog/roots/cluster", Imports: []string{module + "shared/storage/ledger"}},
		{ImportPath: "collector/live", Imports: []string{module + "shared/ingest"}},
		{ImportPath: "cli", Imports: []string{"k8s.io/client-go/rest"}},
		{ImportPath: "functions/mcp", Deps: []string{"k8s.io/client-go/rest"}},
	} {
		if len(p.violations(t)) != 1 {
			t.Errorf("%+v passes", p)
		}
	}
}
