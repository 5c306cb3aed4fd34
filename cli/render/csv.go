package render

import (
	"encoding/csv"
	"encoding/json"
	"strings"

	"github.com/rollcall/rollcall/shared/query"
)

// PrintCSV writes a line for each row or, where rows are merged, for each instance. The caveats go to standard error.
func (t *Terminal) PrintCSV(raw json.RawMessage, aggregate *query.Aggregate) error {
	reply, err := parseValue(raw)
	if err != nil {
		return err
	}
	var sheet table
	for _, row := range withNamedResult(reply.get("rows").parts, aggregate) {
		for _, cells := range instancesOf(row) {
			sheet.add(tableLine{cells: cells.without(untrustedKey)})
		}
	}
	records := make([][]string, len(sheet.lines)+1)
	for _, c := range sheet.columns {
		records[0] = append(records[0], csvText(scalar("", c.key)))
		for i, line := range sheet.lines {
			records[i+1] = append(records[i+1], csvText(line.cells.get(c.key)))
		}
	}
	if len(sheet.lines) > 0 {
		if err := csv.NewWriter(t.Out).WriteAll(records); err != nil {
			return err
		}
	}
	notes := t.NewPage()
	notes.nextPage(reply)
	if err = notes.caveats(raw); err == nil && len(notes.lines) > 0 {
		t.Notef("%s", strings.Join(notes.lines, "\n"))
	}
	return err
}

// instancesOf repeats a row's own facts on each of its instances.
func instancesOf(row value) []value {
	instances := row.get("instances")
	if !instances.holdsRows() {
		return []value{row}
	}
	lines := make([]value, len(instances.parts))
	for i, instance := range instances.parts {
		lines[i] = row.without(append(instance.keys(), "instances")...)
		lines[i].parts = append(lines[i].parts, instance.parts...)
	}
	return lines
}

// csvText leaves a null empty, and puts a quote before text that a spreadsheet would run as a formula.
func csvText(cell value) string {
	if cell.shape != scalarShape && len(cell.parts) == 0 {
		return ""
	}
	text := Printable(cell.inline())
	isNumber := cell.shape == scalarShape && cell.key != "" && !cell.isText
	if !isNumber && strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
