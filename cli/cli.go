// Package cli is the rollcall command: its flags, its wiring and what it prints.
//
// A command is a struct of flags with a method Run(ctx, *render.Terminal) error. Its Help method gives
// the examples. Answers go to standard output; progress, notes and errors go to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rollcall/rollcall/cli/admincmd"
	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/model/version"
	"github.com/rollcall/rollcall/shared/query"
)

const description = `Rollcall answers questions about a fleet of Kubernetes clusters, for people and their agents.

Examples:

  rollcall query problem --demo
  rollcall why checkout --all-contexts
  rollcall get pods -n shop --all-contexts
  rollcall serve --demo`

type commands struct {
	Get       getCommand       `cmd:"" group:"Ask" help:"List the objects of a kind in every cluster, as kubectl does in one."`
	Why       whyCommand       `cmd:"" group:"Ask" help:"Say why a service is failing: the suspects and the evidence."`
	Trace     traceCommand     `cmd:"" group:"Ask" help:"Follow a request from its host name to the workloads behind it."`
	Query     queryCommand     `cmd:"" group:"Ask" help:"Filter, count or rank the rows of a root."`
	Fetch     fetchCommand     `cmd:"" group:"Ask" help:"Show one thing, such as a service's health in every cluster."`
	Schema    schemaCommand    `cmd:"" group:"Ask" help:"List the roots, or one root's facets and their values."`
	Mark      markCommand      `cmd:"" group:"Ask" help:"Name a thing, or list your marks."`
	Unmark    unmarkCommand    `cmd:"" group:"Ask" help:"Remove a mark."`
	Proposals proposalsCommand `cmd:"" group:"Ask" help:"Review the patches that agents have proposed."`

	Serve   serveCommand   `cmd:"" group:"Serve" help:"Serve MCP, REST and the console over HTTP."`
	MCP     mcpCommand     `cmd:"" group:"Serve" name:"mcp" help:"Speak MCP on standard input and output."`
	Connect connectCommand `cmd:"" group:"Serve" help:"Print the configuration of an MCP client."`
	Push    pushCommand    `cmd:"" group:"Serve" help:"Send one snapshot of each source to an endpoint or a store."`

	Token      admincmd.Token      `cmd:"" group:"Administer" help:"Create, list and revoke tokens."`
	Tenant     admincmd.Tenant     `cmd:"" group:"Administer" help:"Create and delete tenants, and apply their settings."`
	Policy     admincmd.Policy     `cmd:"" group:"Administer" help:"Explain who may see what."`
	Cluster    admincmd.Cluster    `cmd:"" group:"Administer" help:"Remove a cluster."`
	Repository admincmd.Repository `cmd:"" group:"Administer" help:"Remove a repository."`
	Backup     admincmd.Backup     `cmd:"" group:"Administer" help:"Copy the SQLite store, even while it is served."`
	Restore    admincmd.Restore    `cmd:"" group:"Administer" help:"Put a backup in the store's place at serve's next start."`
	Login      admincmd.Login      `cmd:"" group:"Administer" help:"Sign in to an endpoint with your company login."`
	Logout     admincmd.Logout     `cmd:"" group:"Administer" help:"Forget that login."`

	Doctor     doctorCommand     `cmd:"" group:"Set up" help:"Check a kubeconfig or an endpoint, and say how to fix what fails."`
	Completion completionCommand `cmd:"" group:"Set up" help:"Print the completion script of a shell."`
	Version    versionCommand    `cmd:"" group:"Set up" help:"Print the version."`

	ShowVersion kong.VersionFlag `name:"version" env:"-" hidden:""`
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	term := &render.Terminal{In: stdin, Out: stdout, Err: stderr}
	helped := false
	parser := newParser(ctx, term, func(int) { helped = true })
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(slices.Clone(args[1:]), "--help")
	case args[0] == completeWord:
		printCompletions(term, parser.Model.Node, args[1:])
		return exit.OK
	}
	parsed, err := parser.Parse(argumentsLast(parser.Model.Node, args))
	if helped {
		return exit.OK
	}
	if err != nil {
		term.Notef("rollcall: %v\n%s", err, usageHint(err))
		return exit.Usage
	}
	preferTypedFlags(parsed)
	if err := refuseCSV(parsed); err != nil {
		return report(term, err)
	}
	return report(term, parsed.Run())
}

func newParser(ctx context.Context, term *render.Terminal, onExit func(int)) *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("rollcall"),
		kong.Description(description),
		kong.DefaultEnvars("ROLLCALL"),
		kong.Vars{"version": "rollcall " + version.String()},
		kong.Writers(term.Out, term.Err),
		kong.Exit(onExit),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 110}),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(term),
	)
}

// usageHint follows a command line that did not parse: the command's arguments, and where to read more.
func usageHint(err error) string {
	failed, ok := errors.AsType[*kong.ParseError](err)
	if !ok || failed.Context == nil || failed.Context.Selected() == nil {
		return "See 'rollcall --help'."
	}
	command := failed.Context.Selected()
	return fmt.Sprintf("Usage: rollcall %s\nSee '%s --help'.", command.Summary(), command.FullPath())
}

// report tells the user of a command's error, and gives the exit code.
func report(term *render.Terminal, err error) int {
	if err == nil {
		return exit.OK
	}
	if errors.Is(err, exit.ErrRows) {
		return exit.Rows
	}
	message := err.Error()
	if refusal, typed := errors.AsType[*query.Error](err); typed {
		message = strings.Replace(message, refusal.Error(), render.Error(refusal), 1)
	} else if errors.Is(err, context.Canceled) {
		message = "interrupted"
	}
	term.Notef("rollcall: %s", message)
	if errors.As(err, &exit.UsageError{}) {
		return exit.Usage
	}
	return exit.Failure
}

// refuseCSV is for the commands whose answers are not rows.
func refuseCSV(parsed *kong.Context) error {
	for _, flag := range parsed.Flags() {
		if flag.Name == "output" && flag.Target.String() == "csv" && !slices.Contains([]string{"get", "query"}, parsed.Selected().Name) {
			return exit.Usagef("only get and query print CSV; use -o table, json or yaml")
		}
	}
	return nil
}
