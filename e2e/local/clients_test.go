package local

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

func TestClients(t *testing.T) {
	l := newLaptop(t)
	s := l.serve(t, "--demo")
	const degraded = `{"from":"resource","where":{"status":"Degraded","environment":"prod"}}`
	want := s.query(t, degraded)
	if !strings.Contains(want, "deployment/checkout") {
		t.Fatalf("the demo's checkout is not degraded: %s", want)
	}

	t.Run("the SDK, over HTTP and through the bridge", func(t *testing.T) {
		for _, target := range []node.Target{s.mcp(), l.stdio("--server", s.url, "--token", s.token)} {
			seen := node.Call(t, target, queryCall(degraded))
			sameSet(t, "a default token's tools", seen.Tools, []string{"describe_schema", "query", "fetch"})
			if seen.Results[0].Text != want {
				t.Errorf("MCP answers %s\nREST answers %s", seen.Results[0].Text, want)
			}
		}
	})

	// HolmesGPT connects anew for each call, sends null for each unused argument, and may pass only scalars.
	t.Run("calls as HolmesGPT shapes them", func(t *testing.T) {
		const unused = `"search":null,"aggregate":null,"select":null,"expand":null,"order_by":null,"cursor":null`
		for _, arguments := range []string{
			`{"from":"resource","where":null,"filter":"status=Degraded,environment=prod","limit":null,` + unused + `}`,
			`{"from":"resource","filter":"status=Degraded,environment=prod","select":[{}],"aggregate":{"op":"","field":"","group_by":[]},"toolCallId":"1"}`,
			`{"from":"resource","where":{},"filter":"status=Degraded,environment=prod","limit":"50",` + unused + `}`,
			`{"from":"resource","where":"{\"status\":\"Degraded\",\"environment\":\"prod\"}","filter":"null","limit":null,` + unused + `}`,
		} {
			if got := answers(t, s.mcp(), queryCall(arguments))[0]; got != want {
				t.Errorf("%s\ngives %s\nwant  %s", arguments, got, want)
			}
		}
		got := answers(t, s.mcp(), node.ToolCall{Name: "describe_schema", Arguments: `{"root":null}`}, healthCall("checkout"),
			node.ToolCall{Name: "fetch", Arguments: `{"root":"resource","id":"checkout","detail":"health","cluster":null,"namespace":null,"environment":null}`})
		if len(rootNames(t, got[0])) == 0 || got[1] != got[2] {
			t.Errorf("null is not taken as absent: %q", got)
		}
	})

	for _, era := range []string{"legacy", "modern"} {
		for transport, target := range map[string][]string{
			"HTTP":   {s.url + "/mcp", "--transport", "http", "--header", "Authorization: Bearer " + s.token},
			"stdio":  {l.binary, "mcp", "-e", "ROLLCALL_DEMO=true"},
			"bridge": {l.binary, "mcp", "-e", "ROLLCALL_SERVER=" + s.url, "-e", "ROLLCALL_TOKEN=" + s.token},
		} {
			t.Run("the Inspector, "+era+" over "+transport, func(t *testing.T) {
				args := append(append([]string{"--cli"}, target...), "--protocol-era", era, "--method", "tools/call",
					"--tool-name", "query", "--tool-arg", "from=resource", "--tool-arg", `where={"status":"Degraded"}`)
				result := rig.Decode[struct {
					Content []struct{ Text string }
					IsError bool
				}](t, rig.Run(t, node.Bin(t, "mcp-inspector", args...)))
				if result.IsError || len(result.Content) != 1 || !strings.Contains(result.Content[0].Text, "deployment/checkout") {
					t.Errorf("the Inspector got %+v", result)
				}
			})
		}
	}

	// The conformance suite cannot send a token. The proxy adds one, and leaves Host and Origin as they came.
	endpoint, _ := url.Parse(s.url)
	withToken := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(endpoint)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+s.token)
	}})
	defer withToken.Close()
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "prompts-list", "dns-rebinding-protection"} {
		t.Run("conformance, "+scenario, func(t *testing.T) {
			suite := node.Bin(t, "conformance", "server", "--url", withToken.URL+"/mcp", "--scenario", scenario)
			suite.Dir = t.TempDir()
			if report := rig.Run(t, suite); !strings.Contains(report, " 0 failed") || strings.Contains(report, "Passed: 0/") {
				t.Error(report)
			}
		})
	}

	t.Run("no token", func(t *testing.T) {
		response, err := http.Post(s.url+"/mcp", "application/json", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusUnauthorized {
			t.Errorf("loopback with no token gets %s", response.Status)
		}
	})

	if strings.Contains(s.Output(), s.token) {
		t.Error("serve printed its token")
	}
	if s.Stop(); s.ExitCode() != 0 {
		t.Errorf("serve exits with %d on SIGTERM", s.ExitCode())
	}
}
