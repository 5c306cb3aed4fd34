package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/query"
)

type outputFlags struct {
	Output string `short:"o" enum:"auto,table,wide,json,yaml,csv" default:"auto" help:"table, wide, json, yaml or csv; auto is a table on a terminal and JSON otherwise."`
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

// wantsData is true when the output is for a program.
func (f outputFlags) wantsData(term *render.Terminal) bool {
	return f.Output == "json" || f.Output == "yaml" || f.Output == "auto" && term.Width() == 0
}

func (f outputFlags) printData(term *render.Terminal, data any) error {
	if f.Output == "yaml" {
		return term.PrintYAML(data)
	}
	return term.PrintJSON(data)
}

// print writes data, or the same facts as a table, whichever the user wants.
func (f outputFlags) print(term *render.Terminal, data any, header []string, rows [][]string) error {
	if f.wantsData(term) {
		return f.printData(term, data)
	}
	return term.PrintTable(header, rows)
}

// printAnswer prints a reply or a refusal, by show if it is for a person.
func (f outputFlags) printAnswer(term *render.Terminal, reply json.RawMessage, failure error, show func(*render.Page, json.RawMessage) error) error {
	if refusal, typed := errors.AsType[*query.Error](failure); typed && f.wantsData(term) {
		return errors.Join(failure, f.printData(term, query.ErrorReply{Error: refusal}))
	}
	if failure != nil {
		return failure
	}
	if f.wantsData(term) {
		return f.printData(term, reply)
	}
	p := term.NewPage()
	if err := show(p, reply); err != nil {
		return fmt.Errorf("the reply cannot be laid out; try -o json: %w", err)
	}
	return term.PrintPage(p)
}
