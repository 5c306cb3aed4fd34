package policy

import (
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Row is the part of a row that decides who sees it.
type Row struct {
	Cluster string
	snapshot.Place
}

// Decision is an answer with its reasons.
type Decision struct {
	Allowed bool   `json:"allowed"`
	Steps   []Step `json:"steps"`
}

// Step is one of the checks that must all pass.
type Step struct {
	Check   string `json:"check"`
	Allowed bool   `json:"allowed"`
	Reason  string `json:"reason"`
}

// Explain says why the caller may or may not see a row, or with a nil row the root itself.
func (g *Grant) Explain(root string, scope auth.Scope, row *Row) Decision {
	decision := Decision{Allowed: g.Root(root, scope) && (row == nil || g.Row(root, row.Cluster, row.Place))}
	step := func(check string, allowed bool, format string, args ...any) {
		decision.Steps = append(decision.Steps, Step{Check: check, Allowed: allowed, Reason: fmt.Sprintf(format, args...)})
	}
	narrowing := func(what string, limit []string, value string) {
		if len(limit) > 0 {
			step("narrowing", auth.Admits(limit, value), "the token is limited to the %s %s", what, strings.Join(limit, ", "))
		}
	}

	if g.caller.Has(scope) {
		step("scope", true, "the caller holds %s", scope)
	} else {
		step("scope", false, "%s needs %s, and the caller can use only %v", root, scope, g.caller.Scopes)
	}
	if len(g.caller.Roles)+len(g.caller.Scopes) == 0 {
		step("role", false, "none of the groups %q holds a role, which voids every scope", g.caller.Groups)
	} else if name, ok := permitting(g.principal, uid(rootType, root)); ok {
		step("role", true, "%s permits %s", name, root)
	} else {
		step("role", false, "no role of %v may read %s", g.caller.Roles, root)
	}
	narrowing("roots", g.caller.Narrow.Roots, root)
	q := ask(g.principal, root, values{}, allAttributes)
	if row != nil {
		narrowing("clusters", g.caller.Narrow.Clusters, row.Cluster)
		narrowing("namespaces", g.caller.Narrow.Namespaces, row.Namespace)
		q = ask(g.principal, root, values{row.Cluster, row.Environment, row.Namespace, row.Team}, 0)
	}
	for _, f := range g.forbids {
		switch result, err := f.applies(q); {
		case err != nil:
			step("policy", false, "%s fails, which denies: %v", f.name, err)
		case result == no:
			step("policy", true, "%s does not apply", f.name)
		case result&no != 0:
			step("policy", true, "%s may hide rows by their %s", f.name, f.reads)
		case result == undecided:
			step("policy", false, "%s depends on the row's %s, which it lacks", f.name, f.reads&q.lacking)
		default:
			step("policy", false, "%s forbids it", f.name)
		}
	}
	return decision
}

func (a attributes) String() string {
	var names []string
	for i, name := range attributeNames {
		if a&(1<<i) != 0 {
			names = append(names, string(name))
		}
	}
	return strings.Join(names, " and ")
}
