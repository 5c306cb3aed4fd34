package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/api/admin"
	"github.com/rollcall/rollcall/shared/api/console"
	"github.com/rollcall/rollcall/shared/api/memlimit"
	"github.com/rollcall/rollcall/shared/api/monitor"
	"github.com/rollcall/rollcall/shared/api/server"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/storage/store/sqlite"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	shutdownGrace = 5 * time.Second
)

type serveCommand struct {
	Listen        string `default:"127.0.0.1:7420" placeholder:"ADDRESS" help:"Where to listen (default: ${default})."`
	RateLimit     int    `default:"6000" placeholder:"N" help:"Calls a minute for each credential, or 0 for no limit (default: ${default})."`
	MetricsListen string `placeholder:"ADDRESS" help:"Where to serve the server's own /metrics, with no credential (default: nowhere)."`
	agentFlags
	hostFlags
	oauthFlags
}

func (*serveCommand) Help() string {
	return `With no source it serves the store, which collectors and 'rollcall push' fill.

Examples:

  rollcall serve --demo
  rollcall serve --all-contexts --environment prod-eu-1=prod --repo .
  rollcall serve --data /var/lib/rollcall --public-url https://rollcall.example.com \
    --oidc-issuer https://login.example.com --oidc-audience rollcall`
}

func (c *serveCommand) Run(ctx context.Context, term *render.Terminal) error {
	if c.RateLimit < 0 {
		return exit.Usagef("--rate-limit cannot be negative")
	}
	memlimit.Set(memlimit.OfContainer())
	from, err := c.Resolve(false)
	if err != nil {
		return err
	}
	if err := finishRestore(c.StoreFlags, term); err != nil {
		return err
	}
	h, err := c.openHost(ctx, term, from, term.Logger(c.LogLevel))
	if err != nil {
		return err
	}
	defer h.close()
	gate, err := c.gate(ctx, h.open, h.logger)
	if err != nil {
		return err
	}
	tokenFile, err := h.keepToken(ctx)
	if err != nil {
		return fmt.Errorf("keeping the token for this machine: %w", err)
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; --listen names another address", err)
	}
	defer listener.Close()
	clusters, err := h.follow(ctx, term)
	if err != nil {
		return err
	}
	defer clusters.Stop()

	fleet := h.catalog(catalog.Options{WriteListings: c.WriteListings, RatePerMinute: c.RateLimit})
	handler := server.New(server.Options{
		Catalog:   fleet,
		Metrics:   fleet.Metrics,
		Gate:      gate.Protect,
		Discovery: gate.Discovery(),
		Console:   console.New(console.Options{Metadata: gate.Metadata, PublicURL: c.PublicURL, Logger: h.logger}),
		Ingest:    h.ingest.Handler(),
		Admin:     admin.New(admin.Options{Open: h.open, Sources: h.ingest, RatePerMinute: c.RateLimit, Logger: h.logger}).Handler(),
		PublicURL: c.PublicURL, Ready: clusters.Ready, Logger: h.logger,
	})
	if c.MetricsListen != "" {
		metricsListener, err := net.Listen("tcp", c.MetricsListen)
		if err != nil {
			return fmt.Errorf("%w; --metrics-listen names another address", err)
		}
		defer metricsListener.Close()
		var metrics http.Handler
		handler, metrics = monitor.Instrument(handler)
		go func() {
			if err := serveUntilDone(ctx, metricsListener, metrics, h.logger); err != nil && ctx.Err() == nil {
				h.logger.Error("the server's own metrics are no longer served", "cause", err)
			}
		}()
	}
	address := listener.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() && !strings.HasPrefix(c.PublicURL, "https://") {
		h.logger.Warn("listening beyond this machine without TLS; put a proxy with TLS in front, and give --public-url", "address", address)
	}
	if err := term.PrintPage(howToConnect(cmp.Or(strings.TrimRight(c.PublicURL, "/"), urlOf(address)), tokenFile, h.holding())); err != nil {
		return err
	}
	if c.untouched() {
		term.Notef("Company sign-in is off, so clients use a token. --oidc-issuer, --oidc-audience and --public-url turn it on.")
	}
	return serveUntilDone(ctx, listener, handler, h.logger)
}

func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler, logger *slog.Logger) error {
	httpServer := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- httpServer.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if httpServer.Shutdown(grace) != nil {
		return httpServer.Close()
	}
	return nil
}

// keepToken makes sure that a private file holds a working token, and returns its path.
// The token only reads, because it is the one that gets pasted into agents.
func (h *host) keepToken(ctx context.Context) (string, error) {
	folder, err := h.flags.Folder()
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, "token")
	if h.flags.Table != "" || h.tenant.ID != tenant.DefaultID {
		path += "-" + strings.TrimPrefix(filepath.Base("/"+h.flags.Table)+"-", string(filepath.Separator)+"-") + h.tenant.Name
	}
	secret, err := readSecret(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	_, owner, err := token.Check(ctx, h.open, secret, time.Now())
	if err == nil && owner.ID == h.tenant.ID {
		return path, os.Chmod(path, 0o600)
	}
	if err != nil && !errors.Is(err, token.ErrRefused) {
		return "", err
	}
	tokens, err := h.open(ctx, h.tenant.ID)
	if err != nil {
		return "", err
	}
	minted, err := token.Mint(ctx, tokens, token.Spec{Name: "serve", Scopes: auth.ReadScopes}, time.Now())
	if err != nil {
		return "", err
	}
	return path, placeSecret(path, minted.Secret, os.Rename)
}

func (h *host) holding() string {
	switch {
	case h.sources.Demo:
		return "the demo fleet"
	case h.inMemory:
		return "the named sources, from memory"
	case h.sources.Empty():
		return "what its store holds; for your own clusters, add --all-contexts"
	default:
		return "its store, with the named sources added"
	}
}

func urlOf(address *net.TCPAddr) string {
	if address.IP.IsUnspecified() {
		return "http://localhost:" + strconv.Itoa(address.Port)
	}
	return "http://" + address.String()
}

// howToConnect names the token's file and not the token, since this output often ends in a log.
func howToConnect(url, tokenFile, holding string) *render.Page {
	p := &render.Page{}
	p.Line(0, "Rollcall is serving "+holding+".")
	p.Gap()
	p.Line(2, "MCP      "+url+"/mcp")
	p.Line(2, "Console  "+url+"/")
	p.Line(2, "Token    "+tokenFile)
	p.Gap()
	p.Line(0, "Connect a client, or ask from another terminal:")
	p.Gap()
	p.Line(2, `export ROLLCALL_TOKEN="$(cat `+render.ShellWord(tokenFile)+`)"`)
	p.Line(2, "claude mcp add --transport http rollcall "+render.ShellWord(url+"/mcp")+` --header "Authorization: Bearer $ROLLCALL_TOKEN"`)
	p.Line(2, "rollcall query problem --server "+render.ShellWord(url))
	p.Gap()
	p.Line(0, "'rollcall connect' prints the configuration of other clients.")
	return p
}

// finishRestore puts what restore has left in the store's place.
func finishRestore(f option.StoreFlags, term *render.Terminal) error {
	folder, _ := f.Folder() // Opening the store says what is wrong with the folder.
	if folder == "" || f.Table != "" {
		return nil
	}
	replaced, err := sqlite.FinishRestore(folder, time.Now())
	if err != nil {
		return fmt.Errorf("restoring the backup in %s: %w", folder, err)
	}
	if replaced != "" {
		term.Notef("Restored a backup. The store that it replaced is in %s.", replaced)
	}
	return nil
}
