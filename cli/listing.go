package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
)

// table is a list of objects under their keys. Nothing is ever cut short: a value that does not
// fit in a column goes under its line.
type table struct {
	columns []column
	lines   []tableLine
}

type column struct {
	key   string
	width int
}

type tableLine struct {
	// number is empty on a row's later lines, and in a table with no numbers.
	number string
	cells  value
}

func newTable(rows []value, numbered bool) table {
	var t table
	for i, row := range rows {
		for n, cells := range linesOf(row.without(untrustedKey)) {
			line := tableLine{cells: cells}
			if numbered && n == 0 {
				line.number = strconv.Itoa(i + 1)
			}
			t.add(line)
		}
	}
	t.columns = slices.DeleteFunc(t.columns, func(c column) bool {
		return slices.ContainsFunc(t.lines, func(line tableLine) bool {
			cell := line.cells.get(c.key)
			return cell.nestsRows() || cell.isCode() || strings.Contains(cell.text, "\n")
		})
	})
	return t
}

// add puts a column that earlier lines lack where this line has it.
func (t *table) add(line tableLine) {
	t.lines = append(t.lines, line)
	next := len(t.columns)
	for _, cell := range line.cells.parts {
		at := slices.IndexFunc(t.columns, func(c column) bool { return c.key == cell.key })
		if at < 0 {
			at, t.columns = next, slices.Insert(t.columns, next, column{cell.key, screenWidth(cell.key)})
		}
		t.columns[at].width = max(t.columns[at].width, screenWidth(cell.inline()))
		next = at + 1
	}
}

// narrowTo gives up the widest columns, but never the first, until the rest fit.
func (t *table) narrowTo(room int) {
	for len(t.columns) > 1 {
		total, widest := -columnGap, 1
		for i, c := range t.columns {
			total += c.width + columnGap
			if i > 0 && c.width >= t.columns[widest].width {
				widest = i
			}
		}
		if total <= room {
			return
		}
		t.columns = slices.Delete(t.columns, widest, widest+1)
	}
}

// linesOf gives a row's cells: one line, or for a workload a line for each of its instances.
func linesOf(row value) []value {
	instances := row.get("instances")
	if !instances.holdsRows() || row.get("id").text == "" {
		return []value{withoutRepeats(row)}
	}
	// The id holds the name and kind, and each instance has a status of its own.
	own := row.without("instances", "instance_count", "name", "kind", "status")
	lines := make([]value, len(instances.parts))
	for i, instance := range instances.parts {
		lines[i] = instance.without(untrustedKey)
	}
	lines[0].parts = slices.Concat([]value{own.get("id")}, lines[0].parts)
	last := &lines[len(lines)-1]
	last.parts = slices.Concat(last.parts, own.without("id").parts)
	return lines
}

// withoutRepeats drops an id that only spells the row's cluster, namespace and name again.
func withoutRepeats(row value) value {
	others := row.without("id")
	for piece := range strings.SplitSeq(row.get("id").text, "/") {
		if !slices.ContainsFunc(others.parts, func(cell value) bool { return strings.EqualFold(cell.text, piece) }) {
			return row
		}
	}
	return others
}

func (t table) mostlyOverflows() bool {
	cells := 0
	for _, line := range t.lines {
		cells += len(line.cells.parts)
	}
	shown := len(t.columns) * len(t.lines)
	return cells >= 2*shown || len(t.lines) == 1 && cells > shown
}

// cards prints each row as an item of a list.
func (p *page) cards(t table, indent int) {
	const bullet = "- "
	for _, line := range t.lines {
		first := len(p.lines)
		p.members(line.cells, indent+len(bullet))
		if first < len(p.lines) {
			p.lines[first] = strings.Repeat(" ", indent) + bullet + strings.TrimLeft(p.lines[first], " ")
		}
	}
}

func (p *page) rows(rows []value, numbered bool, indent int) {
	t := newTable(rows, numbered)
	margin := 0
	if numbered {
		margin = len(strconv.Itoa(len(rows))) + columnGap
	}
	t.narrowTo(p.width - indent - margin)

	// Where most of each row would go under its line, the heading only gets in the way.
	if len(t.lines) == len(rows) && !numbered && t.mostlyOverflows() {
		p.cards(t, indent)
		return
	}

	var keys []string
	grid := [][]string{nil}
	for _, c := range t.columns {
		keys, grid[0] = append(keys, c.key), append(grid[0], strings.ToUpper(c.key))
	}
	for _, line := range t.lines {
		texts := make([]string, len(keys))
		for i, key := range keys {
			texts[i] = line.cells.get(key).inline()
		}
		grid = append(grid, texts)
	}
	aligned := alignColumns(grid)
	write := func(number, text string) {
		if numbered {
			text = runewidth.FillRight(number, margin) + text
		}
		if text != "" {
			p.line(indent, text)
		}
	}
	write("#", aligned[0])
	for i, line := range t.lines {
		write(line.number, aligned[i+1])
		p.members(line.cells.without(keys...), indent+margin+columnGap)
	}
}
