// Package option has the flags that many commands share: how to print, which store, and which endpoint.
package option

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/query"
)

// OutputFlags choose how an answer is printed.
type OutputFlags struct {
	Output string `short:"o" enum:"auto,table,wide,json,yaml,csv" default:"auto" help:"table, wide, json, yaml or csv; auto is a table on a terminal and JSON otherwise."`
}

// WantsData is true when the output is for a program.
func (f OutputFlags) WantsData(term *render.Terminal) bool {
	return f.Output == "json" || f.Output == "yaml" || f.Output == "auto" && term.Width() == 0
}

// PrintData writes JSON or YAML.
func (f OutputFlags) PrintData(term *render.Terminal, data any) error {
	if f.Output == "yaml" {
		return term.PrintYAML(data)
	}
	return term.PrintJSON(data)
}

// Print writes data, or the same facts as a table, whichever the user wants.
func (f OutputFlags) Print(term *render.Terminal, data any, header []string, rows [][]string) error {
	if f.WantsData(term) {
		return f.PrintData(term, data)
	}
	return term.PrintTable(header, rows)
}

// PrintAnswer prints a reply or a refusal, by show if it is for a person.
func (f OutputFlags) PrintAnswer(term *render.Terminal, reply json.RawMessage, failure error, show func(*render.Page, json.RawMessage) error) error {
	if refusal, typed := errors.AsType[*query.Error](failure); typed && f.WantsData(term) {
		return errors.Join(failure, f.PrintData(term, query.ErrorReply{Error: refusal}))
	}
	if failure != nil {
		return failure
	}
	if f.WantsData(term) {
		return f.PrintData(term, reply)
	}
	p := term.NewPage()
	if err := show(p, reply); err != nil {
		return fmt.Errorf("the reply cannot be laid out; try -o json: %w", err)
	}
	return term.PrintPage(p)
}
