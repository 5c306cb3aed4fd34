package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/rollcall/rollcall/shared/query/respond"
)

// streamableHTTP is MCP's HTTP transport, with no sessions and no streams, as API Gateway needs.
func (d *dispatcher) streamableHTTP() http.Handler {
	server := d.mcpServer()
	answerBatch := withBatches(responderOf(server))
	transport := mcpserver.NewStreamableHTTPServer(server,
		mcpserver.WithStateLess(true),
		mcpserver.WithDisableStreaming(true),
		mcpserver.WithStreamableHTTPLogger(slog.New(atMostWarnings{d.logger.Handler()})),
		mcpserver.WithMaxRequestBodyBytes(MaxMessageBytes),
		// originCheck does this for all routes, and knows the public URL.
		mcpserver.WithDisableLocalhostProtection(true),
	)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost && r.Method != http.MethodHead {
			wrongMethod(w, http.MethodPost)
			return
		}
		message, err := io.ReadAll(io.LimitReader(r.Body, MaxMessageBytes+1))
		switch {
		case err != nil:
			respond.JSON(w, http.StatusBadRequest, invalidRequest("the request's body was cut off"))
		case len(message) > MaxMessageBytes:
			respond.JSON(w, http.StatusRequestEntityTooLarge, tooLargeReply)
		case isBatch(message):
			serveBatch(w, r, message, answerBatch)
		default:
			if refusal := refuseSubscription(message); refusal != nil {
				respond.JSON(w, http.StatusNotFound, refusal)
				return
			}
			r.Body = io.NopCloser(bytes.NewReader(message))
			// Hiding the writer's Flush rules out open streams here, as API Gateway does.
			transport.ServeHTTP(struct{ http.ResponseWriter }{w}, r)
		}
	})
}

func serveBatch(w http.ResponseWriter, r *http.Request, batch json.RawMessage, answer Responder) {
	if r.Header.Get(mcp.HeaderProtocolVersion) > lastVersionWithBatches {
		respond.JSON(w, http.StatusBadRequest, invalidRequest("MCP has no batches after "+lastVersionWithBatches+"; send one message in each request"))
		return
	}
	switch reply := answer(r.Context(), batch); {
	case reply == nil:
		w.WriteHeader(http.StatusAccepted)
	case isBatch(reply):
		respond.JSON(w, http.StatusOK, reply)
	default:
		respond.JSON(w, http.StatusBadRequest, reply)
	}
}

// atMostWarnings is for the transport's log. It calls a client's mistakes errors, and an error sets off the operator's alarm.
type atMostWarnings struct{ slog.Handler }

func (h atMostWarnings) Handle(ctx context.Context, record slog.Record) error {
	record.Level = min(record.Level, slog.LevelWarn)
	return h.Handler.Handle(ctx, record)
}

func (h atMostWarnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return atMostWarnings{h.Handler.WithAttrs(attrs)}
}
