package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/shared/access/auth"
)

const maxCallsInFlight = 16

// Responder answers one JSON-RPC message. It returns nil for a notification.
type Responder func(ctx context.Context, message json.RawMessage) json.RawMessage

// NewResponder answers MCP messages from options.Catalog, all for one caller.
func NewResponder(options Options, caller auth.Caller) Responder {
	respond := responderOf(newDispatcher(options).mcpServer())
	return func(ctx context.Context, message json.RawMessage) json.RawMessage {
		return respond(auth.WithCaller(ctx, caller), message)
	}
}

// ServeStdio is MCP's stdio transport: a message a line. When in ends, it answers what it has read
// before it returns. The library's own cancels those calls, and reads lines of any length.
func ServeStdio(ctx context.Context, in io.Reader, out io.Writer, respond Responder) error {
	respond = withBatches(respond)
	calls, callCtx := errgroup.WithContext(ctx)
	calls.SetLimit(maxCallsInFlight)
	var writing sync.Mutex
	answer := func(message json.RawMessage) error {
		reply := tooLargeReply
		if len(message) <= MaxMessageBytes {
			reply = respond(callCtx, message)
		}
		if reply == nil {
			return nil
		}
		writing.Lock()
		defer writing.Unlock()
		_, err := fmt.Fprintf(out, "%s\n", reply)
		return err
	}

	lines := make(chan json.RawMessage)
	readErr := make(chan error, 1)
	go func() { readErr <- readLines(callCtx, in, lines) }()
	for {
		select {
		case <-callCtx.Done():
			return calls.Wait()
		case err := <-readErr:
			return errors.Join(err, calls.Wait())
		case message := <-lines:
			// Only a tool call can be slow. The rest are answered in order, the handshake among them.
			if readEnvelope(message).Method == mcp.MethodToolsCall {
				calls.Go(func() error { return answer(message) })
			} else if err := answer(message); err != nil {
				return errors.Join(err, calls.Wait())
			}
		}
	}
}

var tooLargeReply = invalidRequest(fmt.Sprintf("the message is larger than %d bytes", MaxMessageBytes))

// readLines keeps just enough of an oversized line to show that it is one.
func readLines(ctx context.Context, in io.Reader, lines chan<- json.RawMessage) error {
	reader := bufio.NewReader(in)
	var line []byte
	for {
		piece, more, err := reader.ReadLine()
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("read standard input: %w", err)
		}
		if len(line) <= MaxMessageBytes {
			line = append(line, piece...)
		}
		if more {
			continue
		}
		if len(bytes.TrimSpace(line)) > 0 {
			select {
			case lines <- bytes.TrimPrefix(line, []byte("\uFEFF")):
			case <-ctx.Done():
				return nil
			}
		}
		if err != nil {
			return nil
		}
		line = nil
	}
}
