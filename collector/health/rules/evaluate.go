package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// maxListed is how many hosts, or targets of one declared reference, are kept.
	maxListed = 100
	maxName   = 253
)

// evaluation is one rule at work on one object. It goes on after a fault, and keeps the first.
type evaluation struct {
	*rule
	doc   document
	fault error
	// conventional is what the generic rule says, which fills in what the rule leaves out.
	conventional finding
}

func (r *rule) evaluate(doc document, set *Set) *Result {
	if err := r.compile(); err != nil {
		return brokenRule(err)
	}
	e := &evaluation{rule: r, doc: doc, conventional: conventional(doc)}
	result := &Result{Details: &Details{ExpiresAt: asTime(e.value(r.ExpiresAt)), Wanted: asCount(e.value(r.Wanted)), References: e.references(set)}}
	result.Series = redact.Text(e.text(r.Series), maxName)
	if doc.hasStatus() && r.Ready != nil {
		result.Ready = cmp.Or(asCount(e.value(r.Ready)), new(0)) // APIs leave out a zero
	}
	for _, host := range e.values(r.Hosts) {
		if name := redact.Text(asText(host), maxName); name != "" && !slices.Contains(result.Hosts, name) {
			result.Hosts = append(result.Hosts, name)
		}
	}
	e.judge(result)
	switch {
	case e.fault != nil && isAbsent(e.fault) && !doc.hasStatus():
		result.current, result.others = finding{}, nil
	case e.fault != nil:
		return brokenRule(fmt.Errorf("%s: %w", r.origin, e.fault))
	}
	result.weighReplicas()
	if !r.IgnoreGeneration {
		result.weighGeneration(doc)
	}
	switch {
	case result.current.Status != "":
	case r.StatusOptional:
		return result
	case doc.hasStatus():
		result.current = found(snapshot.Unknown, "StatusNotRecognized")
		result.current.Message = cmp.Or(asText(e.value(r.State)), "its status does not say how it is")
	default:
		result.current = found(snapshot.Unknown, "NoStatus")
		result.current.Message = "the object has no status"
	}
	result.JudgedBy = snapshot.RuleJudge
	return result
}

func brokenRule(cause error) *Result {
	f := found(snapshot.Unknown, "RuleFailed")
	if errors.Is(cause, errTooCostly) {
		f.Reason = "RuleTooCostly"
	}
	f.Message = "the health rule in " + cause.Error()
	return &Result{JudgedBy: snapshot.RuleJudge, Details: noDetails, current: f}
}

// judge takes the first check that is true, else the state, else what the generic rule says.
func (e *evaluation) judge(result *Result) {
	if !result.ExpiresAt.IsZero() {
		expired := snapshot.Verdict{Status: snapshot.Degraded, Reason: "Expired", Message: "it has expired", Since: result.ExpiresAt}
		result.others = append(result.others, finding{Verdict: expired, due: true})
	}
	for _, c := range e.Checks {
		switch aside := c.AtRisk != nil || c.Due != nil; {
		case !aside && result.current.Status != "" || !e.holds(c.when):
		case !aside:
			result.current = e.complete(e.findingOf(c), c)
		default:
			if f := e.findingOf(c); !f.due || !f.Since.IsZero() {
				f.Reason = cmp.Or(f.Reason, "AtRisk")
				result.others = append(result.others, f)
			}
		}
	}
	if result.current.Status == "" {
		result.current = e.complete(cmp.Or(e.States.judge(asText(e.value(e.State))), e.conventional), &check{})
	}
}

func (e *evaluation) findingOf(c *check) finding {
	f := found(c.status, "")
	if c.Condition != "" {
		named := asCondition(findCondition(e.doc["status"], c.Condition))
		if f.Reason = c.Condition; !named.isTrue() {
			f.Reason = "Not" + c.Condition
		}
		f = f.because(named)
	} else if from := e.values(c.From); len(from) > 0 {
		f = f.because(asCondition(from[0]))
	}
	f.Reason, f.Message = cmp.Or(c.Reason, f.Reason), cmp.Or(e.text(c.Message), f.Message)
	f.Since = cmp.Or(asTime(e.value(c.Since)), f.Since)
	if f.atRisk, f.due = c.AtRisk != nil, c.Due != nil; f.due {
		f.Since = asTime(e.value(c.Due))
	}
	if c.After != nil {
		f.wait = *c.After
	}
	return f
}

// complete fills in what a verdict lacks, from the rule and then from the object's conditions.
func (e *evaluation) complete(f finding, c *check) finding {
	if f.Status == "" {
		return f
	}
	var related finding
	troubled := []snapshot.Status{snapshot.Degraded, snapshot.Progressing}
	if f.Status == e.conventional.Status || slices.Contains(troubled, f.Status) && slices.Contains(troubled, e.conventional.Status) {
		related = e.conventional
	}
	f.Reason = cmp.Or(f.Reason, related.Reason, string(f.Status))
	f.Message = cmp.Or(f.Message, e.text(e.Message), related.Message, statusMessage(e.doc))
	f.Since = cmp.Or(f.Since, asTime(e.value(e.Since)), related.Since)
	if f.Status == snapshot.Progressing && e.StuckAfter != nil && c.After == nil {
		f.wait = *e.StuckAfter
	}
	return f
}

func (e *evaluation) holds(test *expression) bool {
	value, err := test.evaluate(e.doc)
	if err != nil {
		e.fault = cmp.Or(e.fault, err)
		return false
	}
	holds, ok := value.Value().(bool)
	if !ok {
		e.fault = cmp.Or(e.fault, fmt.Errorf("%q is neither true nor false", test.source))
	}
	return holds
}

// value is nil where the expression reads an absent field.
func (e *evaluation) value(x *expression) any {
	if x == nil {
		return nil
	}
	value, err := x.evaluate(e.doc)
	if err == nil {
		return native(value)
	}
	if !isAbsent(err) {
		e.fault = cmp.Or(e.fault, err)
	}
	return nil
}

// values reads one value, or lists of them at any depth.
func (e *evaluation) values(x *expression) []any { return flatten(e.value(x), nil) }

func flatten(value any, flat []any) []any {
	items, isList := value.([]any)
	if !isList && value != nil && len(flat) < maxListed {
		return append(flat, value)
	}
	for _, item := range items {
		flat = flatten(item, flat)
	}
	return flat
}

func (e *evaluation) text(x *expression) string {
	var parts []string
	for _, value := range e.values(x) {
		if part := asText(value); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "; ")
}

func (e *evaluation) references(set *Set) (references []Reference) {
	for _, declared := range e.References {
		kind, group, _ := strings.Cut(declared.Kind, ".")
		for _, target := range e.values(declared.To) {
			text := func(key string) string { return redact.Text(asText(field(target, key)), maxName) }
			to := snapshot.Ref{
				Group: cmp.Or(text("group"), text("apiGroup"), group), Kind: cmp.Or(text("kind"), kind),
				Namespace: cmp.Or(text("namespace"), redact.Text(asText(e.doc.metadata("namespace")), maxName)),
				Name:      cmp.Or(text("name"), redact.Text(asText(target), maxName)),
			}
			if named, _, grouped := strings.Cut(text("apiVersion"), "/"); grouped {
				to.Group = named
			} else if named == "v1" {
				to.Group = ""
			}
			if set.kinds[to.GroupKind()].ClusterScoped {
				to.Namespace = ""
			}
			if link := (Reference{declared.Type, to}); to.Name != "" && to.Kind != "" && !slices.Contains(references, link) {
				references = append(references, link)
			}
		}
	}
	return references
}
