package repository

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestCodeOwnersAtTheirLimit(t *testing.T) {
	const rule = "/abcd @a/b\n" // 9 bytes of pattern and owner
	fits := maxCodeOwnerBytes / 9
	if snap, _ := load(t, tree{"CODEOWNERS": strings.Repeat(rule, fits)}); len(snap.Repositories[0].CodeOwners) != fits {
		t.Errorf("%d rules, want %d", len(snap.Repositories[0].CodeOwners), fits)
	}
	snap, notes := load(t, tree{"CODEOWNERS": strings.Repeat(rule, fits+1)})
	if wantText(t, notes, "larger than 64 KiB"); snap.Repositories[0].CodeOwners != nil {
		t.Error("a part of the rules was kept")
	}
}

func TestDocumentBytesAtTheirLimit(t *testing.T) {
	l := newLoader(mapFS(tree{"a.md": "# A", "b.md": "B"}))
	l.docBytes = maxDocBytes - len("# A")
	l.readDocs([]string{"a.md", "b.md"})
	if wantText(t, fmt.Sprint(l.findings), "b.md", "larger than 16 MiB"); len(l.docs) != 1 {
		t.Errorf("%d sections, want 1", len(l.docs))
	}
}

func TestEntitiesAtTheirLimit(t *testing.T) {
	l := newLoader(nil)
	for i := range maxEntities - 1 {
		l.entities[fmt.Sprint(i)] = l.entities[""]
	}
	l.addDocuments("all.yaml", []byte(component("last")+"---\n"+component("over")))
	if wantText(t, fmt.Sprint(l.findings), "over is past the limit"); len(l.entities) != maxEntities {
		t.Errorf("%d entities", len(l.entities))
	}
}

func TestAnAliasBombIsRefused(t *testing.T) {
	text := "a0: &a0 [x]\n"
	for i := range 40 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	snap, notes := load(t, tree{"catalog-info.yaml": text + component("cart", "dependsOn: *a40")})
	wantNames(t, snap)
	wantText(t, notes, "invalid_descriptor")
}

func TestAnEntityAtItsLimit(t *testing.T) {
	sized := func(fileName string) (snapshot.Entity, error) {
		d := descriptor{Kind: "Component"}
		d.Metadata.Name = "cart"
		return d.entity(fileName)
	}
	smallest, _ := sized("x")
	encoded, _ := json.Marshal(smallest)
	room := maxEntityBytes - len(encoded) + 1
	if _, err := sized(strings.Repeat("x", room)); err != nil {
		t.Error(err)
	}
	_, err := sized(strings.Repeat("x", room+1))
	wantText(t, fmt.Sprint(err), "larger than 128 KiB")
}

func TestAnExportPastItsLimit(t *testing.T) {
	file := filepath.Join(writeTree(t, tree{"all.json": ""}), "all.json")
	if err := os.Truncate(file, maxExportBytes+1); err != nil {
		t.Fatal(err)
	}
	_, _, err := LoadEntities(file, Options{})
	wantText(t, fmt.Sprint(err), "128 MiB")
}
