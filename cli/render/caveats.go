package render

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/query"
)

// caveats is what any reply may say about how far it can be trusted.
type caveats struct {
	Coverage *query.Coverage `json:"coverage"`
	Hints    []query.Hint    `json:"hints"`
}

func (p *Page) caveats(reply json.RawMessage) error {
	var c caveats
	if err := json.Unmarshal(reply, &c); err != nil {
		return err
	}
	p.coverage(c.Coverage)
	for _, hint := range c.Hints {
		p.Wrapped(0, "Hint: ", hintText(hint))
	}
	return nil
}

func (p *Page) coverage(c *query.Coverage) {
	if c == nil {
		return
	}
	var from []string
	if c.Clusters > 0 || c.Repositories == 0 {
		from = append(from, Count(c.Clusters, "cluster"))
	}
	if c.Repositories == 1 {
		from = append(from, "1 repository")
	} else if c.Repositories > 1 {
		from = append(from, fmt.Sprintf("%d repositories", c.Repositories))
	}
	p.Line(0, "From "+strings.Join(from, " and ")+AsOf(c.AsOf)+".")
	p.clusters("Missing: ", c.Missing, c.MissingTotal)
	p.clusters("Stale: ", c.Stale, c.StaleTotal)
	for _, alike := range groupAlike(c.Gaps) {
		text := clusterNames(alike)
		if gap := alike[0]; gap.Namespace != "" {
			text += ", namespace " + gap.Namespace
		}
		p.Wrapped(0, "Not read: ", joinKnown(": ", joinKnown(" in ", strings.Join(alike[0].Kinds, ", "), text), alike[0].Cause))
	}
	if more := c.GapsTotal - len(c.Gaps); more > 0 {
		p.Wrapped(0, "Not read: ", fmt.Sprintf("%d more; see 'rollcall query cluster'", more))
	}
}

// clusters takes one line however much of the fleet is down, and so gives a cause only if all share it.
func (p *Page) clusters(label string, shortfalls []query.Shortfall, total int) {
	text, more := clusterNames(shortfalls), total-len(shortfalls)
	if more > 0 {
		text = joinKnown(" and ", text, fmt.Sprintf("%d more", more))
	}
	switch {
	case text == "":
	case more > 0 || len(groupAlike(shortfalls)) > 1:
		p.Line(0, label+text+"; 'rollcall query cluster' says why")
	default:
		oldest := slices.MinFunc(shortfalls, func(a, b query.Shortfall) int { return a.AsOf.Compare(b.AsOf) })
		p.Line(0, label+joinKnown(": ", text+AsOf(oldest.AsOf), oldest.Cause))
	}
}

// groupAlike gathers the shortfalls that differ only in their cluster and time.
func groupAlike(shortfalls []query.Shortfall) (groups [][]query.Shortfall) {
	for _, s := range shortfalls {
		i := slices.IndexFunc(groups, func(group []query.Shortfall) bool {
			return group[0].Cause == s.Cause && group[0].Namespace == s.Namespace && slices.Equal(group[0].Kinds, s.Kinds)
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	return groups
}

func clusterNames(shortfalls []query.Shortfall) string {
	names := make([]string, len(shortfalls))
	for i, s := range shortfalls {
		names[i] = s.Cluster
	}
	return strings.Join(names, ", ")
}

// AsOf is a clause that dates a fact, or nothing for no time.
func AsOf(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return ", as of " + moment.UTC().Format("2006-01-02 15:04:05 UTC")
}

func hintText(hint query.Hint) string {
	var facts []string
	if subject := strings.Trim(hint.Field+"="+hint.Value, "="); subject != "" {
		facts = append(facts, subject)
	}
	if hint.Count > 0 {
		facts = append(facts, fmt.Sprintf("count %d", hint.Count))
	}
	if len(hint.Clusters) > 0 {
		facts = append(facts, "in "+strings.Join(hint.Clusters, ", "))
	}
	text := hint.Message
	if text == "" {
		text = strings.ReplaceAll(hint.Code, "_", " ")
	}
	if len(facts) > 0 {
		text += " (" + strings.Join(facts, "; ") + ")"
	}
	return text + DidYouMean(hint.DidYouMean)
}

// DidYouMean is a sentence that suggests names, or nothing for none.
func DidYouMean(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return ". Did you mean " + strings.Join(names, " or ") + "?"
}

var facetsPointer = regexp.MustCompile(`(\w+)( has no facet .*; )describe_schema`)

// inCommands names the command where a catalog's message names the tool.
func inCommands(message string) string {
	message = facetsPointer.ReplaceAllString(message, "$1$2'rollcall schema $1'")
	return strings.Replace(message, "; describe_schema lists", "; 'rollcall schema' lists", 1)
}

// Error words a catalog's error for a person.
func Error(err *query.Error) string {
	p := &Page{width: pipedWidth}
	p.Line(0, inCommands(err.Error())+DidYouMean(err.DidYouMean))
	var candidates [][]string
	for _, c := range err.Candidates {
		candidates = append(candidates, []string{c.ID, c.Cluster, c.Namespace, c.Status})
	}
	for _, line := range alignColumns(candidates) {
		p.Line(2, line)
	}
	if c := err.Coverage; c != nil && len(c.Missing)+len(c.Stale)+len(c.Gaps) > 0 {
		p.coverage(c)
	}
	return strings.Join(p.lines, "\n")
}
