// Command mcp is the Lambda function that answers MCP and REST, and serves discovery and the console.
package main

import (
	"os"

	"github.com/rollcall/rollcall/functions/internal/gateway"
	"github.com/rollcall/rollcall/functions/internal/host"
	"github.com/rollcall/rollcall/shared/access/gate"
	"github.com/rollcall/rollcall/shared/api/console"
	"github.com/rollcall/rollcall/shared/api/server"
	"github.com/rollcall/rollcall/shared/catalog"
)

func main() {
	host.Start("mcp", func(h host.Host) (gateway.Proxy, error) {
		rate, err := host.RateLimit()
		if err != nil {
			return nil, err
		}
		signIn, err := gate.New(gate.Options{Open: h.Open, OAuth: gate.OAuthFromEnv(os.Getenv), Logger: h.Logger})
		if err != nil {
			return nil, err
		}
		fleet := catalog.New(catalog.Options{
			Open: h.Open, RatePerMinute: rate, Audit: true, Manifests: os.Getenv("ROLLCALL_MANIFESTS") == "true", Logger: h.Logger,
		})
		return gateway.Serve(server.New(server.Options{
			Catalog:   fleet,
			Metrics:   fleet.Metrics,
			Discovery: signIn.Discovery(),
			Console:   console.New(console.Options{Metadata: signIn.Metadata, PublicURL: h.PublicURL, Logger: h.Logger}),
			PublicURL: h.PublicURL,
			Logger:    h.Logger,
		}), h.Logger), nil
	})
}
