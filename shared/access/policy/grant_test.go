package policy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
)

func person(role auth.Role, groups ...string) auth.Caller {
	return auth.Caller{Tenant: tenant.DefaultID, Person: "p", Scopes: auth.PersonScopes, Roles: []auth.Role{role}, Groups: groups}
}

func grantOf(t *testing.T, caller auth.Caller, policies string) *Grant {
	t.Helper()
	grant, err := NewGrant(caller, tenant.Settings{Policies: policies})
	if err != nil {
		t.Fatal(err)
	}
	return grant
}

func (g *Grant) sees(root string, row values) bool {
	return g.Root(root, auth.OperationsRead) && g.Row(root, row[0], snapshot.Place{Environment: row[1], Namespace: row[2], Team: row[3]})
}

func TestRoles(t *testing.T) {
	for id, permit := range builtin().roles.All() {
		if err := builtin().validator.Policy(string(id), (*ast.Policy)(permit.AST())); err != nil {
			t.Error(err)
		}
	}
	viewer, admin := grantOf(t, person(auth.Viewer), ""), grantOf(t, person(auth.Admin), "")
	for _, root := range Roots() {
		if viewer.Root(root, auth.AdminRead) != (root != "audit") || !admin.Root(root, auth.AdminRead) || !admin.Unrestricted(root) {
			t.Errorf("wrong rights to %s", root)
		}
	}
	if admin.Root("secret", auth.OperationsRead) || admin.Root("resource", auth.IngestWrite) {
		t.Error("an unlisted root, or one whose scope is not held, is open")
	}
	if !viewer.Manifest("argoproj.io", "Application") || admin.Manifest("", "Secret") {
		t.Error("wrong rights to manifests")
	}
}

func TestDecisions(t *testing.T) {
	const policies = `
		@id("contractors") forbid (principal in Group::"contractors", action, resource) when { resource.environment == "prod" };
		@id("no-events") forbid (principal in Group::"support", action, resource in Root::"event");
		@id("own-team") forbid (principal, action, resource in Root::"connected")
		unless { principal.groups.contains(resource.team) || principal in Role::"admin" };
		@id("overflow") forbid (principal in Group::"broken", action, resource) when { 9223372036854775807 + 1 < 0 };`
	narrowed := func(n auth.Narrowing) auth.Caller {
		caller := person(auth.Admin)
		caller.Narrow = n
		return caller
	}
	prod, staging, node := values{"p1", "prod", "shop", "pay"}, values{"s1", "staging", "shop", "pay"}, values{"p1", "prod"}
	for _, c := range []struct {
		caller auth.Caller
		root   string
		row    values
		want   bool
		reason string
	}{
		{person(auth.Viewer), "resource", values{}, true, "contractors does not apply"},
		{person(auth.Viewer, "contractors"), "resource", staging, true, "viewer-reads-operations permits"},
		{person(auth.Viewer, "contractors"), "resource", prod, false, "contractors forbids it"},
		{person(auth.Admin, "contractors"), "resource", prod, false, "contractors forbids it"},
		{person(auth.Viewer, "contractors"), "resource", values{"x", "", "shop"}, false, "environment, which it lacks"},
		{person(auth.Viewer, "support"), "event", staging, false, "no-events forbids it"},
		{person(auth.Viewer, "support"), "node", node, true, "no-events does not apply"},
		{person(auth.Viewer, "pay"), "connected", prod, true, "own-team does not apply"},
		{person(auth.Viewer, "web"), "connected", prod, false, "own-team forbids it"},
		{person(auth.Viewer, "pay"), "connected", node, false, "team, which it lacks"},
		{person(auth.Admin), "connected", node, true, "own-team does not apply"},
		{person(auth.Admin, "broken"), "resource", prod, false, "overflow fails"},
		{person(auth.Viewer), "audit", values{}, false, "no role"},
		{narrowed(auth.Narrowing{Roots: []string{"node"}}), "resource", prod, false, "limited to the roots node"},
		{narrowed(auth.Narrowing{Clusters: []string{"p1"}}), "resource", prod, true, "limited to the clusters p1"},
		{narrowed(auth.Narrowing{Clusters: []string{"p1"}}), "resource", staging, false, "limited to the clusters p1"},
		{narrowed(auth.Narrowing{Clusters: []string{"p1"}}), "doc", values{}, false, "limited to the clusters p1"},
		{narrowed(auth.Narrowing{Namespaces: []string{"shop"}}), "node", node, false, "limited to the namespaces shop"},
	} {
		grant := grantOf(t, c.caller, policies)
		decision := grant.Explain(c.root, auth.OperationsRead, &Row{c.row[0], snapshot.Place{Environment: c.row[1], Namespace: c.row[2], Team: c.row[3]}})
		stepsAllow := !slices.ContainsFunc(decision.Steps, func(s Step) bool { return !s.Allowed })
		if grant.sees(c.root, c.row) != c.want || decision.Allowed != c.want || stepsAllow != c.want || !strings.Contains(fmt.Sprint(decision), c.reason) {
			t.Errorf("%v on %s %q: want %v because %q, got %v", c.caller.Groups, c.root, c.row, c.want, c.reason, decision)
		}
	}

	contractor := grantOf(t, person(auth.Viewer, "contractors", "support"), policies)
	if contractor.Root("event", auth.OperationsRead) || !contractor.Root("node", auth.OperationsRead) {
		t.Error("only a root whose every row is forbidden is hidden")
	}
	if contractor.Reach("resource", "p1", "prod") || contractor.Reach("resource", "new", "") || !contractor.Reach("connected", "s1", "staging") {
		t.Error("wrong reach")
	}
}

