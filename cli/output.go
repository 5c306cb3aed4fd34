package cli

import "github.com/rollcall/rollcall/cli/render"

type outputFlags struct {
	Output string `short:"o" enum:"auto,table,json" default:"auto" help:"table or json; auto is a table on a terminal and JSON otherwise."`
}

func (f outputFlags) wantsJSON(term *render.Terminal) bool {
	return f.Output == "json" || f.Output != "table" && term.Width() == 0
}

// print writes value as JSON or the same facts as a table, whichever the user wants.
func (f outputFlags) print(term *render.Terminal, value any, header []string, rows [][]string) error {
	if f.wantsJSON(term) {
		return term.PrintJSON(value)
	}
	return term.PrintTable(header, rows)
}
