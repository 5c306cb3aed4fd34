// Command authorizer is the Lambda function that API Gateway asks about each request's credential.
package main

import (
	"os"

	"github.com/rollcall/rollcall/functions/internal/gateway"
	"github.com/rollcall/rollcall/functions/internal/host"
	"github.com/rollcall/rollcall/shared/access/gate"
)

func main() {
	host.Start("authorizer", func(h host.Host) (gateway.Authorizer, error) {
		g, err := gate.New(gate.Options{Open: h.Open, OAuth: gate.OAuthFromEnv(os.Getenv), Logger: h.Logger})
		if err != nil {
			return nil, err
		}
		return gateway.Authorize(g), nil
	})
}
