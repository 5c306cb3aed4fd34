package repository

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestMarkdownIsSplitByHeading(t *testing.T) {
	const page = "---\ntitle: Checkout runbook\n---\nRead me first.\n\n## Out of `memory`!\n```sh\n# not a heading\n```\n\n" +
		"### [Fix](http://x)\nRaise it.\n\nSlow\n----\nWait.\n## Fix\n## Paging {#who}\nCall."
	doc := func(anchor, next string, line int, text string, headings ...string) snapshot.Doc {
		return snapshot.Doc{
			Path: "ops.md", Kind: snapshot.Runbook, Anchor: anchor, Next: next, Line: line, Text: text,
			Headings: append([]string{"Checkout runbook"}, headings...),
		}
	}
	want := []snapshot.Doc{
		doc("", "out-of-memory", 4, "Read me first."),
		doc("out-of-memory", "fix", 6, "```sh\n# not a heading\n```", "Out of memory!"),
		doc("fix", "slow", 11, "Raise it.", "Out of memory!", "Fix"),
		doc("slow", "fix-1", 14, "Wait.", "Slow"),
		doc("fix-1", "who", 17, "", "Fix"),
		doc("who", "", 18, "Call.", "Paging"),
	}
	for _, text := range []string{page, "\uFEFF" + strings.ReplaceAll(page, "\n", "\r\n")} {
		snap, _ := load(t, tree{"ops.md": text, "CHANGELOG.md": "# 1.0"})
		if diff := cmp.Diff(want, snap.Docs); diff != "" {
			t.Error(diff)
		}
	}
}

func TestALongSectionIsCutIntoPartsAndNothingIsLost(t *testing.T) {
	for body, count := range map[string]int{strings.Repeat("x", maxPartBytes): 1, strings.Repeat("x", maxPartBytes+1): 2, strings.Repeat("日", 3000): 3} {
		docs := sections("a.md", []byte("# Long\n"+body))
		joined := ""
		for _, doc := range docs {
			joined += strings.ToValidUTF8(doc.Text, "")
		}
		if len(docs) != count || joined != body || count > 1 && docs[0].Next != "long~2" {
			t.Errorf("%d bytes gave %d parts of %d bytes in all", len(body), len(docs), len(joined))
		}
	}
}

func TestSecretsInDocumentsAreMaskedEvenAcrossACut(t *testing.T) {
	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("hunter2\n", 1000) + "-----END PRIVATE KEY-----"
	docs := sections("a.md", []byte("# password=hunter2\npsql postgres://app:hunter2@db/shop\n"+key+"\nafter"))
	for _, doc := range docs {
		if strings.Contains(doc.Text+doc.Anchor+strings.Join(doc.Headings, ""), "hunter2") {
			t.Errorf("leaked: %+v", doc)
		}
	}
	wantText(t, docs[len(docs)-1].Text, "after")
}

func TestDocumentLimitsSpareRunbooks(t *testing.T) {
	snap, notes := load(t, tree{"a.md": "# One too many", "z/runbook.md": strings.Repeat("# h\n", maxSections)})
	if len(snap.Docs) != maxSections || snap.Docs[0].Kind != snapshot.Runbook {
		t.Errorf("%d sections", len(snap.Docs))
	}
	wantText(t, notes, "a.md: skipped: the repository's documents have more than 30000 sections")
}

func FuzzSectionKeysAreUnique(f *testing.F) {
	f.Add("# a\n# a\n# a-1\n#\nb\n=\n> # c\n")
	f.Add(strings.Repeat("> ", 5000) + "deep\n---\n")
	f.Fuzz(func(t *testing.T, page string) {
		seen := map[string]bool{}
		for _, doc := range sections("a.md", []byte(page)) {
			if seen[doc.Key()] || len(doc.Text) > maxPartBytes {
				t.Errorf("%s is there twice or too long", doc.Key())
			}
			seen[doc.Key()] = true
		}
	})
}
