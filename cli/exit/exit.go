// Package exit has the exit codes of the rollcall command, and the errors that stand for them.
package exit

import (
	"errors"
	"fmt"
)

// The exit codes.
const (
	OK      = 0
	Failure = 1
	Usage   = 2
	// Rows is for --exit-code.
	Rows = 3
)

// ErrRows ends a command with the code Rows, and with no message.
var ErrRows = errors.New("there are rows")

// UsageError is a mistake in the command line, as opposed to a failure of the work.
type UsageError struct{ error }

// Usagef makes a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }
