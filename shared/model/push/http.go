package push

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/endpoint"
)

const (
	// Path is the route that takes pieces, by POST.
	Path = "/v1/ingest/push"
	// ContentType is one that API Gateway is told to pass as it is.
	ContentType = "application/octet-stream"

	requestTimeout = 2 * time.Minute
	maxReplyBytes  = 16 << 10
)

type httpTransport struct {
	url    string
	token  string
	client http.Client
}

// HTTP pushes to the server at a base URL, which may have a path, or at its MCP URL. A nil client is the default one.
func HTTP(serverURL, token string, client *http.Client) Transport {
	t := &httpTransport{url: endpoint.Base(serverURL) + Path, token: strings.TrimSpace(token)}
	if client != nil {
		t.client = *client
	}
	// Following a redirect would send the snapshot somewhere that nobody named.
	t.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if t.client.Timeout == 0 {
		t.client.Timeout = requestTimeout
	}
	return t
}

func (t *httpTransport) Push(ctx context.Context, piece []byte) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.url, bytes.NewReader(piece))
	if err != nil {
		return Reply{}, fmt.Errorf("push: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+t.token)
	request.Header.Set("Content-Type", ContentType)
	request.Header.Set("Accept", "application/json")
	response, err := t.client.Do(request)
	if err != nil {
		return Reply{}, fmt.Errorf("push: %w", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return Reply{}, fmt.Errorf("read the answer to a push: %w", err)
	}
	if response.StatusCode/100 != 2 {
		return Reply{}, refusalOf(response, body)
	}
	var reply Reply
	if json.Unmarshal(body, &reply) != nil {
		return Reply{}, fmt.Errorf("%s did not answer as Rollcall does: check the address", request.URL.Redacted())
	}
	return reply, nil
}

// refusalOf also names the refusals of a gateway, which has its own shape of body.
func refusalOf(response *http.Response, body []byte) *Error {
	var reply ErrorReply
	// No 401 says why, so its body has less to offer than the advice below.
	if response.StatusCode != http.StatusUnauthorized && json.Unmarshal(body, &reply) == nil && reply.Error != nil && reply.Error.Code != "" {
		reply.Error.Status = response.StatusCode
		return reply.Error
	}
	refusal := &Error{Code: Unavailable, Status: response.StatusCode}
	advice := ""
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		refusal.Code, advice = Unauthorized, ": the token is wrong, expired or revoked"
	case status == http.StatusForbidden:
		refusal.Code, advice = Forbidden, ": check the address, and that the token has ingest:write"
	case status == http.StatusRequestEntityTooLarge:
		refusal.Code, advice = Oversized, fmt.Sprintf(": a proxy must let %d bytes through", MaxPieceBytes)
	case !refusal.Temporary():
		advice = ": check the address"
	}
	refusal.Message = fmt.Sprintf("the server answered %d %s%s", response.StatusCode, http.StatusText(response.StatusCode), advice)
	return refusal
}
