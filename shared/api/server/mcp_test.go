package server

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
)

const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	listTools  = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
)

func toolCall(id int, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, name, arguments)
}

func TestToolsFollowTheCredential(t *testing.T) {
	writer, narrowed := reader, reader
	writer.Scopes = []auth.Scope{auth.MarksWrite, auth.ProposalsWrite}
	narrowed.Narrow.Tools = []string{"fetch", "mark"}
	for want, caller := range map[string]auth.Caller{
		"describe_schema fetch query":              reader,
		"describe_schema fetch mark propose query": writer,
		"fetch": narrowed,
	} {
		options := Options{Catalog: echo{}, Gate: admit(caller)}
		var list struct {
			Result struct {
				Tools []struct {
					Name        string
					Annotations struct{ ReadOnlyHint, DestructiveHint bool }
				}
			}
		}
		body := send(options, http.MethodPost, "/mcp", listTools).Body
		if err := json.Unmarshal(body.Bytes(), &list); err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, tool := range list.Result.Tools {
			names = append(names, tool.Name)
			if stores := tool.Name == "mark" || tool.Name == "propose"; tool.Annotations.ReadOnlyHint == stores || tool.Annotations.DestructiveHint {
				t.Errorf("%s is annotated %+v", tool.Name, tool.Annotations)
			}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("tools are %q, want %q", got, want)
		}
		for _, tool := range tools {
			reply := send(options, http.MethodPost, "/mcp", toolCall(1, tool.name, "{}")).Body.String()
			if ran := strings.Contains(reply, `"result"`); ran != slices.Contains(names, tool.name) {
				t.Errorf("with the tools %q, calling %s gives %s", want, tool.name, reply)
			}
		}
	}
}

func TestStreamableHTTP(t *testing.T) {
	modern := func(method string, more ...string) []string {
		return append([]string{"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", method}, more...)
	}
	modernCall := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"describe_schema",` + modernMeta + `}}`
	for _, tc := range []struct {
		name, method, body string
		headers            []string
		status             int
		want               string
	}{
		{"handshake", "POST", initialize, nil, 200, `"protocolVersion":"2025-11-25"`},
		{"notification", "POST", `{"jsonrpc":"2.0","method":"notifications/initialized"}`, nil, 202, ""},
		{"no stream", "GET", "", nil, 405, ""},
		{"no session to end", "DELETE", "", nil, 405, ""},
		{"nulls and a number", "POST", toolCall(1, "fetch", `{"root":"resource","id":3,"detail":null,"cluster":"null"}`), nil, 200,
			`"content":[{"type":"text","text":"{\"fetch\":{\"root\":\"resource\",\"id\":\"3\"},\"agent\":true}"}]}`},
		{"bad argument", "POST", toolCall(1, "fetch", `{"idd":"a"}`), nil, 200, `"isError":true`},
		{"discover", "POST", `{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{` + modernMeta + `}}`, modern("server/discover"), 200, "2026-07-28"},
		{"private list", "POST", `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + modernMeta + `}}`, modern("tools/list"), 200, `"cacheScope":"private"`},
		{"modern call", "POST", modernCall, modern("tools/call", "Mcp-Name", "describe_schema"), 200, `"resultType":"complete"`},
		{"headers unlike the body", "POST", modernCall, modern("tools/call", "Mcp-Name", "fetch"), 400, "-32020"},
		{"listen", "POST", `{"jsonrpc":"2.0","id":7,"method":"subscriptions/listen","params":{` + modernMeta + `}}`, modern("subscriptions/listen"), 404, `"id":7,"error":{"code":-32601`},
		{"an answer to nothing", "POST", `{"jsonrpc":"2.0","id":1,"result":{"role":"user"}}`, nil, 400, ""},
		{"batch", "POST", `[` + toolCall(1, "describe_schema", "{}") + `,{"jsonrpc":"2.0","method":"notifications/initialized"},[],{"jsonrpc":"2.0","id":2,"method":"ping"}]`, nil, 200,
			`message"}},{"jsonrpc":"2.0","id":2,"result":{}}]`},
		{"batch of notifications", "POST", `[{"jsonrpc":"2.0","method":"notifications/initialized"}]`, nil, 202, ""},
		{"empty batch", "POST", ` []`, nil, 400, "-32600"},
		{"largest batch", "POST", "[" + strings.Repeat(listTools+",", maxBatch-1) + listTools + "]", nil, 200, `"tools"`},
		{"too large a batch", "POST", "[" + strings.Repeat(listTools+",", maxBatch) + listTools + "]", nil, 400, "from 1 to"},
		{"batch in a version without", "POST", "[" + listTools + "]", []string{"Mcp-Protocol-Version", "2025-06-18"}, 400, "no batches"},
		{"titles", "POST", listTools, nil, 200, `"title":"Query the fleet"`},
		{"at the limit", "POST", padded(listTools, MaxMessageBytes), nil, 200, `"tools"`},
		{"past the limit", "POST", padded(listTools, MaxMessageBytes+1), nil, 413, `"error"`},
	} {
		var log strings.Builder
		response := send(Options{Catalog: echo{}, Gate: admit(reader), Logger: slog.New(slog.NewTextHandler(&log, nil))}, tc.method, "/mcp", tc.body, tc.headers...)
		if strings.Contains(log.String(), "level=ERROR") {
			t.Errorf("%s: a client can set off the operator's alarm: %s", tc.name, &log)
		}
		if response.Code != tc.status || !strings.Contains(response.Body.String(), tc.want) {
			t.Errorf("%s: %d %s, want %d with %s", tc.name, response.Code, response.Body, tc.status, tc.want)
		}
		if session := response.Header().Get("Mcp-Session-Id"); session != "" {
			t.Errorf("%s: got the session %s", tc.name, session)
		}
	}
}

