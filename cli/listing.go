package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
)

// table lays out a list of objects under their keys. If first is not 0, rows are numbered from it.
// It gives nothing if that would be wider than the page or hide some structure.
func (p *page) table(rows []value, first, indent int) []string {
	var lines [][]value
	var numbers []string
	for i, row := range rows {
		for n, line := range tableLines(row) {
			lines, numbers = append(lines, line), append(numbers, "")
			if n == 0 {
				numbers[len(numbers)-1] = strconv.Itoa(first + i)
			}
		}
	}
	var columns []string
	for _, line := range lines {
		after := -1
		for _, cell := range line {
			if cell.nestsRows() || strings.Contains(cell.text, "\n") {
				return nil
			}
			// A column that earlier rows lack goes where this row has it.
			at := slices.Index(columns, cell.key)
			if at < 0 && after < 0 {
				at, columns = len(columns), append(columns, cell.key)
			} else if at < 0 {
				at, columns = after+1, slices.Insert(columns, after+1, cell.key)
			}
			after = at
		}
	}
	cells := [][]string{make([]string, len(columns))}
	for i, column := range columns {
		cells[0][i] = strings.ToUpper(column)
	}
	for _, line := range lines {
		texts := make([]string, len(columns))
		for _, cell := range line {
			texts[slices.Index(columns, cell.key)] = cell.inline()
		}
		cells = append(cells, texts)
	}
	if first != 0 {
		for i, number := range append([]string{"#"}, numbers...) {
			cells[i] = slices.Insert(cells[i], 0, number)
		}
	}
	aligned := alignColumns(cells)
	if slices.ContainsFunc(aligned, func(line string) bool { return indent+runewidth.StringWidth(line) > p.width }) {
		return nil
	}
	return aligned
}

// tableLines gives a row's cells: one line, or for a workload a line for each of its instances.
func tableLines(row value) [][]value {
	row = row.without(untrustedKey)
	instances := row.get("instances")
	if !instances.holdsRows() {
		return [][]value{withoutRepeats(row).parts}
	}
	// The id holds the name and kind, and each instance has a status of its own.
	own := row.without("instances", "instance_count", "name", "kind", "status").parts
	var lines [][]value
	for i, instance := range instances.parts {
		line := slices.Clone(own)
		for n := range line {
			if i > 0 {
				line[n] = value{key: line[n].key}
			}
		}
		lines = append(lines, append(line, instance.without(untrustedKey).parts...))
	}
	return lines
}

// withoutRepeats drops an id that only spells the row's cluster, namespace and name again.
func withoutRepeats(row value) value {
	id := row.get("id").text
	for piece := range strings.SplitSeq(id, "/") {
		if !slices.ContainsFunc(row.without("id").parts, func(cell value) bool { return strings.EqualFold(cell.text, piece) }) {
			return row
		}
	}
	return row.without("id")
}

// rows prints a list of objects as a table, or one under the other if no table suits them.
func (p *page) rows(rows []value, first, indent int) {
	if lines := p.table(rows, first, indent); lines != nil {
		for _, line := range lines {
			p.line(indent, line)
		}
		return
	}
	for i, row := range rows {
		label := "-"
		if first != 0 {
			label = strconv.Itoa(first+i) + "."
			if i > 0 {
				p.line(0, "")
			}
		}
		start := len(p.lines)
		inner := indent + len(label) + 1
		p.members(row, inner)
		if len(p.lines) > start {
			p.lines[start] = strings.Repeat(" ", indent) + label + p.lines[start][inner-1:]
		}
	}
}
