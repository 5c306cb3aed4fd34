package render

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/query"
)

// Layout says how to show a query's reply.
type Layout struct {
	Numbered bool
	// Wide keeps every column, however long the lines get.
	Wide bool
	// WideOnly are the columns that only a wide table has.
	WideOnly []string
	// IfSet are columns that nobody asked for by name, and that are blank where they are null or empty.
	IfSet []string
	// Flat gives each instance a whole line, as kubectl would.
	Flat bool
	// Aggregate is the query's, if it has one.
	Aggregate *query.Aggregate
}

// Listing prints a query's reply.
func (p *Page) Listing(raw json.RawMessage, layout Layout) error {
	reply, err := parseReadable(raw)
	if err != nil {
		return err
	}
	rows := withNamedResult(reply.get("rows").parts, layout.Aggregate)
	if len(rows) == 0 {
		p.Line(0, "No rows.")
	} else {
		p.rows(rows, layout, 0)
	}
	p.Gap()
	p.nextPage(reply)
	return p.caveats(raw)
}

func (p *Page) nextPage(reply value) {
	if cursor := reply.get("next_cursor").text; cursor != "" {
		p.Line(0, fmt.Sprintf("%d of %s rows. For more, raise --limit, or add --cursor %s", len(reply.get("rows").parts), reply.get("total").text, ShellWord(cursor)))
	}
}

// withNamedResult heads an aggregate's column with its field, where the reply has only the op.
func withNamedResult(rows []value, aggregate *query.Aggregate) []value {
	if aggregate == nil || aggregate.Op == query.Count {
		return rows
	}
	heading := string(aggregate.Op) + "_" + aggregate.Field
	if aggregate.Op == query.Sum && !slices.Contains(aggregate.GroupBy, aggregate.Field) {
		heading = aggregate.Field
	}
	for _, row := range rows {
		if i := slices.Index(row.keys(), string(aggregate.Op)); i >= 0 {
			row.parts[i].key = heading
		}
	}
	return rows
}

// Detail prints one thing: its summary, its plain facts, then a section for each larger part.
func (p *Page) Detail(raw json.RawMessage) error {
	reply, err := parseReadable(raw)
	if err != nil {
		return err
	}
	p.detail(reply)
	return p.caveats(raw)
}

func (p *Page) detail(reply value) {
	if summary := reply.get("summary"); summary.text != "" {
		p.Wrapped(0, "", summary.text)
		p.Gap()
		reply = reply.without("summary")
	}
	facts := value{shape: objectShape}
	var sections []value
	if cursor := reply.get("next_cursor").text; cursor != "" {
		defer p.Line(0, "For the next page, add --cursor "+ShellWord(cursor))
	}
	// What points at a cause comes before the facts.
	for _, lead := range slices.Concat(reply.only(pathsKey), reply.only(suspectsKey)) {
		if len(lead.parts) > 0 {
			p.section(lead)
			p.Gap()
			reply = reply.without(lead.key)
		}
	}
	for _, member := range reply.without("coverage", "hints", "next_cursor").parts {
		if p.fitsLine(member, 0) {
			facts.parts = append(facts.parts, member)
		} else {
			sections = append(sections, member)
		}
	}
	p.members(facts, 0)
	for _, section := range sections {
		p.section(section)
	}
	p.Gap()
}

func (p *Page) section(v value) {
	p.Gap()
	p.Line(0, strings.ToUpper(strings.ReplaceAll(v.key, "_", " ")))
	p.block(v, 2)
}

// Schema prints what describe_schema says.
func (p *Page) Schema(raw json.RawMessage) error {
	reply, err := parseReadable(raw)
	if err != nil {
		return err
	}
	if roots := reply.get("roots"); roots.shape == listShape {
		rows := [][]string{{"ROOT", "PURPOSE"}}
		for _, root := range roots.parts {
			rows = append(rows, []string{root.get("name").text, root.get("purpose").text})
		}
		p.columns(rows)
		return nil
	}
	p.Wrapped(0, reply.get("root").text+": ", reply.get("purpose").text)
	p.Gap()
	rows := [][]string{{"FACET", "TYPE", "VALUES AND NOTES"}}
	for _, facet := range reply.get("facets").parts {
		var about []string
		if values := facet.get("values"); values.shape == listShape {
			about = append(about, values.inline())
		} else if facet.get("values_query").shape == objectShape {
			about = append(about, "see --group-by "+facet.get("name").text)
		}
		if note := facet.get("note").text; note != "" {
			about = append(about, "("+note+")")
		}
		rows = append(rows, []string{facet.get("name").text, facet.get("type").text, strings.Join(about, " ")})
	}
	p.columns(rows)
	p.Gap()
	p.members(reply.without("root", "purpose", "facets", "examples"), 0)
	p.Gap()
	p.Line(0, "Examples:")
	for _, example := range reply.get("examples").parts {
		p.block(example, 2)
	}
	return nil
}
