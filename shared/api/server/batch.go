package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/rollcall/rollcall/shared/query"
)

const (
	// maxBatch keeps the replies to one batch well within a Lambda's payload.
	maxBatch = 32
	// lastVersionWithBatches is also the version of a request that names none.
	lastVersionWithBatches = "2025-03-26"
)

func isBatch(message []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(message), []byte("[")) }

// withBatches lets a Responder answer a JSON-RPC batch, one message after another.
func withBatches(respond Responder) Responder {
	return func(ctx context.Context, message json.RawMessage) json.RawMessage {
		var batch, replies []json.RawMessage
		if !isBatch(message) || json.Unmarshal(message, &batch) != nil {
			return respond(ctx, message)
		}
		if len(batch) == 0 || len(batch) > maxBatch {
			return invalidRequest(fmt.Sprintf("a batch holds from 1 to %d messages", maxBatch))
		}
		for _, member := range batch {
			if !bytes.HasPrefix(member, []byte("{")) {
				replies = append(replies, invalidRequest("each member of a batch is a JSON-RPC message"))
			} else if reply := respond(ctx, member); reply != nil {
				replies = append(replies, reply)
			}
		}
		if replies == nil {
			return nil
		}
		return query.Marshal(replies)
	}
}

func invalidRequest(reason string) json.RawMessage {
	return query.Marshal(mcp.NewJSONRPCError(mcp.NewRequestId(nil), mcp.INVALID_REQUEST, reason, nil))
}
