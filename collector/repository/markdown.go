package repository

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"go.yaml.in/yaml/v3"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// maxPartBytes lets one fetch return a part whole, with its JSON escapes.
	maxPartBytes    = 4000
	maxAnchorLength = 80
)

var (
	frontMatter   = regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\z)`)
	inlineLink    = regexp.MustCompile(`!?\[([^\]]*)\]\([^)]*\)`)
	customID      = regexp.MustCompile(`\s*\{#([\w-]+)\}$`)
	trailingSpace = regexp.MustCompile(`(?m)[ \t]+$`)
	emphasis      = strings.NewReplacer("`", "", "*", "")
	underline     = regexp.MustCompile(`\A {0,3}(?:=+|-+)[ \t]*(?:\n|\z)`)
	// The parser's time grows with the square of nesting. Deeper lines are parsed as plain text.
	deepNesting = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){16,}`)
)

// heading is a top-level heading, with the offsets of its first line and of the text below it.
type heading struct {
	level       int
	title       string
	start, body int
}

// sections splits a Markdown file at its headings, and a long section into parts.
func sections(file string, source []byte) []snapshot.Doc {
	title, start := readFrontMatter(source)
	headings := append([]heading{{title: title, start: start, body: start}}, findHeadings(source, start)...)
	kind := docKind(file, title)
	if len(headings) > 1 && headings[1].level == 1 {
		kind = docKind(file, title+" "+headings[1].title)
	}

	var docs []snapshot.Doc
	var trail []heading
	anchors := map[string]int{"": 1}
	line, counted := 1, 0
	for i, h := range headings {
		end := len(source)
		if i+1 < len(headings) {
			end = headings[i+1].start
		}
		line, counted = line+bytes.Count(source[counted:h.start], []byte("\n")), h.start
		doc := snapshot.Doc{Path: file, Kind: kind, Line: line}
		if i > 0 {
			h.title, doc.Anchor = titleAndAnchor(h.title, anchors)
		}
		trail = append(slices.DeleteFunc(trail, func(above heading) bool { return above.level >= h.level }), h)
		for _, above := range trail {
			if above.title != "" {
				doc.Headings = append(doc.Headings, above.title)
			}
		}
		doc.Headings = slices.Compact(doc.Headings)
		// Masking comes before cutting, which could otherwise part a secret from what marks it.
		body := strings.Trim(trailingSpace.ReplaceAllString(cleanDocument(string(source[h.body:end])), ""), "\n")
		if i == 0 && body == "" {
			continue
		}
		anchor := doc.Anchor
		for n, part := range parts(body) {
			if doc.Text = part; n > 0 {
				doc.Anchor = fmt.Sprintf("%s~%d", anchor, n+1)
			}
			docs = append(docs, doc)
		}
	}
	for i := 1; i < len(docs); i++ {
		docs[i-1].Next = docs[i].Anchor
	}
	return docs
}

func readFrontMatter(source []byte) (title string, end int) {
	match := frontMatter.FindSubmatch(source)
	var root yaml.Node
	if match == nil || yaml.Unmarshal(match[1], &root) != nil || len(root.Content) == 0 || root.Content[0].Kind != yaml.MappingNode {
		return "", 0
	}
	if node := field(root.Content[0], "title"); node != nil {
		title = cleanLine(node.Value)
	}
	return title, len(match[0])
}

// findHeadings uses a real parser, so that a comment in a code block is no heading.
func findHeadings(source []byte, start int) []heading {
	flattened := deepNesting.ReplaceAllFunc(source[start:], func(markers []byte) []byte { return bytes.Repeat([]byte("x"), len(markers)) })
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(flattened))
	var headings []heading
	for node := blocks.FirstChild(); node != nil; node = node.NextSibling() {
		found, ok := node.(*ast.Heading)
		if !ok || found.Lines().Len() == 0 {
			continue
		}
		first, last := start+found.Lines().At(0).Start, start+found.Lines().At(found.Lines().Len()-1).Stop
		h := heading{level: found.Level, title: string(source[first:last]), start: bytes.LastIndexByte(source[:first], '\n') + 1, body: len(source)}
		if newline := bytes.IndexByte(source[last-1:], '\n'); newline >= 0 {
			h.body = last + newline
		}
		if !bytes.Contains(source[h.start:first], []byte("#")) {
			h.body += len(underline.Find(source[h.body:]))
		}
		headings = append(headings, h)
	}
	return headings
}

// titleAndAnchor follows GitHub, so that a link copied from there names the same section.
func titleAndAnchor(raw string, taken map[string]int) (title, anchor string) {
	title = cleanLine(emphasis.Replace(inlineLink.ReplaceAllString(raw, "$1")))
	base := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return unicode.ToLower(r)
		}
		return -1
	}, title)
	if id := customID.FindStringSubmatch(title); id != nil {
		title, base = strings.TrimSuffix(title, id[0]), strings.ToLower(id[1])
	}
	base = cmp.Or(strings.ToValidUTF8(base[:min(len(base), maxAnchorLength)], ""), "section")
	for anchor = base; taken[anchor] > 0; taken[base]++ {
		anchor = fmt.Sprintf("%s-%d", base, taken[base])
	}
	taken[anchor] = 1
	return title, anchor
}

// parts cuts text at a paragraph if it can, else at a line, a word or a character.
func parts(body string) []string {
	var cut []string
	for len(body) > maxPartBytes {
		end := maxPartBytes
		for !utf8.RuneStart(body[end]) {
			end--
		}
		for _, separator := range []string{"\n\n", "\n", " "} {
			if at := strings.LastIndex(body[:end], separator); at > maxPartBytes/2 {
				end = at
				break
			}
		}
		cut, body = append(cut, body[:end]), strings.TrimLeft(body[end:], "\n")
	}
	return append(cut, body)
}
