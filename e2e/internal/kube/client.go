package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"
)

// Request makes one call with the given bearer token. A body that is a string is sent as it is,
// YAML too; any other is sent as JSON. A PATCH is a merge patch.
func (c *Cluster) Request(ctx context.Context, token, method, path string, body any) (status int, reply []byte, err error) {
	contentType := "application/json"
	var payload []byte
	switch body := body.(type) {
	case nil:
	case string:
		payload, contentType = []byte(body), "application/yaml"
	default:
		if payload, err = json.Marshal(body); err != nil {
			return 0, nil, err
		}
	}
	if method == http.MethodPatch {
		contentType = "application/merge-patch+json"
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(payload))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", contentType)
	response, err := c.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

// call makes one call as the administrator, and takes any refusal for an error.
func (c *Cluster) call(ctx context.Context, method, path string, body any) ([]byte, error) {
	status, reply, err := c.Request(ctx, c.AdminToken, method, path, body)
	if err == nil && status >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %s %s: %d %.600s", c.Name, method, path, status, reply)
	}
	return reply, err
}

// Do makes one call as the administrator, which must succeed. See Request for the body.
func (c *Cluster) Do(t testing.TB, method, path string, body any) []byte {
	t.Helper()
	reply, err := c.call(context.Background(), method, path, body)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// Patch applies a JSON merge patch to the object at path, or to its "/status".
func (c *Cluster) Patch(t testing.TB, path, patch string) {
	t.Helper()
	c.Do(t, http.MethodPatch, path, patch)
}

// Delete removes an object at once: no kubelet would confirm a graceful deletion.
func (c *Cluster) Delete(t testing.TB, path string) {
	t.Helper()
	c.Do(t, http.MethodDelete, path+"?gracePeriodSeconds=0", nil)
}

// ServiceAccountToken returns a token of an existing ServiceAccount.
func (c *Cluster) ServiceAccountToken(t testing.TB, namespace, name string) string {
	t.Helper()
	var reply struct{ Status struct{ Token string } }
	path := Path("v1", "ServiceAccount", namespace, name) + "/token"
	if err := json.Unmarshal(c.Do(t, http.MethodPost, path, "spec: {}"), &reply); err != nil {
		t.Fatal(err)
	}
	return reply.Status.Token
}
