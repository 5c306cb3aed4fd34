package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// listFlags are those of a command that prints rows.
type listFlags struct {
	ExitCode bool `help:"Exit with 3 if there are rows, and with 1 if there are none but a cluster is missing or stale."`
	pastFlags
	askFlags
}

// queryArguments are the arguments of the query tool, by name.
type queryArguments map[string]json.RawMessage

func (q queryArguments) request() (query.Request, error) { return query.Decode(query.Marshal(q)) }

func (q queryArguments) send(ctx context.Context, a asker) (reply query.Reply, err error) {
	raw, err := a.Query(ctx, query.Marshal(q))
	if err == nil {
		err = json.Unmarshal(raw, &reply)
	}
	return reply, err
}

// sendAll reads every page and every instance. With a limit it reads one page.
func (q queryArguments) sendAll(ctx context.Context, a asker) (query.Reply, error) {
	request, err := q.request()
	if err != nil {
		return query.Reply{}, err
	}
	q = maps.Clone(q)
	delete(q, "remember")
	if request.Limit == 0 {
		q["limit"] = query.Marshal(query.MaxLimit)
	}
	var rows []json.RawMessage
	for {
		page, err := q.send(ctx, a)
		if err != nil {
			return page, err
		}
		// Only the roots that merge rows take this expand, and they are the ones that leave instances out.
		if !slices.Contains(request.Expand, engine.AllInstances) && slices.ContainsFunc(page.Rows, omitsInstances) {
			request.Expand = append(request.Expand, engine.AllInstances)
			q["expand"] = query.Marshal(request.Expand)
			continue
		}
		if rows = append(rows, page.Rows...); page.NextCursor == "" || request.Limit > 0 {
			page.Rows = rows
			return page, nil
		}
		q["cursor"] = query.Marshal(page.NextCursor)
	}
}

func omitsInstances(row json.RawMessage) bool {
	var counts struct {
		Omitted int `json:"instances_omitted"`
	}
	return json.Unmarshal(row, &counts) == nil && counts.Omitted > 0
}

// wideFacets are what -o wide adds, of those that a root has.
var wideFacets = []string{
	"environment", "owner", "replicas", "restart_count", "images", "node", "host", "expires_at", "quota_used", "changed_at", "changed_by",
	"instance_type", "pods", "cpu_requested_percent", "memory_requested_percent", "status_since", "created",
}

// widen selects, beside what is selected already, the wanted facets that the root has.
func (q queryArguments) widen(root engine.Description, selected, wanted []string) {
	extra := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return !hasFacet(root, name) })
	q["select"] = query.Marshal(slices.Concat(selected, extra))
}

func describe(ctx context.Context, a asker, name string) (root engine.Description, err error) {
	raw, err := a.Describe(ctx, name)
	if err == nil {
		err = json.Unmarshal(raw, &root)
	}
	return root, err
}

func hasFacet(root engine.Description, name string) bool {
	return slices.ContainsFunc(root.Facets, func(f engine.FacetDescription) bool { return f.Name == name })
}

// list asks, prints the rows, and ends as --exit-code wants.
func (f listFlags) list(ctx context.Context, term *render.Terminal, layout render.Layout, question func(asker) (query.Reply, error)) error {
	if layout.Wide = f.Output == "wide"; layout.Wide || layout.Flat {
		layout.IfSet = wideFacets
	}
	return f.withCatalog(ctx, term, func(a asker) error {
		reply, err := question(f.asOf(a))
		if err == nil && f.Output == "csv" {
			err = term.PrintCSV(reply.JSON(), layout.Aggregate)
		} else {
			err = f.PrintAnswer(term, reply.JSON(), err, func(p *render.Page, raw json.RawMessage) error { return p.Listing(raw, layout) })
		}
		if err != nil || !f.ExitCode {
			return err
		}
		if hasRows(reply, layout.Aggregate) {
			return exit.ErrRows
		}
		if c := reply.Coverage; c != nil && c.MissingTotal+c.StaleTotal > 0 {
			return fmt.Errorf("there are no rows, but the answer lacks %s", render.Count(c.MissingTotal+c.StaleTotal, "missing or stale cluster"))
		}
		if c := reply.Coverage; c != nil && c.Clusters+c.Repositories == 0 && c.GapsTotal > 0 {
			return errors.New("there are no rows, but nothing is kept of that time")
		}
		return nil
	})
}

// hasRows is false for the one row that an aggregate with no groups gives of nothing.
func hasRows(reply query.Reply, aggregate *query.Aggregate) bool {
	if aggregate == nil || len(aggregate.GroupBy) > 0 || len(reply.Rows) != 1 {
		return len(reply.Rows) > 0
	}
	ofNothing := "null"
	if aggregate.Op == query.Count || aggregate.Op == query.CountDistinct {
		ofNothing = "0"
	}
	var row map[query.Fold]json.RawMessage
	return json.Unmarshal(reply.Rows[0], &row) != nil || string(row[aggregate.Op]) != ofNothing
}
