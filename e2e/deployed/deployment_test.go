package deployed

import (
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/aws"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

// deployment is a stack, with the things that its operator and users do to it.
type deployment struct{ *aws.Stack }

func deploy(t *testing.T, parameters map[string]string) deployment {
	t.Helper()
	d := deployment{aws.Deploy(t, parameters)}
	t.Cleanup(func() { checkKeys(t, d.Calls()) })
	return d
}

// checkKeys holds every call of a function to one tenant's keys, and catalog calls to that tenant's session.
func checkKeys(t *testing.T, calls []aws.Call) {
	for _, call := range calls {
		if call.Principal == aws.Operator || !strings.HasPrefix(call.Action, "dynamodb:") {
			continue
		}
		if len(call.Partitions) == 0 {
			t.Errorf("a call has no key: %+v", call)
			continue
		}
		owner, inSession := strings.CutPrefix(call.Session, "tenant-")
		if !inSession {
			owner, _, _ = strings.Cut(call.Partitions[0], "#")
		}
		for _, partition := range call.Partitions {
			if !strings.HasPrefix(partition, owner+"#") || !inSession && strings.Contains(partition, "#catalog#") {
				t.Errorf("a call reaches beyond its tenant: %+v", call)
			}
		}
	}
}

// operate runs the CLI with the store's own credentials.
func (d deployment) operate(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command(rig.Binary(t, "cmd/rollcall"), append(args, "--table", aws.TableName)...)
	cmd.Env = d.Env(t, aws.Operator)
	return rig.Run(t, cmd)
}

// use runs the CLI against the endpoint, with a token and no AWS credentials.
func (d deployment) use(t *testing.T, token string, args ...string) string {
	t.Helper()
	cmd := exec.Command(rig.Binary(t, "cmd/rollcall"), append(args, "--server", d.Endpoint)...)
	cmd.Env = rig.Env(t, append(d.TrustEnv(), "ROLLCALL_TOKEN="+token)...)
	return rig.Run(t, cmd)
}

// issued is a tenant with its first admin token, or a token.
type issued struct {
	ID, Token, Endpoint string
	TenantEndpoint      string `json:"tenant_endpoint"`
}

func (d deployment) createTenant(t *testing.T, name string) issued {
	t.Helper()
	return rig.Decode[issued](t, d.operate(t, "tenant", "create", name, "--public-url", d.Endpoint))
}

func (d deployment) mint(t *testing.T, owner issued, flags ...string) issued {
	t.Helper()
	return rig.Decode[issued](t, d.use(t, owner.Token, append([]string{"token", "create"}, flags...)...))
}

func (d deployment) mcp(t *testing.T, token string, calls ...node.ToolCall) node.Transcript {
	t.Helper()
	return node.Call(t, node.Target{URL: d.Endpoint + "/mcp", Token: token, Env: rig.Env(t, d.TrustEnv()...)}, calls...)
}

type reply struct {
	status int
	header http.Header
	body   string
}

// request takes more headers as pairs of name and value.
func (d deployment) request(t *testing.T, token, method, path, body string, headers ...string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, d.Endpoint+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := d.Client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return reply{response.StatusCode, response.Header, string(text)}
}

func (d deployment) query(t *testing.T, token, query string) reply {
	t.Helper()
	return d.request(t, token, http.MethodPost, "/v1/query", query)
}

// is checks the status, and that the body holds each of some texts.
func (r reply) is(t *testing.T, status int, holds ...string) reply {
	t.Helper()
	if r.status != status {
		t.Fatalf("got %d, want %d: %.600s", r.status, status, r.body)
	}
	for _, text := range holds {
		if !strings.Contains(r.body, text) {
			t.Fatalf("the reply lacks %s: %.600s", text, r.body)
		}
	}
	return r
}
