// Package render lays replies out for a person. Nothing that it prints can carry a terminal escape.
package render

import (
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// pipedWidth is the page for -o table into a pipe or a file.
const pipedWidth = 200

// Page is text for a person, built line by line. All text enters through Printable.
type Page struct {
	width int
	lines []string
}

// NewPage starts a page as wide as the terminal.
func (t *Terminal) NewPage() *Page {
	if width := t.Width(); width > 0 {
		return &Page{width: width}
	}
	return &Page{width: pipedWidth}
}

// PrintPage writes a page to standard output.
func (t *Terminal) PrintPage(p *Page) error {
	_, err := io.WriteString(t.Out, p.String())
	return err
}

func (p *Page) String() string { return strings.TrimRight(strings.Join(p.lines, "\n"), "\n") + "\n" }

// Line prints text on one line.
func (p *Page) Line(indent int, text string) {
	p.lines = append(p.lines, strings.TrimRight(strings.Repeat(" ", indent)+Printable(text), " "))
}

// Gap starts a new paragraph.
func (p *Page) Gap() {
	if len(p.lines) > 0 && p.lines[len(p.lines)-1] != "" {
		p.Line(0, "")
	}
}

// Wrapped prints text after a label, and breaks it between words.
func (p *Page) Wrapped(indent int, label, text string) {
	hanging := strings.Repeat(" ", runewidth.StringWidth(label))
	line, available := "", p.width-indent-len(hanging)
	for i, word := range strings.Split(Printable(text), " ") {
		if i > 0 && runewidth.StringWidth(line+" "+word) > available {
			p.Line(indent, label+line)
			label, line = hanging, word
		} else if i > 0 {
			line += " " + word
		} else {
			line = word
		}
	}
	p.Line(indent, label+line)
}

// members prints an object, a key on each line, with what is too large for a line indented under its key.
func (p *Page) members(object value, indent int) {
	object = object.without(untrustedKey)
	widest := 0
	for _, member := range object.parts {
		if p.fitsLine(member, indent) {
			widest = max(widest, screenWidth(member.key))
		}
	}
	for _, member := range object.parts {
		label := runewidth.FillRight(Printable(member.key)+":", widest+2)
		switch {
		case member.key == itemsKey && member.holdsRows():
			p.block(member, indent)
		case !p.fitsLine(member, indent):
			p.Line(indent, member.key+":")
			p.block(member, indent+2)
		case member.isCode():
			p.Line(indent, label+member.inline())
		default:
			p.Wrapped(indent, label, member.inline())
		}
	}
}

// fitsLine reports whether a value reads well after its key, as text and lists of words do even when they wrap.
func (p *Page) fitsLine(v value, indent int) bool {
	inline := v.inline()
	switch {
	case v.nestsRows() || strings.Contains(inline, "\n"):
		return false
	case len(v.parts) == 0 || v.isCode() || v.shape == listShape && len(v.parts) == 1:
		return true
	case v.key == "where":
		return false
	case v.shape == listShape && strings.Count(inline, " ") < len(v.parts):
		return true
	default:
		return indent+len(v.key+": ")+screenWidth(inline) <= p.width*3/4
	}
}

// block prints a value on lines of its own.
func (p *Page) block(v value, indent int) {
	switch {
	case v.isCode():
		p.Line(indent, v.inline())
	case v.key == suspectsKey && v.holdsRows():
		p.suspects(v.parts, indent)
	case v.key == pathsKey && v.holdsRows():
		for _, hop := range v.parts {
			p.hop(hop, value{}, indent, "", "")
		}
	case v.holdsRows():
		p.rows(v.parts, Layout{}, indent)
	case v.shape == objectShape && len(v.parts) > 0:
		p.members(v, indent)
	case v.shape == listShape && len(v.parts) > 0:
		for _, item := range v.parts {
			p.block(item, indent)
		}
	case strings.Contains(v.text, "\n"):
		for line := range strings.Lines(v.text) {
			p.Line(indent, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		}
	default:
		p.Wrapped(indent, "", v.inline())
	}
}

// columns prints a table whose last column is prose, and wraps within that column.
func (p *Page) columns(rows [][]string) {
	heads := make([][]string, len(rows))
	for i, row := range rows {
		// The mark keeps the padding before the last column from being trimmed.
		heads[i] = append(slices.Clone(row[:len(row)-1]), "|")
	}
	for i, head := range alignColumns(heads) {
		p.Wrapped(0, strings.TrimSuffix(head, "|"), rows[i][len(rows[i])-1])
	}
}
