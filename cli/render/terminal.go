package render

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"

	xterm "golang.org/x/term"
)

// Terminal is a command's standard streams. What it prints cannot carry a terminal escape.
type Terminal struct {
	In         io.Reader
	Out, Err   io.Writer
	stderrLock sync.Mutex
}

// Width is the number of columns of standard output, or 0 if that is not a terminal.
func (t *Terminal) Width() int {
	file, ok := t.Out.(*os.File)
	if !ok || !xterm.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := xterm.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 120
}

// Interactive reports whether someone is there to see progress.
func (t *Terminal) Interactive() bool {
	file, ok := t.Err.(*os.File)
	return ok && xterm.IsTerminal(int(file.Fd()))
}

// Logger logs to standard error.
func (t *Terminal) Logger(level slog.Level) *slog.Logger {
	return slog.New(slog.NewTextHandler(t.Err, &slog.HandlerOptions{Level: level}))
}

// Notef writes to standard error. It is safe for concurrent use.
func (t *Terminal) Notef(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	t.stderrLock.Lock()
	defer t.stderrLock.Unlock()
	_, _ = fmt.Fprintln(t.Err, strings.Join(lines, "\n"))
}

// PrintTable writes cells in aligned columns.
func (t *Terminal) PrintTable(header []string, rows [][]string) error {
	_, err := io.WriteString(t.Out, strings.Join(alignColumns(append([][]string{header}, rows...)), "\n")+"\n")
	return err
}
