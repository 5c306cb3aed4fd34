package repository

import (
	"fmt"
	"strings"
	"testing"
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
