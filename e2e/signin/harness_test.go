// Package signin tests company sign-in and policy through the real binary, identity provider and MCP client.
package signin

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/idp"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// deployment is `rollcall serve` over a store of its own.
type deployment struct {
	*testing.T
	URL     string
	data    string
	process *rig.Process
}

// deploy starts a server that trusts provider. Its default tenant has these workloads:
//
//	prod-1     (prod)     shop/checkout (team pay), shop/search (team web), ops/agent (no team)
//	staging-1  (staging)  shop/checkout (team pay)
//	lab-1      (none)     shop/search (team web)
func deploy(t *testing.T, provider *idp.Provider, flags ...string) *deployment {
	address := rig.FreeAddress(t)
	d := &deployment{T: t, URL: "http://" + address, data: t.TempDir()}
	d.process = rig.Start(t, command(t, append([]string{
		"serve", "--listen", address, "--data", d.data, "--oauth", "true", "--public-url", d.URL,
		"--oidc-issuer", provider.Issuer, "--oidc-audience", d.URL + "/mcp", "--oidc-client-id", idp.ClientID,
		"--dump", "prod-1=" + dump(t, "shop/checkout/pay", "shop/search/web", "ops/agent/"), "--environment", "prod-1=prod",
		"--dump", "staging-1=" + dump(t, "shop/checkout/pay"), "--environment", "staging-1=staging",
		"--dump", "lab-1=" + dump(t, "shop/search/web"),
	}, flags...)...))
	d.process.AwaitHTTP(t, d.URL+"/healthz")
	return d
}

func command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.Command(rig.Binary(t, "cmd/rollcall"), args...)
	cmd.Env = rig.Env(t)
	return cmd
}

// operate runs a command with the operator's access to the store.
func (d *deployment) operate(args ...string) string {
	d.Helper()
	return rig.Run(d, command(d.T, append(args, "--data", d.data)...))
}

// as runs a command through the endpoint.
func (d *deployment) as(token string, args ...string) rig.Result {
	cmd := command(d.T, append(args, "--server", d.URL)...)
	cmd.Env = append(cmd.Env, "ROLLCALL_TOKEN="+token)
	return rig.Try(d, cmd)
}

func (d *deployment) request(token, method, path, body string) (int, string) {
	d.Helper()
	return rig.HTTP(d, token, method, d.URL+path, body)
}

// dump writes a Deployment for each "namespace/name/team".
func dump(t *testing.T, workloads ...string) string {
	var text strings.Builder
	for _, workload := range workloads {
		parts := strings.Split(workload, "/")
		fmt.Fprintf(&text, `---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: %s, name: %s, labels: {team: %q}}
spec:
  replicas: 1
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec: {containers: [{name: app, image: "example.com/%[2]s:1"}]}
status: {replicas: 1, readyReplicas: 1, updatedReplicas: 1, availableReplicas: 1}
`, parts[0], parts[1], parts[2])
	}
	return rig.File(t, "file.yaml", text.String())
}

// minted is what `token create` and `tenant create` print.
type minted struct{ ID, Token string }
