// Command ingest is the Lambda function that takes collectors' pushes.
package main

import (
	"github.com/rollcall/rollcall/functions/internal/gateway"
	"github.com/rollcall/rollcall/functions/internal/host"
	"github.com/rollcall/rollcall/shared/api/server"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/ingest"
)

func main() {
	host.Start("ingest", func(h host.Host) (gateway.Proxy, error) {
		service := ingest.New(ingest.Options{Open: h.Open, Indexer: roots.Indexer(), Logger: h.Logger})
		return gateway.Serve(server.New(server.Options{Ingest: service.Handler(), PublicURL: h.PublicURL, Logger: h.Logger}), h.Logger), nil
	})
}
