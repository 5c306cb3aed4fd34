package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/query"
)

type queryCommand struct {
	Root  string   `arg:"" help:"A root such as resource or problem, a whole query as JSON, or - to read one from standard input."`
	Terms []string `arg:"" optional:"" sep:"none" help:"Terms that must all hold: a=b, a!=b, a>5, a~text, 'a in (b,c)', a, '!a'."`

	Select    []string `placeholder:"FACET" help:"Facets to add to the rows."`
	Expand    []string `placeholder:"NAME" help:"Related rows to add, such as pods."`
	Search    string   `placeholder:"WORDS" help:"Rank by these words, on roots that hold text."`
	OrderBy   []string `placeholder:"KEYS" help:"Sort keys, as in 'restart_count desc'."`
	GroupBy   []string `placeholder:"FACET" help:"Count, or aggregate, by these facets."`
	Aggregate []string `sep:"none" placeholder:"OP[:FACET]" help:"count, or one of count_distinct, sum, avg, min and max with its facet."`
	Limit     int      `placeholder:"N" help:"The most rows to return, up to 500."`
	Cursor    string   `placeholder:"CURSOR" help:"Go on from an earlier page."`
	Remember  bool     `default:"true" negatable:"" help:"Make these rows the ones that numbers refer to."`
	listFlags
}

func (*queryCommand) Help() string {
	return `Examples:

  rollcall query problem --demo
  rollcall query resource status=Degraded environment=prod --all-contexts
  rollcall query resource 'restart_count>5' --order-by 'restart_count desc' --limit 5
  rollcall query resource --group-by cluster --dump prod=prod.yaml
  rollcall query '{"from":"gitops","where":{"sync_status":"OutOfSync"}}'`
}

func (c *queryCommand) Run(ctx context.Context, term *render.Terminal) error {
	arguments, err := c.arguments(term.In)
	var request query.Request
	if err == nil {
		// A malformed query is refused before any cluster is read.
		request, err = arguments.request()
	}
	if err != nil {
		return c.PrintAnswer(term, nil, err, nil)
	}
	layout := render.Layout{Numbered: request.Remember && request.Aggregate == nil, Aggregate: request.Aggregate}
	return c.list(ctx, term, layout, func(a asker) (query.Reply, error) {
		if c.Output == "csv" {
			return arguments.sendAll(ctx, a)
		}
		if c.Output == "wide" && request.Aggregate == nil {
			root, err := describe(ctx, a, request.From)
			if err != nil {
				return query.Reply{}, err
			}
			arguments.widen(root, request.Select, wideFacets)
		}
		return arguments.send(ctx, a)
	})
}

// arguments lays the flags over the query.
func (c *queryCommand) arguments(stdin io.Reader) (queryArguments, error) {
	if len(c.Aggregate) > 1 {
		return nil, exit.Usagef("--aggregate is given twice, and a query has one aggregate: ask for each in turn")
	}
	base := json.RawMessage(strings.TrimSpace(c.Root))
	if c.Root == "-" {
		var err error
		if base, err = io.ReadAll(io.LimitReader(stdin, query.MaxRequestBytes+1)); err != nil {
			return nil, fmt.Errorf("read the query: %w", err)
		}
	} else if !strings.ContainsAny(c.Root, `{["`) {
		base = query.Marshal(map[string]string{"from": c.Root})
	}
	members, err := query.Arguments(base, "from", "where", "filter", "search", "aggregate", "select", "expand", "order_by", "limit", "cursor", "remember", "at")
	if err != nil {
		return nil, err
	}
	set := func(name string, given bool, value any) {
		if given {
			members[name] = query.Marshal(value)
		}
	}
	if members["filter"] != nil && len(c.Terms) > 0 {
		return nil, exit.Usagef("the query has a filter already; put the terms there")
	}
	set("filter", len(c.Terms) > 0, strings.Join(c.Terms, ","))
	set("select", len(c.Select) > 0, c.Select)
	set("expand", len(c.Expand) > 0, c.Expand)
	set("search", c.Search != "", c.Search)
	set("order_by", len(c.OrderBy) > 0, c.OrderBy)
	set("limit", c.Limit != 0, c.Limit)
	set("cursor", c.Cursor != "", c.Cursor)
	op, field, _ := strings.Cut(strings.Join(c.Aggregate, ""), ":")
	set("aggregate", op != "" || len(c.GroupBy) > 0, struct {
		Op      string   `json:"op"`
		Field   string   `json:"field"`
		GroupBy []string `json:"group_by"`
	}{op, field, c.GroupBy})
	set("remember", members["remember"] == nil && c.Remember, true)
	return members, nil
}
