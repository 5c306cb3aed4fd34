package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/mattn/go-runewidth"
	xterm "golang.org/x/term"
)

// terminal is a command's standard streams. What it prints cannot carry a terminal escape.
type terminal struct {
	in       io.Reader
	out, err io.Writer
	noting   sync.Mutex
}

type outputFlags struct {
	Output string `short:"o" enum:"auto,table,json" default:"auto" help:"table or json; auto is a table on a terminal and JSON otherwise."`
}

func (f outputFlags) wantsJSON(term *terminal) bool {
	return f.Output == "json" || f.Output != "table" && term.width() == 0
}

// print writes value as JSON or the same facts as a table, whichever the user wants.
func (f outputFlags) print(term *terminal, value any, header []string, rows [][]string) error {
	if f.wantsJSON(term) {
		return term.printJSON(value)
	}
	return term.printTable(header, rows)
}

// width is the number of columns of standard output, or 0 if that is not a terminal.
func (t *terminal) width() int {
	file, ok := t.out.(*os.File)
	if !ok || !xterm.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := xterm.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 120
}

// hasPerson reports whether someone is there to see progress.
func (t *terminal) hasPerson() bool {
	file, ok := t.err.(*os.File)
	return ok && xterm.IsTerminal(int(file.Fd()))
}

func (t *terminal) logger(level slog.Level) *slog.Logger {
	return slog.New(slog.NewTextHandler(t.err, &slog.HandlerOptions{Level: level}))
}

// notef writes to standard error. It is safe for concurrent use.
func (t *terminal) notef(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	t.noting.Lock()
	defer t.noting.Unlock()
	_, _ = fmt.Fprintln(t.err, strings.Join(lines, "\n"))
}

func (t *terminal) printJSON(value any) error {
	var encoded, safe strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if t.width() > 0 {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON leaves C1 controls and bidirectional overrides as they are, and terminals obey them.
	for _, r := range encoded.String() {
		if r == '\n' || !steersTerminal(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(t.out, safe.String())
	return err
}

func (t *terminal) printTable(header []string, rows [][]string) error {
	_, err := io.WriteString(t.out, strings.Join(alignColumns(append([][]string{header}, rows...)), "\n")+"\n")
	return err
}

const columnGap = 2

func screenWidth(text string) int { return runewidth.StringWidth(printable(text)) }

// alignColumns pads cells to their column's width on screen, and gives a line for each row.
func alignColumns(rows [][]string) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], screenWidth(cell))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(runewidth.FillRight(printable(cell), widths[i]+columnGap))
		}
		lines[n] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func steersTerminal(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// printable spells out the characters that would move the cursor or reorder the text.
func printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if steersTerminal(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
