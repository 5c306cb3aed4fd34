package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// rule is one entry of a rules file. docs/health-rules.md describes its fields.
type rule struct {
	Groups       []string
	Kinds        []string
	ClusterKinds []string `yaml:"clusterKinds"`
	// Resources has the plurals that Plural does not guess.
	Resources map[string]string
	// Credentials lists the kinds that hold some.
	Credentials []string

	// These are the fields of Flux's healthCheckExprs. Group is short for Groups.
	APIVersion      string `yaml:"apiVersion"`
	Group, Kind     string
	InProgress      *expression `yaml:"inProgress"`
	Failed, Current *expression

	Checks []*check
	State  *expression
	States states
	// Message and Since are for a verdict that has none of its own.
	Message, Since *expression
	// StuckAfter replaces progressDeadline. Zero is never.
	StuckAfter *time.Duration `yaml:"stuckAfter"`
	// StatusOptional is for a kind that works without any status.
	StatusOptional bool `yaml:"statusOptional"`
	// IgnoreGeneration is for an operator whose observedGeneration lags by design.
	IgnoreGeneration bool `yaml:"ignoreGeneration"`

	Wanted, Ready, Hosts *expression
	ExpiresAt            *expression `yaml:"expiresAt"`
	References           []reference
	// Series names what a run repeats, such as its schedule.
	Series *expression

	Unrecognized map[string]yaml.Node `yaml:",inline"`

	// compile may be called many times, and always gives the rule's first fault.
	compile func() error
	// origin is the rule's file and line.
	origin string
}

// check gives a verdict when its expression is true. The expression's key is the verdict.
type check struct {
	Healthy, Progressing, Degraded, Suspended, Unknown *expression
	AtRisk                                             *expression `yaml:"atRisk"`

	Reason string
	// Condition is a type of condition, and From gives any condition. It supplies the reason, message and time.
	Condition      string
	From           *expression
	Message, Since *expression
	// Due is a time before which the check does not apply.
	Due *expression
	// After replaces the time that a failure has to settle, or progress to finish.
	After *time.Duration

	Unrecognized map[string]yaml.Node `yaml:",inline"`

	when   *expression
	status snapshot.Status
}

// reference declares links. To gives a name, a reference as Kubernetes APIs write them, or a list of either.
type reference struct {
	Type snapshot.EdgeType
	// Kind is written Kind.group, and stands where To names none.
	Kind string
	To   *expression

	Unrecognized map[string]yaml.Node `yaml:",inline"`
}

var referenceTypes = []snapshot.EdgeType{snapshot.Owns, snapshot.Routes, snapshot.Uses, snapshot.Produces, snapshot.Scales}

// parseRule keeps what it can of a faulty rule, so that its kinds are Unknown and not judged some other way.
func parseRule(file string, node *yaml.Node) *rule {
	r := &rule{origin: fmt.Sprintf("%s, line %d", file, node.Line)}
	fault := node.Decode(r)
	if group, _, _ := strings.Cut(cmp.Or(r.Group, r.APIVersion), "/"); group != "" && group != "v1" {
		r.Groups = append(r.Groups, group)
	}
	if r.Kind != "" {
		r.Kinds = append(r.Kinds, r.Kind)
	}
	if r.InProgress != nil || r.Failed != nil || r.Current != nil {
		for _, c := range []*check{{Progressing: r.InProgress}, {Degraded: r.Failed}, {Healthy: r.Current}, {Progressing: &expression{source: "true"}}} {
			if cmp.Or(c.Progressing, c.Degraded, c.Healthy) != nil {
				r.Checks = append(r.Checks, c)
			}
		}
	}
	r.compile = sync.OnceValue(func() error {
		if fault == nil {
			fault = r.prepare()
		}
		if fault != nil {
			return fmt.Errorf("%s: %s", r.origin, strings.Join(strings.Fields(fault.Error()), " "))
		}
		return nil
	})
	return r
}

func (r *rule) prepare() error {
	faults := []error{unrecognized(r.Unrecognized)}
	if len(r.Groups) == 0 {
		faults = append(faults, errors.New("the rule names no API group"))
	}
	expressions := []*expression{r.State, r.Message, r.Since, r.Wanted, r.Ready, r.Hosts, r.ExpiresAt, r.Series}
	for _, c := range r.Checks {
		if c == nil {
			return errors.New("a check is empty")
		}
		faults = append(faults, unrecognized(c.Unrecognized), c.prepare())
		expressions = append(expressions, c.when, c.From, c.Message, c.Since, c.Due)
	}
	for _, link := range r.References {
		faults = append(faults, unrecognized(link.Unrecognized))
		if link.To == nil || !slices.Contains(referenceTypes, link.Type) {
			faults = append(faults, fmt.Errorf("a reference needs to, and a type among %v", referenceTypes))
		}
		expressions = append(expressions, link.To)
	}
	for _, e := range expressions {
		if e != nil {
			faults = append(faults, e.compile())
		}
	}
	return cmp.Or(faults...)
}

func (c *check) prepare() error {
	given := 0
	for i, e := range []*expression{c.Degraded, c.Unknown, c.Progressing, c.Healthy, c.Suspended, c.AtRisk} {
		if e != nil {
			given++
			c.when, c.status = e, snapshot.Statuses[i%len(snapshot.Statuses)] // a risk is Degraded
		}
	}
	switch {
	case given != 1:
		return errors.New("a check needs exactly one of healthy, progressing, degraded, suspended, unknown and atRisk")
	case c.Due != nil && c.status != snapshot.Degraded:
		return errors.New("due goes with degraded or atRisk")
	case c.Reason != "" && !OneWord.MatchString(c.Reason):
		return fmt.Errorf("the reason %q is not one word", c.Reason)
	}
	return nil
}

func unrecognized(fields map[string]yaml.Node) error {
	if len(fields) == 0 {
		return nil
	}
	return fmt.Errorf("there is no field %q", slices.Min(slices.Collect(maps.Keys(fields))))
}
