// Package server serves MCP and REST over one catalog. The Lambdas and
// `rollcall serve` mount the same handler, each with the parts that it has.
package server

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/ratelimit"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/respond"
)

// Options are the parts of a server. The routes of a part that is nil answer 404.
type Options struct {
	// Catalog answers /mcp, /v1/schema, /v1/query, /v1/fetch, /v1/marks, /v1/proposals and /v1/whoami.
	Catalog Catalog
	// Metrics answers /v1/metrics.
	Metrics Gauges
	// Gate checks the credential and puts the caller in the context. It sees the whole path, with
	// /t/{tenant}. Without one the caller must already be there, as it is behind the Lambda authorizer.
	Gate func(next http.Handler) http.Handler
	// Ingest answers /v1/ingest/…, and Admin /v1/tokens, /v1/tenant, /v1/clusters and /v1/repositories.
	// Both are behind the gate, and see paths without /t/{tenant}.
	Ingest, Admin http.Handler
	// Discovery answers /.well-known/…, with no credential.
	Discovery http.Handler
	// Console answers every other GET, with no credential, and sees paths without /t/{tenant},
	// whose name is in the path value "tenant".
	Console http.Handler
	// PublicURL is where clients reach the server. Browsers may call from that origin.
	PublicURL string
	// Ready, if set, blocks until there is something to answer from. It holds up /healthz and the catalog.
	Ready  func(ctx context.Context)
	Logger *slog.Logger
}

// New makes the handler of all routes.
func New(options Options) http.Handler {
	d := newDispatcher(options)
	guarded := withoutTenant(requireCaller(d.guardedRoutes(options)))
	if options.Gate != nil {
		guarded = options.Gate(guarded)
	}
	open := withoutTenant(d.openRoutes(options))
	origins := newOriginCheck(options.PublicURL)

	routes := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		// Discovery is public, and a client in a browser, such as the MCP Inspector, reads it from its own origin.
		discovers := strings.HasPrefix(routeOf(r.URL.Path), "/.well-known/")
		if err := origins.check(r); err != nil && !discovers {
			respond.Error(w, err)
			return
		}
		switch route := routeOf(r.URL.Path); {
		case route == "/mcp" || strings.HasPrefix(route, "/v1/"):
			w.Header().Set("Cache-Control", "no-store")
			guarded.ServeHTTP(w, r)
		case route == "":
			// The console's links are relative, so its address must end in a slash. So is this
			// redirect, which keeps the path of a gateway's stage.
			w.Header().Set("Location", "./"+path.Base(r.URL.EscapedPath())+"/")
			w.WriteHeader(http.StatusMovedPermanently)
		case !discovers:
			open.ServeHTTP(w, r)
		case options.Discovery != nil:
			options.Discovery.ServeHTTP(w, r)
		default:
			noRoute(w, r)
		}
	})
	return closingStalled(routes, stallTimeout, bodyTimeout)
}

func (d *dispatcher) guardedRoutes(options Options) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", noRoute)
	if options.Catalog != nil {
		mux.Handle("/mcp", d.streamableHTTP())
		d.mountREST(mux)
	}
	if options.Metrics != nil {
		d.mountMetrics(mux, options.Metrics)
	}
	if options.Ingest != nil {
		mux.Handle("/v1/ingest/", ratelimit.Pushes(options.Ingest, time.Now))
	}
	if options.Admin != nil {
		for _, pattern := range []string{"/v1/tokens", "/v1/tokens/", "/v1/tenant", "/v1/tenant/", "/v1/clusters/", "/v1/repositories/"} {
			mux.Handle(pattern, options.Admin)
		}
	}
	return mux
}

func (d *dispatcher) openRoutes(options Options) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", noRoute)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		d.ready(r.Context())
		respond.JSON(w, http.StatusOK, json.RawMessage(`{"status":"ok"}`))
	})
	if options.Console != nil {
		mux.Handle("GET /", options.Console)
	}
	return mux
}

// routeOf is a path without its /t/{tenant}.
func routeOf(path string) string {
	rest, underTenant := strings.CutPrefix(path, "/t/")
	tenant, _, _ := strings.Cut(rest, "/")
	if !underTenant || tenant == "" {
		return path
	}
	return rest[len(tenant):]
}

func withoutTenant(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		prefix := strings.TrimSuffix(r.URL.Path, routeOf(r.URL.Path))
		r.SetPathValue("tenant", strings.TrimPrefix(prefix, "/t/"))
		http.StripPrefix(prefix, next).ServeHTTP(w, r)
	})
}

// requireCaller keeps a host that was wired without its gate closed.
func requireCaller(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, known := auth.FromContext(r.Context()); !known {
			w.Header().Set("WWW-Authenticate", "Bearer")
			respond.Error(w, query.Errorf(respond.Unauthorized, "", "this route needs a valid bearer token"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func noRoute(w http.ResponseWriter, _ *http.Request) {
	respond.Error(w, query.Errorf(query.NotFound, "", "there is no such route"))
}
