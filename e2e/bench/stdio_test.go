package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// session is the one MCP client that both servers are timed with. Its clock runs only while it waits for a reply.
type session struct {
	b       *testing.B
	in      io.Writer
	out     *bufio.Reader
	id      int
	texts   []string
	waiting time.Duration
}

// arguments are a tool's or a method's, which differ from server to server.
type arguments map[string]any

func connect(b *testing.B, cmd *exec.Cmd) *session {
	s := &session{b: b, in: must(cmd.StdinPipe()), out: bufio.NewReader(must(cmd.StdoutPipe()))}
	rig.Start(b, cmd)
	s.request("initialize", arguments{"protocolVersion": "2025-06-18", "capabilities": arguments{}, "clientInfo": arguments{"name": "bench", "version": "1"}})
	must(fmt.Fprintln(s.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	return s
}

func (s *session) request(method string, params arguments) json.RawMessage {
	s.id++
	line := append(must(json.Marshal(arguments{"jsonrpc": "2.0", "id": s.id, "method": method, "params": params})), '\n')
	s.wait(func() { must(s.in.Write(line)) })
	for {
		s.wait(func() { line = must(s.out.ReadBytes('\n')) })
		var reply struct {
			ID     int
			Result json.RawMessage
		}
		if check(json.Unmarshal(line, &reply)); reply.ID != s.id {
			continue
		}
		if reply.Result == nil {
			s.b.Fatalf("%s: %s", method, line)
		}
		return reply.Result
	}
}

// wait goes by the clock, since the work is another process's.
func (s *session) wait(call func()) {
	started := time.Now()
	call()
	s.waiting += time.Since(started)
}

// call keeps the reply's text, which alone is counted as tokens.
func (s *session) call(tool string, with any) (text string, structured json.RawMessage) {
	var result struct {
		Content           []struct{ Text string }
		StructuredContent json.RawMessage
		IsError           bool
	}
	check(json.Unmarshal(s.request("tools/call", arguments{"name": tool, "arguments": with}), &result))
	for _, part := range result.Content {
		text += part.Text
	}
	if result.IsError {
		s.b.Fatalf("%s %v: %s", tool, with, text)
	}
	s.texts = append(s.texts, text)
	return text, result.StructuredContent
}
