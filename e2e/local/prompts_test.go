package local

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

func TestEveryCallThatAPromptTeachesIsAnswered(t *testing.T) {
	s := newLaptop(t).serve(t, "--demo")
	var calls []node.ToolCall
	for _, prompt := range []string{
		`"investigate","arguments":{"service":"checkout"}`, `"investigate","arguments":{"service":"checkout","cluster":"prod-eu"}`,
		`"handover"`, `"handover","arguments":{"since":"-2h","owner":"orders"}`,
		`"upgrade","arguments":{"version":"1.35"}`, `"upgrade","arguments":{"version":"1.35","cluster":"prod-eu"}`,
	} {
		_, reply := rig.HTTP(t, s.token, http.MethodPost, s.url+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":`+prompt+`}}`)
		messages := rig.Decode[struct {
			Result struct {
				Messages []struct{ Content struct{ Text string } }
			}
		}](t, reply).Result.Messages
		taught := regexp.MustCompile(`\{".*\}`).FindAllString(fmt.Sprint(messages), -1)
		if len(taught) < 4 {
			t.Fatalf("%s gives %s", prompt, reply)
		}
		for _, arguments := range taught {
			call := node.ToolCall{Name: "fetch", Arguments: arguments}
			if strings.HasPrefix(arguments, `{"from"`) {
				call.Name = "query"
			}
			calls = append(calls, call)
		}
	}
	for i, result := range node.Call(t, s.mcp(), calls...).Results {
		if result.IsError || strings.Contains(result.Text, "ignored_arguments") {
			t.Errorf("%s: %s", calls[i].Arguments, result.Text)
		}
	}
}

func TestServerJSONPassesTheRegistrysSchema(t *testing.T) {
	const validate = `import json, sys, jsonschema
schema, server = (json.load(open(name)) for name in sys.argv[1:])
assert server["$schema"] == schema["$id"], schema["$id"]
jsonschema.validate(server, schema)
assert not jsonschema.Draft7Validator(schema).is_valid(server | {"name": "no namespace"})`
	schema := filepath.Join(rig.CacheDir(), "share", "server.schema.json")
	if found, _ := filepath.Glob(schema); found == nil {
		rig.Missing(t, "the MCP registry's schema")
	}
	rig.Run(t, exec.Command(rig.Program(t, "python"), "-c", validate, schema, filepath.Join(rig.Root(t), "server.json")))
}
