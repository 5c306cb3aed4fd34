package signin

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/e2e/internal/idp"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

const restrictions = `
roles:
  admin: [platform]
policies: |
  @id("contractors-stay-out-of-prod")
  forbid (principal in Group::"contractors", action, resource) when { resource.environment == "prod" };

  @id("developers-see-their-own")
  forbid (principal in Group::"developers", action, resource in Root::"resource")
  unless { principal.groups.contains(resource.team) };

  @id("support-sees-no-clusters")
  forbid (principal in Group::"support", action, resource in Root::"cluster");
`

// question is the same call, as each transport takes it.
type question struct {
	call               node.ToolCall
	method, path, body string
	args               []string
}

func ask(query string) question {
	return question{node.ToolCall{Name: "query", Arguments: query}, http.MethodPost, "/v1/query", query, []string{"query", query}}
}

var questions = []question{
	ask(`{"from":"resource"}`),
	ask(`{"from":"cluster"}`),
	ask(`{"from":"audit","where":{"action":"tenant.apply"}}`),
	{node.ToolCall{Name: "fetch", Arguments: `{"root":"resource","id":"search"}`}, http.MethodGet, "/v1/fetch/resource?id=search", "", []string{"fetch", "resource", "search"}},
	{node.ToolCall{Name: "describe_schema", Arguments: `{"root":"resource"}`}, http.MethodGet, "/v1/schema/resource", "", []string{"schema", "resource"}},
}

// gist is an error's code, a query's rows, or "ok".
func gist(t *testing.T, reply string) string {
	parsed := rig.Decode[struct {
		Error *struct{ Code string }
		Rows  []struct {
			Name, Action string
			Instances    []struct{ Cluster string }
		}
	}](t, reply)
	if parsed.Error != nil {
		return parsed.Error.Code
	}
	if parsed.Rows == nil {
		return "ok"
	}
	var rows []string
	for _, row := range parsed.Rows {
		for _, instance := range row.Instances {
			rows = append(rows, row.Name+"@"+instance.Cluster)
		}
		if row.Instances == nil {
			rows = append(rows, row.Name+row.Action)
		}
	}
	slices.Sort(rows)
	return strings.Join(rows, " ")
}

func TestEveryTransportGivesACallerTheSame(t *testing.T) {
	t.Parallel()
	provider := idp.Start(t, idp.Options{People: map[string]idp.Claims{
		"admin": {Groups: []string{"platform"}}, "viewer": {}, "contractor": {Groups: []string{"contractors"}},
		"developer": {Groups: []string{"developers", "pay"}}, "support": {Groups: []string{"support"}},
	}})
	d := deploy(t, provider)
	d.operate("tenant", "apply", rig.File(t, "file.yaml", restrictions))
	login := func(person string) string {
		return provider.Token(t, person, d.URL+"/mcp", "operations:read", "catalog:read", "admin:read")
	}
	token := func(flags ...string) string {
		return rig.Decode[minted](t, d.operate(append([]string{"token", "create"}, flags...)...)).Token
	}
	contractor := login("contractor")

	const (
		workloads = "agent@prod-1 checkout@prod-1 checkout@staging-1 search@lab-1 search@prod-1"
		clusters  = "lab-1 prod-1 staging-1"
		hidden    = "unknown_root"
	)
	for _, c := range []struct {
		name, bearer string
		// want has the gist of the answer to each question, and no answer may hold any of the unseen words.
		want, unseen []string
	}{
		{"admin", login("admin"), []string{workloads, clusters, "tenant.apply", "ok", "ok"}, nil},
		{"viewer who asked for admin:read", login("viewer"), []string{workloads, clusters, hidden, "ok", "ok"}, nil},
		{"contractor", contractor, []string{"checkout@staging-1", "staging-1", hidden, "not_found", "ok"}, []string{"prod-1", "lab-1", `"web"`, `"ops"`}},
		{
			"contractor's personal token", rig.Decode[minted](t, d.as(contractor, "token", "create").Stdout).Token,
			[]string{"checkout@staging-1", "staging-1", hidden, "not_found", "ok"}, []string{"prod-1", "lab-1"},
		},
		{"developer", login("developer"), []string{"checkout@prod-1 checkout@staging-1", clusters, hidden, "not_found", "ok"}, []string{`"web"`, `"ops"`}},
		{"support", login("support"), []string{workloads, hidden, hidden, "ok", "ok"}, nil},
		{"catalog:read only", token("--scope", "catalog:read"), []string{hidden, hidden, hidden, hidden, hidden}, []string{"prod-1"}},
		{"one cluster", token("--cluster", "lab-1"), []string{"search@lab-1", "lab-1", hidden, "ok", "ok"}, []string{"prod-1", "staging-1", `"pay"`}},
		{"one namespace", token("--namespace", "ops"), []string{"agent@prod-1", "", hidden, "not_found", "ok"}, []string{`"shop"`, `"pay"`}},
		{"one root", token("--root", "cluster"), []string{hidden, clusters, hidden, hidden, hidden}, nil},
	} {
		var calls []node.ToolCall
		for _, q := range questions {
			calls = append(calls, q.call)
		}
		overMCP := node.Call(t, node.Target{URL: d.URL + "/mcp", Token: c.bearer}, calls...).Results
		for i, q := range questions {
			reply := overMCP[i].Text
			status, overREST := d.request(c.bearer, q.method, q.path, q.body)
			cli := d.as(c.bearer, append(q.args, "-o", "json")...)
			if got := gist(t, reply); got != c.want[i] {
				t.Errorf("%s, %v: got %q, want %q", c.name, q.args, got, c.want[i])
			}
			if failed := overMCP[i].IsError; failed != (status != http.StatusOK) || failed != (cli.Code != 0) {
				t.Errorf("%s, %v: isError %v, HTTP %d, exit code %d", c.name, q.args, failed, status, cli.Code)
			}
			for transport, other := range map[string]string{"REST": overREST, "the CLI": cli.Stdout} {
				if diff := cmp.Diff(rig.Decode[any](t, reply), rig.Decode[any](t, other)); diff != "" {
					t.Errorf("%s, %v: MCP and %s differ:\n%s", c.name, q.args, transport, diff)
				}
			}
			for _, word := range c.unseen {
				if strings.Contains(reply, word) {
					t.Errorf("%s, %v: the reply holds %s: %s", c.name, q.args, word, reply)
				}
			}
		}
	}

	oneTool := token("--tool", "describe_schema")
	listed := node.Call(t, node.Target{URL: d.URL + "/mcp", Token: oneTool}).Tools
	if status, _ := d.request(oneTool, http.MethodPost, "/v1/query", questions[0].body); status != http.StatusForbidden || len(listed) != 1 {
		t.Errorf("a token for one tool lists %v, and its query gets HTTP %d", listed, status)
	}
}
