package roots

import (
	"encoding/json"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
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
		addresses[i] = l.frame.address(row)
	}
	return addresses
}

// Query answers a request.
func (v *View) Query(request query.Request) (Listing, error) {
	root, err := v.Root("from", request.From)
	if err != nil {
		return Listing{}, err
	}
	clock := v.clock(root)
	plan, err := root.Plan(request, clock)
	if err != nil {
		return Listing{}, err
	}
	f := v.frame(root.Name)
	setting := engine.RunOptions{Coverage: v.coverage(root)}
	if root.Scope == auth.OperationsRead {
		setting.Known = v.placesInUse
	}
	if root.hints != nil {
		setting.Hints = root.hints(f)
	}
	if root.caveats != nil {
		setting.Hints = append(setting.Hints, root.caveats(f, request)...)
	}
	if plan.CountsBack() && v.Now.Sub(clock).Abs() > StaleAfter {
		setting.Hints = append(setting.Hints, query.Hint{
			Code: "dump_clock", Value: clock.Format(time.RFC3339), Message: "times count back from the newest one in the dumps, not from now",
		})
	}
	if root.rank != nil && request.Search != "" {
		setting.Scores = root.rank(f, request.Search)
	}
	if root.extend != nil {
		setting.Extend = root.extend(f, request)
	}
	f.pages.Add(1)
	result, err := plan.Run(f, setting)
	return Listing{Reply: result.Reply, frame: f, shown: result.Shown}, v.outcome(err)
}

// placesInUse gives the values of a facet that says where a row belongs, over all that the caller may see of the fleet.
func (v *View) placesInUse(facet string) []string {
	switch facet {
	case "cluster":
		return v.frame(clusterRoot).values("name")
	case "service":
		return v.frame(resourceRoot).values("name")
	case "environment", "namespace", "team", "workload":
		return v.frame(resourceRoot).values(facet)
	}
	return nil
}

func (f Frame) values(facet string) []string {
	var values []string
	for _, cell := range f.Column(facet).Dict[1:] {
		values = append(values, cell.Text())
	}
	return values
}

// outcome puts a failed read ahead of whatever was concluded without its rows.
func (v *View) outcome(err error) error {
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
	root, err := v.Root("root", name)
	if err != nil {
		return nil, err
	}
	description := root.Describe(v.frame(root.Name))
	return query.Marshal(description), v.err
}
