package client

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/rollcall/rollcall/shared/query"
)

// Bridge carries the messages of a stdio client to an endpoint's /mcp. It passes them on as they
// are, so the endpoint alone decides what the tools are and who may call them.
type Bridge struct {
	client *Client
	// negotiated is the version from the handshake, which later requests must name in a header.
	negotiated atomic.Value
}

// NewBridge makes the bridge for one stdio client.
func NewBridge(client *Client) *Bridge { return &Bridge{client: client} }

// Respond answers one JSON-RPC message. It returns nil for a notification.
func (b *Bridge) Respond(ctx context.Context, message json.RawMessage) json.RawMessage {
	var request struct {
		ID     mcp.RequestId   `json:"id"`
		Method mcp.MCPMethod   `json:"method"`
		Params json.RawMessage `json:"params"`
	}
	if err := json.Unmarshal(message, &request); err != nil {
		return query.Marshal(mcp.NewJSONRPCError(mcp.NewRequestId(nil), mcp.PARSE_ERROR, "the message is not JSON-RPC", nil))
	}
	status, answer, err := b.client.send(ctx, http.MethodPost, "/mcp", message, b.header(request.Method, request.Params))
	if request.ID.IsNil() || status == http.StatusAccepted {
		return nil
	}
	var response struct {
		JSONRPC string `json:"jsonrpc"`
		Result  struct {
			ProtocolVersion string `json:"protocolVersion"`
		} `json:"result"`
	}
	if err == nil && (json.Unmarshal(answer, &response) != nil || response.JSONRPC == "") {
		err = b.client.refusal(status, answer)
	}
	if err != nil {
		return query.Marshal(mcp.NewJSONRPCError(request.ID, mcp.INTERNAL_ERROR, err.Error(), nil))
	}
	if request.Method == mcp.MethodInitialize {
		b.negotiated.Store(response.Result.ProtocolVersion)
	}
	// Marshalling puts the answer on one line.
	return query.Marshal(json.RawMessage(answer))
}

func (b *Bridge) header(method mcp.MCPMethod, params json.RawMessage) http.Header {
	var declared struct {
		Meta *mcp.Meta `json:"_meta"`
	}
	// The endpoint reports malformed parameters.
	_ = json.Unmarshal(params, &declared)
	negotiated, _ := b.negotiated.Load().(string)
	protocol := cmp.Or(declared.Meta.ProtocolVersion(), negotiated)

	header := http.Header{"Accept": {"application/json, text/event-stream"}}
	if protocol != "" {
		header.Set(mcp.HeaderProtocolVersion, protocol)
	}
	for name, value := range mcp.StandardHeaders(protocol, method, params) {
		header.Set(name, value)
	}
	return header
}
