package server

import (
	"io"
	"net/http"
	"time"
)

const (
	// stallTimeout is how long a client may send nothing in the middle of a body.
	stallTimeout = 20 * time.Second
	// bodyTimeout lets a 4 MB push through a slow link, and ends a body that only trickles.
	bodyTimeout = 2 * time.Minute
)

// closingStalled ends the connection of a client that stops sending its body.
func closingStalled(next http.Handler, stall, whole time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			body := &watchedBody{ReadCloser: r.Body, connection: http.NewResponseController(w), stall: stall, end: time.Now().Add(whole)}
			// net/http itself reads a body that no handler wants.
			body.extend()
			r = r.WithContext(r.Context())
			r.Body = body
		}
		next.ServeHTTP(w, r)
	})
}

type watchedBody struct {
	io.ReadCloser
	connection *http.ResponseController
	stall      time.Duration
	end        time.Time
	// done stops the deadline from being set again, which would cancel a request that takes long to answer.
	done bool
}

func (b *watchedBody) Read(p []byte) (int, error) {
	if !b.done {
		b.extend()
	}
	n, err := b.ReadCloser.Read(p)
	b.done = b.done || err != nil
	return n, err
}

func (b *watchedBody) extend() {
	// It fails behind API Gateway, which has read the whole body already.
	_ = b.connection.SetReadDeadline(time.Now().Add(min(b.stall, time.Until(b.end))))
}
