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
	// redirects are what the identity provider must allow. A client with none cannot sign in.
	redirects []string
}

// All are the clients that Config knows.
var All = []Client{
	{"claude-code", ".mcp.json in your project", []string{"http://localhost:7422/callback"}},
	{"vscode", ".vscode/mcp.json", []string{"http://127.0.0.1:33418", "https://vscode.dev/redirect"}},
	{"cursor", "~/.cursor/mcp.json", []string{"http://localhost:8787/callback"}},
	{"codex", "~/.codex/config.toml", []string{"http://localhost:7423/callback"}},
	{"gemini", "~/.gemini/settings.json", []string{"http://localhost:7424/oauth/callback"}},
	{"holmesgpt", "~/.holmes/config.yaml", nil},
}

// Find returns a client by its name, or by what its makers call it.
func Find(name string) (Client, error) {
	short := strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(name))
	if known, ok := map[string]string{"claude": "claude-code", "claudecode": "claude-code", "geminicli": "gemini", "holmes": "holmesgpt"}[short]; ok {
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

// Connection is how a client reaches Rollcall: by Command if set, else at URL.
type Connection struct {
	Command string
	Args    []string
	// URL is the MCP URL. With a ClientID the client signs in; otherwise it sends a token.
	URL      string
	ClientID string
	Scopes   []string
}

// Unattended reports whether a client runs with no person, so that it needs an endpoint and a token.
func (c Client) Unattended() bool { return len(c.redirects) == 0 }

// Redirects are the URIs to register with the identity provider for an MCP URL.
func (c Client) Redirects(mcpURL string) []string {
	if c.Name != "codex" {
		return c.redirects
	}
	// Codex appends a digest of the server's URL.
	digest := sha256.Sum256([]byte(mcpURL))
	return []string{c.redirects[0] + "/" + base64.RawURLEncoding.EncodeToString(digest[:9])}
}

// Config is the text of the client's configuration.
func (c Client) Config(connection Connection) (string, error) {
	if c.Unattended() && (connection.Command != "" || connection.ClientID != "") {
		return "", fmt.Errorf("%s connects to an endpoint with a token", c.Name)
	}
	if c.Name == "holmesgpt" {
		return holmesgpt.Config(connection.URL), nil
	}
	var text strings.Builder
	err := templates.ExecuteTemplate(&text, c.Name+".tmpl", connection)
	return text.String(), err
}
