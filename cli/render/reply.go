package render

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Listing prints a query's reply.
func (p *Page) Listing(raw json.RawMessage, numbered bool) error {
	reply, err := parseValue(raw)
	if err != nil {
		return err
	}
	rows := reply.get("rows").parts
	if len(rows) == 0 {
		p.Line(0, "No rows.")
	} else {
		p.rows(rows, numbered, 0)
	}
	p.Gap()
	if cursor := reply.get("next_cursor").text; cursor != "" {
		p.Line(0, fmt.Sprintf("%d of %s rows. For more, raise --limit, or add --cursor %s", len(rows), reply.get("total").text, ShellWord(cursor)))
	}
	return p.caveats(raw)
}

// Detail prints one thing: its summary, its plain facts, then a section for each larger part.
func (p *Page) Detail(raw json.RawMessage) error {
	reply, err := parseValue(raw)
	if err != nil {
		return err
	}
	if summary := reply.get("summary"); summary.text != "" {
		p.Wrapped(0, "", summary.text)
		p.Gap()
		reply = reply.without("summary")
	}
	facts := value{shape: objectShape}
	var sections []value
	for _, member := range reply.without("coverage", "hints").parts {
		if p.fitsLine(member, 0) {
			facts.parts = append(facts.parts, member)
		} else {
			sections = append(sections, member)
		}
	}
	p.members(facts, 0)
	for _, section := range sections {
		p.Gap()
		p.Line(0, strings.ToUpper(strings.ReplaceAll(section.key, "_", " ")))
		p.block(section, 2)
	}
	p.Gap()
	return p.caveats(raw)
}

// Schema prints what describe_schema says.
func (p *Page) Schema(raw json.RawMessage) error {
	reply, err := parseValue(raw)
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
