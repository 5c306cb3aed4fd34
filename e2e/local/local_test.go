// Package local tests Rollcall on one machine: the real binary and real MCP clients, over dumps and live API servers.
package local

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

// laptop is one user's machine, with a data folder of its own.
type laptop struct {
	binary, data string
	env          []string
}

func newLaptop(t *testing.T, env ...string) laptop {
	base := t.TempDir()
	return laptop{
		binary: rig.Binary(t, "cmd/rollcall"), data: filepath.Join(base, "rollcall"),
		env: rig.Env(t, append(env, "XDG_DATA_HOME="+base)...),
	}
}

func (l laptop) command(args ...string) *exec.Cmd {
	cmd := exec.Command(l.binary, args...)
	cmd.Env = l.env
	return cmd
}

func (l laptop) stdio(args ...string) node.Target {
	return node.Target{Command: append([]string{l.binary, "mcp"}, args...), Env: l.env}
}

// served is a running `rollcall serve`.
type served struct {
	*rig.Process
	laptop
	url, token string
}

func (l laptop) serve(t *testing.T, args ...string) served {
	t.Helper()
	address := rig.FreeAddress(t)
	s := served{laptop: l, url: "http://" + address}
	s.Process = rig.Start(t, l.command(append([]string{"serve", "--listen", address}, args...)...))
	s.AwaitHTTP(t, s.url+"/healthz")
	token, err := os.ReadFile(filepath.Join(l.data, "token"))
	if err != nil {
		t.Fatal(err)
	}
	s.token = strings.TrimSpace(string(token))
	return s
}

func (s served) mcp() node.Target { return node.Target{URL: s.url + "/mcp", Token: s.token} }

// rest makes a request that must succeed. It starts no process, so it suits long runs of calls.
func (s served) rest(t *testing.T, method, path string, body any) string {
	t.Helper()
	var reply json.RawMessage
	if err := client.New(s.url, client.Token(s.token)).Do(t.Context(), method, path, body, &reply); err != nil {
		t.Fatalf("%s %s %s: %v", method, path, body, err)
	}
	return string(reply)
}

func (s served) query(t *testing.T, arguments string) string {
	t.Helper()
	return s.rest(t, http.MethodPost, "/v1/query", json.RawMessage(arguments))
}

func queryCall(arguments string) node.ToolCall {
	return node.ToolCall{Name: "query", Arguments: arguments}
}

func healthCall(name string) node.ToolCall {
	return node.ToolCall{Name: "fetch", Arguments: `{"root":"resource","id":"` + name + `","detail":"health"}`}
}

// answers makes calls that must succeed, and gives their texts.
func answers(t *testing.T, target node.Target, calls ...node.ToolCall) []string {
	t.Helper()
	var texts []string
	for i, result := range node.Call(t, target, calls...).Results {
		if result.IsError {
			t.Errorf("%s %s: %s", calls[i].Name, calls[i].Arguments, result.Text)
		}
		texts = append(texts, result.Text)
	}
	return texts
}

func sameSet(t *testing.T, what string, got, want []string) {
	t.Helper()
	if len(want) == 0 {
		t.Errorf("%s: the truth is empty, so the check proves nothing", what)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// seeds are the fleets to try. ROLLCALL_TEST_SEED=random or a number tries another.
func seeds(t *testing.T, usual ...int) []int {
	chosen := os.Getenv("ROLLCALL_TEST_SEED")
	if chosen == "" {
		return usual
	}
	seed, err := strconv.Atoi(chosen)
	if err != nil {
		seed = rand.N(1_000_000)
	}
	t.Logf("seed %d", seed)
	return []int{seed}
}
