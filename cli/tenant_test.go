package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

// operator runs commands on one store, and checks the exit code and a part of what they print.
func operator(t *testing.T) func(line, stdin string, code int, want string) string {
	data := t.TempDir()
	return func(line, stdin string, code int, want string) string {
		t.Helper()
		var stdout, stderr strings.Builder
		got := Run(t.Context(), append(strings.Fields(line), "--data", data), strings.NewReader(stdin), &stdout, &stderr)
		if got != code || !strings.Contains(stdout.String()+stderr.String(), want) {
			t.Errorf("%s: exit code %d, want %d with %q\n%s%s", line, got, code, want, &stdout, &stderr)
		}
		return stdout.String()
	}
}

func TestTenantCommands(t *testing.T) {
	run := operator(t)
	const file = "tenant: acme\npolicies: |\n  @id(\"no-prod\") forbid (principal in Group::\"temps\", action, resource) when { resource.environment == \"prod\" };\n"
	run("tenant apply -", file, 1, "no such tenant")
	run("tenant apply - --dry-run -o table", file, 0, "is valid")
	run("tenant create Acme", "", 2, "lower-case")
	run("tenant create acme --public-url https://r.example.com/", "", 0, `"endpoint":"https://r.example.com/mcp"`)
	run("tenant create acme", "", 1, "already exists")
	run("tenant apply - --tenant default", file, 1, `for tenant "acme"`)
	applied := run("tenant apply -", file, 0, "no-prod")
	run("tenant apply -", file+"  permit (principal, action, resource);", 1, "only forbid")
	run("tenant apply -", file+"scorecard: [{name: a, check: {replcas: 2}}]", 1, "replcas")
	for _, output := range []string{"json", "table"} {
		run("tenant apply -", run("tenant show acme -o "+output, "", 0, ""), 0, applied)
	}

	run("policy check resource --tenant acme --group temps --environment prod", "", 1, "no-prod forbids it")
	run("policy check resource --tenant acme --group temps --environment dev", "", 0, `"allowed":true`)
	run("policy check resource --file - --group temps", file, 0, "may hide rows by their environment")
	run("policy check audit --role admin", "", 0, "admin-reads-audit")
	run("policy check pods", "", 2, "not a root")

	run("tenant delete acme", "acme\n", 2, "--yes")
	run("tenant delete default --yes", "", 1, "always exists")
	run("tenant list", "", 0, `"name":"acme"`)
	run("tenant delete acme --yes", "", 0, "Deleted")
	run("tenant list", "", 0, `{"tenants":[{"name":"default","id":"default"}]}`)
}

func TestTokenCommands(t *testing.T) {
	run := operator(t)
	var minted struct{ ID, Token string }
	if err := json.Unmarshal([]byte(run("token create --scope operations:read marks:write --cluster a,b --user p", "", 0, `["marks:write","operations:read"]`)), &minted); err != nil {
		t.Fatal(err)
	}
	run("token create --cluster=", "", 2, "--cluster is empty")
	run("token create --tenant=", "", 2, "--tenant is empty")
	run("token create catalog:read", "", 2, "follow --scope")
	run("token create --scope ingest:write", "", 2, "exactly one cluster")
	run("token create --scope operation:read", "", 2, "not a scope")
	run("token create --user p --expires-in 31d", "", 2, "30 days")
	if listed := run("token list -o table", "", 0, "cluster=a,b"); strings.Contains(listed, minted.Token) || strings.Count(listed, "\n") != 2 {
		t.Errorf("listed:\n%s", listed)
	}
	run("policy check node --cluster c --token-id "+minted.ID, "", 1, "limited to the clusters a, b")

	run("token create --scope ingest:write --cluster new-1", "", 0, `"source":"cluster/new-1"`)
	run("query resource", "", 0, `"missing":[{"cluster":"new-1"`)

	run("token revoke", "", 2, "either")
	run("token revoke "+minted.Token, "", 0, minted.ID)
	run("token revoke "+minted.ID, "", 1, "no such token")
}
