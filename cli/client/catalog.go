package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/rollcall/rollcall/shared/query"
)

// Describe lists the roots, or describes the one that is named.
func (c *Client) Describe(ctx context.Context, root string) (json.RawMessage, error) {
	if root == "" {
		return c.raw(ctx, http.MethodGet, "/v1/schema", nil)
	}
	return c.raw(ctx, http.MethodGet, "/v1/schema/"+url.PathEscape(root), nil)
}

// Query runs a query.
func (c *Client) Query(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
	return c.raw(ctx, http.MethodPost, "/v1/query", arguments)
}

// Fetch gets one thing by its id.
func (c *Client) Fetch(ctx context.Context, fetch query.Fetch) (json.RawMessage, error) {
	parameters := url.Values{}
	for name, value := range map[string]string{
		"id": fetch.ID, "detail": fetch.Detail, "cursor": fetch.Cursor, "at": fetch.At,
		"cluster": fetch.Cluster, "namespace": fetch.Namespace, "environment": fetch.Environment,
	} {
		if value != "" {
			parameters.Set(name, value)
		}
	}
	return c.raw(ctx, http.MethodGet, "/v1/fetch/"+url.PathEscape(fetch.Root)+"?"+parameters.Encode(), nil)
}

// Mark names a thing.
func (c *Client) Mark(ctx context.Context, mark query.Mark) (json.RawMessage, error) {
	return c.raw(ctx, http.MethodPost, "/v1/marks", mark)
}

// Unmark removes a mark.
func (c *Client) Unmark(ctx context.Context, name string) (json.RawMessage, error) {
	return c.raw(ctx, http.MethodDelete, "/v1/marks/"+url.PathEscape(name), nil)
}

// Marks lists the person's marks.
func (c *Client) Marks(ctx context.Context) (json.RawMessage, error) {
	return c.raw(ctx, http.MethodGet, "/v1/marks", nil)
}

func (c *Client) raw(ctx context.Context, method, path string, body any) (json.RawMessage, error) {
	var reply json.RawMessage
	err := c.Do(ctx, method, path, body, &reply)
	return reply, err
}