func randomCondition(random *rand.Rand, depth int) string {
	attribute := attributeNames[random.IntN(len(attributeNames))]
	if depth == 0 {
		comparisons := []string{
			fmt.Sprintf(`resource.%s == "a"`, attribute), fmt.Sprintf(`resource["%s"] like "b*"`, attribute),
			fmt.Sprintf(`principal.groups.contains(resource.%s)`, attribute), fmt.Sprintf(`resource.%s != resource.team`, attribute),
			`principal in Group::"a"`, `principal in Role::"admin"`, `resource in Root::"node"`, `resource in Root::"event"`,
			`principal == Person::"p"`, fmt.Sprintf(`(if principal == Person::"p" then "a" else "b") == resource.%s`, attribute),
		}
		return comparisons[random.IntN(len(comparisons))]
	}
	form := []string{"(%s && %s)", "(%s || %s)", "(!(%s) && %s)", "!(%s || %s)", `(if %s then %s else principal in Group::"z")`}[random.IntN(5)]
	return fmt.Sprintf(form, randomCondition(random, random.IntN(depth)), randomCondition(random, random.IntN(depth)))
}

func randomForbid(random *rand.Rand) string {
	return fmt.Sprintf("forbid (principal, action, resource) when { %s } unless { %s };", randomCondition(random, 3), randomCondition(random, random.IntN(2)))
}

// everyRow gives each attribute the value a, b or none.
func everyRow() (all []values) {
	for n := range 81 {
		choice := [3]string{"a", "b", ""}
		all = append(all, values{choice[n%3], choice[n/3%3], choice[n/9%3], choice[n/27]})
	}
	return all
}

// Cedar itself is the reference on whole rows. The shortcuts must agree with it, and a row that
// lacks an attribute may be seen only if no value of that attribute would hide it.
func TestRandomPoliciesAgreeWithCedar(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	all := everyRow()
	seen := map[bool]int{}
	for range 300 {
		text := randomForbid(random)
		reference, err := cedar.NewPolicySetFromBytes("", []byte(text+"permit (principal, action, resource);"))
		if err != nil {
			t.Fatal(err)
		}
		grant := grantOf(t, person(auth.Viewer, "a"), text)
		cedarAllows := func(row values) bool {
			q := ask(grant.principal, "node", row, 0)
			decision, _ := cedar.Authorize(reference, q.env.Entities, cedar.Request{Principal: grant.principal.UID, Action: readAction, Resource: theRow, Context: types.Record{}})
			return decision == cedar.Allow
		}
		for _, row := range all {
			got := grant.Row("node", row[0], snapshot.Place{Environment: row[1], Namespace: row[2], Team: row[3]})
			seen[got]++
			filled := row
			for i := range filled {
				if filled[i] == "" {
					filled[i] = []string{"a", "b"}[random.IntN(2)]
				}
			}
			switch want := cedarAllows(filled); {
			case filled == row && got != want, got && !want:
				t.Fatalf("%s\nrow %q is %v, and Cedar says %v of %q", text, row, got, want, filled)
			case got && (!grant.Root("node", auth.OperationsRead) || !grant.Reach("node", row[0], row[1])):
				t.Fatalf("%s\nrow %q is visible in a root or cluster that is not", text, row)
			case !got && grant.Unrestricted("node"):
				t.Fatalf("%s\nrow %q is hidden from an unrestricted caller", text, row)
			}
		}
	}
	if seen[true] < 1000 || seen[false] < 1000 {
		t.Fatalf("the policies are too one-sided to prove much: %v", seen)
	}
}

