package cli

import (
	"context"
	"encoding/json"
	"strings"
)

type schemaCommand struct {
	Root string `arg:"" optional:"" help:"The root to describe. Without one, the roots are listed."`
	askFlags
}

func (*schemaCommand) Help() string {
	return `Examples:

  rollcall schema --demo
  rollcall schema resource --all-contexts`
}

func (c *schemaCommand) Run(ctx context.Context, term *terminal) error {
	return c.ask(ctx, term, func(a asker) (json.RawMessage, error) { return a.Describe(ctx, c.Root) }, (*page).schema)
}

func (p *page) schema(raw json.RawMessage) error {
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
	p.wrapped(0, reply.get("root").text+": ", reply.get("purpose").text)
	p.gap()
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
	p.gap()
	p.members(reply.without("root", "purpose", "facets", "examples"), 0)
	p.gap()
	p.line(0, "Examples:")
	for _, example := range reply.get("examples").parts {
		p.block(example, 2)
	}
	return nil
}
