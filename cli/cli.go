// Package cli is the rollcall command: its flags, its wiring and what it prints.
//
// A command is a struct of flags with a method Run(ctx, *terminal) error. Its Help method gives
// the examples. Answers go to standard output; progress, notes and errors go to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/alecthomas/kong"
)

const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

const description = `Rollcall answers questions about a fleet of Kubernetes clusters, for people and their agents.

Examples:
  rollcall query problem --demo
  rollcall fetch resource checkout --detail health --all-contexts
  rollcall serve --demo`

type commands struct {
	Connect connectCommand `cmd:"" help:"Print the configuration of an MCP client."`
	Login   loginCommand   `cmd:"" help:"Sign in to an endpoint with your company login."`
	Logout  logoutCommand  `cmd:"" help:"Forget that login."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

// usageError is a mistake in the command line, as opposed to a failure of the work.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	term := &terminal{in: stdin, out: stdout, err: stderr}
	helped := false
	parser := kong.Must(&commands{},
		kong.Name("rollcall"),
		kong.Description(description),
		kong.DefaultEnvars("ROLLCALL"),
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { helped = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 110}),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(term),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := parser.Parse(args)
	if helped {
		return exitOK
	}
	if err != nil {
		err = usageError{err}
	} else {
		err = parsed.Run()
	}
	if err == nil {
		return exitOK
	}
	term.notef("rollcall: %v", err)
	if errors.As(err, &usageError{}) {
		return exitUsage
	}
	return exitFailure
}