func padded(message string, size int) string { return message + strings.Repeat(" ", size-len(message)) }

func stdio(t *testing.T, options Options, input string) []string {
	t.Helper()
	var out strings.Builder
	if err := ServeStdio(t.Context(), strings.NewReader(input), &out, NewResponder(options, reader)); err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
}

func TestStdioAnswersEveryCallAfterItsInputEnds(t *testing.T) {
	input := []string{"\uFEFF" + initialize, "", `{"jsonrpc":"2.0","method":"notifications/initialized"}`}
	const calls = 3 * maxCallsInFlight
	for id := range calls {
		input = append(input, toolCall(id+1, "describe_schema", "{}"))
	}
	slow := Options{Catalog: echo{}, Ready: func(context.Context) { time.Sleep(20 * time.Millisecond) }}
	replies := stdio(t, slow, strings.Join(input, "\r\n"))
	if len(replies) != calls+1 || !strings.Contains(replies[0], "serverInfo") {
		t.Fatalf("%d replies, starting with %s", len(replies), replies[0])
	}
	for _, reply := range replies[1:] {
		if !strings.Contains(reply, `\"describe\"`) {
			t.Errorf("a call got %s", reply)
		}
	}
}

func TestStdioGoesOnAfterBadLines(t *testing.T) {
	replies := stdio(t, Options{Catalog: echo{}}, strings.Join([]string{
		"{not json", padded(listTools, MaxMessageBytes+1), padded(listTools, 3*MaxMessageBytes), padded(listTools, MaxMessageBytes),
		"[" + listTools + "]", `{"jsonrpc":"2.0","id":7,"method":"subscriptions/listen","params":{` + modernMeta + `}}`,
	}, "\n"))
	want := []string{"-32700", "larger than", "larger than", `"tools"`, `[{"jsonrpc":"2.0","id":1,"result"`, "-32601"}
	if !slices.EqualFunc(replies, want, strings.Contains) {
		t.Errorf("replies are %.100q, want them to hold %q", replies, want)
	}
}

func TestStdioEndsWhenCancelledThoughItsInputIsOpen(t *testing.T) {
	in, held := io.Pipe()
	defer held.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := ServeStdio(ctx, in, io.Discard, NewResponder(Options{Catalog: echo{}}, reader)); err != nil {
		t.Error(err)
	}
}

func TestAClientsOwnArgumentsAreDroppedAndOursAreNot(t *testing.T) {
	call := func(extra string) string {
		return send(Options{Catalog: echo{}, Gate: admit(reader)}, http.MethodPost, "/mcp", toolCall(1, "fetch", `{"root":"resource","id":"cart"`+extra+`}`)).Body.String()
	}
	for _, extra := range []string{`,"toolCallId":"call_1","sessionId":"s","action":"sendMessage","chatInput":"hi"`, `,"wait_for_previous":true`} {
		if got := call(extra); got != call("") {
			t.Errorf("%s gives %s", extra, got)
		}
	}
	for _, name := range []string{"request_id", "_intent", "x-trace", "explanation"} {
		if got := call(`,"` + name + `":"x"`); !strings.Contains(got, `{\"ignored_arguments\":[\"`+name+`\"],\"fetch\"`) {
			t.Errorf("%s gives %s", name, got)
		}
	}
	if got := call(`,"wait_for_previous":true,"tool":"argocd"`); !strings.Contains(got, `"isError":true`) {
		t.Errorf("the facet tool is taken for n8n's argument: %s", got)
	}
	for _, name := range []string{"detial", "Detail", "details", "clustr", "namespaces", "ns", "labelSelector", "sort_by", "where", "pod", "dry_run", "oom_killed"} {
		if got := call(`,"toolCallId":"call_1","` + name + `":"x"`); !strings.Contains(got, `"isError":true`) || !strings.Contains(got, name) {
			t.Errorf("%s gives %s", name, got)
		}
	}
}

func TestPrompts(t *testing.T) {
	narrowed := reader
	narrowed.Narrow.Tools = []string{"fetch"}
	for _, c := range []struct {
		caller               auth.Caller
		method, params, want string
	}{
		{reader, "prompts/list", `{}`, `"title":"Investigate a service"`},
		{narrowed, "prompts/list", `{}`, `"prompts":[]`},
		{reader, "prompts/get", `{"name":"handover"}`, `since \"-12h\"`},
		{reader, "prompts/get", `{"name":"upgrade","arguments":{"version":"1.35","cluster":"eu"}}`, `\"where\":{\"cluster\":\"eu\"}`},
		{reader, "prompts/get", `{"name":"investigate","arguments":{"service":"a\"b\nc"}}`, `\"id\":\"a\\\"b\\nc\"`},
		{reader, "prompts/get", `{"name":"investigate","arguments":{"service":" "}}`, `-32602,"message":"the prompt investigate needs the argument service"`},
	} {
		message := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, c.method, c.params)
		if got := send(Options{Catalog: echo{}, Gate: admit(c.caller)}, http.MethodPost, "/mcp", message).Body.String(); !strings.Contains(got, c.want) {
			t.Errorf("%s %s: want %s in %s", c.method, c.params, c.want, got)
		}
	}
}
