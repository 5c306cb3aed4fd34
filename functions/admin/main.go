// Command admin is the Lambda function that manages a tenant's tokens, settings and sources.
package main

import (
	"github.com/rollcall/rollcall/functions/internal/gateway"
	"github.com/rollcall/rollcall/functions/internal/host"
	"github.com/rollcall/rollcall/shared/api/admin"
	"github.com/rollcall/rollcall/shared/api/server"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/ingest"
)

func main() {
	host.Start("admin", func(h host.Host) (gateway.Proxy, error) {
		rate, err := host.RateLimit()
		if err != nil {
			return nil, err
		}
		sources := ingest.New(ingest.Options{Open: h.Open, Indexer: roots.Indexer(), Logger: h.Logger})
		service := admin.New(admin.Options{Open: h.Open, Sources: sources, RatePerMinute: rate, Logger: h.Logger})
		return gateway.Serve(server.New(server.Options{Admin: service.Handler(), PublicURL: h.PublicURL, Logger: h.Logger}), h.Logger), nil
	})
}
