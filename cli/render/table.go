package render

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

// neverColumns are prose. They go under their row at any width, so that a listing keeps one look.
var neverColumns = []string{"where", "evidence", "reach"}

func newTable(rows []value, layout Layout) table {
	var t table
	split := linesOf
	if layout.Flat {
		split = flatLinesOf
	}
	hidden := layout.WideOnly
	if layout.Wide {
		hidden = nil
	} else if layout.Flat && !slices.ContainsFunc(rows, func(row value) bool { return kindOf(row) != kindOf(rows[0]) }) {
		hidden = append(hidden, "kind", "group")
	}
	for i, row := range rows {
		row = row.without(hidden...)
		for n, cells := range split(withOmittedInline(row.without(untrustedKey))) {
			cells.parts = slices.DeleteFunc(slices.Clone(cells.parts), func(cell value) bool {
				return cell.shape != scalarShape && len(cell.parts) == 0 && slices.Contains(layout.IfSet, cell.key)
			})
			line := tableLine{cells: cells}
			if layout.Numbered && n == 0 {
				line.number = strconv.Itoa(i + 1)
			}
			t.add(line)
		}
	}
	t.columns = slices.DeleteFunc(t.columns, func(c column) bool {
		return slices.Contains(neverColumns, c.key) || slices.ContainsFunc(t.lines, func(line tableLine) bool {
			cell := line.cells.get(c.key)
			return cell.nestsRows() || cell.isCode() || strings.Contains(cell.text, "\n")
		})
	})
	return t
}

func kindOf(row value) string { return row.get("kind").text + "." + row.get("group").text }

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

// narrowTo gives up columns, but never the first, until the rest fit.
func (t *table) narrowTo(available int) {
	for len(t.columns) > 1 {
		total, widest := -columnGap, 1
		for i, c := range t.columns {
			total += c.width + columnGap
			if i > 0 && c.cost() >= t.columns[widest].cost() {
				widest = i
			}
		}
		if total <= available {
			return
		}
		t.columns = slices.Delete(t.columns, widest, widest+1)
	}
}

// cost is a column's width, with a discount for those that the eye runs down.
func (c column) cost() int {
	if slices.Contains([]string{"name", "cluster", "status", "reason", "cause", "subject"}, c.key) {
		return c.width / 3
	}
	return c.width
}

// linesOf gives a row's cells: one line, or for a service a line for each of its instances.
func linesOf(row value) []value {
	instances := row.get("instances")
	if !instances.holdsRows() || row.get("id").text == "" {
		return []value{withoutRepeats(row)}
	}
	// The id holds the name and kind.
	own := row.without("instances", "instance_count", "instances_omitted", "name", "kind")
	lines := make([]value, len(instances.parts))
	for i, instance := range instances.parts {
		lines[i] = instance.without(untrustedKey)
		// What the row sums up, such as its status, is shown instance by instance.
		own = own.without(lines[i].keys()...)
	}
	lines[0].parts = slices.Concat(own.parts, lines[0].parts)
	if omitted := row.get("instances_omitted").text; omitted != "" {
		more := scalar("cluster", "("+omitted+" more)")
		lines = append(lines, value{shape: objectShape, parts: []value{more}})
	}
	return lines
}

// flatLinesOf gives each instance its own name, and puts the place first.
func flatLinesOf(row value) []value {
	if row.get("name").text == "" {
		return linesOf(row)
	}
	lines := instancesOf(row)
	for i, line := range lines {
		name := scalar("name", line.get("name").text)
		if own := line.get("workload").text; own != "" && row.has("instances") {
			name.text, line = own, line.without("workload")
		}
		rest := line.without("id", "name", "cluster", "namespace", "instance_count", untrustedKey)
		lines[i].parts = slices.Concat(line.only("cluster"), line.only("namespace"), []value{name}, rest.parts)
	}
	return lines
}

// withOmittedInline ends a shortened list of names with its count, which would otherwise be a column far from it.
func withOmittedInline(row value) value {
	row.parts = slices.Clone(row.parts)
	var counts []string
	for i, cell := range row.parts {
		omitted := row.get(cell.key + "_omitted")
		if omitted.text != "" && cell.shape == listShape && !cell.holdsRows() {
			row.parts[i].parts = append(slices.Clone(cell.parts), scalar("", strings.TrimSpace(andMore(omitted))))
			counts = append(counts, omitted.key)
		}
	}
	return row.without(counts...)
}

// withoutRepeats drops an id that only joins the row's other cells, or else the name and kind that it holds.
func withoutRepeats(row value) value {
	id, others := strings.ToLower(row.get("id").text), row.without("id")
	pieces := strings.Split(id, "/")
	unmatched := slices.DeleteFunc(slices.Clone(pieces), func(piece string) bool {
		return slices.ContainsFunc(others.parts, func(cell value) bool { return strings.EqualFold(cell.text, piece) })
	})
	if len(pieces) > 1 && len(unmatched) == 0 {
		return others
	}
	name, kind := strings.ToLower(row.get("name").text), strings.ToLower(row.get("kind").text)
	inNamespace := strings.HasSuffix(id, "/"+name) && (kind == "component" || strings.HasPrefix(id, kind+":"))
	if id != "" && (id == name || id == kind+":"+name || inNamespace) {
		return row.without("name", "kind")
	}
	return row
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
func (p *Page) cards(t table, indent int) {
	const bullet = "- "
	for _, line := range t.lines {
		first := len(p.lines)
		p.members(line.cells, indent+len(bullet))
		if first < len(p.lines) {
			p.lines[first] = strings.Repeat(" ", indent) + bullet + strings.TrimLeft(p.lines[first], " ")
		}
	}
}

func (p *Page) rows(rows []value, layout Layout, indent int) {
	t, numbered := newTable(rows, layout), layout.Numbered
	margin := 0
	if numbered {
		margin = len(strconv.Itoa(len(rows))) + columnGap
	}
	if !layout.Wide {
		t.narrowTo(p.width - indent - margin)
	}

	// Where most of each row would go under its line, the heading only gets in the way.
	if len(t.lines) == len(rows) && !numbered && !layout.Flat && t.mostlyOverflows() {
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
			p.Line(indent, text)
		}
	}
	write("#", aligned[0])
	for i, line := range t.lines {
		write(line.number, aligned[i+1])
		p.members(line.cells.without(keys...), indent+margin+columnGap)
	}
}
