// Package server is Rollcall's doors: MCP and REST over one catalog. The Lambdas and
// `rollcall serve` mount the same handler, each with the parts that it has.
package server

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"

	"github.com/rollcall/rollcall/shared/auth"
)

// Options are the parts of a server. The routes of a part that is nil answer 404.
type Options struct {
	// Catalog answers /mcp, /v1/schema, /v1/query, /v1/fetch, /v1/marks, /v1/proposals and /v1/whoami.
	Catalog Catalog
	// Gate checks the credential and puts the caller in the context. It sees the whole path, with
	// /t/{tenant}. Without one the caller must already be there, as it is behind the Lambda authorizer.
	Gate func(next http.Handler) http.Handler
	// Ingest answers /v1/ingest/…, and Admin /v1/tokens…, /v1/tenant… and /v1/clusters/….
	// Both are behind the gate, and see paths without /t/{tenant}.
	Ingest, Admin http.Handler
	// Discovery answers /.well-known/…, with no credential.
	Discovery http.Handler
	// Console answers every other GET, with no credential, and sees paths without /t/{tenant}.
	Console http.Handler
	// PublicURL is where clients reach the server. Browsers may call from that origin.
	PublicURL string
	// Ready, if set, blocks until there is something to answer from. It holds up /healthz and the catalog.
	Ready  func(ctx context.Context)
	Logger *slog.Logger
}

// Catalog is what the doors ask. It authorizes, limits and audits each call by itself.
type Catalog interface {
	Describe(ctx context.Context, caller auth.Caller, root string) (json.RawMessage, error)
}

// New makes the handler of all routes.
func New(Options) http.Handler { return http.NotFoundHandler() }
