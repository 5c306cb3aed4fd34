// Package clients connects the real Claude Code, Codex and Gemini CLI with what `rollcall connect` prints.
// They run with no account, in a network that has only loopback.
package clients

import (
	_ "embed"
	"errors"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/idp"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

//go:embed package.json
var manifest []byte

// endpoint is `rollcall serve --demo`.
type endpoint struct {
	url, token string
	provider   *idp.Provider
}

// serve has sign-in if it is given options for a provider, which then allows only what connect says to register.
func serve(t *testing.T, options *idp.Options) endpoint {
	address, data := rig.FreeAddress(t), t.TempDir()
	e := endpoint{url: "http://" + address}
	args := []string{"serve", "--demo", "--listen", address, "--data", data}
	if options != nil {
		for _, client := range []string{"claude-code", "codex", "gemini"} {
			// Nothing listens yet, so this is what an operator sees before setting up the provider.
			notes := rig.Try(t, exec.Command(rig.Binary(t, "cmd/rollcall"), "connect", client, "--server", e.url, "--client-id", idp.ClientID)).Stderr
			_, redirect, _ := strings.Cut(notes, "to redirect to ")
			options.Redirects = append(options.Redirects, strings.TrimSpace(redirect))
		}
		options.People = map[string]idp.Claims{"member": {}}
		e.provider = idp.Start(t, *options)
		args = append(args, "--public-url", e.url, "--oidc-issuer", e.provider.Issuer, "--oidc-audience", e.url+"/mcp", "--oidc-client-id", idp.ClientID)
	}
	rig.Start(t, exec.Command(rig.Binary(t, "cmd/rollcall"), args...)).AwaitHTTP(t, e.url+"/healthz")
	token, err := os.ReadFile(filepath.Join(data, "token"))
	must(t, err)
	e.token = strings.TrimSpace(string(token))
	return e
}

// desk is one person's home folder and environment.
type desk struct {
	*testing.T
	home, modules string
	env           []string
}

func newDesk(t *testing.T, env ...string) *desk {
	d := &desk{T: t, home: t.TempDir(), modules: filepath.Join(node.Install(t, manifest), "node_modules")}
	must(t, os.Mkdir(filepath.Join(d.home, "project"), 0o700))
	browser := rig.File(t, "xdg-open", "#!/bin/sh\necho \"$1\" >\"$HOME/opening\" && mv \"$HOME/opening\" \"$HOME/opened\"\n")
	d.env = rig.Env(t, append([]string{
		"HOME=" + d.home, "BROWSER=" + browser, "DISPLAY=:0", "TERM=xterm", "NO_COLOR=1",
		"PATH=" + strings.Join([]string{filepath.Dir(browser), filepath.Dir(rig.Program(t, "node")), os.Getenv("PATH")}, ":"),
		"DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "GEMINI_CLI_NO_RELAUNCH=true",
	}, env...)...)
	return d
}

func (d *desk) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = filepath.Join(d.home, "project"), d.env
	return cmd
}

// client runs a script of one of the packages.
func (d *desk) client(script string, args ...string) *exec.Cmd {
	return d.command(rig.Program(d, "node"), append([]string{filepath.Join(d.modules, script)}, args...)...)
}

func (d *desk) write(name, content string) {
	path := filepath.Join(d.home, name)
	must(d, os.MkdirAll(filepath.Dir(path), 0o700))
	must(d, os.WriteFile(path, []byte(content), 0o600))
}

// connect saves what the command prints, unchanged.
func (d *desk) connect(file string, args ...string) {
	d.write(file, rig.Run(d, d.command(rig.Binary(d, "cmd/rollcall"), append([]string{"connect"}, args...)...)))
}

// approve plays the person at the page that a client has opened, and returns what the client asked for.
func (d *desk) approve(client *rig.Process, provider *idp.Provider) url.Values {
	var opened []byte
	rig.Eventually(d, time.Minute, func() (err error) {
		if opened, err = os.ReadFile(filepath.Join(d.home, "opened")); err != nil && client.Exited() {
			d.Fatal("the client ended without opening a browser")
		}
		return err
	})
	address, err := url.Parse(strings.TrimSpace(string(opened)))
	must(d, err)
	response, err := http.Get(provider.Approve(d, address.String(), "member").String())
	must(d, err)
	must(d, response.Body.Close())
	return address.Query()
}

// await waits until a process has printed something.
func (d *desk) await(process *rig.Process, pattern string) {
	d.Helper()
	rig.Eventually(d, time.Minute, func() error {
		exited := process.Exited()
		if regexp.MustCompile(pattern).MatchString(process.Output()) {
			return nil
		} else if exited {
			d.Fatalf("the client ended without printing %s", pattern)
		}
		return errors.New("the client has not printed " + pattern)
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
