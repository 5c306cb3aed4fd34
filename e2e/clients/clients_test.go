package clients

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/idp"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

func TestRealClients(t *testing.T) {
	if !rig.Isolated(t) {
		node.Dir(t)
		node.Install(t, manifest)
		rig.Binary(t, "cmd/rollcall")
		rig.RerunIsolated(t)
		return
	}
	plain, company, cognitoLike := serve(t, nil), serve(t, &idp.Options{}), serve(t, &idp.Options{CrossOrigin: true})
	withToken := "ROLLCALL_TOKEN=" + plain.token

	t.Run("Claude Code with a token", func(t *testing.T) { claude(newDesk(t, withToken), plain) })
	t.Run("Claude Code signs in", func(t *testing.T) { claude(newDesk(t), company) })
	t.Run("Codex with a token", func(t *testing.T) { codex(newDesk(t, withToken), plain) })
	t.Run("Codex signs in", func(t *testing.T) { codex(newDesk(t), company) })
	t.Run("Codex signs in at a provider on two origins", func(t *testing.T) { codex(newDesk(t), cognitoLike) })
	t.Run("Gemini CLI with a token", func(t *testing.T) { gemini(newDesk(t, withToken), plain) })
	t.Run("Gemini CLI signs in at a provider on two origins", func(t *testing.T) { gemini(newDesk(t), cognitoLike) })

	// Without its variable, `rollcall mcp` ends at once in both.
	t.Run("Codex passes on KUBECONFIG", func(t *testing.T) {
		d := newDesk(t)
		d.connect(codexFile, "codex", "--", "--context", "only-here", "--wait", "1s")
		d.env = append(d.env, "KUBECONFIG="+rig.File(t, "kubeconfig", fmt.Sprintf(
			"clusters: [{name: c, cluster: {server: 'https://%s'}}]\ncontexts: [{name: only-here, context: {cluster: c}}]\n", rig.FreeAddress(t))))
		codexListsTheTools(d)
	})
	t.Run("Gemini CLI passes on a credential", func(t *testing.T) {
		d := newDesk(t, withToken)
		d.connect(geminiFile, "gemini", "--server", plain.url, "--auth", "bridge")
		trustFolder(d)
		d.await(rig.Start(d, d.client(geminiScript, "mcp", "list")), `rollcall.* Connected`)
	})
}

// inTerminal gives a command a terminal, which is held open until the test ends.
func inTerminal(d *desk, cmd *exec.Cmd) (*rig.Process, io.Writer) {
	// The client gets a session of its own and may ignore a hangup, so it is told to die with its terminal.
	words := append([]string{rig.Program(d, "setpriv"), "--pdeathsig", "KILL"}, cmd.Args...)
	terminal := d.command(rig.Program(d, "script"), "--quiet", "--return", "--command", "stty cols 200 rows 50; exec '"+strings.Join(words, "' '")+"'", "/dev/null")
	keyboard, err := terminal.StdinPipe()
	must(d, err)
	return rig.Start(d, terminal), keyboard
}

func claude(d *desk, e endpoint) {
	const script = "@anthropic-ai/claude-code/cli-wrapper.cjs"
	// The user's file has the form of a project's .mcp.json, and needs nobody to approve it.
	d.connect(".claude.json", "claude-code", "--server", e.url)
	if e.provider != nil {
		login, _ := inTerminal(d, d.client(script, "mcp", "login", "rollcall"))
		d.approve(login, e.provider)
		d.await(login, `(?i)authenticated`)
	}
	d.await(rig.Start(d, d.client(script, "mcp", "list")), `rollcall.* Connected`)
}

const (
	codexFile   = ".codex/config.toml"
	codexScript = "@openai/codex/bin/codex.js"
)

func codex(d *desk, e endpoint) {
	d.connect(codexFile, "codex", "--server", e.url)
	if e.provider != nil {
		login := rig.Start(d, d.client(codexScript, "mcp", "login", "rollcall"))
		d.approve(login, e.provider)
		d.await(login, `Successfully logged in`)
	}
	codexListsTheTools(d)
}

// `codex mcp list` does not connect, so this asks as Codex's editor extension does.
func codexListsTheTools(d *desk) {
	cmd := d.client(codexScript, "app-server")
	requests, err := cmd.StdinPipe()
	must(d, err)
	server := rig.Start(d, cmd)
	_, err = io.WriteString(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"mcpServerStatus/list","params":{}}
`)
	must(d, err)
	d.await(server, `"id":2,.*\n`)
	if !strings.Contains(server.Output(), `"title":"Query the fleet"`) {
		d.Error("Codex does not list the tools")
	}
}

const (
	geminiFile   = ".gemini/settings.json"
	geminiScript = "@google/gemini-cli/bundle/gemini.js"
)

func trustFolder(d *desk) {
	d.write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, d.home))
}

// gemini goes as far as a tool's call, with a script in the model's place.
func gemini(d *desk, e endpoint) {
	d.connect(geminiFile, "gemini", "--server", e.url)
	trustFolder(d)
	d.env = append(d.env, "GEMINI_API_KEY=unused")
	d.write("project/"+geminiFile,
		`{"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false},"privacy":{"usageStatisticsEnabled":false},"security":{"auth":{"selectedType":"gemini-api-key"}}}`)
	if e.provider != nil {
		session, keyboard := inTerminal(d, d.client(geminiScript))
		// It begins to sign in as soon as it is challenged.
		d.await(session, `Do you want to continue`)
		_, err := io.WriteString(keyboard, "\r")
		must(d, err)
		if asked := d.approve(session, e.provider); !strings.Contains(asked.Get("scope"), "offline_access") {
			d.Errorf("it asks for no refresh token: %v", asked)
		}
		rig.Eventually(d, time.Minute, func() error {
			saved, _ := os.ReadFile(filepath.Join(d.home, ".gemini", "mcp-oauth-tokens.json"))
			return json.Unmarshal(saved, new(json.RawMessage))
		})
		session.Kill()
	}
	const turn = `{"method":"generateContentStream","response":[{"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}]}]}` + "\n"
	model := rig.File(d, "model.jsonl", fmt.Sprintf(turn+turn,
		`{"functionCall":{"name":"mcp_rollcall_query","args":{"from":"problem","wait_for_previous":true}}}`, `{"text":"Done."}`))
	run := rig.Start(d, d.client(geminiScript, "--fake-responses", model, "--model", "scripted", "--yolo", "--output-format", "stream-json", "--prompt", "What is failing?"))
	d.await(run, `"type":"tool_result".*"status":"success".*OOMKilled`)
}
