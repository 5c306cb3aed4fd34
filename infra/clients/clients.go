// Package clients writes the configuration that connects each MCP client to Rollcall.
// A configuration never holds a token: it names the variable ROLLCALL_TOKEN, or has the client ask.
package clients

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"text/template"

	"github.com/rollcall/rollcall/infra/holmesgpt"
)

//go:embed *.tmpl
var files embed.FS

// The delimiters stand out among the braces of JSON, whose strings are also TOML strings.
var templates = template.Must(template.New("").Delims("<<", ">>").Funcs(template.FuncMap{
	"json": func(value any) (string, error) {
		text, err := json.Marshal(value)
		return string(text), err
	},
}).ParseFS(files, "*.tmpl"))

// Client is a program that speaks MCP.
type Client struct {
	Name string
	// File is where the configuration goes.
	File string
	// Hosted is true of a client that runs at its maker's. It can only sign in, at an endpoint that the internet reaches.
	Hosted bool
	// redirects are what the identity provider must allow. A client with none cannot sign in.
	redirects []string
}

// All are the clients that Config knows.
var All = []Client{
	{Name: "claude-code", File: ".mcp.json in your project", redirects: []string{"http://localhost:7422/callback"}},
	{Name: "vscode", File: ".vscode/mcp.json", redirects: []string{"http://127.0.0.1:33418", "https://vscode.dev/redirect"}},
	{Name: "cursor", File: "~/.cursor/mcp.json", redirects: []string{"http://localhost:8787/callback"}},
	{Name: "codex", File: "~/.codex/config.toml", redirects: []string{"http://localhost:7423/callback"}},
	{Name: "gemini", File: "~/.gemini/settings.json", redirects: []string{"http://localhost:7424/oauth/callback"}},
	{Name: "holmesgpt", File: "~/.holmes/config.yaml"},
	{Name: "claude-ai", File: "a custom connector in Claude's settings", Hosted: true,
		redirects: []string{"https://claude.ai/api/mcp/auth_callback", "https://claude.com/api/mcp/auth_callback"}},
	{Name: "chatgpt", File: "a new connector in ChatGPT's settings", Hosted: true,
		redirects: []string{"https://chatgpt.com/connector_platform_oauth_redirect"}},
}

var otherNames = map[string]string{
	"claude": "claude-code", "claudecode": "claude-code", "claudeai": "claude-ai", "geminicli": "gemini", "holmes": "holmesgpt",
}

// Find returns a client by its name, or by what its makers call it.
func Find(name string) (Client, error) {
	short := strings.NewReplacer(" ", "", "-", "", "_", "", ".", "").Replace(strings.ToLower(name))
	if known, ok := otherNames[short]; ok {
		short = known
	}
	var names []string
	for _, client := range All {
		if client.Name == short {
			return client, nil
		}
		names = append(names, client.Name)
	}
	return Client{}, fmt.Errorf("%q is not a known client; they are %s", name, strings.Join(names, ", "))
}

// Unattended reports whether a client runs with no person, so that it needs an endpoint and a token.
func (c Client) Unattended() bool { return len(c.redirects) == 0 }

// Redirects are the URIs to register with the identity provider for an MCP URL.
func (c Client) Redirects(mcpURL string) []string {
	if c.Name != "codex" {
		return c.redirects
	}
	// Whether Codex appends a digest of the server's URL depends on the provider, unless the digest is there already.
	digest := sha256.Sum256([]byte(mcpURL))
	return []string{c.redirects[0] + "/" + base64.RawURLEncoding.EncodeToString(digest[:9])}
}

// Config is the text of the client's configuration.
func (c Client) Config(connection Connection) (string, error) {
	name := c.Name
	switch {
	case c.Unattended() && (connection.Command != "" || connection.ClientID != ""):
		return "", fmt.Errorf("%s connects to an endpoint with a token", c.Name)
	case c.Hosted && connection.ClientID == "":
		return "", fmt.Errorf("%s connects only to an endpoint with company sign-in", c.Name)
	case c.Name == "holmesgpt":
		return holmesgpt.Config(connection.URL), nil
	case c.Hosted:
		name = "hosted"
	}
	var text strings.Builder
	err := templates.ExecuteTemplate(&text, name+".tmpl", struct {
		Connection
		Redirects []string
	}{connection, c.Redirects(connection.URL)})
	return text.String(), err
}
