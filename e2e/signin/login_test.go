package signin

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/cli/login"
	"github.com/rollcall/rollcall/e2e/internal/idp"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

// laptop runs commands that share a data folder and an endpoint.
type laptop struct {
	*testing.T
	env []string
}

func (l laptop) command(args ...string) *exec.Cmd {
	cmd := command(l.T, args...)
	cmd.Env = l.env
	return cmd
}

// login runs `rollcall login` with a person at the browser. A stray visit to the callback comes first.
func (l laptop) login(provider *idp.Provider, person string, flags ...string) *rig.Process {
	process := rig.Start(l, l.command(append([]string{"login", "--no-browser", "--callback-port", "0"}, flags...)...))
	var address string
	process.Await(l, func() error {
		if address = regexp.MustCompile(regexp.QuoteMeta(provider.Issuer) + `\S+\n`).FindString(process.Output()); address == "" {
			return errors.New("no address yet")
		}
		return nil
	})
	visit := func(callback url.URL, want int) {
		response, err := http.Get(callback.String())
		if err != nil || response.StatusCode != want {
			l.Fatalf("the callback gave %v, %v; want %d", response, err, want)
		}
		_ = response.Body.Close()
	}
	callback := *provider.Approve(l, strings.TrimSpace(address), person)
	stray := callback
	stray.RawQuery = "code=a&state=b"
	visit(stray, http.StatusBadRequest)
	visit(callback, http.StatusOK)
	return process
}

func TestLoginFromTheTerminal(t *testing.T) {
	t.Parallel()
	// Tokens this short are refreshed at every use, and the provider rotates the refresh token each time.
	provider := idp.Start(t, idp.Options{TokenSeconds: 25, People: map[string]idp.Claims{
		"id-1": {Email: "oncall@example.com", Groups: []string{"platform"}},
	}})
	d := deploy(t, provider)
	d.operate("tenant", "apply", rig.File(t, "file.yaml", "roles: {admin: [platform]}"))
	home := t.TempDir()
	l := laptop{t, rig.Env(t, "XDG_DATA_HOME="+home, "ROLLCALL_SERVER="+d.URL)}
	mustBeSignedOut := func() {
		t.Helper()
		for _, args := range [][]string{{"mcp"}, {"query", "resource"}} {
			if result := rig.Try(t, l.command(args...)); result.Code == 0 || result.Stdout != "" || !strings.Contains(result.Stderr, "rollcall login") {
				t.Errorf("%v with no credential: %+v", args, result)
			}
		}
	}

	if refused := l.login(provider, "a stranger"); refused.ExitCode() != 1 || !strings.Contains(refused.Output(), "access_denied") {
		t.Errorf("a refused login: %s", refused.Output())
	}
	mustBeSignedOut()
	if done := l.login(provider, "id-1", "--scope", "admin:write"); done.ExitCode() != 0 || !strings.Contains(done.Output(), "as oncall@example.com") {
		t.Fatalf("login: %s", done.Output())
	}
	saved, _ := filepath.Glob(filepath.Join(home, "rollcall", "logins", "*.json"))
	if len(saved) != 1 {
		t.Fatalf("saved %v", saved)
	}
	if info, err := os.Stat(saved[0]); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the login's file: %v, %v", info, err)
	}
	refreshToken := func() string {
		text, _ := os.ReadFile(saved[0])
		return rig.Decode[login.Session](t, string(text)).RefreshToken
	}

	before := refreshToken()
	var editors []*rig.Process
	for range 4 {
		editors = append(editors, rig.Start(t, l.command("query", "resource")))
	}
	for _, editor := range editors {
		if editor.ExitCode() != 0 || !strings.Contains(editor.Output(), "checkout") {
			t.Errorf("one of several at once: %s", editor.Output())
		}
	}
	afterEditors := refreshToken()

	config := rig.Decode[struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}](t, rig.Run(t, l.command("connect", "cursor", "--auth", "bridge"))).MCPServers["rollcall"]
	bridge := node.Target{Command: append([]string{config.Command}, config.Args...), Env: l.env}
	if got := node.Call(t, bridge, node.ToolCall{Name: "query", Arguments: `{"from":"resource"}`}).Results[0].Text; !strings.Contains(got, "checkout") {
		t.Errorf("through the bridge: %s", got)
	}
	if before == afterEditors || afterEditors == refreshToken() {
		t.Error("the login was not refreshed, or did not survive being refreshed by several at once")
	}
	if got := rig.Run(t, l.command("connect", "claude-code")); !strings.Contains(got, `"clientId": "`+idp.ClientID+`"`) {
		t.Errorf("connect did not learn the client ID: %s", got)
	}

	personal := rig.Decode[minted](t, rig.Run(t, l.command("token", "create"))).Token
	account := rig.Decode[minted](t, rig.Run(t, l.command("token", "create", "--service-account", "--name", "holmesgpt"))).Token
	statuses := func() (first, second int) {
		first, _ = d.request(personal, http.MethodGet, "/v1/schema", "")
		second, _ = d.request(account, http.MethodGet, "/v1/schema", "")
		return first, second
	}
	if first, second := statuses(); first != 200 || second != 200 {
		t.Errorf("new tokens get %d and %d", first, second)
	}
	rig.Run(t, l.command("token", "revoke", "--user", "oncall@example.com"))
	if first, second := statuses(); first != 401 || second != 401 {
		t.Errorf("revoked tokens get %d and %d", first, second)
	}
	rig.Run(t, l.command("tenant", "apply", rig.File(t, "file.yaml", "{}")))
	if demoted := rig.Try(t, l.command("tenant", "show")); demoted.Code != 1 || !strings.Contains(demoted.Stderr, "admin:read") {
		t.Errorf("an admin who gave up the role: %+v", demoted)
	}

	last := refreshToken()
	rig.Run(t, l.command("logout"))
	mustBeSignedOut()
	response, err := http.PostForm(provider.Issuer+"/token", url.Values{"client_id": {idp.ClientID}, "grant_type": {"refresh_token"}, "refresh_token": {last}})
	if err != nil || response.StatusCode != http.StatusBadRequest {
		t.Fatalf("the refresh token after logout: %v, %v", response, err)
	}
	_ = response.Body.Close()
}
