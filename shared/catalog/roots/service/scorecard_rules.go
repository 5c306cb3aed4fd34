package service

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/rollcall/rollcall/policies"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/roots/topology"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// maxTenantRules bounds the scorecard, which has a row for each service and rule.
const maxTenantRules = 100

var shippedRules = sync.OnceValue(func() []tenant.Rule {
	var rules []tenant.Rule
	if err := yaml.Unmarshal(policies.Scorecard, &rules); err != nil {
		panic(err)
	}
	return rules
})

// rulesOf is the shipped rules and the tenant's, which replace any of the same name.
func rulesOf(settings tenant.Settings) []tenant.Rule {
	kept := slices.DeleteFunc(slices.Clone(shippedRules()), func(shipped tenant.Rule) bool {
		return slices.ContainsFunc(settings.Scorecard, func(own tenant.Rule) bool { return own.Name == shipped.Name })
	})
	return append(kept, settings.Scorecard...)
}

// ValidateRules says what is wrong with a tenant's scorecard rules.
func ValidateRules(rules []tenant.Rule) error {
	if len(rules) > maxTenantRules {
		return fmt.Errorf("scorecard: %d rules are more than the %d allowed", len(rules), maxTenantRules)
	}
	var problems []error
	for _, r := range rules {
		if _, err := compileRule(r, time.Now()); err != nil {
			problems = append(problems, fmt.Errorf("scorecard: rule %q: %w", r.Name, err))
		}
	}
	return errors.Join(problems...)
}

var entitySchema = sync.OnceValue(Entity)

// isServiceFacet is true for what a rule reads of the entity. The rest, kind and labels too, is the workload's.
func isServiceFacet(name string) bool {
	field := entitySchema().Find(name)
	return field != nil && field.Shared && !slices.Contains([]string{"kind", engine.Labels, "score"}, name)
}

// ruleSchema has the facets of a service and of its workloads, and the ones that resource keeps for rules alone.
var ruleSchema = sync.OnceValue(func() *engine.Schema {
	schema := &engine.Schema{Name: "a rule"}
	for _, field := range entitySchema().Facets {
		if isServiceFacet(field.Name) {
			schema.Facets = append(schema.Facets, field)
		}
	}
	for _, field := range workload.Resource(topology.CallFields()).Facets {
		if slices.ContainsFunc(workload.PracticeFields(), func(f view.Field[snapshot.Workload]) bool { return f.Name == field.Name }) {
			field.Hidden = false
		}
		if !isServiceFacet(field.Name) {
			schema.Facets = append(schema.Facets, field)
		}
	}
	return schema
})

// rule is a checked tenant.Rule.
type rule struct {
	tenant.Rule
	where, check *engine.Condition
	// evidence names the facets that the check reads.
	evidence []string
	// perInstance is false for a rule that reads the service alone.
	perInstance bool
}

func compileRule(written tenant.Rule, now time.Time) (*rule, error) {
	r := &rule{Rule: written}
	compile := func(part string, terms tenant.Terms) (*engine.Condition, []query.Term, error) {
		where, err := query.DecodeWhere(json.RawMessage(terms))
		var condition *engine.Condition
		if err == nil {
			condition, err = ruleSchema().Condition(where, now)
		}
		if failure, ok := errors.AsType[*query.Error](err); ok {
			message := strings.TrimSuffix(failure.Message, "; describe_schema lists its facets")
			if len(failure.DidYouMean) > 0 {
				message += "; did you mean " + query.Join(failure.DidYouMean) + "?"
			}
			err = fmt.Errorf("%s: %s", part, message)
		}
		return condition, where.AllTerms(), err
	}
	where, scope, whereErr := compile("where", written.Where)
	check, terms, checkErr := compile("check", written.Check)
	if err := errors.Join(whereErr, checkErr); err != nil {
		return nil, err
	}
	if len(terms) == 0 {
		return nil, errors.New("check: it has no terms, so everything would pass")
	}
	r.where, r.check = where, check
	r.perInstance = slices.ContainsFunc(slices.Concat(scope, terms), func(t query.Term) bool { return !isServiceFacet(t.Field) })
	for _, term := range terms {
		names := []string{term.Field}
		if field := ruleSchema().Find(term.Field); field != nil {
			names = append(names, field.AlsoShow...)
		}
		for _, name := range names {
			if !slices.Contains(r.evidence, name) {
				r.evidence = append(r.evidence, name)
			}
		}
	}
	return r, nil
}

// ruleRows are the rows of entity, as rules read them.
type ruleRows struct{ view.Frame }

// Column implements engine.Rows.
func (r ruleRows) Column(name string) *column.Column {
	if isServiceFacet(name) {
		return r.Frame.Column(facet.Named(name))
	}
	return view.FrameMemo(r.Frame, "rule "+name, func() *column.Column {
		values := fromInstances(r.Frame, facet.Named(name))
		r.View.AddCacheBytes(int64(4 * len(values.Codes)))
		if ruleSchema().Find(name).Type != engine.Enum {
			return values
		}
		// A status of Unknown must not fail a check.
		return values.Map(func(cell column.Cell) column.Cell {
			if cell == column.Text(snapshot.Unknown) {
				return column.Null
			}
			return cell
		})
	})
}
