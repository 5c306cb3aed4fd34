package signin

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/idp"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

func TestTheSDKSignsInKnowingOnlyTheURLAndAClientID(t *testing.T) {
	t.Parallel()
	company := idp.Start(t, idp.Options{People: map[string]idp.Claims{
		"member": {Tenant: "default"}, "claims-acme": {Tenant: "acme"}, "unplaced": {},
	}})
	own := idp.Start(t, idp.Options{People: map[string]idp.Claims{"member": {}}})
	d := deploy(t, company, "--oidc-tenant-claim", "tenant")
	acmeURL := d.URL + "/t/acme/mcp"
	firstAdmin := rig.Decode[minted](t, d.operate("tenant", "create", "acme")).Token
	const settings = "tenant: acme\nprovider: {issuer: %q, audience: %q}"
	taken := rig.Try(t, command(t, "tenant", "apply", rig.File(t, "file.yaml", fmt.Sprintf(settings, company.Issuer, d.URL+"/mcp")), "--data", d.data))
	if taken.Code != 1 || !strings.Contains(taken.Stderr, "by the deployment") {
		t.Errorf("a tenant was given the deployment's provider: %+v", taken)
	}
	d.operate("tenant", "apply", rig.File(t, "file.yaml", fmt.Sprintf(settings, own.Issuer, acmeURL)))
	collector := rig.Decode[minted](t, d.as(firstAdmin, "token", "create", "--scope", "ingest:write", "--cluster", "acme-1").Stdout).Token
	if pushed := d.as(collector, "push", "--dump", "acme-1="+dump(t, "shop/anvils/")); pushed.Code != 0 {
		t.Fatalf("%+v", pushed)
	}

	workloads := node.ToolCall{Name: "query", Arguments: `{"from":"resource"}`}
	if got := company.SignInAndCall(t, d.URL+"/mcp", "member", workloads).Text; !strings.Contains(got, "checkout") || strings.Contains(got, "anvils") {
		t.Errorf("at /mcp: %s", got)
	}
	if got := own.SignInAndCall(t, acmeURL, "member", workloads).Text; !strings.Contains(got, "anvils") || strings.Contains(got, "checkout") {
		t.Errorf("at /t/acme/mcp: %s", got)
	}

	expect := func(story, token, path string, want int) {
		t.Helper()
		if status, reply := d.request(token, http.MethodGet, path+"/v1/schema", ""); status != want {
			t.Errorf("%s: got %d %s, want %d", story, status, reply, want)
		}
		if strings.Contains(d.process.Output(), token[len(token)-20:]) {
			t.Errorf("%s: the token is in the log", story)
		}
	}
	const read = "operations:read"
	acmeLogin := own.Token(t, "member", acmeURL, read)
	expect("acme's login", acmeLogin, "/t/acme", 200)
	expect("acme's login at the deployment", acmeLogin, "", 401)
	expect("acme's provider with the deployment's audience", own.Token(t, "member", d.URL+"/mcp", read), "", 401)
	expect("the deployment's provider with acme's audience", company.Token(t, "claims-acme", acmeURL, read), "/t/acme", 401)
	expect("a claim that names acme", company.Token(t, "claims-acme", d.URL+"/mcp", read), "", 401)
	expect("no tenant claim", company.Token(t, "unplaced", d.URL+"/mcp", read), "", 401)
	expect("another audience", company.Token(t, "member", "https://other.example.com/", read), "", 401)
	expect("no read scope", company.Token(t, "member", d.URL+"/mcp", "marks:write"), "", 403)
	expect("acme's token at another tenant", firstAdmin, "/t/default", 401)

	own.Stop()
	expect("acme's login while its provider is down", acmeLogin, "/t/acme", 200)
	d.operate("tenant", "delete", "acme", "--yes")
	expect("a deleted tenant's login", acmeLogin, "/t/acme", 401)
	expect("a deleted tenant's token", firstAdmin, "", 401)
	successor := rig.Decode[minted](t, d.operate("tenant", "create", "acme")).Token
	if _, reply := d.request(successor, http.MethodPost, "/v1/query", workloads.Arguments); !strings.Contains(reply, `"total":0`) || strings.Contains(reply, "acme-1") {
		t.Errorf("a new tenant of the same name sees: %s", reply)
	}
}
