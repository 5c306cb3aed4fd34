package render

import (
	"encoding/json"
	"fmt"
	"regexp"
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
	p.shortfalls("Missing: ", c.Missing, c.MissingTotal)
	p.shortfalls("Stale: ", c.Stale, c.StaleTotal)
	p.shortfalls("Not read: ", c.Gaps, c.GapsTotal)
}

func (p *Page) shortfalls(label string, shortfalls []query.Shortfall, total int) {
	for _, s := range shortfalls {
		text := s.Cluster
		if s.Namespace != "" {
			text += ", namespace " + s.Namespace
		}
		if len(s.Kinds) > 0 {
			text = strings.Join(s.Kinds, ", ") + " in " + text
		}
		if text += AsOf(s.AsOf); s.Cause != "" {
			text += ": " + s.Cause
		}
		p.Wrapped(0, label, text)
	}
	if more := total - len(shortfalls); more > 0 {
		p.Wrapped(0, label, fmt.Sprintf("%d more; see 'rollcall query cluster'", more))
	}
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
