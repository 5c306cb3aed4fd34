// Package client calls a Rollcall endpoint, for the commands that take --server.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/endpoint"
	"github.com/rollcall/rollcall/shared/model/version"
	"github.com/rollcall/rollcall/shared/query"
)

const (
	// requestTimeout is above API Gateway's 29 seconds, so that its own error arrives first.
	requestTimeout = time.Minute
	maxReplyBytes  = 16 << 20
)

// Credential gives the bearer token for the next request.
type Credential func(ctx context.Context) (string, error)

// Token is a Credential that never changes.
func Token(token string) Credential {
	return func(context.Context) (string, error) { return strings.TrimSpace(token), nil }
}

// Client calls one endpoint with one credential.
type Client struct {
	// Base is the endpoint as BaseURL spells it.
	Base       string
	Credential Credential
	HTTP       *http.Client
}

// New makes a client. It follows no redirect, which could carry the token elsewhere.
func New(base string, credential Credential) *Client {
	return &Client{Base: base, Credential: credential, HTTP: &http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// BaseURL takes an endpoint's address or its MCP URL, and gives the address that routes are added to.
func BaseURL(address string) (string, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", errors.New("the address must start with https:// or http://")
	}
	if parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return "", errors.New("the address must have no user, query or fragment")
	}
	return endpoint.Base(parsed.Scheme + "://" + strings.ToLower(parsed.Host) + parsed.EscapedPath()), nil
}

// Do sends body as JSON, unless it is nil, and decodes the answer into reply, unless that is nil.
// A refusal that the endpoint explains is a *query.Error.
func (c *Client) Do(ctx context.Context, method, path string, body, reply any) error {
	var encoded []byte
	if body != nil {
		var err error
		if encoded, err = json.Marshal(body); err != nil {
			return err
		}
	}
	status, answer, err := c.send(ctx, method, path, encoded, http.Header{"Accept": {"application/json"}})
	if err != nil {
		return err
	}
	if status >= http.StatusMultipleChoices {
		return c.refusal(status, answer)
	}
	if reply == nil {
		return nil
	}
	if err := json.Unmarshal(answer, reply); err != nil {
		return fmt.Errorf("%s did not answer as Rollcall does: %w", c.Base, err)
	}
	return nil
}

func (c *Client) send(ctx context.Context, method, path string, body []byte, header http.Header) (int, []byte, error) {
	token, err := c.Credential(ctx)
	if err != nil {
		return 0, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.Base+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header = header
	header.Set("Authorization", "Bearer "+token)
	header.Set("User-Agent", "rollcall/"+version.String())
	if body != nil {
		header.Set("Content-Type", "application/json")
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	if err != nil {
		return 0, nil, fmt.Errorf("read the answer of %s: %w", c.Base, err)
	}
	return response.StatusCode, answer, nil
}

// refusal also covers the replies of gateways and proxies, which have shapes of their own.
func (c *Client) refusal(status int, answer []byte) error {
	if status == http.StatusUnauthorized {
		return fmt.Errorf("%s refused the credential (HTTP 401): it is wrong, expired or revoked; use another token or run 'rollcall login'", c.Base)
	}
	var reply query.ErrorReply
	if json.Unmarshal(answer, &reply) == nil && reply.Error != nil && reply.Error.Code != "" {
		return reply.Error
	}
	if status == http.StatusForbidden {
		return fmt.Errorf("%s answered HTTP 403: the credential lacks the scope for this, or the address is wrong", c.Base)
	}
	return fmt.Errorf("%s answered HTTP %d %s", c.Base, status, http.StatusText(status))
}
