package node

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

var (
	//go:embed client.ts
	clientScript []byte
	//go:embed tokens.ts
	tokensScript []byte
)

// Target is an MCP server: a URL with a bearer token, or a command that speaks on stdio.
type Target struct {
	URL     string   `json:"url,omitempty"`
	Token   string   `json:"token,omitempty"`
	Command []string `json:"command,omitempty"`
	// Env is the command's environment, and rig.Env if nil.
	Env []string `json:"-"`
}

// ToolCall is a tool's name and its arguments as JSON.
type ToolCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Transcript is what a client saw in one connection.
type Transcript struct {
	Tools []string `json:"tools"`
	// ToolList is the result of tools/list as JSON.
	ToolList string       `json:"toolList"`
	Results  []ToolResult `json:"results"`
}

// ToolResult is the one text block of a reply.
type ToolResult struct {
	Text    string `json:"text"`
	IsError bool   `json:"isError"`
}

// Call connects with the official TypeScript SDK, lists the tools and makes the calls in order.
func Call(t testing.TB, target Target, calls ...ToolCall) Transcript {
	t.Helper()
	cmd := Script(t, clientScript, ".ts")
	cmd.Env = target.Env
	return exchange[Transcript](t, cmd, struct {
		Target
		Calls []ToolCall `json:"calls,omitempty"`
	}{target, calls})
}

// Tokens counts the o200k_base tokens of each text.
func Tokens(t testing.TB, texts ...string) []int {
	t.Helper()
	return exchange[[]int](t, Script(t, tokensScript, ".ts"), texts)
}

func exchange[Reply any](t testing.TB, cmd *exec.Cmd, request any) Reply {
	t.Helper()
	encoded, err := json.Marshal(request)
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdin = bytes.NewReader(encoded)
	var reply Reply
	if err := json.Unmarshal([]byte(rig.Run(t, cmd)), &reply); err != nil {
		t.Fatal(err)
	}
	return reply
}