func TestPoliciesThatWouldMisleadAreRefused(t *testing.T) {
	when := func(body string) string { return "forbid (principal, action, resource) when { " + body + " };" }
	nested := func(depth int) string {
		return when(strings.Repeat("(", depth-1) + `resource.team == "a"` + strings.Repeat(")", depth-1))
	}
	if err := Validate(nested(maxBrackets)); err != nil {
		t.Error(err)
	}
	for text, want := range map[string]string{
		`permit (principal, action, resource);`:                  "can only forbid",
		`forbid (principal, action, resource)`:                   "parse",
		`forbid (principal, action, resource == Root::"event");`: `write "in Root::"event""`,
		`forbid (principal == Group::"a", action, resource);`:    `write "in Group::"a""`,
		`forbid (principal, action, resource in Root::"evnt");`:  "not a root",
		`forbid (principal in Role::"Admin", action, resource);`: "not a role",
		`forbid (principal in Team::"a", action, resource);`:     "Team",
		`forbid (principal in Root::"doc", action, resource);`:   "line 1",
		`forbid (principal, action == Action::"get", resource);`: "get",
		`forbid (principal, action, resource is Root);`:          "line 1",
		`forbid (principal, action, resource in Kind::"a/B");`:   "forbid by root",
		when(`resource.enviroment == "prod"`):                    "enviroment",
		when(`resource.team == 1`):                               "line 1",
		when(`resource in [Root::"doc", Root::"docs"]`):          "not a root",
		when(`resource has team && resource.team == "a"`):        `leave out "has team"`,
		nested(maxBrackets + 1):                                  "nest more than",
	} {
		if err := Validate(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestSignatureTellsApartWhatIsSeenDifferently(t *testing.T) {
	const policies = `forbid (principal in Role::"viewer", action, resource) unless { principal in Group::"sre" || principal.groups.contains(resource.team) };`
	narrowed, fewerScopes, otherTenant := person(auth.Viewer, "sre"), person(auth.Viewer, "sre"), person(auth.Viewer, "sre")
	narrowed.Narrow.Clusters, fewerScopes.Scopes, otherTenant.Tenant = []string{"a"}, auth.ReadScopes, "other"
	signatures := map[string]bool{}
	callers := []auth.Caller{person(auth.Viewer, "sre"), person(auth.Admin, "sre"), person(auth.Viewer, "a"), person(auth.Viewer, "b"), narrowed, fewerScopes, otherTenant}
	for _, caller := range callers {
		signatures[grantOf(t, caller, policies).Signature()] = true
	}
	if len(signatures) != len(callers) || !signatures[grantOf(t, person(auth.Viewer, "sre", "a"), policies).Signature()] {
		t.Fatalf("%d signatures for %d kinds of caller, or two unrestricted people differ", len(signatures), len(callers))
	}
}

func TestPeopleWhoShareASignatureSeeTheSame(t *testing.T) {
	random, shared := rand.New(rand.NewPCG(5, 0)), 0
	for range 150 {
		text, views := randomForbid(random), map[string][]bool{}
		for _, name := range []string{"p", "q"} {
			for _, groups := range [][]string{nil, {"a"}, {"b"}, {"z"}, {"a", "b"}} {
				caller := person(auth.Viewer, groups...)
				caller.Person = name
				grant := grantOf(t, caller, text)
				var view []bool
				for _, row := range everyRow() {
					view = append(view, grant.sees("node", row), grant.sees("event", row))
				}
				if other, met := views[grant.Signature()]; met {
					if shared++; !slices.Equal(view, other) {
						t.Fatalf("%s\n%s in %v would be served the cache of someone who sees otherwise", text, name, groups)
					}
				}
				views[grant.Signature()] = view
			}
		}
	}
	if shared < 300 {
		t.Fatalf("only %d people share a signature, too few to prove much", shared)
	}
}

func TestStoredPoliciesHoldFromTheNextCall(t *testing.T) {
	open := store.Shared(memory.New())
	s, _ := open(t.Context(), tenant.DefaultID)
	authorizer := NewAuthorizer(open)
	owner, _ := tenant.Load(t.Context(), s)
	for _, c := range [][2]string{{"", "allow"}, {"forbid (principal, action, resource);", "deny"}, {"not Cedar", "error"}, {"", "allow"}} {
		owner.Settings.Policies = c[0]
		owner, _ = tenant.Save(t.Context(), s, owner)
		got := "error"
		if grant, err := authorizer.Grant(t.Context(), person(auth.Viewer)); err == nil {
			got = map[bool]string{true: "allow", false: "deny"}[grant.Root("node", auth.OperationsRead)]
		}
		if got != c[1] {
			t.Errorf("%q: got %s, want %s", c[0], got, c[1])
		}
	}
}
