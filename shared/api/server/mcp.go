package server

import (
	"context"
	"errors"
	"net/http"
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

func (d *dispatcher) mcpServer() *mcpserver.MCPServer {
	hooks := &mcpserver.Hooks{}
	hooks.AddOnError(d.auditMissingTool)
	server := mcpserver.NewMCPServer("rollcall", version.String(),
		mcpserver.WithInstructions(instructions),
		mcpserver.WithToolCapabilities(false),
		mcpserver.WithToolFilter(offeredTools),
		mcpserver.WithHooks(hooks),
		// The list of tools depends on the credential.
		mcpserver.WithCacheHints(0, mcp.CacheScopePrivate),
	)
	for _, t := range tools {
		server.AddTool(t.definition(), d.toolHandler(t))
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
		reply, err := d.run(ctx, t.run, caller, request.Params.RawArguments)
		if err != nil {
			return mcp.NewToolResultError(string(query.Marshal(query.ErrorReply{Error: d.forCaller(err)}))), nil
		}
		return mcp.NewToolResultText(string(reply)), nil
	}
}

func (d *dispatcher) streamableHTTP() http.Handler {
	transport := mcpserver.NewStreamableHTTPServer(d.mcpServer(),
		mcpserver.WithStateLess(true),
		mcpserver.WithDisableStreaming(true),
		mcpserver.WithMaxRequestBodyBytes(MaxMessageBytes),
		mcpserver.WithStreamableHTTPLogger(d.logger),
		// originCheck does this for all routes, and knows the public URL.
		mcpserver.WithDisableLocalhostProtection(true),
	)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost && r.Method != http.MethodHead {
			wrongMethod(w, http.MethodPost)
			return
		}
		// Hiding the writer's Flush rules out open streams here, as API Gateway does.
		transport.ServeHTTP(struct{ http.ResponseWriter }{w}, r)
	})
}
