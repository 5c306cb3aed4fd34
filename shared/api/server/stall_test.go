package server

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestAStalledBodyIsClosed(t *testing.T) {
	const stall = 300 * time.Millisecond
	server := httptest.NewServer(closingStalled(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/unread" {
			return
		}
		if _, err := io.ReadAll(r.Body); err == nil {
			_, _ = r.Body.Read(nil)
			time.Sleep(2 * stall)
			if r.Context().Err() == nil {
				_, _ = io.WriteString(w, "answered")
			}
		}
	}), stall, time.Minute))
	t.Cleanup(server.Close)
	for name, request := range map[string]string{
		"stalled": "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\n\r\nab",
		"unread":  "POST /unread HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\n\r\nab",
		"whole":   "POST / HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: 4\r\n\r\nabcd",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			connection, err := net.Dial("tcp", server.Listener.Addr().String())
			if err != nil {
				t.Fatal(err)
			}
			defer connection.Close()
			_ = connection.SetDeadline(time.Now().Add(30 * time.Second))
			_, _ = io.WriteString(connection, request)
			if reply, err := io.ReadAll(connection); err != nil || strings.Contains(string(reply), "answered") != (name == "whole") {
				t.Errorf("got %q and %v", reply, err)
			}
		})
	}
}
