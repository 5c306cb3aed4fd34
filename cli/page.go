package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// pipedWidth is the page for -o table into a pipe or a file.
const pipedWidth = 200

// page is text for a person, built line by line. All text enters through printable.
type page struct {
	width int
	lines []string
}

func (t *terminal) newPage() *page {
	if width := t.width(); width > 0 {
		return &page{width: width}
	}
	return &page{width: pipedWidth}
}

func (t *terminal) printPage(p *page) error {
	_, err := io.WriteString(t.out, p.String())
	return err
}

func (p *page) String() string { return strings.TrimRight(strings.Join(p.lines, "\n"), "\n") + "\n" }

func (p *page) line(indent int, text string) {
	p.lines = append(p.lines, strings.TrimRight(strings.Repeat(" ", indent)+printable(text), " "))
}

// gap starts a new paragraph.
func (p *page) gap() {
	if len(p.lines) > 0 && p.lines[len(p.lines)-1] != "" {
		p.line(0, "")
	}
}

// wrapped prints text after a label, and breaks it between words.
func (p *page) wrapped(indent int, label, text string) {
	hanging := strings.Repeat(" ", runewidth.StringWidth(label))
	line, room := "", p.width-indent-len(hanging)
	for i, word := range strings.Split(printable(text), " ") {
		if i > 0 && runewidth.StringWidth(line+" "+word) > room {
			p.line(indent, label+line)
			label, line = hanging, word
		} else if i > 0 {
			line += " " + word
		} else {
			line = word
		}
	}
	p.line(indent, label+line)
}

// members prints an object, a key on each line, with what is too large for a line indented under its key.
func (p *page) members(object value, indent int) {
	object = object.without(untrustedKey)
	widest := 0
	for _, member := range object.parts {
		if p.fitsLine(member, indent) {
			widest = max(widest, screenWidth(member.key))
		}
	}
	for _, member := range object.parts {
		label := runewidth.FillRight(printable(member.key)+":", widest+2)
		switch {
		case member.key == itemsKey && member.holdsRows():
			p.block(member, indent)
		case !p.fitsLine(member, indent):
			p.line(indent, member.key+":")
			p.block(member, indent+2)
		case member.isCode():
			p.line(indent, label+member.inline())
		default:
			p.wrapped(indent, label, member.inline())
		}
	}
}

// fitsLine reports whether a value reads well after its key, as text and lists of words do even when they wrap.
func (p *page) fitsLine(v value, indent int) bool {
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
func (p *page) block(v value, indent int) {
	switch {
	case v.isCode():
		p.line(indent, v.inline())
	case v.holdsRows():
		p.rows(v.parts, false, indent)
	case v.shape == objectShape && len(v.parts) > 0:
		p.members(v, indent)
	case v.shape == listShape && len(v.parts) > 0:
		for _, item := range v.parts {
			p.block(item, indent)
		}
	case strings.Contains(v.text, "\n"):
		for line := range strings.Lines(v.text) {
			p.line(indent, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		}
	default:
		p.wrapped(indent, "", v.inline())
	}
}

// columns prints a table whose last column is prose, and wraps within that column.
func (p *page) columns(rows [][]string) {
	heads := make([][]string, len(rows))
	for i, row := range rows {
		// The mark keeps the padding before the last column from being trimmed.
		heads[i] = append(slices.Clone(row[:len(row)-1]), "|")
	}
	for i, head := range alignColumns(heads) {
		p.wrapped(0, strings.TrimSuffix(head, "|"), rows[i][len(rows[i])-1])
	}
}
