package rollcall

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	markdownLink = regexp.MustCompile(`\]\(([^)#\s]*)(?:#([^)\s]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\w -]`)
)

func TestEveryPageIsListedAndNoLinkIsBroken(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md") {
		if page != "README.md" && !strings.Contains(read("README.md"), "("+page+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, link := range markdownLink.FindAllStringSubmatch(read(page), -1) {
			target, anchor := page, link[2]
			if strings.Contains(link[1], "://") {
				continue
			} else if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			named := func(title []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(target), -1), named) {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}
