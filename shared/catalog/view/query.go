package view

import (
	"encoding/json"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// Listing is a query's reply, and the way to fetch each of its rows.
type Listing struct {
	query.Reply
	frame Frame
	shown []uint32
}

// Addresses has a fetch for each row, and none for an aggregate.
func (l Listing) Addresses() []query.Fetch {
	addresses := make([]query.Fetch, len(l.shown))
	for i, row := range l.shown {
		addresses[i] = l.frame.Address(row)
	}
	return addresses
}

// Query answers a request.
func (v *View) Query(request query.Request) (Listing, error) {
	root, alias, err := v.findRoot("from", request.From)
	if err != nil {
		return Listing{}, v.Outcome(err)
	}
	hints := alias.Rewrite(&request, root.Name)
	clock := v.Clock(root)
	plan, err := root.Plan(request, clock)
	if err != nil {
		return Listing{}, err
	}
	f, unread := v.frameFor(root, request.Where, clock)
	options := engine.RunOptions{Coverage: v.coverageOf(root, alias.Kinds, unread...), Hints: hints}
	if root.Scope == auth.OperationsRead {
		options.Known = v.placesInUse
	}
	if root.Hints != nil {
		options.Hints = append(options.Hints, root.Hints(f)...)
	}
	if root.QueryHints != nil {
		options.Hints = append(options.Hints, root.QueryHints(f, request)...)
	}
	if plan.CountsBack() && v.Now.Sub(clock).Abs() > StaleAfter {
		options.Hints = append(options.Hints, query.Hint{
			Code: "dump_clock", Value: clock.Format(time.RFC3339), Message: "times count back from the newest one in the dumps, not from now",
		})
	}
	if root.Rank != nil && request.Search != "" {
		options.Scores = root.Rank(f, request.Search)
	}
	if root.Extend != nil {
		options.Extend = root.Extend(f, request)
	}
	result, err := plan.Run(engineRows{f}, options)
	return Listing{Reply: result.Reply, frame: f, shown: result.Shown}, v.Outcome(err)
}

// placesInUse gives the values of a facet that says where a row belongs, over all that the caller may see of the fleet.
func (v *View) placesInUse(field string) []string {
	switch field {
	case "cluster":
		return v.Frame(ClusterRoot).Distinct(facet.Name)
	case "service":
		return v.Frame(ResourceRoot).Distinct(facet.Name)
	case "environment", "namespace", "team", "workload":
		return v.Frame(ResourceRoot).Distinct(facet.Named(field))
	}
	return nil
}

// Distinct lists the values that a text facet has in the frame.
func (f Frame) Distinct(field facet.Handle) []string { return f.Column(field).Texts() }

// Outcome puts a failed read ahead of whatever was concluded without its rows.
func (v *View) Outcome(err error) error {
	if v.err != nil {
		return v.err
	}
	return err
}

// Describe says what a root holds for this caller or, with no name, which roots there are.
func (v *View) Describe(name string) (json.RawMessage, error) {
	if name == "" {
		type summary struct {
			Name    string `json:"name"`
			Purpose string `json:"purpose"`
		}
		summaries := []summary{}
		for _, root := range v.Roots() {
			summaries = append(summaries, summary{root.Name, root.Purpose})
		}
		var reply query.Object
		reply.Set("roots", summaries)
		return reply.JSON(), nil
	}
	root, _, err := v.findRoot("root", name)
	if err != nil {
		return nil, v.Outcome(err)
	}
	description := root.Describe(engineRows{v.Frame(root.Name)})
	return query.Marshal(description), v.err
}
