// Package console serves the browser's pages. They are plain ES modules that call the REST routes
// with the person's own credential, so this package holds no catalog data and checks no rights.
package console

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/rollcall/rollcall/shared/access/gate"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/respond"
)

// Options are what the console needs to know of its host.
type Options struct {
	// Metadata gives the company login of a tenant's address, or of the plain one for "". Nil metadata means tokens only.
	Metadata func(ctx context.Context, tenantName string) (*gate.Metadata, error)
	// PublicURL is where clients reach the server. The default is the request's own host.
	PublicURL string
	Logger    *slog.Logger
}

type console struct {
	Options
	files     files
	providers providers
}

// New makes the handler. It sees paths without /t/{tenant}, and finds that name in the path value "tenant".
func New(options Options) http.Handler {
	options.PublicURL = strings.TrimRight(options.PublicURL, "/")
	options.Logger = cmp.Or(options.Logger, slog.Default())
	c := &console{Options: options, files: readFiles()}

	mux := http.NewServeMux()
	mux.HandleFunc("/", noFile)
	mux.HandleFunc("GET /{$}", c.servePage)
	mux.HandleFunc("GET /assets/{digest}/{name...}", c.files.serveAsset)
	mux.HandleFunc("GET /console/login", c.serveLogin)
	mux.HandleFunc("GET /console/clients", c.serveClients)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", c.files.policy())
		// With no-referrer, some browsers send "Origin: null" on the page's own POSTs, which the server refuses.
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

func (c *console) servePage(w http.ResponseWriter, r *http.Request) {
	// Only the load that returns from the provider has a code to exchange. So no other may
	// reach the provider, and no other waits for it when it is down.
	if r.URL.Query().Has("code") {
		if login, err := c.login(r); err == nil && login != nil {
			w.Header().Set("Content-Security-Policy", c.files.policy(login.tokenOrigin))
		}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(c.files.page)
}

func (c *console) metadata(r *http.Request) (*gate.Metadata, *query.Error) {
	metadata, err := c.Metadata(r.Context(), r.PathValue("tenant"))
	if err != nil {
		c.Logger.ErrorContext(r.Context(), "cannot read a tenant's provider", "cause", err.Error())
		return nil, query.Errorf(query.Unavailable, "", "the store cannot be read now; try again")
	}
	return metadata, nil
}

func noFile(w http.ResponseWriter, _ *http.Request) {
	respond.Error(w, query.Errorf(query.NotFound, "", "there is no such route"))
}
