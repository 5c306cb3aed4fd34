package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/version"
	"github.com/rollcall/rollcall/shared/query"
)

// MaxMessageBytes bounds one MCP message. It is far above the limit on a tool's arguments, so that
// a query that is merely too large still gets its typed error.
const MaxMessageBytes = 4 << 20

const maxIgnoredShown = 8

func (d *dispatcher) mcpServer() *mcpserver.MCPServer {
	hooks := &mcpserver.Hooks{}
	hooks.AddOnError(d.auditMissingTool)
	server := mcpserver.NewMCPServer("rollcall", version.String(),
		mcpserver.WithTitle("Rollcall"),
		mcpserver.WithInstructions(instructions),
		mcpserver.WithToolCapabilities(false),
		mcpserver.WithToolFilter(offeredTools),
		mcpserver.WithPromptCapabilities(false),
		mcpserver.WithPromptFilter(offeredPrompts),
		mcpserver.WithHooks(hooks),
		// The lists of tools and prompts depend on the credential.
		mcpserver.WithCacheHints(0, mcp.CacheScopePrivate),
	)
	for _, t := range tools {
		server.AddTool(t.definition(), d.toolHandler(t))
	}
	for _, p := range prompts {
		server.AddPrompt(p.definition(), p.get)
	}
	return server
}

// auditMissingTool records a call that the library answers by itself. Its arguments could be anything, and are left out.
func (d *dispatcher) auditMissingTool(ctx context.Context, _ any, _ mcp.MCPMethod, message any, err error) {
	request, isCall := message.(*mcp.CallToolRequest)
	if !isCall || !errors.Is(err, mcpserver.ErrToolNotFound) {
		return
	}
	caller, _ := auth.FromContext(ctx)
	caller.Agent = true
	name, cause := request.Params.Name, query.Errorf(query.NotFound, "", "there is no such tool")
	if !slices.Contains(auth.Tools, name) {
		name, cause = "unknown_tool", cause.Lacking("tool", name)
	}
	_ = d.catalog.Refuse(ctx, caller, name, nil, cause) // The client gets the library's error.
}

func offeredTools(ctx context.Context, all []mcp.Tool) []mcp.Tool {
	caller, _ := auth.FromContext(ctx)
	names := toolNames(caller)
	return slices.DeleteFunc(slices.Clone(all), func(t mcp.Tool) bool { return !slices.Contains(names, t.Name) })
}

func (d *dispatcher) toolHandler(t tool) mcpserver.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		caller, _ := auth.FromContext(ctx)
		caller.Agent = true
		arguments, ignored := query.WithoutForeign(request.Params.RawArguments, argumentNames, facetNames())
		reply, err := d.run(ctx, t.run, caller, arguments)
		if err != nil {
			return mcp.NewToolResultError(string(query.Marshal(query.ErrorReply{Error: d.forCaller(err)}))), nil
		}
		return mcp.NewToolResultText(string(reportIgnored(reply, ignored))), nil
	}
}

// reportIgnored says in a reply which arguments had no effect, in case the model gave them and not its client.
func reportIgnored(reply json.RawMessage, ignored []string) json.RawMessage {
	members, isObject := bytes.CutPrefix(reply, []byte(`{"`))
	if len(ignored) == 0 || !isObject {
		return reply
	}
	return fmt.Appendf(nil, `{"ignored_arguments":%s,"%s`, query.Marshal(ignored[:min(len(ignored), maxIgnoredShown)]), members)
}

func responderOf(server *mcpserver.MCPServer) Responder {
	return func(ctx context.Context, message json.RawMessage) json.RawMessage {
		if refusal := refuseSubscription(message); refusal != nil {
			return refusal
		}
		reply := server.HandleMessage(ctx, message)
		if reply == nil {
			return nil
		}
		return query.Marshal(reply)
	}
}

// refuseSubscription answers subscriptions/listen, and gives nil for any other message.
// The library would call it an internal error.
func refuseSubscription(message json.RawMessage) json.RawMessage {
	request := readEnvelope(message)
	if request.Method != mcp.MethodSubscriptionsListen || request.ID.IsNil() {
		return nil
	}
	return query.Marshal(mcp.NewJSONRPCError(request.ID, mcp.METHOD_NOT_FOUND, "Rollcall sends no notifications, so there is nothing to listen to", nil))
}

type envelope struct {
	ID     mcp.RequestId `json:"id"`
	Method mcp.MCPMethod `json:"method"`
}

func readEnvelope(message json.RawMessage) (e envelope) {
	_ = json.Unmarshal(message, &e) // The library reports a malformed message.
	return e
}
